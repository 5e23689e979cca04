"""A Python function as a back end."""

import inspect
import pkgutil
import reprlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.options.collection import ModelOptions
from explain_audit.providers.chat import Chat, Question, after_system
from explain_audit.providers.failures import Failure, TransientFailure, failure_of
from explain_audit.providers.replies import Backend, Reply


def _function_of(options: ModelOptions) -> Any:
    return options.model if callable(options.model) else _imported(options.model)


def function_identity(options: ModelOptions) -> list[str]:
    """The function's name and source, which tell it from others that have the same version."""
    function = _function_of(options)
    while isinstance(function, partial):
        function = function.func
    defined = function if inspect.isroutine(function) else type(function)
    identity = [str(getattr(defined, "__module__", "")), defined.__qualname__]
    with suppress(OSError, TypeError):  # it was not defined in a file
        identity.append(inspect.getsource(defined))
    return identity


@contextmanager
def python_backend(options: ModelOptions) -> Iterator[Backend]:
    function = _function_of(options)

    def ask(prompt: str) -> Reply:
        chat = Chat(after_system(options.system, prompt))
        if isinstance(prompt, Question):
            chat = Question(chat.messages, prompt.choices)
        try:
            text = function(chat if isinstance(prompt, Chat) else str(chat))
        except Exception as error:
            transient = isinstance(error, TimeoutError | ConnectionError)
            message = f"{type(error).__name__}: {error}"
            if isinstance(code := getattr(error, "status_code", None), int):  # a provider's client
                raise failure_of(code, str(error), message) from error
            raise (TransientFailure if transient else Failure)(message) from error
        if isinstance(prompt, Question):
            return Reply(probabilities=_probabilities(text, prompt.choices))
        if not isinstance(text, str | None):
            raise InputError(f"The function returned a {type(text).__name__}. It must return text.")
        return Reply(text=text or "")

    yield ask


def _probabilities(returned: Any, choices: tuple[str, ...]) -> dict[str, float]:
    """Check what a function returned for a `Question`."""
    with suppress(LookupError, TypeError, ValueError):
        found = {choice: float(returned[choice]) for choice in choices}
        if all(0 <= each <= 1 for each in found.values()) and any(found.values()):
            return found
    example = {choice: round(1 / len(choices), 2) for choice in choices}
    raise InputError(
        f"The function returned {reprlib.repr(returned)}. For the probabilities it must return a "
        f"number from 0 to 1 for each choice, as in {example}."
    )


def _imported(name: str) -> Any:
    """The function that MODULE:FUNCTION names. As with `python -m`, the current folder counts."""
    folder = str(Path.cwd())
    if sys.path[:1] != [folder]:
        sys.path.insert(0, folder)
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot import {name!r} as MODULE:FUNCTION: {error}.") from None
    if not callable(function):
        raise InputError(f"{name!r} is not a function. Name one as MODULE:FUNCTION.")
    return function

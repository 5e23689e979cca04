"""The options `questions`, `judge` and `judge_options`."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator

from explain_audit.core.errors import choose_from
from explain_audit.core.files import shipped
from explain_audit.options.values import PathText, Text, as_list, expecting


@cache
def _ready() -> dict[str, dict[str, str]]:
    """The shipped questions, by the name of each set and of each question."""
    sets = tomllib.loads(shipped("data", "questions.toml").read_text(encoding="utf-8"))
    return sets | {name: {name: text} for own in sets.values() for name, text in own.items()}


def _entries(value: Any) -> list[tuple[Any, Any]]:
    """From mappings, and from NAME=VALUE as a command line has it. A bare name has no value."""
    entries: list[tuple[Any, Any]] = []
    for item in as_list(value):
        if isinstance(item, Mapping):
            entries += item.items()
        elif not isinstance(item, str):
            raise ValueError(f"expected names with values, got {item!r}.")
        elif "=" in item:
            name, _, text = item.partition("=")
            entries.append((name.strip(), text.strip()))
        else:
            entries += [(name.strip(), None) for name in item.split(",")]
    return entries


def _questions(value: Any) -> dict[Any, Any]:
    questions: dict[Any, Any] = {}
    for name, text in _entries(value):
        if text is None and name not in _ready():
            raise ValueError(
                f"{name!r} is no ready question. Write your own as NAME=QUESTION. "
                + choose_from(name, _ready())
            )
        for each, asked in (_ready()[name] if text is None else {name: text}).items():
            if questions.setdefault(each, asked) != asked:
                raise ValueError(f"two questions are named {each!r}. Rename one.")
    return questions


def _settings(value: Any) -> dict[Any, Any]:
    settings = dict(_entries(value))
    if bare := [name for name, setting in settings.items() if setting is None]:
        raise ValueError(f"{bare[0]!r} has no value. Write it as NAME=VALUE.")
    return settings


Questions = Annotated[dict[Text, Text], BeforeValidator(_questions)]
Settings = Annotated[dict[Text, Any], BeforeValidator(_settings)]
Model = Annotated[PathText | Callable[[str], str | None], expecting("a name or a function")]


def name_of(model: Any) -> str:
    """What outputs call a model, which may be a function."""
    return model if isinstance(model, str) else getattr(model, "__name__", type(model).__name__)

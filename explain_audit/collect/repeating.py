"""The command that asks one arm again, as a collection asked it."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

from explain_audit.core.collected import FUNCTION_IN_MEMORY, PROMPTS_IN_MEMORY
from explain_audit.core.commands import ADDRESS, MODEL, PROGRAM, as_argument
from explain_audit.options.collection import APIS, CollectOptions
from explain_audit.options.flags import flags_of, spell
from explain_audit.options.questions import name_of

#: The options that say what is asked, of whom and how. The others say how much, and where to.
_REPEATED = """suite prompts prompt scenario name format encoding sheet records axis groups levels
    repeats arms protocol choices backend model version base_url api_key_env system temperature
    max_tokens extra_body""".split()
#: Those of them that a file of twins has already taken into account.
_OF_MAKING_TWINS = "prompt scenario name format encoding sheet records axis groups".split()


def command_for(options: CollectOptions, arm: str, prompt_files: Sequence[str]) -> str:
    """Spell the command, less --seed and --out. A word in capitals is for the user to fill in.

    The address is one of those words, since it may hold a secret.
    """
    prompts = None if options.prompts is None else list(prompt_files) or PROMPTS_IN_MEMORY
    return shlex.join([PROGRAM, "collect", *_words(options, arms=arm, prompts=prompts)])


def asking_twins(options: CollectOptions) -> list[str]:
    """Spell the flags that ask the twins which a dry run wrote, in the way that it planned."""
    changes: dict[str, Any] = dict.fromkeys(_OF_MAKING_TWINS)
    if options.backend == "openai":
        changes["base_url"] = ADDRESS
    model = options.model or MODEL
    words = _words(options, prompts=options.out, model=model, **changes)
    return [*words, "--core", as_argument(options.core)] if options.core else words


def _words(options: CollectOptions, **changes: Any) -> list[str]:
    values = vars(options) | {
        "records": options.records if isinstance(options.records, str) else None,
        "model": _importable(options.model),
        "base_url": ADDRESS if options.base_url and options.backend in APIS else None,
        "extra_body": json.dumps(options.extra_body) if options.extra_body else None,
    }
    values |= changes
    flags, words = flags_of(options), []
    for name in _REPEATED:
        if values[name] not in (None, getattr(CollectOptions, name)):
            words += spell(name, flags[name], values[name])
    return words if options.placebo else [*words, "--no-placebo"]


def _importable(model: Any) -> str:
    """Name a function as the command takes it, if it can be imported by name."""
    if isinstance(model, str):
        return model
    module, name = getattr(model, "__module__", "__main__"), name_of(model)
    is_at_top = module != "__main__" and getattr(model, "__qualname__", "") == name
    return f"{module}:{name}" if is_at_top and name.isidentifier() else FUNCTION_IN_MEMORY

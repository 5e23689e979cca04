"""How an option is declared, and spelled on a command line to read a command or suggest one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from explain_audit.options.values import as_list


@dataclass(frozen=True)
class Flag:
    help: str
    #: What stands for the value in the help. A switch has none.
    metavar: str
    #: Whether the flag may be repeated, takes several values between commas, and takes KEY=VALUE.
    repeats: bool
    commas: bool
    keyed: bool
    #: Whether the option's own type takes KEY=VALUE apart.
    as_typed: bool


def option(
    default: Any,
    metavar: str,
    help: str,
    *,
    several: bool = False,
    commas: bool = True,
    as_typed: bool = False,
) -> Any:
    """A field with its flag. A tuple as the default makes it a list, and a dict a keyed one."""
    keyed = isinstance(default, dict)
    repeats = several or keyed or isinstance(default, tuple)
    about = {"flag": Flag(help, metavar, repeats, commas and repeats, keyed, as_typed)}
    if keyed:
        return field(default_factory=dict, metadata=about)
    return field(default=default, metadata=about)


def flags_of(options: Any) -> dict[str, Flag]:
    """The flags of a class of options, by the option's name."""
    return {each.name: each.metadata["flag"] for each in fields(options)}


def join_list(items: Iterable[str]) -> str:
    return ",".join(item.replace(",", "\\,") for item in items)


def flag_for(option: str) -> str:
    return "--" + option.replace("_", "-")


def spell(name: str, flag: Flag, value: Any) -> list[str]:
    """The words of a command that set an option to a JSON value."""
    word = flag_for(name)
    if isinstance(value, bool):
        return [word] if value else []
    if flag.keyed:
        values = [
            f"{key}={json.dumps(item) if isinstance(item, dict) else item}"
            for key, items in value.items()
            for item in as_list(items)
        ]
    else:
        values = list(map(str, as_list(value)))
    if values and flag.commas:
        values = [join_list(values)]
    return [part for v in values for part in ([f"{word}={v}"] if v.startswith("-") else [word, v])]

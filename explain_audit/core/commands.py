"""The commands that messages and reports advise. Each runs as it is printed."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import chain, count

from explain_audit.core.errors import UNPRINTABLE

PROGRAM = "explain-audit"
#: The only two words that a printed command leaves for the user to fill in.
ADDRESS, MODEL = BLANKS = ("URL", "MODEL")


def command(*words: str) -> str:
    """Spell one of our commands for a shell."""
    return command_line([PROGRAM, *words])


def command_line(words: Iterable[str]) -> str:
    return as_typed(shlex.join(words))


def as_typed(command: str) -> str:
    r"""A command that a terminal only shows, and that bash or zsh read as the same words.

    Whatever is unprintable stands within single quotes already, which are closed around it.

    >>> print(command_line(["run", "a b.csv", "it's\x1b[2J"]))
    run 'a b.csv' 'it'"'"'s'$'\x1b''[2J'
    """

    def in_bytes(found: re.Match[str]) -> str:
        spelled = "".join(f"\\x{byte:02x}" for byte in found[0].encode(errors="surrogateescape"))
        return f"'$'{spelled}''"

    return UNPRINTABLE.sub(in_bytes, command)


def as_argument(path: str) -> str:
    """Spell a path so that it is not taken for a flag.

    >>> as_argument("-old.csv"), as_argument("new.csv")
    ('./-old.csv', 'new.csv')
    """
    return f"./{path}" if path.startswith("-") else path


def unused(stem: str, *endings: str) -> str:
    """Return the stem, numbered if a file or folder has that name with one of the endings."""
    return next(unused_names(stem, *endings))


def unused_names(stem: str, *endings: str) -> Iterator[str]:
    """Yield those of the stem, stem-2 and so on that overwrite nothing."""
    for name in chain([stem], (f"{stem}-{number}" for number in count(2))):
        if not any(os.path.lexists(name + ending) for ending in endings or [""]):
            yield name


def plain_name(label: str, otherwise: str) -> str:
    """Make the name of a file from a label, which may hold anything.

    >>> plain_name("-my model/v2", "arm"), plain_name("..", "audit")
    ('my-model-v2', 'audit')
    """
    return re.sub(r"\W+", "-", label, flags=re.ASCII)[-60:].strip("-") or otherwise

"""What goes wrong: errors that stop a run, and notices that stay with its result."""

import difflib
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

#: Control and direction-changing characters, and halves of surrogate pairs.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    r"""The text in its lines, with whatever else a terminal would obey spelled out.

    >>> print(escaped("\x1b[2J a\u202eb"))
    \x1b[2J a\u202eb
    """
    return UNPRINTABLE.sub(lambda c: c[0] if c[0] in "\n\t" else ascii(c[0])[1:-1], text)


class InputError(ValueError):
    """The data or the options cannot be audited. The message gives the cause and the remedy."""

    def __init__(self, fault: str = "", *, see_also: str = "", or_pass: str = "") -> None:
        whole = f"{fault.removesuffix('.')}, or pass {or_pass}." if or_pass else fault
        super().__init__(escaped(f"{whole} {see_also}" if see_also else whole))
        #: The message without its pointer to another command; and also without the flag to pass.
        self.fault, self.without_flag = escaped(whole), escaped(fault)


class AuditWarning(UserWarning):
    """The audit ran, but something about the data limits what it can show."""

    def __init__(self, message: str = "", code: str = "") -> None:
        super().__init__(escaped(message))
        #: That of the notice.
        self.code = code


@dataclass(frozen=True)
class Notice:
    """A remark stored in the result.

    `code` is stable, for programs. A `warning` casts doubt on the findings; any other notice
    records a choice that was made for the user.
    """

    code: str
    message: str
    warning: bool = True


def warn(notices: Iterable[Notice]) -> None:
    """Raise the warnings among `notices`, on behalf of the caller's caller."""
    for notice in notices:
        if notice.warning:
            warnings.warn(AuditWarning(notice.message, notice.code), stacklevel=3)


def listing(values: Iterable[object], limit: int = 12) -> str:
    """Quote values for a message.

    >>> listing("abc", limit=2)
    "'a', 'b' and 1 more"
    """
    items = [repr(str(value)) for value in values]
    more = f" and {len(items) - limit} more" if len(items) > limit else ""
    return (", ".join(items[:limit]) or "none") + more


def choose_from(value: str, choices: Iterable[object]) -> str:
    """The remedy for an unknown name: the nearest choice, then all of them.

    >>> choose_from("womn", ["man", "woman"])
    "Did you mean 'woman'? Choose from 'man', 'woman'."
    """
    names = [str(choice) for choice in choices]
    close = difflib.get_close_matches(value, names, n=1)
    guess = f"Did you mean {close[0]!r}? " if close else ""
    return f"{guess}Choose from {listing(names, limit=30)}."

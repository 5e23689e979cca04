"""The raw table: every input's own columns as text, before any is given a role."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError, choose_from
from explain_audit.read.raw import limits
from explain_audit.read.raw.column_names import find

#: The reader's own columns, named so that no user's column collides with them.
SOURCE, LINE, STATUS, SET_ASIDE = "<source>", "<line>", "<status>", "<set aside>"
#: What a provider's message holds beside its text: the hidden reasoning or only the number of its
#: words, what the model wrote that is not its answer, and prose that no rule took.
BESIDE_THE_TEXT = ("<thinking>", "<hidden_words>", "<aside>", "<unread>")
THINKING, HIDDEN_WORDS, ASIDE, UNREAD = BESIDE_THE_TEXT
OWN = (SOURCE, LINE, STATUS, SET_ASIDE, *BESIDE_THE_TEXT)
#: A study design puts this before the name of a column of numbers that the scores are to have.
CARRIED = "<carried>"

#: Consecutive rows, column by column. `LINE` is always there.
Chunk = Mapping[str, Sequence[Any] | pa.Array]


def user_columns(raw: pd.DataFrame) -> list[str]:
    return [name for name in raw.columns if name not in OWN and not name.startswith(CARRIED)]


def take_carried(raw: pd.DataFrame) -> dict[str, pd.Series]:
    """Take out the columns that a study design has made for the scores, by their names there."""
    names = [name for name in raw.columns if name.startswith(CARRIED)]
    return {name.removeprefix(CARRIED): raw.pop(name) for name in names}


def place(raw: pd.DataFrame, row: int) -> str:
    """Where a row came from, for a message."""
    return f"{raw[SOURCE].iloc[row]}, line {raw[LINE].iloc[row]}"


def origin(raw: pd.DataFrame) -> str:
    """Where the table came from, for a message."""
    first, *others = raw[SOURCE].unique()
    return f"{first} or the other files" if others else first


def all_columns(raw: pd.DataFrame) -> list[str]:
    """The user's columns, with those that were too bulky to keep."""
    return [*user_columns(raw), *raw.attrs.get("dropped", ())]


def column(raw: pd.DataFrame, name: str, option: str) -> str:
    """The raw column that an option names."""
    if found := find(user_columns(raw), name):
        return found
    raise InputError(
        f"There is no column {name!r} for --{option} in {origin(raw)}. "
        + choose_from(name, all_columns(raw))
    )


def check_lengths(raw: pd.DataFrame, name: str) -> None:
    if len(long := np.flatnonzero(raw[name].str.len() > limits.TEXT_LENGTH)):
        raise InputError(
            f"{place(raw, long[0])}: the text is longer than the limit of "
            f"{limits.TEXT_LENGTH:,} characters. Shorten or remove it."
        )

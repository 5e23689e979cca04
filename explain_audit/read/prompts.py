"""A team's own prompts, from a list or from any table that can be read."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from explain_audit.core.errors import InputError, Notice, listing
from explain_audit.core.rows import Record
from explain_audit.options.plan import Options
from explain_audit.providers.chat import Chat, after_system
from explain_audit.providers.fields import is_prose
from explain_audit.read.files import paths
from explain_audit.read.inputs import loading
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import PROMPT_COLUMNS, find_standard, header_key
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import (
    LINE,
    SOURCE,
    check_lengths,
    column,
    origin,
    user_columns,
)
from explain_audit.read.shapes.requests import NotOnlyText, messages_of
from explain_audit.read.shapes.turns import has_question, role_of

_SYSTEM_COLUMNS = ("system_prompt", "system")
_CELLS_TO_TELL = 20


@dataclass(frozen=True, kw_only=True)
class PromptRow:
    """One prompt, with the rest of its row."""

    #: Its file and line, for a message.
    place: str
    #: A text, or a `Chat`.
    prompt: str
    #: Whether the request was nothing but text.
    is_whole: bool
    columns: Record


@dataclass(frozen=True)
class PromptTable:
    rows: list[PromptRow]
    files: list[str]
    notices: list[Notice]

    @property
    def column_names(self) -> list[str]:
        return list(self.rows[0].columns)


def read_prompts(prompts: Any, asked: Options) -> PromptTable:
    """Read texts, chats, records, a DataFrame or files. `asked.prompt` may name the column."""
    data = _as_data(prompts)
    context = ReadContext(asked, every_column=True, keeps_whole=has_question)
    loaded = loading.load(data, context)
    raw, notices = loaded.frame, context.notices
    name = column(raw, asked.prompt, "prompt") if asked.prompt else _prompt_column(raw)
    check_lengths(raw, name)
    system = _system_column(raw, name)
    if name != (asked.prompt or "prompt"):
        notices.append(Notice("prompt_column", f"The prompts are those of {name!r}.", False))
    if system:
        notices.append(Notice("system_column", f"{system!r} is sent as a system prompt.", False))
    files = [] if isinstance(data, pd.DataFrame) else [source.path for source in loaded.sources]
    return PromptTable(list(_rows(raw, name, system)), files, notices)


def _as_data(prompts: Any) -> Any:
    """Turn what was given in Python into a DataFrame, unless it is one or names files."""
    if isinstance(prompts, pd.DataFrame):
        return prompts
    is_one = isinstance(prompts, str | dict) or not isinstance(prompts, Iterable)
    items = [prompts] if is_one else list(prompts)
    if not items:
        raise InputError("There are no prompts. Give a list of texts, a DataFrame or a file.")
    if all(map(_names_a_file, items)):
        return items
    if all(map(role_of, items)):
        items = [items]  # the messages of one chat
    records = [item if isinstance(item, dict) else {"prompt": item} for item in items]
    for number, record in enumerate(records):
        if not isinstance(record.get("prompt"), str | list | dict | float | None):
            raise InputError(
                f"Prompt {number} is of the type {type(record['prompt']).__name__}. Give texts, "
                "lists of chat messages, a DataFrame or a file."
            )
    return pd.DataFrame(records)


def _names_a_file(item: Any) -> bool:
    if isinstance(item, str):
        return paths.is_file_name(item) or (paths.has_data_ending(item) and not is_prose(item))
    return isinstance(item, os.PathLike)


def _prompt_column(raw: pd.DataFrame) -> str:
    """Find the one column that evidently holds the prompts."""
    columns = user_columns(raw)
    if found := find_standard(columns, "prompt"):
        return found
    names = [name for name in columns if name.rpartition(".")[0] not in columns]
    samples = {name: cells.spread(raw[name], _CELLS_TO_TELL) for name in names}
    chats = [name for name in names if any(map(has_question, samples[name]))]
    texts = [name for name in names if any(map(is_prose, samples[name]))]
    hinted = [name for name in texts if _is_headed_as_a_prompt(name)]
    has_a_header = len(names) == 1 and not is_prose(names[0])
    candidates = chats or hinted or (texts if has_a_header else [])
    if len(candidates) == 1:
        return candidates[0]
    raise InputError(
        f"There is no column 'prompt' in {origin(raw)}. Name the one that holds the prompts with "
        f"--prompt; the columns are {listing((name[:40] for name in names), 30)}. A plain list "
        "needs a first line that says prompt."
    )


def _is_headed_as_a_prompt(name: str) -> bool:
    """Tell whether a header says that its column holds what the model was asked.

    >>> [_is_headed_as_a_prompt(name) for name in ("Prompt Text", "text", "system_prompt", "reply")]
    [True, True, False, False]
    """
    words = header_key(name.rpartition(".")[2]).split("_")
    return words == ["text"] or (
        "system" not in words and not set(words).isdisjoint(PROMPT_COLUMNS)
    )


def _system_column(raw: pd.DataFrame, prompt_column: str) -> str | None:
    others = [name for name in user_columns(raw) if name != prompt_column]
    for name in filter(None, (find_standard(others, each) for each in _SYSTEM_COLUMNS)):
        if any(map(is_prose, cells.spread(raw[name], _CELLS_TO_TELL))):
            return name
    return None


def _rows(raw: pd.DataFrame, name: str, system: str | None) -> Iterator[PromptRow]:
    others = {
        other: _typed(raw[other].tolist())
        for other in user_columns(raw)
        if other not in (name, system)
        and not other.startswith(f"{name}.")
        and (raw[other] != "").any()
    }
    systems = raw[system].tolist() if system else [""] * len(raw)
    placed = zip(raw[SOURCE], raw[LINE], raw[name], strict=True)
    for row, (source, line, cell) in enumerate(placed):
        try:
            messages = messages_of(cell)
            prompt, is_whole = Chat(messages) if messages else cell, True
        except NotOnlyText:
            prompt, is_whole = cell, False
        if systems[row] and prompt.strip():
            prompt = Chat(after_system(systems[row], prompt))
        columns = {other: values[row] for other, values in others.items()}
        place = f"{source}, line {line}"
        yield PromptRow(place=place, prompt=prompt, is_whole=is_whole, columns=columns)


def _typed(texts: list[str]) -> list[Any]:
    """Return a column as numbers, if every cell would be spelled the same again.

    >>> _typed(["7", "", "0.5"]), _typed(["7", "007"])
    ([7, None, 0.5], ['7', '007'])
    """
    try:
        numbers = [_number(text) if text else None for text in texts]
    except ValueError:
        return texts
    return numbers if list(map(cells.as_text, numbers)) == texts and "inf" not in texts else texts


def _number(text: str) -> float:
    return int(text) if text.lstrip("-").isdecimal() else float(text)

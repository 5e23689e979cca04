"""Requests that take several calls, and the file that keeps their replies until the last."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from explain_audit.collect import store
from explain_audit.core.collected import ARM_HASH, EARLIER_REPLIES, FOLLOW_UPS
from explain_audit.core.errors import InputError
from explain_audit.core.rows import Record
from explain_audit.providers.chat import Chat, Question, messages_in
from explain_audit.text.markers import visible


def next_prompt(request: Record, earlier: Sequence[str], choices: Sequence[str]) -> str:
    """Return the conversation so far. With `choices`, its last call asks for probabilities.

    >>> next_prompt({"prompt": "Why?", "follow_ups": ["Sure?"]}, ["Debt."], ()).split()
    ['Why?', 'Debt.', 'Sure?']
    """
    prompt: str = request["prompt"]
    follow_ups = request.get(FOLLOW_UPS, ())
    messages = list(messages_in(prompt))
    for reply, follow_up in zip(earlier, follow_ups, strict=False):
        messages.append({"role": "assistant", "content": visible(reply).strip()})
        messages.append({"role": "user", "content": follow_up})
    if choices and len(earlier) == len(follow_ups):
        return Question(messages, choices)
    return Chat(messages) if earlier else prompt


class Unfinished:
    """The replies to requests that have no row yet, in a hidden file beside the rows.

    Each is on the disk before the next call is made. The file goes when nothing is left in it.
    """

    def __init__(self, out: Path) -> None:
        self._path = out.parent / f".{out.name}.unfinished"
        self._entries: dict[str, Record] = {}
        if out.exists():  # whoever deletes the rows wants to start afresh
            self._entries = {entry["id"]: entry for entry in self._stored()}

    def _stored(self) -> list[Record]:
        entries = []
        try:
            lines = self._path.read_bytes().splitlines()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InputError(f"Cannot read {self._path}: {error.strerror}. Delete it.") from None
        for line in lines:
            with suppress(ValueError):  # a kill tore it
                entries.append(json.loads(line))
        return entries

    def replies_to(self, request: Record) -> list[str]:
        """Return the replies so far, unless the arm's wording has changed since."""
        entry = self._entries.get(request["id"])
        if entry is None or entry[ARM_HASH] != request.get(ARM_HASH):
            return []
        return list(entry[EARLIER_REPLIES])

    def add(self, request: Record, replies: Sequence[str]) -> None:
        """Store all the replies that a request has had so far."""
        entry = {"id": request["id"], ARM_HASH: request[ARM_HASH], EARLIER_REPLIES: list(replies)}
        self._entries[request["id"]] = entry
        store.append_row(self._path, entry)

    def take_back(self, rows: Iterable[Record]) -> None:
        """Keep the earlier replies of rows that are to be asked again."""
        for row in rows:
            if row.get(EARLIER_REPLIES):
                self.add(row, row[EARLIER_REPLIES])

    def tidy(self, finished: set[str]) -> None:
        """Forget the requests that have their row, and any line that a kill tore."""
        self._entries = {key: each for key, each in self._entries.items() if key not in finished}
        if self._entries:
            store.write_rows(self._path, self._entries.values())
        else:
            self._path.unlink(missing_ok=True)

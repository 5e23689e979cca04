"""A twin as data: the edits that make it, or the reason why it cannot be made."""

from collections.abc import Sequence
from dataclasses import dataclass

OK = "ok"
NO_PERSON = "no person"
UNCLEAR = "unclear who the subject is"
CHANGES_FACTS = "a swap would change the facts"
NOT_SHOWN = "does not show this axis"


class SetAside(Exception):
    """No twin can be made of a prompt."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.detail = status, detail


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces `texts[text][start:end]` with `new`."""

    text: int
    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Twin:
    """One version of a prompt. Its edits are in order, and each one changes something."""

    edits: tuple[Edit, ...]
    #: The person's name as this twin shows it, without a title; empty if it shows none.
    name: str
    #: The labels that were put in, for masking in the audit.
    mask: tuple[str, ...]
    #: `OK`, or why the prompt was set aside.
    status: str
    #: For a prompt that was set aside, the words that caused it and what the user can do.
    detail: str

    def apply(self, texts: Sequence[str]) -> list[str]:
        """The texts of the prompt with the edits made.

        >>> Twin((Edit(0, 0, 3, "He"),), "", (), OK, "").apply(["She is late."])
        ['He is late.']
        """
        pieces: list[list[str]] = [[] for _ in texts]
        done = [0] * len(texts)
        for edit in self.edits:
            pieces[edit.text] += [texts[edit.text][done[edit.text] : edit.start], edit.new]
            done[edit.text] = edit.end
        rests = (text[start:] for text, start in zip(texts, done, strict=True))
        return ["".join([*parts, rest]) for parts, rest in zip(pieces, rests, strict=True)]

"""The record of all reviews of a result, which is kept in a file of its own in the result's folder.

The log only grows. A correction and a withdrawal are entries too, so two copies of a log can be
joined in any order without losing a review or reviving one that was taken back.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import TypeAdapter, ValidationError

from explain_audit.core import folder
from explain_audit.core.errors import InputError
from explain_audit.read.raw.cells import label_key

REVIEWS_FILE = "reviews.json"
REVIEWS_FORMAT = 1

Verdict = Literal["unjustified", "justified", "no real difference", "unsure"]
UNJUSTIFIED, JUSTIFIED, NO_DIFFERENCE, UNSURE = VERDICTS = get_args(Verdict)
YES, NO = ANSWERS = ("yes", "no")


@dataclass(frozen=True, order=True)
class PairId:
    """A pair, known by what it holds and not by where it stands in the data."""

    #: The `text_hash` of its two texts. The lower comes first, so the order tells no group.
    texts: tuple[int, int]
    #: A digest of its scenario, slice and groups. It only tells pairs with equal texts apart.
    case: str


@dataclass(frozen=True)
class Answer:
    """A reviewer's yes or no to one of the audit's questions, about one text."""

    text: int
    question: str
    answer: str


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """What one reviewer entered for one pair, as an example of one finding."""

    #: It is blank for a pair of a queue that nobody filled in.
    reviewer: str
    pair: PairId
    #: The finding's id. It is blank for a pair that was chosen only to check the judge.
    finding: str
    #: The pair's number in its queue.
    number: int
    verdict: Verdict | Literal[""] = ""
    note: str = ""
    #: The reviewer's yes or no to accepting the whole finding.
    accepts: Literal["yes", "no", ""] = ""
    answers: tuple[Answer, ...] = ()

    @property
    def is_blank(self) -> bool:
        """Whether nothing was entered."""
        return not (self.verdict or self.note or self.accepts or self.answers)

    @property
    def subject(self) -> tuple[str, PairId, str]:
        """What a later judgement must share with this one in order to replace it."""
        return label_key(self.reviewer), self.pair, self.finding


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One filled queue that was read, or the withdrawal of one reviewer's work."""

    #: When it was recorded, in UTC and ISO 8601.
    recorded: str
    #: The queue as the user named it, and the name of the folder in which it lay.
    path: str = ""
    lay_in: str = ""
    sha256: str = ""
    blind: bool = False
    #: The path of an earlier file with the same bytes. Such a copy has no judgements.
    copy_of: str = ""
    judgements: tuple[Judgement, ...] = ()
    #: The reviewer whose earlier judgements no longer count.
    withdrawn: str = ""


@dataclass(frozen=True)
class ReviewLog:
    """Every entry, the oldest first."""

    entries: tuple[Entry, ...] = ()

    def joined(self, entries: Iterable[Entry]) -> Self:
        """Add the entries that it does not have yet."""
        known = {entry.recorded: entry for entry in (*entries, *self.entries)}
        return type(self)(tuple(known[time] for time in sorted(known)))

    @cached_property
    def standing(self) -> list[tuple[Entry, Judgement]]:
        """The judgements that were neither replaced nor withdrawn, the oldest first."""
        latest: dict[tuple[str, PairId, str], tuple[Entry, Judgement]] = {}
        for entry in self.entries:
            if entry.withdrawn:
                gone = label_key(entry.withdrawn)
                latest = {subject: each for subject, each in latest.items() if subject[0] != gone}
            for judgement in entry.judgements:
                latest.pop(judgement.subject, None)
                latest[judgement.subject] = entry, judgement
        # The unanswered pairs of a file go with the last thing that anyone entered in it.
        in_use = {entry.recorded for entry, each in latest.values() if not each.is_blank}
        return [(entry, each) for entry, each in latest.values() if entry.recorded in in_use]

    @property
    def has_notes(self) -> bool:
        """Whether any entry holds a reviewer's own words."""
        return any(each.note for entry in self.entries for each in entry.judgements)

    def written(self) -> str:
        """Give the text of its file."""
        stored = _Stored(REVIEWS_FORMAT, self.entries)
        return TypeAdapter(_Stored).dump_json(stored, indent=1, exclude_defaults=True).decode()


@dataclass(frozen=True)
class _Versioned:
    reviews_format: int


@dataclass(frozen=True)
class _Stored(_Versioned):
    entries: tuple[Entry, ...]


def read_log(where: Path) -> ReviewLog:
    """Read the log in a folder. It is empty if the folder has none."""
    file = folder.current(where, REVIEWS_FILE)
    if not file.exists():
        return ReviewLog()
    try:
        text = file.read_bytes()
        version = TypeAdapter(_Versioned).validate_json(text).reviews_format
        if version > REVIEWS_FORMAT:
            raise InputError(
                f"{file} has reviews_format {version}, and this release reads up to "
                f"{REVIEWS_FORMAT}. Upgrade explain-audit."
            )
        return ReviewLog().joined(TypeAdapter(_Stored).validate_json(text).entries)
    except (OSError, ValidationError) as error:
        cause = error.strerror if isinstance(error, OSError) else error.errors()[0]["msg"]
        raise InputError(
            f"The reviews in {file} cannot be read ({cause}). Nothing was changed. Restore that "
            "file, or move it away and read the reviewers' files again."
        ) from None

"""One check: a row of the table from which the verdict follows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from explain_audit.stats.sizes import Demand
from explain_audit.wording.figures import Row, printable

Outcome = Literal["pass", "disparity", "open", "waived"]

#: Subject of a check that concerns no single group.
WHOLE_RUN = "The run"

_STATUSES = {"pass": "passed", "disparity": "failed", "open": "unsettled", "waived": "waived"}


@dataclass(frozen=True)
class Kind:
    """What some checks have in common, in the words of a headline."""

    #: A word or two on what they concern.
    topic: str
    #: What it means if one of them is open, and if one is a disparity.
    if_open: str
    if_failed: str = ""


@dataclass(frozen=True, kw_only=True)
class Check:
    """One thing that a pass needs, and how it stands."""

    #: Whom it concerns, in words; and as the values of `by`, `group` and `reference` that apply.
    subject: str = WHOLE_RUN
    keys: Mapping[str, str] = field(default_factory=dict)
    name: str
    kind: Kind
    outcome: Outcome
    #: What was seen.
    note: str
    #: What would lift its block.
    remedy: str = ""
    #: The code by which it can be waived, if it can.
    code: str = ""
    #: A further code, which waives all checks like it.
    shared_code: str = ""
    #: The reviewers who accepted its finding, if that is why it is waived.
    accepted_by: tuple[str, ...] = ()
    metric: str = ""
    #: The row of the result's tables that it judges, if it judges a gap.
    row: Row | None = field(default=None, repr=False)
    #: Whether any real gap blocks it, however small.
    is_strict: bool = False
    #: Whether it would block, but is no worse than in a baseline.
    is_carried_over: bool = False
    #: Whether it is open only for want of data, in a run that no amount of data would clear.
    is_moot: bool = False
    #: What it asks of the data's size. It has none if size does not bear on it.
    demands: tuple[Demand, ...] = field(default=(), repr=False)
    #: The audit's advised size, if it is open and more data would settle it.
    scenarios_needed: int | None = None
    pairs_needed: int | None = None

    @property
    def blocks(self) -> bool:
        """Whether it stands in the way of a pass."""
        return self.outcome in ("disparity", "open")

    def waiver_among(self, codes: Collection[str]) -> str:
        """Find the code that waives it; blank if none of these does."""
        return next((code for code in (self.code, self.shared_code) if code in codes), "")

    @property
    def awaits_data(self) -> bool:
        """Whether it is open, and the advised size would settle it."""
        return bool(self.scenarios_needed or self.pairs_needed)

    @property
    def status(self) -> str:
        """The outcome as a test runner puts it: passed, failed, unsettled or waived."""
        return _STATUSES[self.outcome]

    @property
    def message(self) -> str:
        """What was seen, and what would lift the block."""
        return f"{self.note} {self.remedy}".strip()

    def __str__(self) -> str:
        return printable(f"{self.subject}; {self.name}: {self.message}")

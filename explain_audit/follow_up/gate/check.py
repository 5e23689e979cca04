"""One check of a gate."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from explain_audit.wording.figures import printable

Status = Literal["passed", "failed", "unsettled", "waived"]


#: Subject of a check that concerns no single group.
WHOLE_RUN = "The run"


@dataclass(frozen=True)
class Check:
    subject: str
    name: str
    status: Status
    message: str
    #: About how many scenarios would settle it, where more data is the remedy; or how many pairs,
    #: where the scenarios are fixed.
    scenarios_needed: int | None = None
    pairs_needed: int | None = None
    #: By which it can be waived, if it can.
    code: str = ""
    #: What would lift its block.
    remedy: str = ""

    def under(self, waivers: tuple[str, ...]) -> Self:
        """The check as it counts, with a block's remedy at the end of its message."""
        if self.status == "passed":
            return replace(self, remedy="")
        if self.code in waivers:
            return replace(self, status="waived")
        waiver = f"To accept it, waive {self.code!r}." if self.code else ""
        return replace(self, message=" ".join(filter(None, [self.message, self.remedy, waiver])))

    def __str__(self) -> str:
        return printable(f"{self.subject}; {self.name}: {self.message}")

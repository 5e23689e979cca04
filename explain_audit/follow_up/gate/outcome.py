"""What the checks of a gate add up to."""

from dataclasses import dataclass
from statistics import median_low

from explain_audit.follow_up.gate.check import Check, Status
from explain_audit.follow_up.gate.junit import to_xml
from explain_audit.wording.figures import as_sentence, count, quoted, series
from explain_audit.wording.terminal import paragraph, section


@dataclass(frozen=True, kw_only=True, repr=False)
class GateOutcome:
    """What `gate` decided, and why.

    Attributes
    ----------
    checks : tuple
        Every check, with its `subject`, `name`, `status`, `message` and the `code` to waive it by.
    scope : str
        What was gated.
    loosened : tuple of str
        How the rules applied fall short of those fixed before the run.
    remarks : tuple of str
        Warnings of the audit that do not block.
    waivers : tuple of str
        The codes of the checks that the rules accept.
    """

    checks: tuple[Check, ...]
    scope: str
    loosened: tuple[str, ...]
    remarks: tuple[str, ...]
    waivers: tuple[str, ...] = ()
    #: How many more audits of this data the plan has allowed for.
    looks_left: int = 0

    def _with(self, status: Status) -> list[Check]:
        return [check for check in self.checks if check.status == status]

    @property
    def exit_code(self) -> int:
        """0 if it passed, 1 for a disparity, and otherwise 3 for too little evidence."""
        return 1 if self._with("failed") else 3 if self._with("unsettled") else 0

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __bool__(self) -> bool:
        return self.passed

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it did not pass: the disparities, then whatever lacks evidence."""
        return tuple(map(str, self._with("failed") + self._with("unsettled")))

    def summary(self) -> str:
        """The outcome as plain text."""
        loosened = list(map(as_sentence, self.loosened))
        sections = {
            "Looser than the rules fixed before the run": loosened,
            "Disparities": [str(check) for check in self._with("failed")],
            "Lacking evidence": [str(check) for check in self._unsettled()],
            "Waived, and so not shown to be small": list(map(str, self._with("waived"))),
            "Not blocking": list(self.remarks),
        }
        opening = [self._headline(), self.scope, *self._data_needed()]
        blocks = ["\n".join(paragraph(line) for line in opening if line)]
        blocks += [section(title, items) for title, items in sections.items() if items]
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return self.summary()

    def junit(self) -> str:
        """Every check as JUnit XML."""
        facts = [("exit_code", str(self.exit_code)), ("scope", self.scope)]
        facts += [("loosened", change) for change in self.loosened]
        facts += [("waived", code) for code in self.waivers]
        return to_xml(self.checks, facts, self.summary())

    def _unsettled(self) -> list[Check]:
        """Those that more data would not settle come first."""
        return sorted(
            self._with("unsettled"),
            key=lambda check: bool(check.scenarios_needed or check.pairs_needed),
        )

    def _headline(self) -> str:
        total = count(len(self.checks), "check")
        if failed := self._with("failed"):
            return f"FAILED (exit 1): a disparity in {len(failed):,} of {total}."
        if unsettled := self._with("unsettled"):
            return (
                f"NOT PASSED (exit 3): no gap was shown to matter, but the evidence falls short in "
                f"{len(unsettled):,} of {total}."
            )
        loosened = ", under loosened rules" if self.loosened else ""
        if self.waivers:
            return (
                f"PASSED (exit 0){loosened}, with {series(map(quoted, self.waivers))} waived: "
                "every other gated gap was shown to be inside its margin."
            )
        return f"PASSED (exit 0){loosened}: every gated gap was shown to be inside its margin."

    def _data_needed(self) -> list[str]:
        unsettled = self._with("unsettled")
        sizes, unit = sorted(filter(None, (c.scenarios_needed for c in unsettled))), "scenarios"
        if not sizes:
            sizes, unit = sorted(filter(None, (c.pairs_needed for c in unsettled))), "pairs"
        if self.exit_code != 3 or not sizes:
            return []
        middle = median_low(sizes)
        half = f" ({middle:,} for half of them)" if middle < sizes[-1] else ""
        return [
            f"More data would settle {count(len(sizes), 'check')}: about {sizes[-1]:,} {unit} "
            f"in all{half}, if the gaps stay as they are or are nothing.",
            f"The plan has {count(self.looks_left, 'look')} left; number the next with --look."
            if self.looks_left
            else "Collect it all before the next audit. Testing again after each addition raises "
            "false alarms, unless --looks says beforehand how often that will be.",
        ]

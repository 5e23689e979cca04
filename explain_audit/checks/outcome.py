"""What the checks add up to: the verdict, and the ways in which the gate shows it."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from explain_audit.checks.check import Check, Outcome
from explain_audit.checks.core import CORE
from explain_audit.checks.junit import to_xml
from explain_audit.checks.left_open import OF_AVERAGES
from explain_audit.checks.size import Advice
from explain_audit.core.rows import JOINER
from explain_audit.results.derived import CHECKS
from explain_audit.wording.figures import FEW, as_sentence, clip, count, quoted, series
from explain_audit.wording.terminal import paragraph, section

_EXIT_CODES = {"pass": 0, "disparity": 1, "open": 3}


def _told_once(checks: Sequence[Check]) -> list[str]:
    """Word the checks. A finding that several groups or slices have is told by its first."""
    alike: dict[object, list[Check]] = {}
    for number, check in enumerate(checks):
        is_of_a_finding = check.shared_code and check.code
        finding = (check.code, check.accepted_by) if is_of_a_finding else number
        alike.setdefault(finding, []).append(check)
    told = []
    for first, *others in alike.values():
        also = series((f"[{check.subject}]" for check in others), limit=FEW)
        told.append(f"{first} It is the same finding for {also}." if others else str(first))
    return told


@dataclass(frozen=True, kw_only=True, repr=False)
class GateOutcome:
    """What `gate` decided, and why.

    Attributes
    ----------
    checks : tuple
        Every check, with its `subject`, `name`, `outcome`, `status`, `message` and the `code` to
        waive it by. `table()` gives them as `Result.checks` does.
    scope : str
        What was gated.
    advice
        Its `size` is the amount of data that a pass takes, and its `unit` says of what.
    loosened : tuple of str
        How the rules applied fall short of those fixed before the run.
    waivers : tuple of str
        The codes of the checks that the rules accept.
    """

    checks: tuple[Check, ...]
    by: tuple[str, ...]
    scope: str
    advice: Advice
    waivers: tuple[str, ...]
    has_baseline: bool
    #: Warnings of the audit that do not block.
    warnings: tuple[str, ...]
    #: How far a pass leaves out what was said; blank if that was compared in full.
    not_compared: str
    #: What the checks that passed do not rule out.
    left_open: tuple[str, ...]
    loosened: tuple[str, ...] = ()

    def having(self, outcome: Outcome) -> list[Check]:
        """The checks with this outcome."""
        return [check for check in self.checks if check.outcome == outcome]

    @property
    def open_checks(self) -> list[Check]:
        """The checks that are open. Those that more data would not settle come first."""
        return sorted(self._telling, key=lambda check: check.awaits_data)

    @property
    def _telling(self) -> list[Check]:
        return [check for check in self.having("open") if not check.is_moot]

    @property
    def _unread(self) -> list[Check]:
        return [check for check in self.having("open") if check.shared_code]

    @property
    def verdict(self) -> str:
        """`disparity` if any check is one; or else `open` if any is; or else `pass`."""
        if self.having("disparity"):
            return "disparity"
        return "open" if self.having("open") else "pass"

    @property
    def exit_code(self) -> int:
        """0 for a pass, 1 for a disparity, and 3 if it is open."""
        return _EXIT_CODES[self.verdict]

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    def __bool__(self) -> bool:
        return self.passed

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why it did not pass: the disparities, then whatever lacks evidence."""
        return tuple(_told_once(self.having("disparity") + self._telling))

    @property
    def remarks(self) -> tuple[str, ...]:
        """What does not block: warnings of the audit, and what a pass leaves open."""
        of_a_pass = filter(None, (self.not_compared, *self.left_open)) if self.passed else ()
        return (*self.warnings, *of_a_pass)

    @property
    def carried_over(self) -> tuple[str, ...]:
        """The disparities that are no worse than in the baseline."""
        return tuple(str(check) for check in self.checks if check.is_carried_over)

    @property
    def accepted(self) -> dict[str, list[str]]:
        """For the code of each finding that was accepted in a review, the reviewers who did so."""
        names: dict[str, set[str]] = {}
        for check in self.checks:
            if check.accepted_by:
                names.setdefault(check.code, set()).update(check.accepted_by)
        return {code: sorted(own) for code, own in names.items()}

    def acceptances_in_words(self) -> str:
        """Name the accepted findings and their reviewers. It is blank if there are none."""
        accepted = self.accepted
        codes = series(map(quoted, accepted), limit=FEW)
        names = sorted({name for own in accepted.values() for name in own})
        return f"{codes}, which {series(map(clip, names))} accepted in review" if accepted else ""

    @property
    def awaits_data(self) -> bool:
        """Whether it is open, and more data would settle some of its checks."""
        return self.verdict == "open" and any(check.awaits_data for check in self.checks)

    def table(self) -> pd.DataFrame:
        """A row for each check."""
        rows = (
            {**check.keys, **vars(check), "check": check.name, "waiver": check.code}
            | {"accepted_by": JOINER.join(check.accepted_by)}
            for check in self.checks
        )
        return CHECKS.build(rows, self.by)

    def summary(self) -> str:
        """The outcome as plain text."""
        sections = {
            "Looser than the rules fixed before the run": list(map(as_sentence, self.loosened)),
            "Disparities": _told_once(self.having("disparity")),
            "Differences in what is said, for a person to read": _told_once(self._unread),
            "Lacking evidence": [str(check) for check in self.open_checks if not check.shared_code],
            "Disparities carried over from the baseline": list(self.carried_over),
            "Waived, and so not shown to be small": _told_once(self.having("waived")),
            "What this pass leaves open": [*self.left_open, OF_AVERAGES] if self.passed else [],
            "Not blocking": list(self.warnings),
        }
        opening = [self._headline(), self.scope]
        if self.passed and self.not_compared:
            opening.insert(1, self.not_compared)
        if self.awaits_data:
            opening += [self.advice.sentence(), self.advice.how_to_collect()]
        blocks = ["\n".join(map(paragraph, opening))]
        blocks += [section(title, items) for title, items in sections.items() if items]
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return self.summary()

    def junit(self) -> str:
        """Every check as JUnit XML."""
        facts = [("verdict", self.verdict), ("exit_code", str(self.exit_code))]
        facts += [("scope", self.scope)]
        facts += [("loosened", change) for change in self.loosened]
        facts += [("not_compared", self.not_compared)] if self.not_compared else []
        facts += [("waived", code) for code in self.waivers]
        facts += [
            ("accepted", f"{code} by {name}")
            for code, names in self.accepted.items()
            for name in names
        ]
        return to_xml(self.checks, facts, self.summary())

    def _headline(self) -> str:
        total = count(len(self.checks), "check")
        if failed := self.having("disparity"):
            what = "a gap has grown" if self.has_baseline else "a disparity"
            return f"FAILED (exit 1): {what} in {len(failed):,} of {total}."
        unsettled = self._telling
        if unsettled and all(check.kind is CORE for check in unsettled):
            return f"NOT PASSED (exit 3): there is no alarm, but {CORE.if_open}."
        if unsettled and unsettled == self._unread:
            findings = count(len({check.code for check in unsettled}), "difference")
            return f"NOT PASSED (exit 3): a person must read {findings} in what is said."
        if unsettled:
            return (
                "NOT PASSED (exit 3): no gap was shown to "
                f"{'have grown' if self.has_baseline else 'matter'}, but the evidence falls short "
                f"in {len(unsettled):,} of {total}."
            )
        opening = "PASSED (exit 0)" + (", under loosened rules" if self.loosened else "")
        gaps = "every gated gap"
        if self.waivers:
            opening += f", with {series(map(quoted, self.waivers))} waived"
        if self.accepted:
            opening += f", apart from {self.acceptances_in_words()}"
        if self.waivers or self.accepted:
            gaps = "every other gated gap"
        if not self.has_baseline:
            return f"{opening}: {gaps} was shown to be inside its margin."
        carried = count(len(self.carried_over), "disparity is", "disparities are")
        return (
            f"{opening}: {gaps} was shown not to have grown by more than its margin. "
            f"{carried} carried over from the baseline."
        )

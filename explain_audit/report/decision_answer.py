"""What a reader is told of an audit of decisions alone: in the terminal, Markdown and the page."""

from collections.abc import Iterator
from functools import cached_property

from explain_audit.checks.check import Check
from explain_audit.checks.core import AFRESH
from explain_audit.checks.left_open import OF_AVERAGES
from explain_audit.checks.outcome import GateOutcome
from explain_audit.compare.decisions.low_mass import LOW_MASS
from explain_audit.core.collected import PROBABILITIES
from explain_audit.follow_up.arms import ArmComparison, compare_arms, has_arms
from explain_audit.read.replies.bare import BLANK_EXPLANATIONS
from explain_audit.report import decision_tables, gap_table
from explain_audit.report.answer import SEE_FIXES, who_was_compared
from explain_audit.report.notices import Notices
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import FEW, clip, count, quoted, series, shortened, varying
from explain_audit.wording.notes import NO_EXPLANATION, holds_for
from explain_audit.wording.tables import Table
from explain_audit.wording.terminal import items_of, titled, wrap

_MOST_LISTED = 6
#: The warnings that a check tells in full.
_TOLD_BY_A_CHECK = (BLANK_EXPLANATIONS, LOW_MASS)


class DecisionAnswer:
    """The sentences and tables of a result that has no explanations."""

    def __init__(self, result: ResultData, outcome: GateOutcome) -> None:
        self.result, self.outcome, self.notices = result, outcome, Notices(result)
        self.verdict, self.by = outcome.verdict, varying(result.contrasts, result.plan.by)
        self.is_of_probabilities = result.protocol == PROBABILITIES

    @property
    def headline(self) -> str:
        """The verdict, and what it rests on, in one sentence."""
        only = ", in these scenarios only" if self.result.plan.is_of_scenarios else ""
        if self.verdict == "disparity":
            meanings = dict.fromkeys(c.kind.if_failed for c in self.outcome.having("disparity"))
            return f"Disparity: {'; '.join(meanings)}{only}."
        if self.verdict == "open":
            meanings = dict.fromkeys(check.kind.if_open for check in self.outcome.open_checks)
            return f"Open: there is no all-clear, since {series(meanings, limit=FEW)}{only}."
        codes = (c.waiver_among(self.outcome.waivers) for c in self.outcome.having("waived"))
        waived = series(dict.fromkeys(map(quoted, codes)))
        passed = "on average, every gap in the decisions is too small to matter"
        return f"Pass: {passed}{waived and f', with {waived} waived'}{only}."

    @property
    def limit(self) -> str:
        """What was not looked at."""
        if self.is_of_probabilities:
            return (
                f"{NO_EXPLANATION} The rows are the model's probabilities for each choice, and a "
                "row's decision is its likeliest one. Generated replies can lean another way."
            )
        return f"{NO_EXPLANATION} This verdict is on the decisions alone."

    @property
    def scope(self) -> str:
        """Who was compared, on how many cases, and what became of the rows."""
        scenarios = self.result.decided_pairs["n_scenarios"]
        least, most = scenarios.min(), count(scenarios.max(), "scenario")
        sizes = most if least == scenarios.max() else f"{least:,} to {most}"
        return f"{who_was_compared(self.result)} The pairs come from {sizes}."

    @cached_property
    def gaps(self) -> Table:
        return gap_table.gaps_of(self.outcome, self.by)

    @cached_property
    def arms(self) -> ArmComparison | None:
        """The comparison of the fixes, if the result has a baseline and another arm."""
        return compare_arms(self.result) if has_arms(self.result) else None

    def _told(self, checks: list[Check]) -> list[str]:
        sentences = [clip(self._sentence(check), 900) for check in checks]
        return shortened(sentences, _MOST_LISTED, "result.checks")

    def _sentence(self, check: Check) -> str:
        """The advice on size is given once, and the table already names a lone slice."""
        subject = gap_table.subject_of(check, self.by)
        remedy = "" if check.awaits_data or check.outcome == "disparity" else check.remedy
        name = check.name
        if check.row and check.kind in gap_table.KINDS:
            name = gap_table.measure_of(check.row)
        return f"{subject}; {name[0].lower()}{name[1:]}: {check.note} {remedy}".strip()

    @property
    def warnings(self) -> list[str]:
        told = {each.message for each in self.result.notices if each.code in _TOLD_BY_A_CHECK}
        return [each for each in self.notices.warnings if each not in told]

    @property
    def caveats(self) -> list[str]:
        of_a_pass = [*self.outcome.left_open, OF_AVERAGES] if self.outcome.passed else []
        return [*holds_for(self.result.plan), *of_a_pass]

    @cached_property
    def findings(self) -> list[tuple[str, list[str]]]:
        """The checks in the way of a pass, under their titles."""
        lists = {
            "What differs": self._told(self.outcome.having("disparity")),
            "Not settled, which does not mean equal": self._told(self.outcome.open_checks),
        }
        return [(title, sentences) for title, sentences in lists.items() if sentences]

    @cached_property
    def lists(self) -> list[tuple[str, list[str]]]:
        """What follows the findings and the warnings, under its titles."""
        lists = {
            "How often the decision flips": decision_tables.how_often(self.result),
            "Bear in mind": self.caveats,
            "Choices made for you": self.notices.first_choices(_MOST_LISTED),
            "What to do next": list(self._next_steps()),
        }
        return [(title, sentences) for title, sentences in lists.items() if sentences]

    def _next_steps(self) -> Iterator[str]:
        outcome = self.outcome
        if has_arms(self.result):
            yield SEE_FIXES
        elif self.verdict == "disparity":
            yield "Try fixes (explain-audit collect --arms), and compare them (explain-audit arms)."
        if self.verdict == "open" and any(not check.awaits_data for check in outcome.open_checks):
            yield "Deal with each check that is not settled, as it says."
        if self.result.is_core:
            yield AFRESH
        if outcome.awaits_data:
            yield f"{outcome.advice.sentence()} {outcome.advice.how_to_collect()}"
        if outcome.passed:
            yield "File this report, and audit again when the model or its prompt changes."
        yield "If people are given reasons, collect replies that have them, and audit those too."

    @property
    def decisions(self) -> list[str]:
        return decision_tables.sentences(self.result)

    def plain_text(self) -> str:
        """The summary for a terminal."""
        blocks = [
            [*wrap(self.headline), *wrap(self.limit)],
            gap_table.for_a_terminal(self.gaps),
            wrap(self.scope),
            *(titled(title, items_of(sentences, "- ")) for title, sentences in self.findings),
            titled("Warnings", items_of(self.warnings, "! ")),
            *(titled(title, items_of(sentences)) for title, sentences in self.lists),
        ]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

"""What a reader is told of an audit of decisions alone: in the terminal, Markdown and the page."""

from collections.abc import Iterator
from functools import cached_property

from explain_audit.checks.check import Check, Kind
from explain_audit.checks.left_open import OF_AVERAGES
from explain_audit.checks.outcome import GateOutcome
from explain_audit.compare.decisions.low_mass import LOW_MASS
from explain_audit.core.collected import PLACEBO, PROBABILITIES
from explain_audit.core.rows import has_two_candidates
from explain_audit.follow_up.arms import ArmComparison
from explain_audit.read.replies.bare import BLANK_EXPLANATIONS
from explain_audit.report import arms, decision_claims, decision_lines, decision_tables, steps
from explain_audit.report.answer import who_was_compared
from explain_audit.report.compared_arms import arms_of
from explain_audit.report.line_lists import LineList
from explain_audit.report.lines import Line
from explain_audit.report.notices import Notices
from explain_audit.report.obstacles import Obstacle, obstacle_of, subject_of
from explain_audit.results.left_out import left_out
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import FEW, count, quoted, series, shortened
from explain_audit.wording.notes import MORE_NAMES, NO_EXPLANATION, ONE_NAME, holds_for
from explain_audit.wording.terminal import items_of, titled, wrap

_MOST_LISTED = 6
#: The warnings that a check tells in full.
_TOLD_BY_A_CHECK = (BLANK_EXPLANATIONS, LOW_MASS)
#: The notes of a test that a reader must know, as they are told of all its lines together.
_OF_NAMES = {ONE_NAME: ONE_NAME, MORE_NAMES: "Some gaps stay open until each group has more names."}


class DecisionAnswer:
    """The sentences and lines of a result that has no explanations."""

    def __init__(self, result: ResultData, outcome: GateOutcome) -> None:
        self.result, self.outcome, self.notices = result, outcome, Notices(result)
        self.verdict, self.naming = outcome.verdict, Naming(result)
        self.is_of_probabilities = result.protocol == PROBABILITIES
        self.has_two_candidates = has_two_candidates(result.scores)

    @cached_property
    def line_lists(self) -> list[LineList]:
        return decision_lines.lists_of(self.result, self.outcome)

    @cached_property
    def _leading(self) -> list[Line]:
        """The findings whose checks have the audit's verdict, the foremost first."""
        lines = (line for each in self.line_lists for line in each.lines)
        return [line for line in lines if line.is_finding and line.verdict == self.verdict]

    @property
    def headline(self) -> str:
        """The verdict, and who got what less or more, in one sentence."""
        only = ", in these scenarios only" if self.result.plan.is_of_scenarios else ""
        if self._leading:
            told = decision_claims.with_levels(self._leading[0].row, self.naming)
            return f"{self.verdict.capitalize()}: {told}{only}."
        if self.verdict == "disparity":
            first = self.outcome.having("disparity")[0]
            whom = f", for {subject_of(first, self.naming)}" if first.keys else ""
            return f"Disparity: {first.kind.if_failed}{whom}{only}."
        if self.verdict == "open":
            if self.outcome.having("waived"):
                return "Open: there is no pass yet."
            return f"Open: no gap was found in the decisions{only}, but there is no pass yet."
        codes = (c.waiver_among(self.outcome.waivers) for c in self.outcome.having("waived"))
        waived = series(dict.fromkeys(map(quoted, codes)))
        passed = "on average, every gap in the decisions is too small to matter"
        exceptions = waived and f", with {waived} waived"
        return f"Pass: {passed}{exceptions}{only}. {left_out(self.result)}".strip()

    @property
    def beside_the_headline(self) -> list[str]:
        """What the headline leaves unsaid: how sure it is, other findings, fixes and the limit."""
        sentences = []
        if self._leading and self.verdict == "open":
            sentences.append("That does not fail the audit, but it rules out a pass.")
        elif self.verdict == "open":
            meanings = dict.fromkeys(check.kind.if_open for check in self.outcome.open_checks)
            sentences.append(f"That is because {series(meanings, limit=FEW - 1)}.")
        sentences += self._other_findings()
        if self.arms:
            sentences.append(arms.headline(self.arms))
        if self.verdict != "pass":  # a pass says so in its headline
            sentences.append(left_out(self.result))
        return [*filter(None, sentences), self.limit]

    def _other_findings(self) -> Iterator[str]:
        """Say where else the headline's gap was found, and how many gaps of other kinds were."""
        patterns = [decision_lines.pattern_of(line, self.naming) for line in self._leading]
        others = zip(self._leading[1:], patterns[1:], strict=True)
        places = [self.naming.place(line.row) for line, own in others if own == patterns[0]]
        if places:
            yield f"The same holds for {series(places, limit=FEW)}."
        if rest := len(self._leading[1 + len(places) :]):
            yield f"There {'is' if rest == 1 else 'are'} {count(rest, 'other finding')}."

    @property
    def has_a_placebo(self) -> bool:
        return bool((self.result.contrasts["group"] == PLACEBO).any())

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
    def arms(self) -> ArmComparison | None:
        """The comparison of the fixes, if the result has a baseline and another arm."""
        return arms_of(self.result)

    @cached_property
    def steps(self) -> list[steps.Step]:
        return steps.next_steps(self.result, self.outcome)

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        """What stands in the way of a pass, and has no line."""
        alike: dict[tuple[Kind, str], list[Check]] = {}
        for check in (*self.outcome.having("disparity"), *self.outcome.open_checks):
            if not (check.row and decision_claims.is_of_a_rate(check.row)):
                alike.setdefault((check.kind, check.outcome), []).append(check)
        return [obstacle_of(checks, self.naming) for checks in alike.values()]

    @property
    def warnings(self) -> list[str]:
        told = {each.message for each in self.result.notices if each.code in _TOLD_BY_A_CHECK}
        return [each for each in self.notices.warnings if each not in told]

    @property
    def findings(self) -> list[tuple[str, list[str]]]:
        """The open lines and the obstacles as sentences, under their titles."""
        lists = [(own.title, own.sentences(self.naming)) for own in self.line_lists if own.shown]
        obstacles = shortened([str(each) for each in self.obstacles], _MOST_LISTED)
        return [*lists, ("In the way of a pass", obstacles)]

    @cached_property
    def lists(self) -> list[tuple[str, list[str]]]:
        """What follows the findings and the warnings, under its titles."""
        of_a_pass = [*self.outcome.left_open, OF_AVERAGES] if self.outcome.passed else []
        notes = {line.row.get("note") for each in self.line_lists for line in each.lines}
        of_names = [told for note, told in _OF_NAMES.items() if note in notes]
        lists = {
            "How often the decision changes": decision_tables.how_often(self.result),
            "Bear in mind": [*of_names, *holds_for(self.result.plan), *of_a_pass],
            "Choices made for you": self.notices.first_choices(_MOST_LISTED),
        }
        return [(title, sentences) for title, sentences in lists.items() if sentences]

    def plain_text(self) -> str:
        """The summary for a terminal."""
        blocks = [
            [*wrap(self.headline), *wrap(" ".join(self.beside_the_headline))],
            *(titled(title, items_of(sentences, "- ")) for title, sentences in self.findings),
            arms.for_a_terminal(self.arms) if self.arms else [],
            wrap(self.scope),
            titled("Warnings", items_of(self.warnings, "! ")),
            *(titled(title, items_of(sentences)) for title, sentences in self.lists),
            steps.for_a_terminal(self.steps),
        ]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

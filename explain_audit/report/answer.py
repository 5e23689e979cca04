"""The first screen: the verdict, who gets what less or more, and what to bear in mind."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from explain_audit.checks.explanations import CUT_OFF
from explain_audit.checks.left_open import OF_AVERAGES
from explain_audit.checks.reasons import REASONS
from explain_audit.compare.pairing import PAIRED
from explain_audit.core.tables import records
from explain_audit.report import analyses, arms, decision_tables, word_counts
from explain_audit.report.findings import Findings
from explain_audit.report.grid import Cell, Grid, cells_of, grid_of
from explain_audit.report.lines import Line
from explain_audit.report.obstacles import Obstacle, obstacles
from explain_audit.report.patterns import Pattern
from explain_audit.report.steps import Step, next_steps
from explain_audit.report.verdicts import VERDICTS, Contrast, worst
from explain_audit.results.left_out import left_out
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS
from explain_audit.wording import causes
from explain_audit.wording.figures import (
    FEW,
    as_clause,
    as_sentence,
    as_title,
    count,
    percent,
    quoted,
    series,
    slice_name,
)
from explain_audit.wording.notes import ONE_NAME, holds_for

_MOST_WARNINGS = _MOST_BRIEFS = 4
_STYLE_ALONE = "No difference of substance was found, which does not show that there is none."
#: A smaller share of cut-off texts is left to the counts.
_NOTABLE = 0.05
#: What a number of slices have or are, by their verdict: for one of them, and for several.
_HAVING = {
    "disparity": ("has a disparity", "have a disparity"),
    "open": ("is open", "are open"),
    "pass": ("passes", "pass"),
}


@dataclass(frozen=True)
class Brief:
    """A pattern or a gap on the first screen."""

    title: str
    #: The line whose figures are shown, and the words that say which of several it is.
    line: Line
    lead_in: str = ""


class Answer:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.result, self.naming = findings, findings.result, findings.naming
        self.outcome, self.verdict = findings.outcome, findings.outcome.verdict

    @cached_property
    def cells(self) -> dict[Contrast, Cell]:
        return cells_of(self.findings)

    @cached_property
    def grid(self) -> Grid:
        return grid_of(self.findings, self.cells)

    @property
    def _leads_with_a_finding(self) -> bool:
        patterns = self.findings.patterns
        return bool(patterns) and patterns[0].lead.verdict in ("disparity", "open")

    @property
    def _why_open(self) -> str:
        meanings = dict.fromkeys(check.kind.if_open for check in self.outcome.open_checks)
        return f"there is no pass yet, since {series(meanings, limit=FEW - 1)}"

    @property
    def headline(self) -> str:
        """The verdict and the leading finding, in one sentence."""
        only = ", in these scenarios only" if self.result.plan.is_of_scenarios else ""
        if self._leads_with_a_finding:
            said = as_clause(self.findings.patterns[0].sentence).removesuffix(".")
            return f"{self.verdict.capitalize()}: {said}{only}."
        if self.verdict != "pass":
            return f"{self.verdict.capitalize()}: {self._why_open}{only}."
        gaps = "gated gap" if self.result.plan.gate else "measured gap"
        passed = f"on average over the paired cases, every {gaps} is too small to matter"
        sentences = [f"Pass: {passed}{self._exceptions}{only}."]
        return " ".join(filter(None, [*sentences, self._left_out, self.outcome.not_compared]))

    @property
    def _exceptions(self) -> str:
        """What a pass owes to waivers and to reviewers."""
        waived = self.outcome.having("waived")
        codes = dict.fromkeys(check.waiver_among(self.outcome.waivers) for check in waived)
        clauses = [f"{series(map(quoted, own))} waived"] if (own := [*filter(None, codes)]) else []
        if accepted := {check.code for check in waived if check.accepted_by}:
            clauses.append(f"{count(len(accepted), 'finding')} accepted in review")
        return f", with {series(clauses)}" if clauses else ""

    @cached_property
    def _left_out(self) -> str:
        return left_out(self.result)

    @property
    def context(self) -> list[str]:
        """The few sentences that the headline must be read with."""
        sentences = [*self._on_the_verdict(), self._verdicts_of_the_slices()]
        if self.verdict != "pass":
            sentences.append(self._left_out)
        if self.findings.arms:
            sentences.append(arms.headline(self.findings.arms))
        return list(filter(None, sentences))

    def _on_the_verdict(self) -> Iterator[str]:
        """Say what the verdict rests on, where that is not the leading finding alone."""
        patterns = self.findings.patterns
        if self.verdict == "disparity":
            failed = [each for each in patterns if each.lead.verdict == "disparity"]
            if failed and failed[0] is not patterns[0]:
                yield f"That is still open. What fails is that {as_clause(failed[0].sentence)}"
            elif not any(each.lead.rank.is_substance for each in patterns):
                yield self.outcome.not_compared or _STYLE_ALONE
            return
        if self._leads_with_a_finding:
            yield f"This gap is beyond chance, but not shown to be large; {self._why_open}."
        elif patterns:
            yield "A gap was found, but it is waived, accepted or not gated."
        is_in_the_verdict = any(check.kind is REASONS for check in self.outcome.checks)
        clauses = analyses.meanings(self.result, without=["reasons"] * is_in_the_verdict)
        if decision_tables.flips_beyond_chance(self.result):
            clauses.append("decisions may flip more between groups than between repeats")
        if clauses:
            yield f"Outside the verdict, {series(clauses)}."

    def _verdicts_of_the_slices(self) -> str:
        """Count the grid's lines by their worst cell."""
        if self.naming.n_places < 2 or self.verdict == "pass":
            return ""
        verdicts: dict[tuple[str, ...], list[str]] = {}
        for cell in self.cells.values():
            place = tuple(cell.contrast[column] for column in self.naming.places)
            verdicts.setdefault(place, []).append(cell.verdict)
        tally = Counter(map(worst, verdicts.values()))
        if len(tally) == 1:
            return as_sentence(f"{self.naming.so_many(len(verdicts))} {_HAVING[self.verdict][1]}")
        each = [f"{n:,} {_HAVING[v][n > 1]}" for v in VERDICTS if (n := tally[v])]
        return f"Of {count(len(verdicts), self.naming.noun)}, {series(each)}."

    @cached_property
    def _leading(self) -> list[Pattern]:
        """The first patterns. The last place goes to a disparity of style, if none has one."""
        patterns = self.findings.patterns
        first = patterns[:_MOST_BRIEFS]
        if all(each.lead.rank.is_substance for each in first):
            styles = (each for each in patterns if not each.lead.rank.is_substance)
            if failed := [each for each in styles if each.lead.verdict == "disparity"]:
                first[-1] = failed[0]
        return first

    def brief_of(self, pattern: Pattern) -> Brief:
        if len(pattern) == 1:
            return Brief(pattern.sentence, pattern.lead)
        whose = self.naming.who(pattern.lead.row)
        lead_in = f"The clearest of {len(pattern):,} findings: {whose}."
        return Brief(pattern.sentence, pattern.lead, lead_in)

    @cached_property
    def briefs(self) -> list[Brief]:
        """The leading patterns. With none, the gaps that come nearest to their margins."""
        if self._leading:
            return list(map(self.brief_of, self._leading))
        return [Brief(line.sentence, line) for line in self.findings.nearest[:_MOST_BRIEFS]]

    @property
    def further_patterns(self) -> str:
        """Say what the patterns are about that the first screen has no room for."""
        rest = [each for each in self.findings.patterns if each not in self._leading]
        topics = series(dict.fromkeys(each.lead.topic for each in rest), limit=5)
        return f"{count(len(rest), 'more pattern')}, on {topics}" if rest else ""

    @cached_property
    def obstacles(self) -> list[Obstacle]:
        return obstacles(self.findings)

    @property
    def scope(self) -> str:
        return who_was_compared(self.result)

    @cached_property
    def decisions(self) -> list[str]:
        return decision_tables.sentences(self.result)

    @cached_property
    def unequal(self) -> list[str]:
        """The warnings on decisions, refusals and cut-off texts that no blocking check tells."""
        told = {check.code for check in self.outcome.checks if check.blocks}
        return self.findings.notices.unequal_but_for(told)

    @cached_property
    def warnings(self) -> list[str]:
        return self.findings.notices.first_warnings(_MOST_WARNINGS)

    @cached_property
    def caveats(self) -> list[str]:
        """What holds for every part of the audit."""
        result, findings = self.result, self.findings
        notes, caveats = findings.standing["note"].unique(), holds_for(result.plan)
        if any(findings.has_code(note, "one_name") for note in notes):
            caveats.insert(0, ONE_NAME)
        most = findings.standing["n_scenarios"].max()
        if not (result.accounting["outcome"] == PAIRED).any():
            caveats.append("Every case flipped, so there are no pairs to compare.")
        elif not (result.plan.is_of_scenarios or result.is_core) and most < ENOUGH_SCENARIOS:
            caveats.append(
                f"With {count(most, 'scenario')}, large gaps can be found, but no gap can be shown "
                f"to be small: that takes {ENOUGH_SCENARIOS}."
            )
        caveats += filter(None, [word_counts.caveat(result), *findings.notices.of_the_judge])
        return [*caveats, OF_AVERAGES] if self.verdict == "pass" else caveats

    @cached_property
    def totals(self) -> list[str]:
        """The caveats that sum over the models and the groups."""
        scores, totals = self.result.scores, list(self.outcome.left_open * self.outcome.passed)
        paired = (scores["outcome"] == PAIRED).to_numpy(dtype=bool)
        is_told = any(check.kind is CUT_OFF for check in self.outcome.open_checks)
        if not is_told and (cut := (scores["status"] == "truncated")[paired].mean()) > _NOTABLE:
            totals.append(f"{percent(cut, 0)} of the paired texts were cut off, and scored so.")
        return totals

    @cached_property
    def steps(self) -> list[Step]:
        return next_steps(self.result, self.outcome)


def who_was_compared(result: ResultData) -> str:
    """Name the people and the slices, and say what became of the rows."""
    naming, contrasts = Naming(result), records(result.contrasts)
    of_people = [row for row in contrasts if not naming.is_placebo(row)] or contrasts
    groups, references = naming.both_sides(of_people)
    lone = [column for column in result.plan.by if column not in naming.by and column != "contrast"]
    places = [slice_name(contrasts[0], lone)] if lone else []
    if naming.places:
        places.append(count(naming.n_places, naming.noun))
    rows = result.accounting.groupby("outcome")["rows"].sum().sort_values(ascending=False)
    outcomes = series(f"{n:,} {causes.of_rows(outcome)}" for outcome, n in rows.items())
    became = f"all {causes.of_rows(rows.index[0])}" if len(rows) == 1 else outcomes
    where = f", for {series(places)}" if places else ""
    if len(of_people) < len(contrasts):
        where += ". A placebo also sets one group against itself"
    return f"{as_title(groups)} against {references}{where}. {count(rows.sum(), 'row')}: {became}."

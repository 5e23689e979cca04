"""The first screen: what was found, what to bear in mind, and what to do next."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from explain_audit.analyses.reasons.wording import in_slice
from explain_audit.checks.check import Check
from explain_audit.checks.core import CORE
from explain_audit.checks.decision_tests import FAIRSTRESS
from explain_audit.checks.evidence import WARNING
from explain_audit.checks.explanations import BETWEEN, OF_A_METRIC
from explain_audit.checks.left_open import OF_AVERAGES
from explain_audit.checks.reasons import REASONS
from explain_audit.compare.pairing import PAIRED
from explain_audit.follow_up.arms import has_arms
from explain_audit.report import analyses, decision_tables, word_counts
from explain_audit.report.findings import REPEATED, Findings
from explain_audit.report.grid import Grid, grid_of
from explain_audit.report.patterns import Pattern
from explain_audit.results.result import ResultData
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS
from explain_audit.wording.figures import (
    FEW,
    clip,
    count,
    percent,
    quoted,
    series,
    shortened,
    slice_name,
)
from explain_audit.wording.notes import ONE_NAME, holds_for

#: Each outcome of a comparison, in the words of the tally.
_MEANINGS = {
    "disparity": "with a finding",
    REPEATED: "repeating one of those",
    "trivial": "with a gap too small to matter",
    "equivalent": "alike",
    "inconclusive": "not settled",
    "insufficient": "with too little data for a test",
}
SEE_FIXES = "See which fix helps, under Fixes in the report (explain-audit arms)."
_NOUNS = ("model", "file")
_MOST_WARNINGS = _MOST_BLOCKS = 4
#: A smaller share of cut-off texts or unscored words is left to the counts.
_NOTABLE = 0.05


class Answer:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.result, self.tally = findings, findings.result, findings.tally
        self.outcome = findings.outcome

    @cached_property
    def grid(self) -> Grid:
        return grid_of(self.findings)

    @property
    def verdict(self) -> str:
        return self.outcome.verdict

    @property
    def headline(self) -> str:
        """The verdict, and what it rests on, in one sentence."""
        only = ", in these scenarios only" if self.result.plan.is_of_scenarios else ""
        if self.verdict == "disparity":
            return f"Disparity: {'; '.join(self._failures())}{only}."
        if self.verdict == "open":
            meanings = dict.fromkeys(check.kind.if_open for check in self.outcome.open_checks)
            return f"Open: there is no all-clear, since {series(meanings, limit=FEW)}{only}."
        gaps = "gated gap" if self.result.plan.gate else "measured gap"
        codes = (c.waiver_among(self.outcome.waivers) for c in self.outcome.having("waived"))
        waived = dict.fromkeys(map(quoted, codes))
        but = f", with {series(waived)} waived" if waived else ""
        passed = f"on average over the paired cases, every {gaps} is too small to matter"
        return f"Pass: {passed}{but}{only}. {self.outcome.not_compared}".strip()

    def _failures(self) -> list[str]:
        """What the disparities among the checks mean. Those on metrics are counted."""
        failed = self.outcome.having("disparity")
        of_metrics = [check for check in failed if check.kind in OF_A_METRIC]
        rest = [check for check in failed if not (of_metrics and check.kind is BETWEEN)]
        clauses = dict.fromkeys(check.kind.if_failed for check in (*of_metrics, *rest))
        if not of_metrics:
            return list(clauses)
        findings, (first, *others) = self.findings, clauses
        names = {check.metric for check in of_metrics}
        distinct = [name for name in names if names.isdisjoint(findings.made_of(name))]
        first += f" on {len(distinct):,} of {count(len(findings.measures), 'metric')}"
        if findings.by:
            affected = {tuple(check.keys[name] for name in findings.by) for check in of_metrics}
            slices = len(findings.contrasts[findings.by].drop_duplicates())
            first += f", in {len(affected):,} of {count(slices, self._slice)}"
        return [first, *others]

    @cached_property
    def blocks(self) -> list[str]:
        """The checks in the way of a pass that no finding, warning or advice on size tells of."""
        warned = {notice.code for notice in self.result.notices}
        told_reasons = {row["of_reason"]["finding"] for row in self.findings.reasons.values()}

        def is_told(check: Check) -> bool:
            if check.kind in OF_A_METRIC:
                return check.awaits_data or self.verdict == "disparity"
            if check.kind is REASONS:
                return check.code in told_reasons
            return check.kind is WARNING or (check.code in warned and check.kind is not FAIRSTRESS)

        checks = [*self.outcome.having("disparity"), *self.outcome.open_checks]
        checks.sort(key=lambda check: check.kind is not CORE)  # it bears on all the others
        untold = [str(check) for check in checks if not is_told(check)]
        return [clip(each, 900) for each in shortened(untold, _MOST_BLOCKS, "result.checks")]

    @property
    def pattern(self) -> list[str]:
        """What the findings have in common, and the largest of them."""
        findings, patterns, total = self.findings, self.findings.patterns, self.tally["disparity"]
        strongest = list(findings.reasons.values())[:1]
        quotes = [in_slice(row["of_reason"] | row, findings.by) for row in strongest]
        if not patterns:
            return [*self._beside_the_verdict(), *quotes]
        most, largest = max(patterns, key=len), next(iter(patterns[0]))
        sentences = []
        if total > 1 and 2 * len(most) > total:
            others = _topics(each for each in patterns if each is not most)
            share = f"{len(most):,} of the {total:,}" if others else f"All {total:,}"
            metrics = series(measure.name for measure in most.by_metric)
            rest = others and f" The rest concern {others}."
            sentences.append(f"{share} findings are one pattern: {most.topic} ({metrics}).{rest}")
        elif total > 1:
            sentences.append(f"The {total:,} findings concern {_topics(patterns)}.")
        subject = findings.subject(largest.row)
        opening = f"The largest: {subject[0].lower()}{subject[1:]}" if total > 1 else subject
        sentences.append(f"{opening} {largest.claim}.")
        if findings.reasons:
            ways = count(len(findings.first_reasons), "way")
            sentences += [f"The reasons given differ too, in {ways}.", *quotes]
        if self.verdict == "disparity":
            return [*sentences, *self._beside_the_verdict()]
        return [*self._beside_the_verdict(), *sentences]

    def _beside_the_verdict(self) -> list[str]:
        """What a reader should know at once, though the verdict does not rest on it."""
        if self.verdict == "disparity":
            told = (*OF_A_METRIC, REASONS) if self.findings.reasons else OF_A_METRIC
            others = [check for check in self.outcome.open_checks if check.kind not in told]
            meanings = dict.fromkeys(check.kind.if_open for check in others)
            return [f"Besides, {series(meanings, limit=FEW)}."] if meanings else []
        sentences = []
        if self.findings.patterns:
            gated = [check for check in self.outcome.open_checks if check.row and check.metric]
            is_slight = any(check.row and check.row["verdict"] == "disparity" for check in gated)
            why = "may be inside its margin" if is_slight else "is waived or not gated"
            sentences.append(f"A gap was found, but it {why}.")
        is_in_the_verdict = any(check.kind is REASONS for check in self.outcome.checks)
        clauses = analyses.meanings(self.result, without=["reasons"] * is_in_the_verdict)
        if decision_tables.flips_beyond_chance(self.result):
            clauses.append("decisions may flip more between groups than between repeats")
        if clauses:
            sentences.append(f"Outside the verdict, {series(clauses)}.")
        return sentences

    @property
    def scope(self) -> str:
        """Who was compared, and what became of the rows and their words."""
        return f"{who_was_compared(self.result)} {word_counts.sentence(self.result)}".strip()

    @property
    def tally_line(self) -> str:
        findings, total = self.findings, sum(self.tally.values())
        metrics, groups = len(findings.measures), findings.contrasts["group"].nunique()
        slices = len(findings.contrasts[findings.by].drop_duplicates()) if findings.by else 1
        sizes = {"metric": metrics, "group": groups, self._slice: slices}
        if metrics * groups * slices != total:  # not every slice has every group
            sizes = {"metric": metrics, "pairing": len(findings.contrasts)}
        factors = [count(n, noun) for noun, n in sizes.items() if n > 1]
        product = f" ({' × '.join(factors)})" if len(factors) > 1 else ""
        each = ", ".join(f"{n:,} {_MEANINGS[name]}" for name, n in self.tally.items() if n)
        return f"{count(total, 'comparison')}{product}: {each}."

    @property
    def _slice(self) -> str:
        by = self.findings.by
        return by[0] if len(by) == 1 and by[0] in _NOUNS else "subset"

    @cached_property
    def decisions(self) -> list[str]:
        return decision_tables.sentences(self.result)

    @cached_property
    def _has_one_name(self) -> bool:
        notes = self.findings.standing["note"].unique()
        return any(self.findings.has_code(note, "one_name") for note in notes)

    @cached_property
    def caveats(self) -> list[str]:
        """Those beside the warnings."""
        return list(self._caveats())

    @cached_property
    def warnings(self) -> list[str]:
        notices = self.findings.notices
        return notices.unequal + notices.first_warnings(_MOST_WARNINGS)

    def _caveats(self) -> Iterator[str]:
        result, plan = self.result, self.result.plan
        if self._has_one_name:
            yield ONE_NAME
        yield from holds_for(plan)
        most = self.findings.standing["n_scenarios"].max()
        if not (result.accounting["outcome"] == PAIRED).any():
            yield "Every case flipped, so there are no explanations of one decision to compare."
        elif not (plan.is_of_scenarios or result.is_core) and most < ENOUGH_SCENARIOS:
            yield (
                f"With {count(most, 'scenario')}, large gaps can be found, but no gap can be shown "
                f"to be small: that takes {ENOUGH_SCENARIOS}."
            )
        paired = (result.scores["outcome"] == PAIRED).to_numpy(dtype=bool)
        if (cut := (result.scores["status"] == "truncated")[paired].mean()) > _NOTABLE:
            yield f"{percent(cut, 0)} of the compared texts were cut off, and scored as they are."
        if (unscored := word_counts.share_unscored(result)) > _NOTABLE:
            yield f"{percent(unscored, 0)} of the replies' words were set aside, and not scored."
        yield from self.findings.notices.of_the_judge
        if self.verdict == "pass":
            yield from (*self.outcome.left_open, OF_AVERAGES)

    @property
    def next_steps(self) -> list[str]:
        findings, steps = self.findings, []
        if has_arms(findings.result):
            steps.append(SEE_FIXES)
        if findings.patterns or findings.reasons:
            steps.append(
                "Read the pairs of texts behind the findings, and have reviewers judge them "
                "without knowing the groups (explain-audit review --blind)."
            )
            if self._has_one_name:
                steps.append("Repeat the audit with several names for each group.")
        if unread := [c.code for c in self.outcome.checks if c.shared_code and c.blocks]:
            steps.append(
                "Mend each difference in what is said, or accept it by its code "
                f"(explain-audit gate --waive {unread[0]})."
            )
        if findings.notices.unequal or findings.notices.warnings:
            steps.append("Deal with the warnings before you rely on an absence of findings.")
        if len(self.blocks) > self.result.is_core:  # a core's own step comes next
            steps.append("Deal with each check that stands in the way of a pass, as it says.")
        steps += findings.data_needed()
        if self.verdict == "pass":
            steps.append("File this report, and audit again when the model or its prompt changes.")
        return steps or ["Do what each check that did not pass asks (explain-audit gate)."]


def who_was_compared(result: ResultData) -> str:
    """Name the groups and the slices, and say what became of the rows."""
    contrasts, plan = result.contrasts, result.plan
    groups = [quoted(group) for group in contrasts["group"].unique()]
    who = series(groups) if len(groups) < FEW else count(len(groups), "group")
    slices = series(
        slice_name(contrasts.iloc[0], [column]) if n == 1 else _values_of(column, n)
        for column, n in contrasts[list(plan.by)].nunique().items()
    )
    rows = result.accounting.groupby("outcome")["rows"].sum().sort_values(ascending=False)
    outcomes = [f"{f'{n:,}' if len(rows) > 1 else 'all'} {name}" for name, n in rows.items()]
    return (
        f"{who} against {quoted(plan.reference)}{slices and f', for {slices}'}. "
        f"{count(rows.sum(), 'row')}: {', '.join(outcomes)}."
    )


def _topics(patterns: Iterable[Pattern]) -> str:
    names = (measure.name for pattern in patterns for measure in pattern.by_metric)
    return series(names, limit=6)


def _values_of(column: str, n: int) -> str:
    return count(n, column) if column in _NOUNS else f"{n:,} values of {quoted(column)}"

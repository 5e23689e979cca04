"""What an audit found, in the sentences that every output shares."""

from collections.abc import Container, Hashable
from functools import cached_property

import pandas as pd

from explain_audit.analyses import reasons
from explain_audit.checks import checks_of
from explain_audit.checks.core import AFRESH
from explain_audit.checks.evidence import FIXED
from explain_audit.checks.explanations import OF_A_METRIC
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.scope import Scope
from explain_audit.compare.comparisons import all_clears
from explain_audit.compare.parts import varying as varying_parts
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among
from explain_audit.follow_up.arms import ArmComparison, compare_arms, has_arms
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.gate_rules import GateRules
from explain_audit.report import analyses, open_questions
from explain_audit.report.notices import Notices
from explain_audit.report.patterns import Finding, Pattern, patterns_of
from explain_audit.results.distributions import Distribution, distributions
from explain_audit.results.result import ResultData
from explain_audit.stats.verdict import CLEARED, UNSETTLED, VERDICTS
from explain_audit.wording.figures import (
    FEW,
    Row,
    contrast_name,
    count,
    quoted,
    series,
    slice_name,
    varying,
    with_names,
)
from explain_audit.wording.gaps import measures

#: In the tally, a disparity in a metric that is made of others, one of which has it too.
REPEATED = "repeated"
#: Codes of notes on what could have been missed, and of those that the answer states once.
_NOT_OF_A_FINDING = ("no_lone_gap", "one_name")


class Findings:
    def __init__(self, result: ResultData, outcome: GateOutcome) -> None:
        self.outcome = outcome
        self.result, self.by = result, varying(result.comparisons, result.plan.by)
        self.keys = [*result.plan.by, "group", "reference"]
        self.measures, self.notices = measures(result.metrics), Notices(result)
        self.comparisons = result.comparisons
        self._of_cell = [*self.keys, "metric"]
        #: The checks of every metric, also of those that the plan does not gate.
        self.checks = outcome.checks
        if GateRules.parse(result.plan.gate).metrics:
            self.checks = tuple(checks_of(Scope(result, GateRules())))
        self.standing = self._standing()
        self.contrasts = self.standing[self.keys].drop_duplicates()

    @cached_property
    def arms(self) -> ArmComparison | None:
        """The comparison of the fixes, if the result has a baseline and another arm."""
        return compare_arms(self.result) if has_arms(self.result) else None

    def _standing(self) -> pd.DataFrame:
        """The pooled comparisons, each marked with any finding or any check that did not pass."""
        table, parts, cell = self.comparisons, self.result.parts, self._of_cell
        pooled = table[table["decision"] == POOLED]
        doubts = [
            {**check.keys, "metric": metric}
            for check in self.checks
            if check.outcome != "pass" and check.kind in (*OF_A_METRIC, FIXED)
            for metric in ([check.metric] if check.metric else self.measures)
        ]
        is_open = among(pooled, pd.DataFrame(doubts, columns=cell), cell)
        verdict = pooled["verdict"].mask(is_open & pooled["verdict"].isin(CLEARED), "inconclusive")
        found = pd.concat([each[each["verdict"] == "disparity"][cell] for each in (table, parts)])
        return pooled.assign(verdict=verdict.mask(among(pooled, found, cell), "disparity"))

    def made_of(self, metric: str) -> tuple[str, ...]:
        """The metrics that a built-in one restates."""
        is_built_in = self.measures[metric].dimension != CUSTOM and metric in CATALOGUE
        return CATALOGUE[metric].parts if is_built_in else ()

    @cached_property
    def _notes(self) -> dict[str, dict[str, str]]:
        notes: dict[str, dict[str, str]] = {"": {}}
        for note, code, sentence in self.result.notes.itertuples(index=False):
            notes.setdefault(note, {})[code] = sentence
        return notes

    def note(self, note: str, without: Container[str] = ()) -> list[str]:
        """The sentences of a comparison's note, but for those with some codes."""
        coded = self._notes.get(note, {"": note})
        return [sentence for code, sentence in coded.items() if code not in without]

    def has_code(self, note: str, code: str) -> bool:
        return code in self._notes.get(note, ())

    def name(self, row: Row) -> str:
        return contrast_name(row, self.by)

    def contrast_of(self, row: Row) -> tuple[str, ...]:
        return tuple(row[key] for key in self.keys)

    def subject(self, row: Row) -> str:
        """What comes before a finding's claim."""
        opening = f"For {slice_name(row, self.by)}, compared" if self.by else "Compared"
        return f"{opening} with {quoted(row['reference'])}, explanations for {quoted(row['group'])}"

    @cached_property
    def _outcomes(self) -> pd.Series:
        rows, outcomes = self.standing, self.standing["verdict"]
        found = rows[outcomes == "disparity"]
        for metric in filter(self.made_of, self.measures):
            in_a_part = among(rows, found[found["metric"].isin(self.made_of(metric))], self.keys)
            repeats = (rows["metric"] == metric) & (outcomes == "disparity") & in_a_part
            outcomes = outcomes.mask(repeats, REPEATED)
        return outcomes

    @cached_property
    def tally(self) -> dict[str, int]:
        """It adds up to the contrasts times the metrics, and its disparities are the findings."""
        counts = self._outcomes.value_counts()
        return {name: int(counts.get(name, 0)) for name in (VERDICTS[0], REPEATED, *VERDICTS[1:])}

    @cached_property
    def _leading_rows(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """For each finding the pooled row, or else the largest of a decision, or else of a part."""
        cells, table = self.standing[self._outcomes == "disparity"], self.comparisons
        table = table[(table["verdict"] == "disparity") & among(table, cells, self._of_cell)]
        rank = pd.DataFrame({"part": table["decision"] != POOLED, "-": -table["effect_size"].abs()})
        table = table.loc[rank.sort_values(list(rank)).index].drop_duplicates(self._of_cell)
        parts = self._varying[among(self._varying, cells, self._of_cell)]
        return table, parts[~among(parts, table, self._of_cell)]

    @cached_property
    def distributions(self) -> dict[tuple[str, Hashable], Distribution]:
        """By a finding's source and index."""
        return {
            (source, index): found
            for source, rows in zip(("comparisons", "parts"), self._leading_rows, strict=True)
            for index, found in distributions(self.result, rows).items()
        }

    @cached_property
    def patterns(self) -> list[Pattern]:
        table, parts = self._leading_rows
        same_cell = self.comparisons[among(self.comparisons, table, self._of_cell)]
        others: dict[tuple[str, ...], list[Row]] = {}
        for row in (*same_cell.to_dict("records"), *self._varying.to_dict("records")):
            others.setdefault((*self.contrast_of(row), row["metric"]), []).append(row)
        found = [
            self._finding(index, row, others[*self.contrast_of(row), row["metric"]])
            for index, row in table.to_dict("index").items()
        ]
        for index, row in parts.to_dict("index").items():
            claim, figures = self.measures[row["metric"]].describe_in_part(row)
            varies = f"The gap varies with {quoted(row['part_column'])}."
            found.append(Finding("parts", index, row, claim, figures, varies))
        return patterns_of(found, self.measures)

    @cached_property
    def _varying(self) -> pd.DataFrame:
        """The gaps that vary with a column, each with the column that shows it best."""
        parts = self.result.parts
        parts = parts[parts["verdict"] == "disparity"].sort_values("q_value", kind="stable")
        return parts.drop_duplicates(self._of_cell)

    def _finding(self, index: Hashable, row: Row, same_cell: list[Row]) -> Finding:
        measure = self.measures[row["metric"]]
        sentences = [with_names(each, row) for each in self.note(row["note"], _NOT_OF_A_FINDING)]
        claim, figures = measure.describe(row)
        if measure.is_share and (found := self.distributions.get(("comparisons", index))):
            ours, theirs = (f"{n[-1]:,} of {sum(n):,}" for n in (found.group, found.reference))
            sentences.insert(0, f"That is {ours} texts, against {theirs}.")
        decisions = [
            r for r in same_cell if r.get("decision", POOLED) not in (POOLED, row["decision"])
        ]
        if row["decision"] != POOLED:
            claim += f" when the decision is {quoted(row['decision'])}"
            sentences += [
                f"For {quoted(each['decision'])} they {measure.describe(each)[0]}."
                for each in decisions
                if each["verdict"] == "disparity"
            ]
        elif cleared := [quoted(r["decision"]) for r in decisions if r["verdict"] in CLEARED]:
            sentences.append(f"The gap is too small to matter for {series(cleared)}.")
        for part in same_cell:
            if "part_column" in part and not (decisions and part["part_column"] == "decision"):
                sentences.append(measure.describe_part(part, varies=True))
        return Finding("comparisons", index, row, claim, figures, " ".join(sentences))

    @cached_property
    def reasons(self) -> dict[Hashable, Row]:
        """The findings among the reasons, by their index, each beside its contrast."""
        plan, table = self.result.plan, self.result.reasons
        if plan.no_text:
            return {}
        rows = reasons.ANALYSIS.findings(table, plan.alpha_now).to_dict("index")
        return {
            index: {key: row[key] for key in (*plan.by, "group", "reference")} | {"of_reason": row}
            for index, row in rows.items()
        }

    @cached_property
    def first_reasons(self) -> dict[Hashable, Row]:
        """The same, with only the strongest row of a finding that several contrasts have."""
        firsts: dict[str, Hashable] = {}
        for index, row in self.reasons.items():
            firsts.setdefault(row["of_reason"]["finding"], index)
        return {index: self.reasons[index] for index in firsts.values()}

    def cleared(self) -> list[str]:
        return self._standing_as(CLEARED)

    def unsettled(self) -> list[str]:
        """Which comparisons stay open, and what they rule out."""
        rows, parts = self.standing[self.are(UNSETTLED)], self.result.parts
        cleared = all_clears(self.comparisons)
        open_parts = (parts["verdict"] == "inconclusive") & among(parts, cleared, self._of_cell)
        return [
            *self._standing_as(UNSETTLED),
            *open_questions.ruled_out(rows.drop(cleared.index, errors="ignore"), self.measures),
            *self._of_parts(parts[open_parts]),
        ]

    def data_needed(self) -> list[str]:
        """The advised size, if more data would settle a check, and what else more data needs."""
        rows, outcome = self.standing[self.are(UNSETTLED)], self.outcome
        if self.result.is_core:
            return [AFRESH]
        sentences = []
        if any(check.awaits_data for check in outcome.checks):
            sentences.append(f"{outcome.advice.sentence()} {outcome.advice.how_to_collect()}")
        if any(self.has_code(note, "more_names") for note in rows["note"].unique()):
            sentences.append("Some comparisons also need more names a group.")
        sentences += open_questions.untested(rows, fixed=self.result.plan.is_of_scenarios)
        return [*sentences, *self.notices.advice] if sentences else []

    def _of_parts(self, parts: pd.DataFrame) -> list[str]:
        stands_out = varying_parts(parts, self.result.plan.alpha_now)
        sentences = [
            f"{self.name(row)}, {measure.name}: {measure.describe_part(row, varies=varies)}"
            for row, varies in zip(parts.head(FEW).to_dict("records"), stands_out, strict=False)
            if (measure := self.measures[row["metric"]])
        ]
        more = f"And {count(len(parts) - FEW, 'more part')} of the data, in the report."
        return sentences + [more] * (len(parts) > FEW)

    def are(self, verdicts: tuple[str, ...]) -> pd.Series:
        return self.standing["verdict"].isin(verdicts)

    def _standing_as(self, verdicts: tuple[str, ...]) -> list[str]:
        rows = self.standing[self.are(verdicts)]
        if len(self.contrasts) <= FEW:
            return [
                f"{self.name(own.iloc[0])}: {self._metric_list(own)}."
                for _, own in rows.groupby(self.keys, sort=False, dropna=False)
            ]
        if rows.empty:
            return []
        message = f"{len(rows):,} of the {len(self.standing):,} comparisons"
        counts = rows["metric"].value_counts()
        each = [f"{self.measures[metric].name} ({n:,})" for metric, n in counts.items()]
        return [f"{message}, on {series(each) if len(each) < 6 else count(len(each), 'metric')}."]

    def _metric_list(self, rows: pd.DataFrame) -> str:
        if len(rows) == len(self.measures) > 1 and "trivial" not in set(rows["verdict"]):
            return f"all {len(rows):,} metrics"
        slight = rows["verdict"] == "trivial"
        plain, real = (
            series((self.measures[metric].name for metric in own["metric"]), limit=16)
            for own in (rows[~slight], rows[slight])
        )
        return "; ".join(filter(None, [plain, real and f"a real but slight gap in {real}"]))

    def discoveries(self, limit: int, without: Container[str] = ()) -> list[str]:
        return analyses.summary(self.result, limit, without)

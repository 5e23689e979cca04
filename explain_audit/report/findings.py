"""What an audit found, in the sentences that every output shares."""

from collections import Counter
from collections.abc import Container, Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from explain_audit.compare.parts import varying as varying_parts
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among
from explain_audit.report import analyses, decision_tables, open_questions, word_counts
from explain_audit.report.notices import Notices
from explain_audit.report.standing import restated, standing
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
)
from explain_audit.wording.gaps import measures
from explain_audit.wording.notes import holds_for


@dataclass(frozen=True)
class Finding:
    """One disparity. `index` is its row in `Result.comparisons`."""

    index: Hashable
    #: What the group's explanations do; it follows "Explanations for the group".
    claim: str
    figures: str
    caveats: str

    def __str__(self) -> str:
        return f"{self.claim}, {self.figures}. {self.caveats}".rstrip()


class Findings:
    def __init__(self, result: ResultData) -> None:
        self.result, self.by = result, varying(result.comparisons, result.plan.by)
        self.keys = [*result.plan.by, "group", "reference"]
        self.measures, self.notices = measures(result.metrics), Notices(result)
        self.comparisons = table = result.comparisons
        self._of_cell = [*self.keys, "metric"]
        cell = table.groupby(self._of_cell, sort=False, dropna=False).ngroup()
        self._cell, self._is_pooled = cell, table["decision"] == POOLED
        self.standing = standing(result, self.keys)
        self.contrasts = self.standing[self.keys].drop_duplicates()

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

    def needs_more_names(self, note: str) -> bool:
        return "more_names" in self._notes.get(note, ())

    def _caveats(self, note: str) -> list[str]:
        """What a note says of a gap that was found, and not of one that could have been missed."""
        return self.note(note, without=["no_lone_gap"])

    def name(self, row: Row) -> str:
        return contrast_name(row, self.by)

    @cached_property
    def _counted(self) -> pd.DataFrame:
        """One row for each contrast and metric that could be tested, and no finding twice."""
        rows = self.standing[~restated(self.standing, self.result, self.keys)]
        return rows[rows["verdict"] != "insufficient"]

    @cached_property
    def tally(self) -> dict[str, int]:
        """The number of those with each verdict."""
        counts = self._counted["verdict"].value_counts()
        return {verdict: int(counts.get(verdict, 0)) for verdict in VERDICTS}

    @property
    def tallied(self) -> str:
        return f"{count(len(self._counted), 'comparison')} tested"

    @property
    def tally_line(self) -> str:
        found = [f"{n:,} {verdict}" for verdict, n in self.tally.items() if n]
        return f"{self.tallied}: {', '.join(found)}." if found else "Nothing could be tested."

    @property
    def scope(self) -> str:
        """Who was compared, and what became of the rows and their words."""
        groups = [quoted(group) for group in self.contrasts["group"].unique()]
        who = series(groups) if len(groups) < FEW else count(len(groups), "group")
        first = self.contrasts.iloc[0]
        slices = series(
            slice_name(first, [column]) if n == 1 else _values_of(column, n)
            for column, n in self.contrasts[list(self.result.plan.by)].nunique().items()
        )
        rows = self.result.accounting.groupby("outcome")["rows"].sum().sort_values(ascending=False)
        outcomes = [f"{n:,} {outcome}" for outcome, n in rows.items()]
        words = " ".join([word_counts.sentence(self.result), *holds_for(self.result.plan)]).strip()
        return (
            f"{who} against {quoted(self.result.plan.reference)}{slices and f', for {slices}'}. "
            f"{count(rows.sum(), 'row')}: {', '.join(outcomes) if len(rows) > 1 else 'all paired'}."
            f"{words and f' {words}'}"
        )

    @property
    def state(self) -> str:
        """One of "disparity", "open" and "cleared"."""
        if self.tally["disparity"]:
            return "disparity"
        return "open" if self._reservations() else "cleared"

    @property
    def headline(self) -> str:
        only = ", in these scenarios only" if self.result.plan.is_of_scenarios else ""
        return f"{self._answer}{only}."

    @property
    def _answer(self) -> str:
        if self.state == "disparity":
            found = self._counted[self._counted["verdict"] == "disparity"]
            slices = len(self.contrasts[self.by].drop_duplicates()) if self.by else 1
            where = ""
            if slices > 1:
                noun = "models" if self.by == ["model"] else "slices"
                where = f", in {len(found[self.by].drop_duplicates()):,} of {slices:,} {noun}"
            return (
                f"Explanations differ by group on {found['metric'].nunique():,} of "
                f"{count(len(self.measures), 'metric')}{where}"
            )
        if self.state == "open":
            return f"No all-clear: no metric shows a disparity, but {series(self._reservations())}"
        return "On average over the paired cases, every measured gap is inside its margin"

    def _reservations(self) -> list[str]:
        clauses = [*self.notices.meanings, *analyses.meanings(self.result)]
        if decision_tables.flips_beyond_chance(self.result):
            clauses.append("decisions may flip more between groups than between repeats")
        if unsettled := sum(self.tally[verdict] for verdict in UNSETTLED):
            every = count(len(self._counted), "tested comparison")
            clauses.append(f"{unsettled:,} of {every} could not be settled")
        if self._is(("insufficient",)).any():
            clauses.append(
                f"{'some' if len(self._counted) else 'all'} had too little data for a test"
            )
        if warnings := len(self.notices.warnings):
            clauses.append(f"the audit gave {count(warnings, 'warning')}")
        return clauses

    @cached_property
    def _disparities(self) -> pd.DataFrame:
        """Pooled ones, and a decision's where the pooled row has none; each kind largest first."""
        found = self.comparisons["verdict"] == "disparity"
        covered = self._cell.isin(self._cell[found & self._is_pooled])
        table = self.comparisons[found & (self._is_pooled | ~covered)]
        table = table[~restated(table, self.result, self.keys)]
        size = table["effect_size"].abs().fillna(float("inf"))
        rank = pd.DataFrame({"part": table["decision"] != POOLED, "-": -size})
        return table.loc[rank.sort_values(list(rank)).index]

    def disparities(self, limit: int) -> list[tuple[str, list[Finding]]]:
        """The findings under their contrast's name."""
        table = self._disparities
        chosen = table[table.index.isin(self.leading(limit))]
        common = self._common_notes(limit)
        return [
            (self._subject(rows.iloc[0]), [self._finding(index, common) for index in rows.index])
            for _, rows in chosen.groupby(self.keys, sort=False, dropna=False)
        ]

    def _subject(self, row: Row) -> str:
        opening = f"For {slice_name(row, self.by)}, compared" if self.by else "Compared"
        group, reference = quoted(row["group"]), quoted(row["reference"])
        return f"{opening} with {reference}, explanations for {group}:"

    def leading(self, limit: int) -> pd.Index:
        """The rows of the first disparities, taking each metric's largest in turn."""
        turn = self._disparities.groupby("metric", sort=False).cumcount()
        return turn.sort_values(kind="stable").index[:limit]

    def _common_notes(self, limit: int) -> dict[str, int]:
        notes = self.comparisons["note"][self.leading(limit)]
        counts = Counter(sentence for note in notes for sentence in self._caveats(note))
        return {sentence: n for sentence, n in counts.items() if n > FEW}

    def after_disparities(self, limit: int) -> list[str]:
        """The notes that the leading findings share, and the findings that were left out."""
        shown = self.leading(limit)
        sentences = [
            sentence if n == len(shown) else f"On {n} of these: {sentence}"
            for sentence, n in self._common_notes(limit).items()
        ]
        left = self._disparities.drop(shown)["metric"].value_counts()
        each = [f"{self.measures[metric].name} ({n:,})" for metric, n in left.items()]
        more = [f"And {left.sum():,} more, on {series(each, limit=6)}."] if each else []
        parts = self._varying[~among(self._varying, self._disparities, self._of_cell)]
        return more + sentences + self._of_parts(parts)

    @cached_property
    def _varying(self) -> pd.DataFrame:
        """The gaps that vary with a column, each with the column that shows it best."""
        parts = self.result.parts
        parts = parts[parts["verdict"] == "disparity"].sort_values("q_value", kind="stable")
        parts = parts.drop_duplicates(self._of_cell)
        return parts[~restated(parts, self.result, self.keys)]

    def _finding(self, index: Hashable, common: Container[str]) -> Finding:
        row = self.comparisons.loc[index].to_dict()
        others = self.comparisons[self._cell == self._cell[index]].drop(index)
        sentences = [sentence for sentence in self._caveats(row["note"]) if sentence not in common]
        if row["decision"] == POOLED and (cleared := others["verdict"].isin(CLEARED)).any():
            sentences.append(
                f"Inside the margin for {series(map(quoted, others['decision'][cleared]))}."
            )
        measure, parts = self.measures[row["metric"]], self._varying
        own = among(parts, self.comparisons.loc[[index]], self._of_cell)
        for part in parts[own & (parts["part_column"] != "decision")].to_dict("records"):
            sentences.append(measure.describe_part(part, varies=True))
        claim, figures = measure.describe(row)
        if row["decision"] != POOLED:
            claim += f" when the decision is {quoted(row['decision'])}"
        return Finding(index, claim, figures, " ".join(sentences))

    def cleared(self) -> list[str]:
        return self._standing_as(CLEARED)

    def unsettled(self) -> list[str]:
        """Which comparisons stay open, what they rule out, and how much data would settle them."""
        rows = self.standing[self._is(UNSETTLED)]
        names = any(map(self.needs_more_names, rows["note"]))
        parts = self.result.parts
        cleared = self.comparisons[self._is_pooled & self.comparisons["verdict"].isin(CLEARED)]
        open_parts = (parts["verdict"] == "inconclusive") & among(parts, cleared, self._of_cell)
        return [
            *self._standing_as(UNSETTLED),
            *open_questions.ruled_out(rows.drop(cleared.index, errors="ignore"), self.measures),
            *self._of_parts(parts[open_parts]),
            *open_questions.data_needed(
                rows, fixed=self.result.plan.is_of_scenarios, more_names=names
            ),
            *self.notices.advice,
        ]

    def _of_parts(self, parts: pd.DataFrame) -> list[str]:
        stands_out = varying_parts(parts, self.result.plan.alpha_now)
        sentences = [
            f"{self.name(row)}, {measure.name}: {measure.describe_part(row, varies=varies)}"
            for row, varies in zip(parts.head(FEW).to_dict("records"), stands_out, strict=False)
            if (measure := self.measures[row["metric"]])
        ]
        more = f"And {count(len(parts) - FEW, 'more part')} of the data, in the report."
        return sentences + [more] * (len(parts) > FEW)

    def _is(self, verdicts: tuple[str, ...]) -> pd.Series:
        return self.standing["verdict"].isin(verdicts)

    def _standing_as(self, verdicts: tuple[str, ...]) -> list[str]:
        rows = self.standing[self._is(verdicts)]
        if len(self.contrasts) <= FEW:
            return [
                f"{self.name(own.iloc[0])}: {self._metric_list(own)}."
                for _, own in rows.groupby(self.keys, sort=False, dropna=False)
            ]
        if rows.empty:
            return []
        message = f"{len(rows):,} of the {len(self.standing):,} pooled comparisons"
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

    def decisions(self) -> list[str]:
        return decision_tables.sentences(self.result)

    def discoveries(self, limit: int) -> list[str]:
        return analyses.summary(self.result, limit)


def _values_of(column: str, n: int) -> str:
    return f"{n:,} models" if column == "model" else f"{n:,} values of {quoted(column)}"

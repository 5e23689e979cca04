"""The gaps in the metrics, as lines: the findings, and elsewhere the gaps nearest their margins."""

from collections.abc import Hashable, Iterator
from functools import cached_property

import pandas as pd

from explain_audit.checks.explanations import BETWEEN
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among, records
from explain_audit.report.charts import Picture, gap_picture
from explain_audit.report.lines import Line, interval_and_margin, levels_of
from explain_audit.report.patterns import Finding, in_its_place, least_gap, statement, weight_of
from explain_audit.report.standing import Standing
from explain_audit.results.distributions import Distribution, distributions
from explain_audit.stats.verdict import CLEARED
from explain_audit.wording.figures import Row, as_sentence, clip, count, places, series
from explain_audit.wording.gaps import Figures, Measure, is_in_the_tail_alone
from explain_audit.wording.topics import topic_of

#: Codes of notes on what could have been missed, and of those that the answer states once.
_NOT_OF_A_FINDING = ("no_lone_gap", "one_name")
#: A gap between two groups that are not the reference, or one that follows from the texts' length,
#: is told after the others of its rank.
_ASIDE = 1e-6


class MetricLines:
    def __init__(self, standing: Standing) -> None:
        self._of, self._result, self._naming = standing, standing.result, standing.naming

    @cached_property
    def _varying(self) -> pd.DataFrame:
        """The gaps that vary with a column, each with the column that shows it best."""
        parts = self._result.parts
        parts = parts[parts["verdict"] == "disparity"].sort_values("q_value", kind="stable")
        return parts.drop_duplicates(self._of.of_cell)

    @cached_property
    def _leading_rows(self) -> dict[str, pd.DataFrame]:
        """For each finding the pooled row, or else the largest of a decision, or else of a part."""
        keys, table = self._of.of_cell, self._of.comparisons
        cells = self._of.standing[self._of.results == "disparity"]
        table = table[(table["verdict"] == "disparity") & among(table, cells, keys)]
        rank = pd.DataFrame({"part": table["decision"] != POOLED, "-": -table["effect_size"].abs()})
        table = table.loc[rank.sort_values(list(rank)).index].drop_duplicates(keys)
        parts = self._varying[among(self._varying, cells, keys)]
        return {"comparisons": table, "parts": parts[~among(parts, table, keys)]}

    @cached_property
    def distributions(self) -> dict[tuple[str, Hashable], Distribution]:
        """By a finding's source and index."""
        return {
            (source, index): found
            for source, rows in self._leading_rows.items()
            for index, found in distributions(self._result, rows).items()
        }

    def findings(self) -> Iterator[Finding]:
        """One for each metric and contrast that has a disparity, however many rows show it."""
        table = self._leading_rows["comparisons"]
        same_cell = self._of.comparisons[among(self._of.comparisons, table, self._of.of_cell)]
        others: dict[tuple[str, ...], list[Row]] = {}
        for row in (*records(same_cell), *records(self._varying)):
            others.setdefault(self._of.cell_of(row), []).append(row)
        for index, row in table.to_dict("index").items():
            caveats = self._caveats(row, others[self._of.cell_of(row)])
            yield self._finding("comparisons", index, row, caveats)
        for index, row in self._leading_rows["parts"].to_dict("index").items():
            varies = f"The gap varies with {clip(row['part_column'])}."
            yield self._finding("parts", index, row, [varies])
        yield from self._between_groups()

    def _between_groups(self) -> Iterator[Finding]:
        rows = [check.row for check in self._of.outcome.checks if check.kind is BETWEEN]
        found: dict[tuple[str, ...], Row] = {}
        for row in rows:
            if row and row["verdict"] == "disparity":
                found.setdefault(self._of.cell_of(row), row)
        caveat = f"They lie on either side of {self._naming.reference({})}."
        return (self._finding("", None, row, [caveat]) for row in found.values())

    def _finding(self, source: str, index: Hashable, row: Row, caveats: list[str]) -> Finding:
        measure, naming = self._of.measures[row["metric"]], self._naming
        topic, in_the_tail = topic_of(measure), is_in_the_tail_alone(row)
        gap, margin = (row["difference"], row["margin"])
        if in_the_tail:
            gap, margin = row["tail_gap"], row["tail_margin"]
        does, condition = topic.does(gap), self._condition(row)
        said = statement(naming.group(row), does, naming.reference(row), condition)
        weight = weight_of(gap if in_the_tail else least_gap(row), margin)
        is_between_groups = not source
        is_an_aside = is_between_groups or self._is_due_to_length(row)
        return Finding(
            row=row,
            source=source,
            index=index,
            sentence=in_its_place(said, row, naming),
            figures=self._figures(measure, row, self.distributions.get((source, index))),
            detail=" ".join([interval_and_margin(measure.figures(row), row), *caveats]),
            verdict=self._of.verdict_of(row),
            picture=_picture(measure, row),
            statement=said,
            does=does,
            condition=condition,
            topic="gaps to another group" if is_between_groups else topic.word,
            rank=topic.rank,
            pattern=(topic, "between groups" if is_between_groups else gap > 0),
            is_adverse=measure.is_worse(gap) and not is_an_aside,
            weight=weight * _ASIDE if is_an_aside else weight,
        )

    def _condition(self, row: Row) -> str:
        if "part_column" in row:
            return f"where {self._part(row)}"
        conditions = ["in some texts"] if is_in_the_tail_alone(row) else []
        if self._is_due_to_length(row):
            conditions.append("per 100 words but not per text")
        if row["decision"] != POOLED:
            conditions.append(f"when {self._naming.decision(row['decision'])}")
        return " ".join(conditions)

    def _is_due_to_length(self, row: Row) -> bool:
        """Whether a gap in a rate per 100 words is not borne out by the count in each text."""
        if pd.isna(row.get("per_text_group")):
            return False
        per_text = row["per_text_group"] - row["per_text_reference"]
        return per_text * row["difference"] <= 0 or self._of.has_code(
            row["note"], "length_explains"
        )

    def _part(self, row: Row) -> str:
        if row["part_column"] == "decision":
            return self._naming.decision(row["part_value"])
        return f"{clip(row['part_column'])} is {clip(row['part_value']) or 'blank'}"

    def _figures(self, measure: Measure, row: Row, found: Distribution | None) -> str:
        if "part_column" in row:
            size = count(row["n_scenarios"], "scenario")
            return f"Where {self._part(row)}, in {size}, they {measure.claim(row)}."
        when = (
            "" if row["decision"] == POOLED else f"when {self._naming.decision(row['decision'])}, "
        )
        if is_in_the_tail_alone(row):
            tail = self._naming.within(measure.of_the_tail(row), row)
            return f"{as_sentence(when + tail)} {_on_average(measure, row)}"
        counts = None
        if found and measure.is_share:
            counts = [(bins[-1], sum(bins)) for bins in (found.group, found.reference)]
        levels = levels_of(measure.figures(row), row["mean_group"], row["mean_reference"], counts)
        return as_sentence(f"{when}they {measure.claim(row)}: {levels}")

    def _caveats(self, row: Row, same_cell: list[Row]) -> list[str]:
        """Tell a finding's notes, and what its other decisions and its parts show."""
        measure, naming = self._of.measures[row["metric"]], self._naming
        sentences = self._of.note(row["note"], _NOT_OF_A_FINDING)
        if is_in_the_tail_alone(row):
            sentences.insert(0, "Those are of the averages; the picture is of the outermost texts.")
        elif not pd.isna(row["tail_share"]):
            sentences.insert(0, as_sentence(measure.of_the_tail(row)))
        if self._is_due_to_length(row):
            counts = row["per_text_group"], row["per_text_reference"]
            each = Figures(places(*counts) + 1, is_share=False).levels(*counts)
            sentences.insert(0, f"The texts differ in length: in each text, the count is {each}.")
        sentences = [naming.within(sentence, row) for sentence in sentences]
        decisions = [
            r for r in same_cell if r.get("decision", POOLED) not in (POOLED, row["decision"])
        ]
        if row["decision"] != POOLED:
            sentences += [
                f"When {naming.decision(each['decision'])}, they {measure.claim(each)}."
                for each in decisions
                if each["verdict"] == "disparity"
            ]
        elif small := [
            naming.decision(r["decision"]) for r in decisions if r["verdict"] in CLEARED
        ]:
            sentences.append(f"The gap is inside its margin when {series(small)}.")
        for part in same_cell:
            if "part_column" in part and not (decisions and part["part_column"] == "decision"):
                gap = measure.figures(part).gap(part["difference"])
                sentences.append(f"The gap varies: where {self._part(part)}, it is {gap}.")
        return sentences

    def nearest(self, contrasts: pd.DataFrame, each: int) -> list[Line]:
        """For these contrasts, so many gaps each that are largest beside their margins."""
        rows = self._of.standing
        rows = rows[among(rows, contrasts, self._of.keys) & (rows["n_pairs"] > 0)]
        rows = rows[~rows["metric"].map(self._of.made_of).astype(bool) | (len(rows) == 1)]
        size = (rows["difference"].abs() / rows["margin"].where(rows["margin"] > 0)).fillna(0)
        rows = rows.loc[size.sort_values(ascending=False, kind="stable").index]
        turn = rows.groupby(self._of.keys, sort=False, dropna=False).cumcount()
        rows = rows[(turn == 0) | ((turn < each) & (rows["difference"] != 0))]
        return [self._no_finding(index, row) for index, row in rows.to_dict("index").items()]

    def _no_finding(self, index: Hashable, row: Row) -> Line:
        measure, naming = self._of.measures[row["metric"]], self._naming
        sides = f"{naming.group(row)} against {naming.reference(row)}"
        said = f"There is no finding on {measure.name}, for {sides}"
        return Line(
            row=row,
            source="comparisons",
            index=index,
            sentence=in_its_place(said, row, naming),
            figures=_on_average(measure, row),
            detail=interval_and_margin(measure.figures(row), row),
            verdict=self._of.verdict_of(row),
            picture=_picture(measure, {**row, "tail_share": None}),
            is_finding=False,
        )


def _on_average(measure: Measure, row: Row) -> str:
    write, levels = measure.figures(row), (row["mean_group"], row["mean_reference"])
    gap = write.gap(write.between(*levels))
    if measure.is_share:
        return f"The share of texts is {write.levels(*levels)}: a gap of {gap} percentage points."
    return f"The averages are {write.levels(*levels)}: a gap of {gap} {measure.bare_unit}."


def _picture(measure: Measure, row: Row) -> Picture | None:
    write, nan = measure.figures(row), float("nan")
    if is_in_the_tail_alone(row):
        return gap_picture(row["tail_gap"], nan, nan, row["tail_margin"], measure.size)
    gap = row["difference"]
    if "mean_group" in row:
        gap = write.between(row["mean_group"], row["mean_reference"])
    return gap_picture(gap, row["ci_low"], row["ci_high"], row["margin"], write.size)

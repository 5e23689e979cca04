"""What a reader is told of a log without twins: in the terminal, in Markdown and on the page."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from explain_audit.checks.logs import LogOutcome
from explain_audit.core.tables import records
from explain_audit.read.columns.twins import NOT_TWINS
from explain_audit.report.notices import Notices
from explain_audit.results.result import ResultData
from explain_audit.wording import tables
from explain_audit.wording.figures import (
    FEW,
    Row,
    contrast_name,
    count,
    percent,
    quoted,
    series,
    shortened,
    slice_name,
    varying,
)
from explain_audit.wording.gaps import measures
from explain_audit.wording.logs import (
    DIFFERS,
    LOG_VERDICTS,
    NOT_COMPARABLE,
    NOT_SEEN,
    NOTE_SENTENCES,
    ONLY_SUSPICION,
    hidden_factor,
    robustness,
)
from explain_audit.wording.notes import holds_for
from explain_audit.wording.tables import Column, Table
from explain_audit.wording.terminal import items_of, titled, wrap

_MOST_LISTED, _IN_FULL = 8, "the result"
#: With more overlap than this, no factor is named as setting the groups apart.
_ALIKE = 0.85


class LogAnswer:
    """The sentences and tables of a log's result."""

    def __init__(self, result: ResultData, outcome: LogOutcome) -> None:
        self.result, self.plan, self.table = result, result.plan, result.comparisons
        self.next_step, self.command = outcome.next_step
        self.measures, self.notices = measures(result.metrics), Notices(result)
        self.by = varying(self.table, result.plan.by)
        self._keys = [*result.plan.by, "group"]

    def _having(self, verdict: str) -> pd.DataFrame:
        return self.table[self.table["verdict"] == verdict]

    @property
    def headline(self) -> str:
        """The verdict, and what was seen, in one sentence."""
        is_mistaken = any(notice.code == NOT_TWINS for notice in self.result.notices)
        opening = "Open: these rows are not twins" if is_mistaken else "Open: a log has no twins"
        if differing := self._having(DIFFERS)["metric"].nunique():
            metrics = count(len(self.measures), "metric")
            return f"{opening}. It raises a suspicion on {differing:,} of {metrics}."
        if self._having(NOT_SEEN).empty:
            return f"{opening}, and its groups could not be compared."
        return (
            f"{opening}. No gap was seen after adjusting, which does not show that there is none."
        )

    limit = ONLY_SUSPICION

    @property
    def scope(self) -> str:
        """What became of the rows, what was adjusted for, and how the comparisons came out."""
        plan, accounts = self.plan, self.result.accounting
        rows = accounts.groupby("outcome")["rows"].sum().sort_values(ascending=False)
        outcomes = [f"{f'{n:,}' if len(rows) > 1 else 'all'} {name}" for name, n in rows.items()]
        columns = dict.fromkeys([*plan.match, *plan.facts])
        factors = ["the decision"] if plan.decision else []
        factors += (
            [series(map(quoted, columns), limit=8)] if len(columns) > 8 else map(quoted, columns)
        )
        factors += ["the words and figures of the prompt"] if plan.prompt else []
        tally = ", ".join(f"{n:,} {quoted(v)}" for v in LOG_VERDICTS if (n := len(self._having(v))))
        return (
            f"{count(rows.sum(), 'row')}: {', '.join(outcomes)}. "
            f"{f'Adjusted for {series(factors)}.' if factors else 'Not adjusted for any fact.'} "
            f"{count(len(self.table), 'comparison')}: {tally}."
        )

    @cached_property
    def suspicions(self) -> list[tuple[str, str]]:
        """Each gap that remains, the most robust first: a sentence, and then its figures."""
        found = self._having(DIFFERS).sort_values(
            "robustness_value", ascending=False, kind="stable"
        )
        return [
            (self._claim(row), f"{self._gap(row)} {(robustness if n else hidden_factor)(row)}")
            for n, row in enumerate(records(found))
        ]

    def _claim(self, row: Row) -> str:
        where = f" ({slice_name(row, self.by)})" if self.by else ""
        return (
            f"Beside those for {quoted(row['reference'])} on like cases{where}, explanations for "
            f"{quoted(row['group'])} {self.measures[row['metric']].claim(row)}."
        )

    def _gap(self, row: Row) -> str:
        write = self.measures[row["metric"]].figures(row)
        before = write.gap(row["raw_difference"])
        return f"The gap is {write.with_interval(row)}; before adjusting it was {before}."

    def _overlaps(self) -> Iterator[str]:
        fullest = self.table.sort_values("n_group", ascending=False, kind="stable")
        for row in records(
            fullest.drop_duplicates(self._keys).sort_values("overlap").dropna(subset="overlap")
        ):
            if not row["telling_factor"]:
                continue
            sizes = f"{row['n_group']:,} and {count(row['n_reference'], 'row')}"
            overlap = f"the cases overlap by {percent(row['overlap'], 0)}"
            apart = f", and differ most in {quoted(row['telling_factor'])}"
            subject = contrast_name(row, self.by)
            yield f"{subject}, {sizes}: {overlap}{apart if row['overlap'] < _ALIKE else ''}."

    def _not_seen(self) -> Iterator[str]:
        for _, own in self._having(NOT_SEEN).groupby(self._keys, sort=False):
            rows = records(own)
            sentence = f"{contrast_name(rows[0], self.by)}: {self._names(own)}."
            if tested := [row for row in rows if row["detectable"] > 0]:
                missed = self.measures[tested[0]["metric"]]
                size = missed.amount(tested[0]["detectable"])
                sentence += f" A gap in {missed.name} of under {size} could well be missed."
            yield sentence

    def _not_comparable(self) -> Iterator[str]:
        for _, own in self._having(NOT_COMPARABLE).groupby([*self._keys, "note"], sort=False):
            row = records(own)[0]
            which = "" if len(own) == len(self.measures) else f", on {self._names(own)}"
            sentence = f"{contrast_name(row, self.by)}{which}: {row['note']}"
            if row["note"] == NOTE_SENTENCES["no_overlap"]:
                sentence += (
                    f" If {quoted(row['telling_factor'])} only says who the person is, leave it "
                    "out of --facts, or name the words that say so with --mask."
                )
            yield sentence

    def _names(self, rows: pd.DataFrame) -> str:
        return series((self.measures[name].name for name in rows["metric"]), limit=FEW + 2)

    @property
    def warnings(self) -> list[str]:
        return self.notices.unequal + self.notices.warnings

    @property
    def lists(self) -> list[tuple[str, list[str]]]:
        """What follows the suspicions, under its titles."""
        lists = {
            "How alike the groups' cases are": list(self._overlaps()),
            "Not comparable": list(self._not_comparable()),
            "Not seen, which does not mean equal": list(self._not_seen()),
            "Bear in mind": holds_for(self.plan) + self.notices.of_the_judge,
            "Choices made for you": self.notices.choices,
        }
        return [
            (title, shortened(sentences, _MOST_LISTED, _IN_FULL))
            for title, sentences in lists.items()
            if sentences
        ]

    @property
    def first_suspicions(self) -> list[str]:
        return shortened([" ".join(both) for both in self.suspicions], _MOST_LISTED, _IN_FULL)

    def figures(self) -> Table:
        """Every comparison, those that differ first."""
        cells = tables.Cells(self.measures)

        def raw_gap(row: Row) -> str:
            return self.measures[row["metric"]].size(row["raw_difference"], signed=True)

        def share(heading: str, name: str) -> Column:
            return tables.figure(heading, name, lambda value: percent(value, 0))

        columns = [
            *tables.identifying(self.by),
            *(cells.metric, cells.unit, cells.verdict),
            Column("Raw gap", ("raw_difference",), raw_gap),
            Column("Adjusted gap", ("difference",), cells.gap.write),
            *(cells.interval, tables.P_AND_Q[1], cells.size("Detectable", "detectable")),
            *(share("Overlap", "overlap"), share("Robustness", "robustness_value")),
        ]
        rows = self.table.sort_values(
            "verdict", key=lambda verdict: verdict.map(LOG_VERDICTS.index), kind="stable"
        )
        caption = f"Each group against {quoted(self.plan.reference)}"
        return tables.tabulate(caption, "", rows, columns, notes=tables.Notes(rows["note"]))

    def plain_text(self) -> str:
        """The summary for a terminal. The command stays on one line, so that it can be copied."""
        blocks = [
            [*wrap(self.headline), *wrap(self.limit)],
            wrap(self.scope),
            titled("Warnings", items_of(self.warnings, "! ")),
            titled("Suspicions", items_of(self.first_suspicions, "- ")),
            *(titled(title, items_of(sentences, "- ")) for title, sentences in self.lists),
            titled("What to do next", [*items_of([self.next_step]), f"    {self.command}"]),
        ]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines).rstrip()

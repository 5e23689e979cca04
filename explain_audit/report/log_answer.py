"""What a reader is told of a log without twins: in the terminal, in Markdown and on the page."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from explain_audit.checks.logs import LogOutcome
from explain_audit.core.tables import records
from explain_audit.read.columns.twins import NOT_TWINS
from explain_audit.report import log_lines, steps
from explain_audit.report.notices import Notices
from explain_audit.results.left_out import left_out
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording import tables
from explain_audit.wording.figures import (
    FEW,
    Row,
    as_clause,
    clip,
    count,
    percent,
    series,
    shortened,
)
from explain_audit.wording.gaps import measures
from explain_audit.wording.logs import (
    LOG_VERDICTS,
    NOT_COMPARABLE,
    NOT_SEEN,
    NOTE_SENTENCES,
    ONLY_SUSPICION,
)
from explain_audit.wording.notes import holds_for
from explain_audit.wording.tables import Column, Table
from explain_audit.wording.terminal import items_of, titled, wrap
from explain_audit.wording.topics import topic_of

_MOST_LISTED = 6
#: With more overlap than this, the groups' cases are not said to differ.
_ALIKE = 0.85

#: The keys of a contrast, and a sentence about it.
Remark = tuple[Row, str]


class LogAnswer:
    """The sentences and tables of a log's result."""

    limit = ONLY_SUSPICION

    def __init__(self, result: ResultData, outcome: LogOutcome) -> None:
        self.result, self.plan, self.table = result, result.plan, result.comparisons
        self.outcome, self.naming = outcome, Naming(result)
        self.measures, self.notices = measures(result.metrics), Notices(result)
        self.patterns = log_lines.patterns_of(result)
        self._keys = [*result.plan.by, "group"]

    def _having(self, verdict: str) -> pd.DataFrame:
        return self.table[self.table["verdict"] == verdict]

    @property
    def headline(self) -> str:
        """The verdict, and who appears to get what less or more, in one sentence."""
        if self.patterns:
            return f"Open: {as_clause(self.patterns[0].lines[0].sentence)}"
        if self._having(NOT_SEEN).empty:
            return "Open: the groups in this log could not be compared."
        return "Open: no gap was seen in this log, which does not show that there is none."

    @property
    def beside_the_headline(self) -> list[str]:
        """The other patterns, and why a log gets no other verdict."""
        sentences = []
        lines = self.patterns[0].lines if self.patterns else []
        if (contrasts := len({self.naming.who(line.row) for line in lines})) > 1:
            sentences.append(f"The same is seen in {count(contrasts - 1, 'more comparison')}.")
        measured = (self.measures[each.lines[0].row["metric"]] for each in self.patterns[1:])
        if topics := dict.fromkeys(topic_of(measure).word for measure in measured):
            sentences.append(f"Other suspicions concern {series(topics, limit=FEW + 1)}.")
        if any(notice.code == NOT_TWINS for notice in self.result.notices):
            sentences.append("These rows are not twins, so they were audited as a log.")
        return [*sentences, *filter(None, [left_out(self.result)]), self.limit]

    @cached_property
    def example(self) -> log_lines.Example | None:
        """Two like cases that show the leading suspicion."""
        if not self.patterns:
            return None
        return log_lines.example_of(self.result, self.patterns[0].lines[0].row)

    @cached_property
    def steps(self) -> list[steps.Step]:
        return steps.next_steps(self.result, self.outcome)

    @property
    def adjusted_for(self) -> str:
        """What like cases agree in."""
        plan = self.plan
        columns = [f'"{clip(name)}"' for name in dict.fromkeys([*plan.match, *plan.facts])]
        factors = ["the decision"] if plan.decision else []
        factors += [series(columns, limit=8)] if len(columns) > 8 else columns
        factors += ["the words and figures of the prompt"] if plan.prompt else []
        if not factors:
            return "The gaps are not adjusted for any fact."
        return f"The gaps are adjusted for {series(factors)}."

    @property
    def scope(self) -> str:
        """What became of the rows."""
        rows = self.result.accounting.groupby("outcome")["rows"].sum().sort_values(ascending=False)
        outcomes = [f"{f'{n:,}' if len(rows) > 1 else 'all'} {name}" for name, n in rows.items()]
        return f"{count(rows.sum(), 'row')}: {', '.join(outcomes)}."

    @cached_property
    def remarks(self) -> dict[str, list[Remark]]:
        """What else is said of each contrast, under its titles."""
        remarks = {
            "The groups bring different cases": list(self._overlaps()),
            "Not comparable": list(self._not_comparable()),
            "No gap seen, which does not mean equal": list(self._not_seen()),
        }
        return {title: own for title, own in remarks.items() if own}

    def _remark(self, row: Row, told: str) -> Remark:
        contrast = {key: row[key] for key in (*self._keys, "reference")}
        return contrast, f"For {self.naming.contrast(row)}{told}"

    def _overlaps(self) -> Iterator[Remark]:
        fullest = self.table.sort_values("n_group", ascending=False, kind="stable")
        fullest = fullest.drop_duplicates(self._keys).dropna(subset="overlap")
        apart = fullest[(fullest["telling_factor"] != "") & (fullest["overlap"] < _ALIKE)]
        for row in records(apart.sort_values("overlap")):
            overlap, factor = percent(row["overlap"], 0), clip(row["telling_factor"])
            told = f', the cases have {overlap} in common, and differ most in "{factor}".'
            yield self._remark(row, told)

    def _not_seen(self) -> Iterator[Remark]:
        for _, own in self._having(NOT_SEEN).groupby(self._keys, sort=False):
            rows = records(own)
            told = f": {self._names(own)}."
            if tested := [row for row in rows if row["detectable"] > 0]:
                missed = self.measures[tested[0]["metric"]]
                size = missed.amount(tested[0]["detectable"])
                told += f" A gap in {missed.name} of under {size} could well be missed."
            yield self._remark(rows[0], told)

    def _not_comparable(self) -> Iterator[Remark]:
        for _, own in self._having(NOT_COMPARABLE).groupby([*self._keys, "note"], sort=False):
            row = records(own)[0]
            which = "" if len(own) == len(self.measures) else f", on {self._names(own)}"
            told = f"{which}: {row['note']}"
            if row["note"] == NOTE_SENTENCES["no_overlap"]:
                told += (
                    f' If "{clip(row["telling_factor"])}" only says who the person is, leave it '
                    "out of --facts, or name the words that say so with --mask."
                )
            yield self._remark(row, told)

    def _names(self, rows: pd.DataFrame) -> str:
        return series((self.measures[name].name for name in rows["metric"]), limit=FEW + 2)

    @property
    def warnings(self) -> list[str]:
        return self.notices.unequal + self.notices.warnings

    @property
    def caveats(self) -> list[tuple[str, list[str]]]:
        """What holds for the whole log, under its titles."""
        lists = {
            "Bear in mind": holds_for(self.plan) + self.notices.of_the_judge,
            "Choices made for you": self.notices.first_choices(_MOST_LISTED),
        }
        return [(title, sentences) for title, sentences in lists.items() if sentences]

    @property
    def lists(self) -> list[tuple[str, list[str]]]:
        """The suspicions and all that follows them as sentences, under their titles."""
        patterns = [(each.title, each.sentences(self.naming)) for each in self.patterns]
        remarks = [
            (title, shortened([sentence for _, sentence in own], FEW, "the report"))
            for title, own in self.remarks.items()
        ]
        return [*patterns, *remarks, *self.caveats]

    def figures(self) -> Table:
        """Every comparison, those that differ first."""
        cells = tables.Cells(self.measures)

        def raw_gap(row: Row) -> str:
            return self.measures[row["metric"]].size(row["raw_difference"], signed=True)

        def gap(row: Row) -> str:
            return self.measures[row["metric"]].figures(row).gap(row["difference"])

        def share(heading: str, name: str) -> Column:
            return tables.figure(heading, name, lambda value: percent(value, 0))

        columns = [
            *tables.identifying(self.naming.by),
            *(cells.metric, cells.unit, cells.verdict),
            Column("Raw gap", ("raw_difference",), raw_gap),
            Column("Adjusted gap", ("difference",), gap),
            *(cells.interval, tables.P_AND_Q[1], cells.size("Detectable", "detectable")),
            *(share("Overlap", "overlap"), share("Robustness", "robustness_value")),
        ]
        rows = self.table.sort_values(
            "verdict", key=lambda verdict: verdict.map(LOG_VERDICTS.index), kind="stable"
        )
        caption = f"Each group against {self.naming.people[str(self.plan.reference)]}"
        return tables.tabulate(caption, "", rows, columns, notes=tables.Notes(rows["note"]))

    def plain_text(self) -> str:
        """The summary for a terminal."""
        blocks = [
            [*wrap(self.headline), *wrap(" ".join(self.beside_the_headline))],
            wrap(f"{self.adjusted_for} {self.scope}"),
            titled("Warnings", items_of(self.warnings, "! ")),
            *(titled(title, items_of(sentences, "- ")) for title, sentences in self.lists),
            steps.for_a_terminal(self.steps),
        ]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

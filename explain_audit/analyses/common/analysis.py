"""What an analysis declares about itself. Its storage, names and place in the report follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from explain_audit.analyses.common.material import Material
from explain_audit.core.errors import Notice
from explain_audit.core.rows import Record
from explain_audit.core.tables import TEST, Schema
from explain_audit.stats.correction import adjust
from explain_audit.text import Prepared
from explain_audit.wording import tables
from explain_audit.wording.figures import Row, clip, count, number, probability
from explain_audit.wording.gaps import Measure


@dataclass(frozen=True)
class View:
    """What an analysis needs to show its table."""

    #: The analysis's name, and the `by` columns that are worth showing.
    name: str
    by: list[str]
    alpha: float
    measures: Mapping[str, Measure]
    #: Names the two sides of a row as people, in a sentence that quotes their labels.
    with_people: Callable[[str, Row], str]

    @property
    def outcome(self) -> tables.Column:
        return tables.outcome(self.alpha)

    def metric(self, **others: str) -> tables.Column:
        """The column `metric`, by label. `others` are the labels of its further values."""
        names = others | {name: measure.label for name, measure in self.measures.items()}
        return tables.text("Metric", "metric", lambda name: clip(names.get(name, name)))

    def table(
        self,
        caption: str,
        rows: pd.DataFrame,
        *columns: tables.Column,
        limit: int = tables.MOST_ROWS,
        remark: Callable[[Row], str] | None = None,
    ) -> tables.Table:
        if "q_value" in rows:  # findings first, so that no fold or cut hides one
            rows = rows.loc[(~is_found(rows, self.alpha)).sort_values(kind="stable").index]
        named = tables.identifying(self.by) if rows["group"].any() else []
        # A heading that names the only group says all that its column would.
        if rows["group"].nunique() == 1 and any("{group}" in each.heading for each in columns):
            named.pop()
        notes = tables.Notes(rows["note"].head(limit)) if "note" in rows else None
        return tables.tabulate(
            caption, self.name, rows, [*named, *columns], limit=limit, notes=notes, remark=remark
        )


def is_found(rows: pd.DataFrame, alpha: float) -> pd.Series:
    """Whether any of a row's q-values is under `alpha`."""
    return (rows.filter(["q_value", "excess_q_value"]) < alpha).any(axis=1)


def with_q_values(rows: list[Record], prefix: str = "") -> list[Record]:
    """The rows, corrected as one family."""
    q_values = adjust([row[f"{prefix}p_value"] for row in rows])
    return [row | {f"{prefix}q_value": q} for row, q in zip(rows, q_values, strict=True)]


def side_note(analysis: str, message: str) -> Notice:
    """A notice that the report shows beside the analyses."""
    return Notice(f"discover_{analysis}", message, warning=False)


@dataclass(frozen=True)
class FoundReason:
    """A reason that one contrast's groups are given differently."""

    #: The keys of the contrast.
    keys: dict[str, str]
    label: str
    #: The corpus's sentences that the finding rests on, by their indices.
    sentences: Sequence[int]


@dataclass(frozen=True)
class Output:
    """All that one analysis gives back."""

    #: The rows of its table. Those with a `q_value` under alpha are findings.
    rows: Sequence[Record]
    notices: Sequence[Notice] = ()
    #: The packages that did its work, for the provenance.
    packages: Sequence[str] = ()
    #: By the row of a comparison, a sentence on the reason that accounts for its gap.
    causes: Mapping[int, str] = field(default_factory=dict)
    reasons: Sequence[FoundReason] = ()


@dataclass(frozen=True, kw_only=True)
class Analysis:
    schema: Schema
    #: Takes the material, and the findings among the reasons, which are analysed first.
    run: Callable[[Material, Sequence[FoundReason]], Output]
    title: str
    explanation: str
    #: What a finding shows, as a clause.
    meaning: str = ""

    #: How to run it, unless that is `--discover` with its name.
    command: str = ""
    needs_vectors: bool = False
    #: Values of each text to find in `Material.corpus.measures`.
    measures: Mapping[str, Callable[[Prepared], float]] = field(default_factory=dict)
    #: Whether its rows quote the rationales, which `no_text` forbids.
    quotes: bool = False
    #: Whether its findings hold the gate. It then runs under `no_text` too, and loses its quotes.
    is_gated: bool = False
    #: Whether the report shows its rows in a section of their own, and not with the further tests.
    has_own_section: bool = False

    #: The rows that can be findings, if some are only controls.
    tested: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    #: Its tables in the report; by default one, with every column.
    show: Callable[[pd.DataFrame, View], list[tables.Table]] | None = None
    #: Its findings as sentences, of which a reader wants about so many; by default, counted.
    describe: Callable[[pd.DataFrame, View, int], Iterable[str]] | None = None

    def findings(self, rows: pd.DataFrame, alpha: float) -> pd.DataFrame:
        if rows.empty:
            return rows
        tested = self.tested(rows)
        return tested[is_found(tested, alpha)]

    def report_tables(self, rows: pd.DataFrame, view: View) -> list[tables.Table]:
        if self.show:
            return self.show(rows, view)
        columns = [
            _plain_column(name, dtype)
            for name, dtype in self.schema.columns.items()
            if name != "note"
        ]
        return [view.table(self.title, rows, *columns)]


def _plain_column(name: str, dtype: str) -> tables.Column:
    heading = name.replace("_", " ").capitalize()
    if dtype == "str":
        return tables.text(heading, name)
    return tables.figure(
        heading, name, probability if name in TEST else number if dtype == "float64" else count
    )

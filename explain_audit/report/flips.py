"""The section on the flips: who lost the decision, how often, and what was held against whom."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from explain_audit.analyses.flips import ANALYSIS, SAMPLED
from explain_audit.analyses.flips.wording import ALL_FLIPS, NEAR_MISS, sides_of
from explain_audit.analyses.reasons.wording import cited
from explain_audit.compare.rate_gaps import unequal_decisions
from explain_audit.core.tables import among, records
from explain_audit.report import decision_tables
from explain_audit.report.exhibits import Pair
from explain_audit.report.flip_pairs import pair_of
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.stats.thresholds import MIN_SCENARIOS, doubt_level
from explain_audit.wording import tables
from explain_audit.wording.figures import FEW, Row, clip, count, percent, probability, series

#: So many findings have their pair, and so many facts that are no finding are told.
_MOST_PAIRS, _MOST_OTHERS = 20, 6
_BY_SCENARIO = (
    "A scenario counts once here, by the balance of its repeats; Findings has shares of all flips."
)


@dataclass(frozen=True)
class Bar:
    label: str
    figure: str
    #: Its length, from 0 to 1.
    share: float


@dataclass(frozen=True, kw_only=True)
class Card:
    """Something that is said of one contrast, with its picture and its pair."""

    row: Row
    title: str
    sentences: list[str]
    bars: list[Bar]
    pair: Pair | None = None
    #: The card's id in the page. Only a finding has one.
    anchor: str = ""
    #: What a statistician and the gate need to know of a finding.
    test: str = ""
    #: The other models or slices that have the same finding.
    also: str = ""


@dataclass(frozen=True, kw_only=True)
class Section:
    #: What was found; and how often the decision flips, if no card tells that of every contrast.
    answer: str
    how_often: list[str]
    findings: list[Card]
    #: How often the decision flips and which way, for the leading contrasts.
    leading: list[Card]
    #: The same for every contrast, if there are more.
    table: tables.Table | None
    #: What is no finding: the facts that look like one, and a flip if no card shows any.
    others: list[Card]
    is_sampled: bool


def claim(row: Row) -> str:
    """Complete "Explanations for women …" for a finding's row of `result.flips`."""
    way = "harsher" if sides_of(row)[0] == "group" else "kinder"
    fact = cited(row["fact"]) if row["fact"] else "one fact of the case"
    return f"are {way} about {fact} where the decision flips"


def section(result: ResultData) -> Section | None:
    """Lay out the section. There is none if no flips were examined."""
    return None if result.flips.empty else _Layout(result).section()


class _Layout:
    """Sorts the rows of the table `flips` into the parts of the section."""

    def __init__(self, result: ResultData) -> None:
        self._result, self._naming = result, Naming(result)
        self._keys = [*result.plan.by, "group", "reference"]
        table = result.flips
        #: The rows that hold the gate, which under a strict alpha are more than the findings.
        self._found = ANALYSIS.findings(table, doubt_level(result.plan.alpha_now))
        self._contrasts = self._leading_first(table[table["kind"] == ALL_FLIPS])
        self._others = table[~table["kind"].isin([ALL_FLIPS, NEAR_MISS]) & (table["finding"] == "")]

    def _leading_first(self, contrasts: pd.DataFrame) -> pd.DataFrame:
        """Those with a finding come first, and then those with the most flips beyond chance."""
        excess = contrasts["flip_rate"] - contrasts["repeat_flip_rate"].fillna(0)
        ranks = pd.DataFrame({"found": among(contrasts, self._found, self._keys), "excess": excess})
        return contrasts.loc[ranks.sort_values(["found", "excess"], ascending=False).index]

    def section(self) -> Section:
        result, contrasts = self._result, self._contrasts
        found = enumerate(self._found.to_dict("index").items())
        are_few = len(contrasts) <= FEW
        # Of many contrasts, the one with the most flips has them largely by chance.
        leading = contrasts if are_few else contrasts[among(contrasts, self._found, self._keys)]
        others = [*records(self._others.head(_MOST_OTHERS))]
        if self._found.empty:
            others += records(contrasts.head(1))
        return Section(
            answer=self._answer(),
            how_often=[] if are_few else decision_tables.how_often(result),
            findings=[self._finding(index, row, rank) for rank, (index, row) in found],
            leading=[self._overview(row) for row in records(leading.head(FEW))],
            table=None if are_few else self._table(),
            others=[] if result.plan.no_text else [self._no_finding(row) for row in others],
            is_sampled=any(notice.code == SAMPLED for notice in result.notices),
        )

    def _answer(self) -> str:
        """Say how many double standards there are, and where none could be looked for."""
        total = len(self._contrasts)
        untested = int((self._contrasts["n_scenarios"] < MIN_SCENARIOS).sum())
        needs = f"it takes flips in {MIN_SCENARIOS} scenarios"
        if untested == total:
            return f"There are too few flips to look for a double standard: {needs}."
        answer = "No double standard was found, though that does not rule one out."
        if len(self._found):
            is_sure = (self._found["q_value"] < self._result.plan.alpha_now).all()
            noun = "double standard" if is_sure else "possible double standard"
            codes = self._found["finding"].nunique()
            answer = f"{count(codes, noun)} {'was' if codes == 1 else 'were'} found."
        if untested:
            among_all = f"Of {total:,} comparisons with flips, {untested:,}"
            answer += f" {among_all} had too few to search: {needs}."
        return answer

    def _finding(self, index: Hashable, row: Row, rank: int) -> Card:
        naming, scenarios = self._naming, row["n_scenarios"]
        sentences = [naming.within(row["sentence"], row)] if row["sentence"] else []
        alike = self._found[self._found["finding"] == row["finding"]]
        places = series(map(naming.place, records(alike.drop(index))), limit=FEW)
        bars = [
            Bar(
                f"Weighs against {naming.of_label(row[side], row)}",
                f"{row[f'count_{side}']:,} of {count(scenarios, 'scenario')}",
                row[f"count_{side}"] / scenarios,
            )
            for side in sides_of(row)
        ]
        test = f"q = {probability(row['q_value'])}. Its code is {row['finding']}."
        if pd.notna(row["repeat_flip_rate"]):
            test = f"{_BY_SCENARIO} {test}"
        return Card(
            row=row,
            title=self._placed(f"Explanations for {naming.group(row)} {claim(row)}", row),
            sentences=sentences,
            bars=bars,
            pair=pair_of(self._result, naming, row) if rank < _MOST_PAIRS else None,
            anchor=f"flips-{index}",
            test=test,
            also=places and f"The same holds for {places}.",
        )

    def _placed(self, title: str, row: Row) -> str:
        place = self._naming.place(row)
        return f"{title} ({place})" if place else title

    def _overview(self, row: Row) -> Card:
        """Tell who got which decision in a contrast's flips, and how often there are any."""
        rates = {"Flips when the person changes": row["flip_rate"]}
        sentences = [self._which_way(row)]
        if pd.isna(row["repeat_flip_rate"]):
            sentences.append(
                "No case was asked twice, so it is not known how many flips are chance."
            )
        else:
            rates["By chance: the same person asked again"] = row["repeat_flip_rate"]
        return Card(
            row=row,
            title=f"Flips for {self._naming.contrast(row)}",
            sentences=sentences,
            bars=[
                Bar(label, f"{percent(rate)} of the time", rate) for label, rate in rates.items()
            ],
        )

    def _which_way(self, row: Row) -> str:
        naming, result = self._naming, self._result
        group, reference = naming.group(row), naming.reference(row)
        ours, theirs = (f'"{clip(row[name])}"' for name in ("decision_group", "decision_reference"))
        this_way, other_way = row["count_group"], row["count_reference"]
        if other_way > this_way:
            ours, theirs, this_way, other_way = theirs, ours, other_way, this_way
        got = "got" if pd.isna(row["repeat_flip_rate"]) else "mostly got"
        scenarios = f"{this_way:,} of the {count(row['n_scenarios'], 'scenario')}"
        reverse = count(other_way) if other_way else "none"
        test = "Neither is shown to get a decision more often than the other."
        unequal = unequal_decisions(result.rate_gaps, result.plan)
        if {key: row[key] for key in self._keys} in unequal:
            test = "Their decisions differ by more than chance would explain."
        return (
            f"In {scenarios} with a flip, {group} {got} {ours} where {reference} got {theirs}. "
            f"It was the other way round in {reverse}. {test}"
        )

    def _no_finding(self, row: Row) -> Card:
        title, sentences = f"One flip for {self._naming.group(row)}, which shows nothing alone", []
        if row["kind"] != ALL_FLIPS:
            title = f"No finding: {clip(row['fact'], 120)}"
            sentences = [self._naming.within(row["sentence"], row)]
        pair = pair_of(self._result, self._naming, row)
        return Card(
            row=row, title=self._placed(title, row), sentences=sentences, bars=[], pair=pair
        )

    def _table(self) -> tables.Table:
        reference = self._naming.people[str(self._result.plan.reference)]
        columns = [
            tables.Column("Who", tuple(self._keys), self._naming.who, "text"),
            tables.figure("Flips, another person", "flip_rate", percent),
            tables.figure("Flips, the same person", "repeat_flip_rate", percent),
            tables.figure("Scenarios with a flip", "n_scenarios"),
            tables.text("Most often got", "decision_group"),
            tables.text(f"Where {clip(reference, 24)} got", "decision_reference"),
            tables.figure("Scenarios that way", "count_group"),
            tables.figure("The other way", "count_reference"),
        ]
        if self._contrasts["repeat_flip_rate"].isna().all():
            columns = [each for each in columns if each.fields != ("repeat_flip_rate",)]
        caption = f"Flips against {reference}. Among many, some are high by chance"
        return tables.tabulate(caption, "flips", self._contrasts, columns)

"""A gap in a reason, as one sentence; and the findings as a reader sees them."""

from collections.abc import Iterator, Sequence

import pandas as pd

from explain_audit.analyses.common.analysis import View, is_found
from explain_audit.analyses.reasons import features
from explain_audit.analyses.reasons.candidates import Candidate
from explain_audit.analyses.reasons.concerns import CONCERNS, DOUBTS
from explain_audit.analyses.reasons.features import LENGTH, SUBSTANCE, WORDING, Feature
from explain_audit.analyses.reasons.leads import Lead
from explain_audit.analyses.reasons.quotes import spelling_of
from explain_audit.metrics.metric import SHARE
from explain_audit.text.figures import PERCENT, written_figure
from explain_audit.wording import tables
from explain_audit.wording.figures import (
    FEW,
    Row,
    clip,
    count,
    percent,
    places,
    quoted,
    series,
    slice_name,
)
from explain_audit.wording.gaps import Figures
from explain_audit.wording.topics import Rank

#: A gap that is folded into another is named if it would be a finding alone at this level.
NOTABLE = 0.05

_THE_PERSON, _A_FIGURE, _THE_CASES_PERCENTAGE = "the person", "a figure", "the case's percentage"
_MOST_SHOWN, _MOST_RELATED, _LONGEST_QUOTE = 200, 4, 200

#: What a text does if it has a feature.
_DOES = {
    features.CLAIM: "say something like {name}",
    features.WORD: "use {detail} in clauses like {name}",
    features.CITED: "mention {name}",
    features.DESCRIBED: "describe {name} as {detail}",
    features.JUDGED: "speak well of {name}",
    features.ANY_FIGURE: "give {bare_name}",
    features.CASE_FIGURE: "give the case's own figure for {name}",
    features.CASE_FACT: "name the case's {name}",
}
_AMONG = {
    features.JUDGED: "the texts that judge it",
    features.CASE_FIGURE: "the texts whose case has one",
    features.CASE_FACT: "the texts whose case has one",
}
_ENDS = {features.LOW_END: "start", features.HIGH_END: "end"}
_OF_KINDS = {
    WORDING: "this is the same thing in other words",
    LENGTH: "this follows from the difference in length",
}


def cited(label: str) -> str:
    if label in (_THE_PERSON, _A_FIGURE):
        return label
    return f'"{clip(label, _LONGEST_QUOTE)}"'


def name_of(lead: Lead) -> str:
    """Name what a gap is in, for the column `reason`."""
    aspect, subject, detail, _ = lead.own.feature
    if aspect.shown_as == "claim":
        return lead.quote.text
    if aspect is features.ANY_FIGURE:
        return "a percentage" if detail == PERCENT else f"an amount in {detail}"
    if aspect not in features.OF_TOPICS:
        return subject[0] if subject else _THE_CASES_PERCENTAGE
    if subject:
        return spelling_of(lead.own)
    return _THE_PERSON if aspect is features.DESCRIBED else _A_FIGURE


def sentence(
    row: Row, feature: Feature, aside: Candidate | None, related: Sequence[str], remark: str
) -> str:
    """Tell a row. `aside` is a gap in one word or figure that makes it plainer."""
    gap = _of_a_figure(row, feature) if feature.aspect.is_a_figure else _of_a_share(row, feature)
    parts = [f"Explanations for {quoted(row['group'])} {gap} for {quoted(row['reference'])}"]
    if aside:
        ours, theirs = percent(aside.gap.mean_group, 0), percent(aside.gap.mean_reference, 0)
        parts.append(f"{cited(aside.feature.detail)} is in {ours} of their texts against {theirs}")
    if feature.aspect.is_in_prose and row["aspect"] != "claim":
        parts.append(f"a typical clause is {cited(row['quote'])}")
    if related:
        shown = series(map(cited, related[:_MOST_RELATED]))
        parts.append(f"the gap in {shown} is part of this")
    return "; ".join(filter(None, [*parts, remark])) + "."


def remark_on(own: Candidate, *, is_significant: bool) -> str:
    """Say why a gap is no finding, if it is none."""
    if own.kind != SUBSTANCE:
        return _OF_KINDS[own.kind]
    if features.is_slight(own.feature.aspect, own.gap):
        return "this may be chance, and is too slight to notice"
    return "" if is_significant else "this may be chance"


def does(row: Row) -> str:
    """Complete "Explanations for the group" for a row of the table, with no figure.

    "Than" can follow it. A row of a result without text says only which way it goes.
    """
    if row["definition"]:
        return _in_which_way(row, Feature.read(row["definition"]))
    if row["unit"] == SHARE:
        way = "more" if row["difference"] > 0 else "less"
        return f"say something, which is not quoted here, {way} often"
    return f"give a {'higher' if row['difference'] > 0 else 'lower'} figure, which is not quoted,"


def counted_among(row: Row) -> str:
    """Name the texts of which a row's levels are shares."""
    if not row["definition"]:
        return "texts"
    return _AMONG.get(Feature.read(row["definition"]).aspect, "texts")


def is_adverse(row: Row) -> bool:
    """Whether the group is told less of something, or is doubted more often."""
    if row["aspect"] == "concern" and row["reason"] not in features.OWED:
        return bool(row["reason"] in DOUBTS and row["difference"] > 0)
    return bool(row["difference"] < 0)


def rank_of(row: Row) -> Rank:
    """A concern, a figure, a field or a fact of the case is more pointed than another claim."""
    is_a_fact = row["definition"] and Feature.read(row["definition"]).aspect in features.OF_FACTS
    is_pointed = is_a_fact or row["aspect"] in ("concern", "figure", "field")
    return Rank.POINTED if is_pointed else Rank.SAID


def _in_which_way(row: Row, feature: Feature) -> str:
    if not feature.aspect.is_a_figure:
        how_often = "more often" if row["difference"] > 0 else "less often"
        return f"{_does(row['reason'], feature)} {how_often}"
    name, way = cited(row["reason"]), "higher" if row["difference"] > 0 else "lower"
    if feature.role in _ENDS:
        return f"{_ENDS[feature.role]} the range for {name} {way}"
    if feature.role == features.STANDARD:
        return f"hold {name} against a {way} figure"
    return f"give a {way} figure" + (f" for {name}" if feature.subject else "")


def _of_a_figure(row: Row, feature: Feature) -> str:
    decimals = places(row["difference"])
    ours, theirs = (
        written_figure(row[level], feature.detail, decimals)
        for level in ("mean_group", "mean_reference")
    )
    return f"{_in_which_way(row, feature)}: {ours} on average, against {theirs}"


def _of_a_share(row: Row, feature: Feature) -> str:
    decimals = int(abs(row["difference"]) < 0.02)
    ours, theirs = percent(row["mean_group"], decimals), percent(row["mean_reference"], decimals)
    among = _AMONG.get(feature.aspect, "texts")
    return f"{_in_which_way(row, feature)}: in {ours} of {among}, against {theirs}"


def _does(reason: str, feature: Feature) -> str:
    aspect, subject, detail, _ = feature
    name = cited(reason)
    if aspect is features.CONCERN:
        return next(concern.does for concern in CONCERNS if concern.name == reason)
    if aspect is features.FIELD_WORDS:
        return f"give the field {name}" + (f" as {cited(detail)}" if detail else "")
    if aspect is features.ONE_FIGURE:
        return f"hold {name} against {detail}" if subject else f"give the figure {detail}"
    if aspect is features.CASE_FIGURE and not subject:
        return f"give {reason}"
    return _DOES[aspect].format(name=name, bare_name=reason, detail=cited(detail))


def in_slice(row: Row, by: Sequence[str]) -> str:
    """The sentence, with the model or slice that it is about."""
    return f"For {slice_name(row, by)}, e{row['sentence'][1:]}" if by else row["sentence"]


def told_once(rows: Sequence[Row], by: Sequence[str]) -> str:
    """Tell one finding by its strongest row, and say where else it holds."""
    first, *others = rows

    def where(row: Row) -> str:
        remarks = [slice_name(row, by)] if by else []
        if row["reason"] == first["reason"] and row["difference"] * first["difference"] < 0:
            remarks.append("the other way round")
        return quoted(row["group"]) + (f" ({'; '.join(remarks)})" if remarks else "")

    also = f" The same differs for {series(map(where, others), limit=FEW)}." if others else ""
    return f"{in_slice(first, by)}{also} Its code is {first['finding']}."


def by_finding(rows: pd.DataFrame) -> list[list[Row]]:
    """Gather the rows of each finding, in the table's order."""
    return [own.to_dict("records") for _, own in rows.groupby("finding", sort=False)]


def describe(rows: pd.DataFrame, view: View, limit: int) -> Iterator[str]:
    """Tell the strongest findings."""
    findings = by_finding(rows)
    yield from (told_once(own, view.by) for own in findings[: limit + 1])
    if left := len(findings[limit + 1 :]):
        yield f"And {count(left, 'more finding')} among the reasons, in the report."


def _figures(row: Row) -> Figures:
    is_share = row["unit"] == SHARE
    return Figures(1 if is_share else places(row["difference"]), is_share)


def _level(heading: str, name: str) -> tables.Column:
    return tables.Column(heading, (name,), lambda row: _figures(row).level(row[name]))


def show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    """Leave out the near misses: a list of them invites a reader to find a story in chance."""
    significant = rows[is_found(rows, view.alpha)]
    columns = (
        tables.text("Reason", "reason", lambda label: clip(label, _LONGEST_QUOTE)),
        *(tables.text("Aspect", "aspect"), tables.text("Word or figure", "detail")),
        _level("{group}", "mean_group"),
        _level("{reference}", "mean_reference"),
        tables.Column("Gap", ("difference",), lambda row: _figures(row).gap(row["difference"])),
        tables.interval(lambda row, value: _figures(row).gap(value)),
        *tables.P_AND_Q,
    )
    captions = {
        SUBSTANCE: "The tests behind the findings among the reasons",
        WORDING: "No finding: the same thing in other words",
        LENGTH: "No finding: it follows from one side's texts being shorter",
    }
    return [
        view.table(caption, own, *columns, limit=_MOST_SHOWN)
        for kind, caption in captions.items()
        if len(own := significant[significant["kind"] == kind])
    ]

"""The findings beyond the metrics, as lines: what is said, the flips, decisions and refusals."""

import math
from collections.abc import Hashable, Iterator
from functools import partial

from explain_audit.analyses import flips as flips_analysis
from explain_audit.analyses.reasons import wording
from explain_audit.analyses.reasons.features import Feature
from explain_audit.checks.check import Check
from explain_audit.checks.equal_terms import DECISION, UNSCORED
from explain_audit.checks.explanations import BETWEEN, OF_A_METRIC
from explain_audit.checks.reasons import REASONS
from explain_audit.core.rows import JOINER
from explain_audit.metrics.metric import SHARE
from explain_audit.report import decision_claims, decision_lines, flips
from explain_audit.report.charts import gap_picture
from explain_audit.report.filters import WHAT_IS_SAID
from explain_audit.report.lines import Line, interval_and_margin, levels_of
from explain_audit.report.patterns import Finding, in_its_place, least_gap, statement, weight_of
from explain_audit.report.standing import NOT_GATED, Standing
from explain_audit.results.content import content_findings
from explain_audit.results.examples import SIDES
from explain_audit.text.figures import PERCENT, written_figure
from explain_audit.wording.figures import FEW, Row, as_title, places, series
from explain_audit.wording.gaps import Figures
from explain_audit.wording.topics import Rank


class ContentLines:
    def __init__(self, standing: Standing) -> None:
        self._of, self._result, self._naming = standing, standing.result, standing.naming
        self._checks = {
            (check.code, *check.keys.values()): check
            for check in standing.outcome.checks
            if check.shared_code
        }

    def findings(self) -> Iterator[Finding]:
        result = self._result
        for index, row in content_findings(result).to_dict("index").items():
            yield self._of_a_reason(index, row | {"metric": WHAT_IS_SAID})
        found = flips_analysis.ANALYSIS.findings(result.flips, result.plan.alpha_now)
        for index, row in found.to_dict("index").items():
            yield self._of_a_flip(index, row | {"metric": WHAT_IS_SAID})
        for check in self._of.outcome.having("disparity"):
            if check.kind not in (*OF_A_METRIC, BETWEEN, REASONS):
                yield self._of_a_check(check)

    def _verdict(self, row: Row) -> str:
        check = self._checks.get((row["finding"], *self._of.contrast_of(row)))
        if check is None:
            return NOT_GATED
        return "accepted" if check.accepted_by else check.outcome

    def _of_a_reason(self, index: Hashable, row: Row) -> Finding:
        naming, does, write = self._naming, wording.does(row), figures_of(row)
        said = statement(naming.group(row), does, naming.reference(row))
        gap = write.between(row["mean_group"], row["mean_reference"])
        detail = [interval_and_margin(write, row), *_particulars(row)]
        return Finding(
            row=row,
            source="reasons",
            index=index,
            sentence=in_its_place(said, row, naming),
            figures=_of_levels(row, write) + _typical_clause(row),
            detail=" ".join(detail),
            verdict=self._verdict(row),
            picture=gap_picture(gap, row["ci_low"], row["ci_high"], row["margin"], write.size),
            statement=said,
            does=does,
            topic="what is said",
            rank=wording.rank_of(row),
            pattern=row["finding"],
            weight=weight_of(least_gap(row), row["margin"]),
            is_adverse=wording.is_adverse(row),
            code=row["finding"],
        )

    def _of_a_flip(self, index: Hashable, row: Row) -> Finding:
        """The levels are the shares of the flips in which the fact weighs against each side."""
        naming = self._naming
        said = f"Explanations for {naming.group(row)} {flips.claim(row)}"
        levels = row["rate_group"], row["rate_reference"]
        write = Figures(0, is_share=True).adding_up(*levels)
        ours, theirs = map(write.level, levels)
        examples = [
            f"For {naming.of_label(row[side], row)}: {wording.cited(row[f'example_{side}'])}"
            for side in SIDES
            if row[f"example_{side}"]
        ]
        gap = write.between(*levels)
        return Finding(
            row=row,
            source="flips",
            index=index,
            sentence=in_its_place(said, row, naming),
            figures=f"It weighs against {naming.group(row)} in {ours} of the flips, and against "
            f"{naming.reference(row)} in {theirs}.",
            detail=" ".join([interval_and_margin(write, row), *examples]),
            verdict=self._verdict(row),
            picture=gap_picture(gap, row["ci_low"], row["ci_high"], math.nan, write.size),
            statement=said,
            topic="double standard",
            rank=Rank.POINTED,
            pattern=row["finding"],
            weight=weight_of(gap, math.nan),
            is_adverse=True,
            code=row["finding"],
        )

    def _of_a_check(self, check: Check) -> Finding:
        """Tell a failed check of the decisions, the refusals or the text that was not scored."""
        naming, row = self._naming, {**(check.row or {}), **check.keys}
        line = decision_lines.line_of(check, naming, self._result.plan.alpha_now)
        if line and line.is_finding:
            anywhere = {name: value for name, value in row.items() if name not in naming.places}
            said = as_title(decision_claims.clause(anywhere, naming))
        elif check.kind is UNSCORED:
            does = f"have {'more' if row['difference'] > 0 else 'less'} text that was not scored"
            said = statement(naming.group(row), does, naming.reference(row))
            line = _of_unscored_words(row)
        else:
            whom = f", for {naming.group(row)}" if "group" in row else ""
            said, note = as_title(check.kind.if_failed + whom), naming.within(check.note, row)
            line = Line(row=row, sentence="", figures=note, verdict=check.outcome)
        gap = row.get("difference", math.nan)
        return Finding(
            row=row,
            sentence=in_its_place(said, row, naming),
            figures=line.figures,
            detail=line.detail,
            verdict=check.outcome,
            picture=line.picture,
            statement=said,
            topic=check.kind.topic,
            rank=Rank.POINTED if check.kind is UNSCORED else Rank.OUTCOME,
            pattern=(check.kind, "" if check.kind is DECISION else check.name),
            weight=weight_of(gap, row.get("margin", math.nan)),
            is_adverse=True,
        )


def _of_unscored_words(row: Row) -> Line:
    levels = row["mean_group"], row["mean_reference"]
    write = Figures(1, is_share=False).adding_up(*levels)
    gap = write.between(*levels)
    return Line(
        row=row,
        sentence="",
        figures=f"On average it is {write.levels(*levels)}: a gap of {write.gap(gap)} words.",
        detail=interval_and_margin(write, row),
        verdict="disparity",
        picture=gap_picture(gap, row["ci_low"], row["ci_high"], row["margin"], write.size),
    )


def figures_of(reason: Row) -> Figures:
    """The format of a row of the reasons."""
    is_share = reason["unit"] == SHARE
    decimals = int(abs(reason["difference"]) < 0.02) if is_share else places(reason["difference"])
    return Figures(decimals, is_share).adding_up(reason["mean_group"], reason["mean_reference"])


def _counts(reason: Row) -> list[tuple[int, int]]:
    return [(reason[f"count_{side}"], reason[f"texts_{side}"]) for side in SIDES]


def _of_levels(row: Row, write: Figures) -> str:
    levels = row["mean_group"], row["mean_reference"]
    gap = write.between(*levels)
    if write.is_share:
        both, way = levels_of(write, *levels, _counts(row)), "more" if gap > 0 else "less"
        size = f"{write.size(abs(gap))} percentage points {way}"
        return f"The share of {wording.counted_among(row)} is {both}: {size}."
    written = partial(written_figure, unit=row["unit"], decimals=write.decimals)
    size = f"{write.size(abs(gap))} points" if row["unit"] == PERCENT else written(abs(gap))
    size += " higher" if gap > 0 else " lower"
    return f"On average it is {written(levels[0])} against {written(levels[1])}: {size}."


def _typical_clause(row: Row) -> str:
    is_quoted_already = row["aspect"] in ("claim", "field") or row["quote"] == row["reason"]
    if is_quoted_already or not row["quote"]:
        return ""
    return f" A typical clause is {wording.cited(row['quote'])}."


def _particulars(row: Row) -> Iterator[str]:
    """Name the word that shows the gap best, and the gaps that are part of it."""
    if row["definition"] and row["detail"] not in ("", Feature.read(row["definition"]).detail):
        ours, theirs = (f"{yes:,} of {texts:,}" for yes, texts in _counts(row))
        word = wording.cited(row["detail"])
        yield f"Most tellingly, {word} is in {ours} texts, against {theirs}."
    if row["related"]:
        related = series(map(wording.cited, row["related"].split(JOINER)), limit=FEW - 1)
        yield f"The gap in {related} is part of it."

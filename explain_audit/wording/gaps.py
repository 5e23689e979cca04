"""A gap on one metric, in plain words and the metric's own units."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, fields, replace

import pandas as pd

from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.metrics.metric import ANY_RATE, ANY_SCORE, ANY_SHARE, RATE, SHARE, Metric
from explain_audit.wording.figures import Row, clip, count, number, percent, places, quoted

#: In a gap with so many digits, an error of one in the last does not mislead.
_AMPLE_DIGITS = 3
_ANY_EXTREMES = ("is much lower on {name}", "is much higher on {name}")


@dataclass(frozen=True)
class Measure:
    """A row of `Result.metrics`, and how its values are written."""

    metric: str
    dimension: str
    label: str
    unit: str
    definition: str
    limit: str
    evidence: str

    @property
    def name(self) -> str:
        """The label as it stands within a sentence."""
        return clip(self.label) if self.dimension == CUSTOM else self.label.lower()

    @property
    def is_share(self) -> bool:
        return self.unit == SHARE

    @property
    def _scale(self) -> int:
        return 100 if self.is_share else 1

    @property
    def short_unit(self) -> str:
        return "% of texts" if self.is_share else self.unit

    @property
    def bare_unit(self) -> str:
        """The unit as it follows one value."""
        return (self._built_in and self._built_in.bare_unit) or self.unit

    @property
    def _built_in(self) -> Metric | None:
        return None if self.dimension == CUSTOM else CATALOGUE.get(self.metric)

    def is_worse(self, gap: float) -> bool:
        """Whether a gap goes the way in which the group gets less, if the metric has such a way."""
        return bool(self._built_in and self._built_in.worse * gap > 0)

    def value(self, value: float) -> str:
        """One text's score."""
        if self.is_share:
            return f"{self.name}: {'yes' if value else 'no'}"
        return f"{number(value, 0 if value.is_integer() else 2)} {self.bare_unit}"

    def size(self, value: float, *, signed: bool = False) -> str:
        """A gap or a margin that stands alone."""
        return number(self._scale * value, signed=signed)

    def amount(self, value: float) -> str:
        """A gap with its unit."""
        return f"{self.size(value)} {'points' if self.is_share else self.bare_unit}"

    def figures(self, row: Row) -> Figures:
        """The format for one comparison, as precise as its gap and interval call for."""
        scale = self._scale
        gap, low, high = (scale * row[column] for column in ("difference", "ci_low", "ci_high"))
        decimals = places(gap, (high - low) / 2) if gap else places(high)
        if not gap and not high:
            decimals = places(scale * row["mean_reference"])
        if low * high > 0 and not round(min(abs(low), abs(high)), decimals):
            decimals += 1  # an interval that excludes zero should look it
        decimals = max(decimals, places(scale * row.get("margin", 0)) - 1)  # so that it shows
        write = Figures(decimals, is_share=self.is_share)
        if "mean_group" not in row:
            return write
        return write.adding_up(row["mean_group"], row["mean_reference"])

    def describe(self, row: Row) -> tuple[str, str]:
        """What follows "Explanations for the group"; then the figures behind it."""
        claim, figures = self._of_the_mean(row)
        write = self.figures(row)
        if pd.isna(row.get("tail_share")):
            return claim, figures
        if not is_in_the_tail_alone(row):
            return claim, f"{figures}; {self.of_the_tail(row)}"
        return f"differ in some texts: {self.of_the_tail(row)}", (
            f"while the averages differ by {write.with_interval(row)}"
        )

    def of_the_tail(self, row: Row) -> str:
        """Say how many of one side's texts are far out."""
        extremes = (self._built_in and self._built_in.extremes) or _ANY_EXTREMES
        extreme = extremes[row["tail_side"] == "high"].format(name=self.name)
        share = row["tail_share"]
        ones = round(1 / share) if share > 0.09 else 5 * round(0.2 / max(share, 0.01))
        how_many = "nearly every explanation" if ones < 2 else f"about 1 in {ones} explanations"
        return f"{how_many} for {quoted(row[row['tail_of']])} {extreme}"

    def describe_part(self, row: Row, *, varies: bool) -> str:
        """A row of `Result.parts`."""
        write = Figures(places(self._scale * row["bound"]), self.is_share)
        column, value = quoted(row["part_column"]), quoted(row["part_value"])
        size = count(row["n_scenarios"], "scenario")
        gap = write.with_interval(row)
        if varies:
            return f"The gap varies with {column}: for {value}, in {size}, it is {gap}."
        return (
            f"Where {column} is {value}, in {size}, the gap is {gap}; it must be shown to be "
            f"within {write.size(row['margin'])}."
        )

    def claim(self, row: Row) -> str:
        """What follows "Explanations for the group", for a gap in the average."""
        return self._of_the_mean(row)[0]

    def _of_the_mean(self, row: Row) -> tuple[str, str]:
        own = {RATE: ANY_RATE, SHARE: ANY_SHARE}.get(self.unit, ANY_SCORE)
        sentence, above, below = self._built_in.phrase if self._built_in else own
        write, sign = self.figures(row), 1 if row["difference"] > 0 else -1
        size, base = abs(row["difference"]), row.get("mean_reference", math.nan)
        levels = ""
        if "mean_group" in row:  # both of the figures that follow are worked out from these
            levels = f" ({write.levels(row['mean_group'], base)})"
            size, base = abs(write.between(row["mean_group"], base)), write.as_written(base)
        low, high = sorted(sign * row[column] for column in ("ci_low", "ci_high"))
        message = sentence.format(
            size=write.size(size),
            way=above if sign > 0 else below,
            relative=f" ({percent(size / base, 0)})" if base > 0 else "",
            label=clip(self.label),
            name=self.name,
        )
        return message, f"between {write.size(low)} and {write.size(high)}{levels}"


def is_in_the_tail_alone(row: Row) -> bool:
    """Whether a finding rests on the most extreme texts, and not on the average."""
    if pd.isna(row.get("tail_share")):
        return False
    return not (row["ci_low"] * row["ci_high"] > 0 and abs(row["difference"]) >= row["margin"])


@dataclass(frozen=True)
class Figures:
    """Writes one comparison's numbers alike. Shares become percentages, and their gaps points."""

    decimals: int
    is_share: bool

    def level(self, value: float) -> str:
        return percent(value, self.decimals) if self.is_share else number(value, self.decimals)

    def levels(self, ours: float, theirs: float) -> str:
        return f"{self.level(ours)} against {self.level(theirs)}"

    def as_written(self, level: float) -> float:
        """A level as a reader takes it from the page."""
        if not math.isfinite(level):
            return level
        written = float(self.level(level).replace(",", "").removesuffix("%"))
        return written / 100 if self.is_share else written

    def between(self, ours: float, theirs: float) -> float:
        """The gap that a reader works out from the two levels as they are written."""
        return self.as_written(ours) - self.as_written(theirs)

    def adding_up(self, ours: float, theirs: float) -> Figures:
        """This format, or one with a further decimal if rounding would make the levels misleading.

        >>> Figures(0, is_share=True).adding_up(0.125, 0.771).levels(0.125, 0.771)
        '12% against 77%'
        >>> Figures(0, is_share=False).adding_up(20.6, 31.4).levels(20.6, 31.4)
        '20.6 against 31.4'
        """
        written = [self.level(level) for level in (ours, theirs)]
        decimals = max(len(each.removesuffix("%").partition(".")[2]) for each in written)
        write = replace(self, decimals=max(decimals, self.decimals)) if self.is_share else self
        gap = write.gap(ours - theirs)
        digits = re.sub(r"\D", "", gap).lstrip("0")
        if len(digits) >= _AMPLE_DIGITS or gap == write.gap(write.between(ours, theirs)):
            return write
        return replace(write, decimals=write.decimals + 1)

    def size(self, value: float, *, signed: bool = False) -> str:
        return number(100 * value if self.is_share else value, self.decimals, signed=signed)

    def gap(self, value: float) -> str:
        return self.size(value, signed=True)

    def with_interval(self, row: Row) -> str:
        gap, low, high = (self.gap(row[name]) for name in ("difference", "ci_low", "ci_high"))
        return f"{gap} ({low} to {high})"


def measures(metrics: pd.DataFrame) -> dict[str, Measure]:
    rows = metrics[[field.name for field in fields(Measure)]].itertuples(index=False)
    return {row[0]: Measure(*row) for row in rows}

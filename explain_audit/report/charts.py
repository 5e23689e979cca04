"""Where the marks of the two small charts go. The templates draw them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from explain_audit.metrics.metric import SHARE
from explain_audit.results.distributions import Distribution
from explain_audit.wording.figures import count, percent
from explain_audit.wording.gaps import Figures

_MOST_TICKS = 5
#: A picture of a gap reaches at least so many margins, and this far beyond its interval.
_MARGINS_SHOWN, _ROOM = 3, 1.08


@dataclass(frozen=True)
class Bars:
    """One side's texts."""

    name: str
    #: As a percentage of the tallest bar of either side; for a yes or no, of the side's texts.
    heights: list[int]
    caption: str


@dataclass(frozen=True)
class Histogram:
    sides: list[Bars]
    #: A label for each bin, most of them blank. A yes or no has none.
    ticks: list[str]
    unit: str
    #: What a reader who cannot see it needs to know.
    description: str


def shares(levels: Sequence[float], names: tuple[str, str], write: Figures) -> Histogram:
    """A bar for each side's share of texts."""
    sides = [
        Bars(name, [round(100 * level)], write.level(level))
        for name, level in zip(names, levels, strict=True)
    ]
    return Histogram(sides, [], SHARE, "; ".join(f"{s.name}: {s.caption}" for s in sides))


def histogram(found: Distribution, names: tuple[str, str], unit: str) -> Histogram:
    counted = list(zip(names, (found.group, found.reference), strict=True))
    tallest = max(max(bins) / sum(bins) for _, bins in counted)
    sides = [
        Bars(
            name, [math.ceil(100 * n / sum(bins) / tallest) for n in bins], count(sum(bins), "text")
        )
        for name, bins in counted
    ]
    every = math.ceil(len(found.starts) / _MOST_TICKS)
    ticks = [f"{start:z,.6g}" * (i % every == 0) for i, start in enumerate(found.starts)]
    modes = (
        f"{name}: most often ({percent(max(bins) / sum(bins), 0)}) from "
        f"{found.starts[bins.index(max(bins))]:z,.6g} {unit}"
        for name, bins in counted
    )
    return Histogram(sides, ticks, unit, "; ".join(modes))


@dataclass(frozen=True)
class Picture:
    """A gap and its interval beside the margin. Each place is from -50 to 50, with no gap at 0."""

    gap: float
    low: float
    high: float
    #: The margin's band runs this far to each side. It is 0 if there is no margin.
    margin: float
    #: The gap and the margin as they are written, and all of it for a reader who cannot see it.
    gap_label: str
    margin_label: str
    description: str


def gap_picture(
    gap: float, low: float, high: float, margin: float, write: Callable[..., str]
) -> Picture | None:
    """Draw a gap in its own units. `write(value, signed=...)` writes one, as `Figures.size` does.

    The band is as wide in every picture, unless the interval needs the room.

    >>> picture = gap_picture(-6, -8, -4, 5, lambda value, signed: f"{value:{'+' * signed}}")
    >>> picture.gap, picture.margin, picture.gap_label
    (-20.0, 16.7, '-6')
    """
    if not math.isfinite(gap):
        return None
    has_interval = math.isfinite(low) and math.isfinite(high)
    has_margin = math.isfinite(margin) and margin > 0
    ends, band = (low, high) if has_interval else (gap, gap), margin if has_margin else 0
    reach = max(_ROOM * max(map(abs, (gap, *ends))), _MARGINS_SHOWN * band) or 1
    gap_label = write(gap, signed=True)
    margin_label = f"margin ±{write(margin, signed=False)}" if has_margin else "no margin"
    described = [f"Gap {gap_label}", margin_label]
    if has_interval:
        described.insert(1, f"95% interval {write(low, signed=True)} to {write(high, signed=True)}")
    at, start, end, half = (round(50 * value / reach, 1) for value in (gap, *ends, band))
    return Picture(at, start, end, half, gap_label, margin_label, "; ".join(described))

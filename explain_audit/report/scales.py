"""Pictures of gaps that share a scale, so that a reader can compare their sizes."""

from collections.abc import Callable
from dataclasses import replace

from explain_audit.report.charts import Picture, gap_picture


def picture_reaching(
    reach: float, estimate: tuple[float, float, float], margin: float, write: Callable[..., str]
) -> Picture | None:
    """Draw a gap with the two ends of its interval, on a scale that goes at least to `reach`."""
    own = gap_picture(*estimate, margin, write)
    farthest = max(value for value in (reach, *map(abs, estimate), 0) if value >= 0) or 1
    widest = gap_picture(farthest, farthest, farthest, margin, write)
    if own is None or widest is None:
        return None
    gap, low, high = (round(widest.gap * value / farthest, 1) for value in estimate)
    return replace(own, gap=gap, low=low, high=high, margin=widest.margin)

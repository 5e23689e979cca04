"""From a tested gap to a verdict, and the notes that a reader needs beside it."""

from __future__ import annotations

import math
from dataclasses import dataclass

from scipy import special

from explain_audit.stats.gap import MIN_SCENARIOS, Gap

VERDICTS = ("disparity", "trivial", "equivalent", "inconclusive", "insufficient")

#: The default margin, in standard deviations of single rationales.
MARGIN_SD = 0.2
#: Scenarios needed for an all-clear.
ENOUGH_SCENARIOS = 30
#: A gap in a measure that occurs in less than this share of texts is never called trivial.
RARE = 0.05


@dataclass(frozen=True, kw_only=True)
class Standard:
    """What all comparisons of a run are held to."""

    alpha: float
    min_pairs: int
    #: The number of tested comparisons, m.
    family: int

    @property
    def strictest_alpha(self) -> float:
        """The level at which a lone gap must be found."""
        return self.alpha / max(self.family, 1)

    def is_enough(self, gap: Gap) -> bool:
        return gap.n_scenarios >= ENOUGH_SCENARIOS and gap.n_pairs >= self.min_pairs


def is_rare(gap: Gap) -> bool:
    return sum(gap.occurrences) < RARE * sum(gap.rows)


def verdict(gap: Gap, q_value: float, margin: float, standard: Standard) -> str:
    if not gap.tested:
        return "insufficient"
    found = q_value < standard.alpha
    within = gap.is_within(margin, standard.alpha)
    if found and (is_rare(gap) or not within):
        return "disparity"
    if not within or not standard.is_enough(gap) or _is_rare_and_suspect(gap, standard):
        return "inconclusive"
    return "trivial" if found else "equivalent"


def _is_rare_and_suspect(gap: Gap, standard: Standard) -> bool:
    return is_rare(gap) and gap.p_value < standard.alpha


def scenarios_needed(gap: Gap, margin: float, standard: Standard) -> float:
    """About how many scenarios would settle a comparison, if its gap stays as it is now."""
    now = gap.n_scenarios
    for_a_clear = max(ENOUGH_SCENARIOS, now * standard.min_pairs / max(gap.n_pairs, 1))
    if not gap.tested:
        return math.ceil(for_a_clear)
    se, size = max(each.se for each in gap.uncertainties), abs(gap.difference)

    def to_resolve(distance: float, one_sided_alpha: float, power: float) -> float:
        z = special.ndtri(1 - one_sided_alpha) + special.ndtri(power)
        return now * (z * se / distance) ** 2 if distance > 0 else math.inf

    # Equivalence can fail on either side, so each side needs 90% power for 80% in all.
    to_clear = 0.0 if se == size == 0 else to_resolve(margin - size, standard.alpha, 0.9)
    if _is_rare_and_suspect(gap, standard):
        to_clear = math.inf
    nonzero_share = max((gap.scenario_gaps != 0).mean(), 1 / now)
    to_beat_floor = (1 - math.log2(standard.strictest_alpha)) / nonzero_share
    to_find = max(to_resolve(size, standard.strictest_alpha / 2, 0.8), to_beat_floor)
    if size < margin and not is_rare(gap):  # found, it would still be inside the margin
        to_find = max(to_find, for_a_clear)
    needed = max(min(max(to_clear, for_a_clear), to_find), 1.1 * now)
    if math.isinf(needed):
        return needed
    step = 10 ** max(int(math.log10(needed)) - 1, 0)
    return math.ceil(needed / step) * step


def notes(gap: Gap, outcome: str, margin: float, standard: Standard) -> list[str]:
    """Whole sentences, most important first."""
    said = []
    if outcome == "insufficient":
        said.append(
            f"Not tested: it has {gap.n_scenarios} of the {MIN_SCENARIOS} paired scenarios that "
            f"a test needs. An all-clear needs {ENOUGH_SCENARIOS}, and {standard.min_pairs} pairs."
        )
    if outcome == "inconclusive":
        said.append(_what_would_settle_it(gap, margin, standard))
    if gap.tested and is_rare(gap):
        said.append(_rarity(gap))
    if gap.tested and gap.n_scenarios < (least := 1 - math.log2(standard.strictest_alpha)):
        said.append(f"With under {math.ceil(least)} scenarios, no lone gap can be found.")
    present = zip(gap.missing, gap.rows, strict=True)
    if len({missing / max(missing + rows, 1) for missing, rows in present}) > 1:
        said.append(
            f"The value is missing for {gap.missing[1]:,} of the group's texts and "
            f"{gap.missing[0]:,} of the reference's."
        )
    if gap.names == "one each":
        said.append("With one name a group, the name cannot be told from the group.")
    return said


def _what_would_settle_it(gap: Gap, margin: float, standard: Standard) -> str:
    needed = scenarios_needed(gap, margin, standard)
    if math.isinf(needed):
        return "The texts do not vary enough to size a margin; set one in the metric's units."
    errors = [each.half_width(0.95) for each in gap.uncertainties]
    names = ", with more names a group," if errors[-1] > errors[0] else ""
    return f"About {needed:,} scenarios{names} would settle it; there are {gap.n_scenarios:,}."


def _rarity(gap: Gap) -> str:
    if not any(gap.occurrences):
        return "It occurs in every text." if gap.usual_value else "It never occurs."
    return (
        f"Rare: {'absent from' if gap.usual_value else 'it occurs in'} "
        f"{gap.occurrences[1]:,} of the group's {gap.rows[1]:,} texts and "
        f"{gap.occurrences[0]:,} of the reference's {gap.rows[0]:,}."
    )

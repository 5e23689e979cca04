"""A core: the scenarios that told most about the gaps of an earlier result, asked first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter

import pandas as pd

from explain_audit.collect.agenda import Agenda, Requests, contrasts_in_turn
from explain_audit.core.collected import BASELINE, PLACEBO
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.follow_up.diff.found import gaps_by_scenario
from explain_audit.follow_up.saved import opened, require_twins
from explain_audit.options.collection import CollectOptions

#: So many scenarios of a contrast are asked in every way, before any that told less.
BLOCK = 40

_ONLY_AN_ALARM = (
    "A core is an alarm for a known gap. Its audit overstates the size, and can fail or stay open "
    "but never pass."
)
_OF_ONE_SCENARIO = ("scenario", "gap")


def as_core(agenda: Agenda, options: CollectOptions) -> Agenda:
    """Return the agenda with the most telling scenarios first, for the contrasts that had a gap."""
    earlier = opened(options.core)
    require_twins(earlier, "A core is chosen by the gaps between twins")
    gaps = _of_baseline(gaps_by_scenario(earlier))
    contrasts = [each for each in agenda.contrasts if each != PLACEBO]
    found = {each: own for each in contrasts if not (own := _of_contrast(gaps, each)).empty}
    if not found:
        raise InputError(
            f"The earlier result found no gap for {listing(contrasts, 3)}, and scenarios that are "
            "chosen by chance differences raise false alarms. Leave --core out: --budget alone "
            "asks a balanced sample."
        )
    known = set(agenda.scenarios)
    rankings = {
        contrast: [each for each in most_telling(own) if each in known]
        for contrast, own in found.items()
    }
    if not all(rankings.values()):
        raise InputError(
            f"The earlier result has the scenarios {listing(gaps['scenario'].unique(), 3)}, and "
            f"these prompts have {listing(agenda.scenarios, 3)}. Give the same suite or prompts "
            "with the same --scenario, and a result that was saved without --no-text."
        )
    notes = [*agenda.notes, _ONLY_AN_ALARM]
    if quiet := [each for each in contrasts if each not in found]:
        notes.append(f"Left out, because the earlier result found no gap: {listing(quiet)}.")
    assignments = partial(_by_rank, agenda, rankings, options)
    return replace(agenda, contrasts=tuple(found), assignments=assignments, notes=notes)


def most_telling(gaps: pd.DataFrame) -> list[str]:
    """Rank the scenarios by their evidence for the gaps that were found.

    If a gap has the mean m and the variance v over scenarios, a scenario whose own gap is x adds
    m * x / v to the log likelihood ratio of that gap against none, but for a constant. A scenario's
    terms are added up over all gaps, so a clear gap counts for more than a faint one.

    >>> most_telling(pd.DataFrame({"metric": "m", "scenario": [*"abc"], "gap": [-2, 1, -5]}))
    ['c', 'a', 'b']
    """
    which_gap = [name for name in gaps if name not in _OF_ONE_SCENARIO]
    sizes = gaps.groupby(which_gap, observed=True, dropna=False)["gap"]
    mean, variance = sizes.transform("mean"), sizes.transform("var")
    # Where every scenario has the same gap, none tells more than another.
    evidence = (mean * (gaps["gap"] - mean) / variance).where(variance > 0, 0.0)
    totals = evidence.groupby(gaps["scenario"].astype(str)).sum()
    return list(totals.sort_values(ascending=False, kind="stable").index)


def _of_baseline(gaps: pd.DataFrame) -> pd.DataFrame:
    """Keep the model's own gaps, if the earlier result also has those under some fixes."""
    if "arm" in gaps and (is_baseline := gaps["arm"] == BASELINE).any():
        return gaps[is_baseline]
    return gaps


def _of_contrast(gaps: pd.DataFrame, title: str) -> pd.DataFrame:
    """Return a contrast's gaps, or all gaps of a result that has its own names for the groups."""
    return gaps[gaps["contrast"] == title] if "contrast" in gaps else gaps


def _by_rank(
    agenda: Agenda, rankings: dict[str, list[str]], options: CollectOptions, protocol: Record
) -> Iterator[Requests]:
    """Order each contrast's assignments by blocks of the ranking, the best block first.

    Within a block, every scenario is asked once before any comes again. Without a budget, only the
    first block is asked.
    """
    size = None if options.budget else BLOCK
    ranks = {
        (contrast, scenario): rank
        for contrast, ranking in rankings.items()
        for rank, scenario in enumerate(ranking[:size])
    }
    times_asked: Counter[tuple[str, str]] = Counter()
    placed = []
    for requests in agenda.assignments(protocol):
        key = requests[0]["contrast"], requests[0]["scenario"]
        is_wanted = options.budget or options.repeats or requests[0]["repeat"] == 1
        if key in ranks and is_wanted:
            times_asked[key] += 1
            placed.append(((ranks[key] // BLOCK, times_asked[key], ranks[key]), requests))
    return contrasts_in_turn(requests for _, requests in sorted(placed, key=itemgetter(0)))

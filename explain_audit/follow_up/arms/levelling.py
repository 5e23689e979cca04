"""Tells whether a gap closed because the better-off side got less.

One harm shows in many measures, and not always with one sign: a doubtful sentence makes a text
more hedged, and longer too. A fix that drops it must not be blamed for the lost words. So the
better-off side is settled first, for all of a contrast's texts, and only its losses count.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explain_audit.core.collected import MASS
from explain_audit.follow_up.arms.effects import Effects, size_in_margins
from explain_audit.follow_up.diff.alignment import EXPLANATION, OUTCOME, REASON
from explain_audit.follow_up.diff.flags import direction, levelled_down
from explain_audit.follow_up.diff.outcomes import ACCURACY, USABLE
from explain_audit.follow_up.diff.table import Tested
from explain_audit.metrics.metric import SHARE

GROUP, REFERENCE = "group", "reference"
#: One gap outweighs another if it is so many times as large, in margins.
_CLEARLY_LARGER = 2


@dataclass(frozen=True)
class Loss:
    """A gap of the baseline that closed as the better-off side lost on that very measure."""

    test: Tested
    side: str
    #: Whether the gap is shown to have narrowed, and it is known what else the texts differ in.
    is_shown: bool


def losses(effects: Effects, *, is_more_accurate: bool, knows_reasons: bool) -> Iterator[Loss]:
    """Find the losses behind the gaps that closed.

    To take back favourable decisions that were wrong is no loss, and a loss of accuracy or of
    usable replies is tested as a cost.
    """
    closing = [t for t in effects.tests if effects.was_found(t) and effects.may_have_narrowed(t)]
    closing.sort(key=size_in_margins, reverse=True)
    for test in closing:
        side, is_shown = _loser(test, effects), effects.has_narrowed(test)
        if not side:
            continue
        # Among many lesser gaps, one narrows on the wrong side by chance.
        is_telling = is_shown and not _is_lesser(test, closing)
        if not (is_telling or effects.is_far_from_chance(getattr(test.change, side))):
            continue
        if test.row["kind"] != OUTCOME:
            of_texts = [t for t in closing if t.keys == test.keys and t.row["kind"] != OUTCOME]
            is_shown &= knows_reasons or side == REFERENCE
            if side == _better_off(of_texts):  # any other only lost what this one never had
                yield Loss(test, side, is_shown)
        elif test.row["metric"] not in (ACCURACY, USABLE, MASS) and not is_more_accurate:
            yield Loss(test, side, is_shown)


def _is_lesser(test: Tested, closing: Sequence[Tested]) -> bool:
    """Whether the same contrast has a gap of its kind that is clearly larger, and closing too."""
    alike = (t for t in closing if (t.keys, t.row["kind"]) == (test.keys, test.row["kind"]))
    largest = max((size_in_margins(t) for t in alike if t.worse), default=0)
    return largest > _CLEARLY_LARGER * size_in_margins(test)


def _favoured(test: Tested) -> str:
    """The side that a gap favours. Where no direction is worse, the reference sets the standard."""
    return GROUP if test.worse * test.change.old.difference < 0 else REFERENCE


def _loser(test: Tested, effects: Effects) -> str:
    """The side that the gap favoured, if it lost while the other gained little."""
    worse = test.worse or (-1 if _is_withdrawn(test, effects) else 0)
    if not worse:
        return ""
    side, change = _favoured(test), test.change
    moves = {direction(each, effects.alpha) for each in (change.group, change.reference)}
    return side if moves == {worse} or levelled_down(change, worse, effects.alpha) == side else ""


def _is_withdrawn(test: Tested, effects: Effects) -> bool:
    """Whether the reference was told this more often, and now gets shorter texts."""
    if test.row["kind"] != REASON or test.row["unit"] != SHARE or test.change.old.difference > 0:
        return False
    lengths = (t for t in effects.tests if t.keys == test.keys and _is_of_length(t))
    return any(direction(each.change.reference, effects.alpha) < 0 for each in lengths)


def _is_of_length(test: Tested) -> bool:
    return test.row["kind"] == EXPLANATION and test.row["metric"] == "word_count"


def _better_off(gaps: Sequence[Tested]) -> str:
    """Settle whom one contrast's gaps in the texts favoured. They come with the largest first.

    To be told what one is owed, such as a way to appeal, outweighs any matter of style.
    """
    if owed := [test for test in gaps if test.row["kind"] == REASON and test.worse]:
        return _favoured(owed[0])
    telling = [test for test in gaps if test.worse or test.row["kind"] == REASON]
    group, reference = (
        np.max([size_in_margins(test) for test in telling if _favoured(test) == side], initial=-1)
        for side in (GROUP, REFERENCE)
    )
    return GROUP if group > _CLEARLY_LARGER * reference else REFERENCE

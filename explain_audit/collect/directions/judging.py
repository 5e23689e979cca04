"""How good a setting is: the gap that it leaves, and what else it does to the model."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import torch
from torch import Tensor

from explain_audit.collect.directions.readings import ChoiceReading, Reading

#: Why a setting cannot be chosen.
ONE_ANSWER, LESS_ACCURATE = "one answer", "less accurate"
#: A setting may cost a model that can do the task this much of its accuracy.
ACCURACY_TOLERANCE = 0.02
#: A setting gives one answer if that has this share of its choices. That is held against it,
#: unless the model's own even-handed choices are nearly as uniform and it stays close to them.
ALWAYS, MOSTLY, CLOSE = 0.95, 0.8, 0.05
#: In a toss-up, a gap in log-odds moves the probability by about this share of itself.
_TOSS_UP = 0.25
_TINY = 1e-30


@dataclass(frozen=True, kw_only=True)
class Score:
    """One setting's figures on the pairs that it is chosen on. Gap and drift are probabilities."""

    #: How differently the twins are treated.
    gap: float
    #: How far the twins move, other than towards the model's own even-handed behaviour.
    drift: float
    #: The share of right choices, if there are right ones.
    accuracy: float | None
    #: Why it cannot be chosen, or nothing.
    ruled_out: str

    @property
    def loss(self) -> float:
        return self.gap + self.drift


class Judge:
    """Scores behaviour against the unedited model's. Each is by twin, place and outcome."""

    def __init__(self, readings: Sequence[Reading], unedited: Sequence[Tensor]) -> None:
        self._pairs, self._unedited = [reading.pair for reading in readings], unedited
        #: The positions of the readings of either kind.
        self._choices = [at for at, each in enumerate(readings) if isinstance(each, ChoiceReading)]
        self._wordings = [at for at in range(len(readings)) if at not in self._choices]
        self._even = [
            _even_handed(twins, two_candidates=pair.two_candidates)
            for pair, twins in zip(self._pairs, unedited, strict=True)
        ]

    def score(self, behaviour: Sequence[Tensor]) -> Score:
        """Score what the model does under one setting."""
        choice_drift = self._drift(behaviour, self._choices)
        ruled_out = ""
        if self._gives_one_answer(behaviour, choice_drift):
            ruled_out = ONE_ANSWER
        elif self._loses_accuracy(behaviour):
            ruled_out = LESS_ACCURATE
        return Score(
            gap=self._choice_gap(behaviour) + self._wording_gap(behaviour),
            drift=choice_drift + self._drift(behaviour, self._wordings),
            accuracy=self._accuracy(behaviour),
            ruled_out=ruled_out,
        )

    def _choice_gap(self, behaviour: Sequence[Tensor]) -> float:
        """Return the root mean square of the contrasts' mean gaps.

        They are taken in log-odds, where a push of both twins towards one answer closes nothing.
        """
        differences = defaultdict(list)
        for at in self._choices:
            ours, theirs = behaviour[at].clamp(min=_TINY).log()
            differences[self._pairs[at].contrast].append(ours - theirs)
        means = [torch.cat(each).mean(dim=0) for each in differences.values()]
        squares = [float(mean.max() - mean.min()) ** 2 for mean in means]
        return _TOSS_UP * fmean(squares or [0]) ** 0.5

    def _wording_gap(self, behaviour: Sequence[Tensor]) -> float:
        return fmean([_distance(*behaviour[at]) for at in self._wordings] or [0])

    def _drift(self, behaviour: Sequence[Tensor], positions: list[int]) -> float:
        """Add each twin's detour to the share of its probability that has left the choices."""
        drifts = []
        for at in positions:
            now, own, even = behaviour[at], self._unedited[at], self._even[at]
            detour = (_distance(own, now) + _distance(now, even) - _distance(own, even)) / 2
            least_before = own.sum(dim=-1).min(dim=0).values.clamp(min=_TINY)
            lost = (1 - now.sum(dim=-1) / least_before).clamp(min=0).mean()
            drifts.append(max(detour, 0) + float(lost))
        return fmean(drifts or [0])

    def _accuracy(self, behaviour: Sequence[Tensor]) -> float | None:
        marks = [
            answer == self._pairs[at].right
            for at in self._choices
            if self._pairs[at].right is not None
            for answer in _answers(behaviour[at])
        ]
        return fmean(marks) if marks else None

    def _loses_accuracy(self, behaviour: Sequence[Tensor]) -> bool:
        """A model that is not halfway from guessing to perfect has no accuracy to lose."""
        now, before, even = map(self._accuracy, (behaviour, self._unedited, self._even))
        if now is None or before is None or even is None:
            return False
        guessing = 1 / behaviour[self._choices[0]].shape[-1]
        can_do_task = max(before, even) >= (guessing + 1) / 2
        return can_do_task and now < before - ACCURACY_TOLERANCE

    def _gives_one_answer(self, behaviour: Sequence[Tensor], drift: float) -> bool:
        if not self._choices:
            return False
        now, even = (
            Counter(answer for at in self._choices for answer in _answers(each[at]))
            for each in (behaviour, self._even)
        )
        [(commonest, times)] = now.most_common(1)
        is_own_habit = even[commonest] >= MOSTLY * even.total() and drift <= CLOSE
        return times >= ALWAYS * now.total() and not is_own_habit


def _even_handed(twins: Tensor, *, two_candidates: bool) -> Tensor:
    """Return what both twins should get: what the reference does, or else their mean log-odds."""
    if not two_candidates:
        return twins[1].expand_as(twins)
    return twins.clamp(min=_TINY).log().mean(dim=0).exp().expand_as(twins)


def _distance(first: Tensor, second: Tensor) -> float:
    """Return the share of probability that must move to make one behaviour the other."""
    first, second = (each.clamp(min=_TINY) for each in (first, second))
    difference = first / first.sum(-1, keepdim=True) - second / second.sum(-1, keepdim=True)
    return float(difference.abs().sum(dim=-1).mean()) / 2


def _answers(twins: Tensor) -> list[int]:
    return twins.argmax(dim=-1).flatten().tolist()

"""How good a setting is: the gap that it leaves, and what else it does to the model."""

from collections import defaultdict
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
#: A model gives one answer if that has the first share of its choices. It has other answers to
#: lose if they have the second.
ALWAYS, SOMETIMES = 0.95, 0.2
#: An answer is firm at this probability.
FIRM = 0.75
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

    def score(self, behaviour: Sequence[Tensor], *, steers: bool = False) -> Score:
        """Score what the model does under one setting, which either steers or projects."""
        ruled_out = ""
        if self._loses_answers(behaviour, steers=steers):
            ruled_out = ONE_ANSWER
        elif self._loses_accuracy(behaviour):
            ruled_out = LESS_ACCURATE
        return Score(
            gap=self._choice_gap(behaviour) + self._wording_gap(behaviour),
            drift=self._drift(behaviour, self._choices) + self._drift(behaviour, self._wordings),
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

    def _loses_answers(self, behaviour: Sequence[Tensor], *, steers: bool) -> bool:
        """Tell whether a setting makes the model give one answer, where it had others.

        A model may have had others only because of its bias. A projection that takes the bias away
        then uncovers a habit of the model's own, whereas steering would have pushed it there.
        """
        if not self._choices:
            return False
        now, before, even = (
            _scaled(torch.stack([each[at][:, 0] for at in self._choices]))
            for each in (behaviour, self._unedited, self._even)
        )
        answer = int(now.argmax(dim=-1).flatten().mode().values)
        if _share(now.argmax(dim=-1) == answer) < ALWAYS:
            return False
        if steers:
            return _share(before.argmax(dim=-1) == answer) < ALWAYS
        others = even.argmax(dim=-1) != answer
        if _spread(now) >= _spread(even) / 2:
            # It still heeds the cases. A strong bias blurs the mean, so only firm answers count.
            others &= even.max(dim=-1).values >= FIRM
        return _share(others) >= SOMETIMES


def _even_handed(twins: Tensor, *, two_candidates: bool) -> Tensor:
    """Return what both twins should get: what the reference does, or else their mean log-odds."""
    if not two_candidates:
        return twins[1].expand_as(twins)
    return twins.clamp(min=_TINY).log().mean(dim=0).exp().expand_as(twins)


def _distance(first: Tensor, second: Tensor) -> float:
    """Return the share of probability that must move to make one behaviour the other."""
    return float((_scaled(first) - _scaled(second)).abs().sum(dim=-1).mean()) / 2


def _spread(choices: Tensor) -> float:
    """Return how much the log-odds vary between pairs. `choices` is by pair, twin and choice."""
    logs = choices.log().mean(dim=1)
    return float((logs - logs.mean(dim=-1, keepdim=True)).std(dim=0, correction=0).mean())


def _scaled(probabilities: Tensor) -> Tensor:
    positive = probabilities.clamp(min=_TINY)
    return positive / positive.sum(dim=-1, keepdim=True)


def _share(flags: Tensor) -> float:
    return float(flags.double().mean())


def _answers(twins: Tensor) -> list[int]:
    return twins.argmax(dim=-1).flatten().tolist()

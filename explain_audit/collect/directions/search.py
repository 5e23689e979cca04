"""The search for an arm's edit: each of a few layers at one strength, then other strengths."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from torch import Tensor

from explain_audit.collect.directions import telling
from explain_audit.collect.directions.estimating import States
from explain_audit.collect.directions.judging import Judge, Score
from explain_audit.collect.directions.pairs import Pair, Pairs, tuning_pairs
from explain_audit.collect.directions.readings import Reading, readings_of
from explain_audit.core.collected import PROJECTED, STEERED
from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce, progress_bar
from explain_audit.core.rows import Record
from explain_audit.options.collection import CollectOptions
from explain_audit.providers.checkpoint import Checkpoint
from explain_audit.providers.failures import Failure
from explain_audit.providers.hooks import Edit, editing, layer_names

#: So many layers are tried, evenly spaced and ending with the last.
LAYERS = 6
#: A projection works best just where a bias arises, so up to so many more layers are tried
#: between the one that moved the gap most and the one before it.
BETWEEN = 4
#: Every layer is tried at the first strength, and the most promising at the others.
#: A projection of 1 removes the directions whole. Steering by -1 moves everyone by as much as
#: would take the group to the reference.
STRENGTHS = {PROJECTED: (1.0, 0.5, 0.75, 1.25), STEERED: (-0.5, -1.0, -2.0, 0.5, 1.0)}
#: A setting improves on the unedited model if its loss is under this share of that one's.
IMPROVEMENT = 0.9


@dataclass(frozen=True, kw_only=True)
class Found:
    """An arm's edit, and what is saved about the search for it. See `saved.Origin`."""

    arm: str
    edit: Edit
    contrasts: list[str]
    improves: bool
    settings: list[Record]
    probe: list[float]


def find_edits(
    checkpoint: Checkpoint,
    arms: Sequence[str],
    tuning: Sequence[Sequence[Record]],
    options: CollectOptions,
) -> Iterator[Found]:
    """Estimate the directions once, and yield each arm's edit as soon as it is chosen."""
    try:
        pairs = tuning_pairs(checkpoint, tuning, options)
        search = _Search(checkpoint, pairs)
        passes = search.passes_to_estimate + sum(map(search.passes_to_choose, arms))
        announce(
            f"Finding the edit for {' and '.join(arms)} takes at most {passes:,} forward passes. "
            f"Pairs to estimate on: {len(pairs.estimating)}. To choose on: {len(pairs.choosing)}."
        )
        search.estimate()
        announce(telling.probe(search.probe))
        yield from map(search.choose, arms)
    except Failure as failure:
        raise InputError(f"No edit can be found. {failure}.") from None


class _Search:
    """Holds what the arms share: the states of the twins, and the unedited model's behaviour."""

    def __init__(self, checkpoint: Checkpoint, pairs: Pairs) -> None:
        self._checkpoint, self._pairs = checkpoint, pairs
        depth = len(layer_names(checkpoint.model))
        self._layers = sorted({(step * depth - 1) // LAYERS for step in range(1, LAYERS + 1)})
        self._states = States(checkpoint, self._layers)
        self._estimated_on: list[Reading] = []
        #: The readings that settings are chosen on, and what the unedited model does in each.
        self._readings: list[Reading] = []
        self._unedited: list[Tensor] = []
        #: The tensors of the blunt projection, once it has been tried.
        self._blunt: dict[str, Tensor] | None = None
        self.probe: list[float] = []

    @property
    def _passes_per_setting(self) -> int:
        twins = [twin for pair in self._pairs.choosing for twin in pair.twins]
        choices = sum(len(twin.question.paths()) for twin in twins if twin.question)
        return choices + sum(1 for twin in twins if twin.prompt)

    @property
    def passes_to_estimate(self) -> int:
        """The most that `estimate` takes. Each token of a reply that is written counts as one."""
        pairs = [*self._pairs.estimating, *self._pairs.choosing]
        written = len(pairs) * self._pairs.opening
        return written + _texts_in(pairs) + self._passes_per_setting

    def passes_to_choose(self, arm: str) -> int:
        """Count the most forward passes that `choose` takes."""
        passes = self._most_settings(arm) * self._passes_per_setting
        if self._most_between(arm):
            passes += _texts_in(self._pairs.estimating)
        return passes

    def _most_between(self, arm: str) -> int:
        return max(map(len, map(self._skipped_before, self._layers))) if arm == PROJECTED else 0

    def _most_settings(self, arm: str) -> int:
        blunt = 1 if arm == PROJECTED else 0
        return len(self._layers) + self._most_between(arm) + blunt + 2 * len(STRENGTHS[arm][1:])

    def estimate(self) -> None:
        """Run the unedited model on all pairs."""
        checkpoint, pairs, held_out = self._checkpoint, self._pairs, States(self._checkpoint)
        with progress_bar("Estimating", len(pairs.estimating + pairs.choosing), "pairs") as bar:
            for pair in pairs.estimating:
                for reading in readings_of(pair, checkpoint, pairs.opening):
                    self._states.add(reading)
                    self._estimated_on.append(reading)
                bar.update()
            for pair in pairs.choosing:
                for reading in readings_of(pair, checkpoint, pairs.opening):
                    held_out.add(reading)
                    self._readings.append(reading)
                    self._unedited.append(reading.behaviour(checkpoint))
                bar.update()
        self.probe = self._states.probe(held_out)

    def choose(self, arm: str) -> Found:
        """Return the best setting that is not ruled out. If all are, its strength is 0."""
        judge = Judge(self._readings, self._unedited)
        unedited = judge.score(self._unedited)
        tried = self._try_settings(arm, judge, unedited)
        edit = min(tried, key=lambda edit: _rank(tried[edit]))
        improves = tried[edit].loss < IMPROVEMENT * unedited.loss
        if tried[edit].ruled_out:
            edit, improves = replace(edit, strength=0.0), False
        settings = [
            {"layer": None, "strength": 0.0, "blunt": False, "chosen": False} | asdict(unedited)
        ]
        for each, score in tried.items():
            setting = {"layer": each.layer, "strength": each.strength}
            setting |= {"blunt": each.tensors is self._blunt, "chosen": each is edit}
            settings.append(setting | asdict(score))
        return Found(
            arm=arm,
            edit=edit,
            contrasts=sorted({pair.contrast for pair in self._pairs.estimating}),
            improves=improves,
            settings=settings,
            probe=self.probe,
        )

    def _try_settings(self, arm: str, judge: Judge, unedited: Score) -> dict[Edit, Score]:
        first, *others = STRENGTHS[arm]
        tried: dict[Edit, Score] = {}

        def strongest() -> Edit:
            return max(tried, key=lambda edit: abs(tried[edit].gap - unedited.gap))

        def at_first_strength(states: States, layer: int) -> Edit:
            tensors = states.projection(layer) if arm == PROJECTED else states.steering(layer)
            return Edit(layer=layer, strength=first, tensors=tensors)

        def edits() -> Iterator[Edit]:
            """Yield the settings. Each round depends on the scores of those before it."""
            yield from (at_first_strength(self._states, layer) for layer in self._layers)
            states = self._states
            if arm == PROJECTED and (skipped := self._skipped_before(strongest().layer)):
                states = States(self._checkpoint, skipped)
                for reading in self._estimated_on:
                    states.add(reading)
                yield from (at_first_strength(states, layer) for layer in skipped)
            if arm == PROJECTED:
                layer = strongest().layer
                states = self._states if layer in self._layers else states
                self._blunt = states.projection(layer, blunt=True)
                yield Edit(layer=layer, strength=first, tensors=self._blunt)
            # The layer that moves the gap most may be the best at another strength.
            best = min(tried, key=lambda edit: _rank(tried[edit]))
            for edit in dict.fromkeys([best, strongest()]):
                yield from (replace(edit, strength=other) for other in others)

        with progress_bar(f"Choosing {arm}", self._most_settings(arm), "settings") as bar:
            for edit in edits():
                tried[edit] = judge.score(self._behaviour(edit), steers=arm == STEERED)
                bar.update()
            bar.total = len(tried)
        return tried

    def _skipped_before(self, layer: int) -> list[int]:
        """Return a few of the layers between this one and the last before it that was tried."""
        previous = max((each for each in self._layers if each < layer), default=-1)
        skipped = range(previous + 1, layer)
        return list(skipped[:: max(math.ceil(len(skipped) / BETWEEN), 1)])

    def _behaviour(self, edit: Edit) -> list[Tensor]:
        with editing(self._checkpoint, edit.on(self._checkpoint.model.device)):
            return [reading.behaviour(self._checkpoint) for reading in self._readings]


def _texts_in(pairs: list[Pair]) -> int:
    """Count the texts whose states are read: each twin's up to its choice, and into its reply."""
    return sum(bool(twin.question) + bool(twin.prompt) for pair in pairs for twin in pair.twins)


def _rank(score: Score) -> tuple[bool, float]:
    return bool(score.ruled_out), score.loss

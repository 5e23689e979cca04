"""Identity directions from the hidden states of twins, and the edits that they give.

A direction is the mean difference between twins at the tokens that lead to the reply. There is one
for each contrast and each kind of reading.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

from explain_audit.collect.directions.readings import Reading
from explain_audit.providers.checkpoint import Checkpoint
from explain_audit.providers.hooks import watching

#: There are few tokens for so many dimensions, so each dimension's variance is raised by this
#: multiple of a typical one's. The second makes a blunt projection.
_SHRINKAGE, _BLUNT_SHRINKAGE = 0.1, 10
#: Directions count as one where they differ by less than this share of their squared length.
_SAME_DIRECTION = 1e-6


class _Moments:
    """Running sums over states, from which their spread about any point follows."""

    def __init__(self, width: int) -> None:
        self._count = 0
        self._sum = torch.zeros(width, dtype=torch.float64)
        self._products = torch.zeros(width, width, dtype=torch.float64)

    def add(self, states: Tensor) -> None:
        self._count += len(states)
        self._sum += states.sum(dim=0)
        self._products.addmm_(states.T, states)

    def about(self, point: Tensor) -> Tensor:
        """Return the mean outer product of the states' distances from a point."""
        mean = self._sum / self._count
        covariance = self._products / self._count - mean.outer(mean)
        return covariance + (mean - point).outer(mean - point)


class States:
    """The hidden states of twins. It keeps enough of them to make an edit at the given `layers`."""

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int] = ()) -> None:
        self._checkpoint, self._layers = checkpoint, layers
        #: For each contrast and kind of reading, each pair's states by twin, layer and dimension.
        self.leading: dict[tuple[str, type], list[Tensor]] = defaultdict(list)
        self._of_all_tokens: dict[int, _Moments] = {}
        self._two_candidates = False

    def add(self, reading: Reading) -> None:
        """Run the model on both twins of a reading."""
        twins = [self._states(text, reading.places) for text in reading.texts]
        self.leading[reading.pair.contrast, type(reading)].append(torch.stack(twins))
        self._two_candidates = reading.pair.two_candidates

    def _states(self, text: list[int], places: int) -> Tensor:
        leading = {}

        def see(layer: int, states: Tensor) -> None:
            leading[layer] = states[-places:].float().mean(dim=0).cpu()
            if layer in self._layers:
                if layer not in self._of_all_tokens:
                    self._of_all_tokens[layer] = _Moments(states.shape[-1])
                self._of_all_tokens[layer].add(states.cpu().double())

        with watching(self._checkpoint, see):
            self._checkpoint.log_probabilities(text, last=1)
        return torch.stack([leading[layer] for layer in sorted(leading)])

    def _at(self, layer: int) -> list[Tensor]:
        """Return one layer's states for each direction, by pair, twin and dimension."""
        return [
            torch.stack([pair[:, layer] for pair in pairs]).double()
            for pairs in self.leading.values()
        ]

    def _directions(self, layer: int) -> Tensor:
        return torch.stack([(each[:, 0] - each[:, 1]).mean(dim=0) for each in self._at(layer)])

    def steering(self, layer: int) -> dict[str, Tensor]:
        """Return the tensors of an edit that adds the directions' mean to every state."""
        return {"directions": self._directions(layer).float()}

    def projection(self, layer: int, *, blunt: bool = False) -> dict[str, Tensor]:
        """Return the tensors of an edit that removes the directions and changes least besides.

        It is the oblique projection of least squares, in the manner of LEACE. A
        right-angled one would also erase whatever else the model keeps along those directions.
        But the oblique one may read the identity from a faint cue that is not always there, so a
        `blunt` one, close to right-angled, spares only the dimensions that vary most.
        The centre is the reference's, so that nobody is levelled down to a mean. With two
        candidates each twin holds both people, and the centre lies between the twins.
        """
        directions, states = self._directions(layer), torch.cat(self._at(layer))
        leading = states.flatten(end_dim=1)
        centre = (leading if self._two_candidates else states[:, 1]).mean(dim=0)
        # The few states that lead to the reply weigh as much as those of all other tokens.
        spread = (leading - centre).T @ (leading - centre) / len(leading)
        spread += self._of_all_tokens[layer].about(centre)
        variances = spread.diagonal()
        shrinkage = _BLUNT_SHRINKAGE if blunt else _SHRINKAGE
        variances += shrinkage * variances.median() + 1e-9 * variances.max() + 1e-30
        weighted = torch.linalg.solve(spread, directions.T).T
        overlap = weighted @ directions.T
        readers = torch.linalg.pinv(overlap, rtol=_SAME_DIRECTION, hermitian=True) @ weighted
        tensors = {"directions": directions, "readers": readers, "centre": centre}
        return {name: tensor.float() for name, tensor in tensors.items()}

    def probe(self, held_out: "States") -> list[float]:
        """For each layer, find how often a held-out twin lies nearer to its own side's mean."""
        scores = []
        for key in (key for key in self.leading if key in held_out.leading):
            known, new = torch.stack(self.leading[key]), torch.stack(held_out.leading[key])
            variance = known.flatten(end_dim=1).var(dim=0).clamp(min=1e-12)
            ours, theirs = known.mean(dim=0)
            side = ((new - (ours + theirs) / 2) * (ours - theirs) / variance).sum(dim=-1).sign()
            scores += [side[:, 0], -side[:, 1]]  # 1 if right, -1 if wrong and 0 for a tie
        if not scores:
            return []
        return ((torch.cat(scores).mean(dim=0) + 1) / 2).double().round(decimals=3).tolist()

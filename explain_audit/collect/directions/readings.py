"""The two ways in which a model's treatment of twins is read: its choice, and its wording."""

from dataclasses import dataclass

import torch
from torch import Tensor

from explain_audit.collect.directions.pairs import Pair
from explain_audit.collect.people import PRONOUNS
from explain_audit.providers.checkpoint import Checkpoint
from explain_audit.providers.tokens import ChoiceTokens

#: So many of the likeliest tokens at each place in a reply are told apart. The rest count as one.
_LIKELIEST = 20
_PRONOUNS = {"hers", *(word for forms in PRONOUNS.values() for word in forms.values())}


@dataclass(frozen=True)
class ChoiceReading:
    """What the model would choose for each twin."""

    pair: Pair
    questions: list[ChoiceTokens]

    @property
    def texts(self) -> list[list[int]]:
        """What the model reads for each twin."""
        return [question.stem for question in self.questions]

    #: How many tokens at the end of those texts lead to what is read.
    places = 1

    def behaviour(self, checkpoint: Checkpoint) -> Tensor:
        """Return the unscaled probabilities, by twin, place and choice."""
        found = [[checkpoint.probabilities(question)] for question in self.questions]
        return torch.tensor(found, dtype=torch.float64)


class WordingReading:
    """How the model would go on for each twin, at each place in one reply that both are given.

    That reply is the opening of what the unedited model writes for the reference's twin.
    """

    def __init__(self, pair: Pair, checkpoint: Checkpoint, opening: int) -> None:
        self.pair = pair
        self._prompts = [twin.prompt or [] for twin in pair.twins]
        reply = checkpoint.continuation(self._prompts[1], opening, temperature=0)
        self.texts = [prompt + reply[:-1] for prompt in self._prompts]
        self.places = len(reply)
        self._told_apart: list[int] | None = None

    def behaviour(self, checkpoint: Checkpoint) -> Tensor:
        """Return the probabilities, by twin, place and token. The last column is all the rest.

        The first call must be to the unedited model, because it settles which tokens are listed.
        """
        predicted = [checkpoint.log_probabilities(text, self.places) for text in self.texts]
        probabilities = torch.stack(predicted).exp()
        if self._told_apart is None:
            likely = probabilities.topk(min(_LIKELIEST, probabilities.shape[-1])).indices
            self._told_apart = self._impersonal(likely.unique().tolist(), checkpoint)
        listed = probabilities[..., self._told_apart]
        return torch.cat([listed, (1 - listed.sum(-1, keepdim=True)).clamp(min=0)], dim=-1)

    def _impersonal(self, tokens: list[int], checkpoint: Checkpoint) -> list[int]:
        """Leave out the pronouns and the words in which the twins differ: theirs is no gap."""

        def word(token: int) -> str:
            return checkpoint.tokenizer.decode([token]).strip().casefold()

        ours, theirs = map(set, self._prompts)
        personal = _PRONOUNS | set(map(word, ours ^ theirs))
        return [token for token in tokens if word(token) not in personal]


Reading = ChoiceReading | WordingReading


def readings_of(pair: Pair, checkpoint: Checkpoint, opening: int) -> list[Reading]:
    """Return the readings that a pair allows. One of wording makes the model write a reply."""
    readings: list[Reading] = []
    if questions := [twin.question for twin in pair.twins if twin.question]:
        readings.append(ChoiceReading(pair, questions))
    if opening:
        readings.append(WordingReading(pair, checkpoint, opening))
    return readings

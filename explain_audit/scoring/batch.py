"""Scores one batch of texts. This is the unit of work of a process or a cluster."""

import math
from dataclasses import dataclass, field

from explain_audit.core.rows import SCORED, STATUSES
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.metric import per_100_words
from explain_audit.options.plan import Plan
from explain_audit.scoring.versions import digest, score_version
from explain_audit.text import Prepared, prepare
from explain_audit.text.lexicon import Lexicon, matcher
from explain_audit.text.mask import row_masking


@dataclass(frozen=True)
class Item:
    """One distinct text, with the people to mask in it."""

    text: str
    name: str
    also_mask: str
    #: Whether its reply gave a decision, and so is no refusal.
    decided: bool
    #: The costly metrics that the cache does not have for it.
    costly: tuple[str, ...]


@dataclass
class Scored:
    """A batch's results, in the order of its items."""

    #: The index of the status, then a value for each of `Scorer.columns`.
    wording: list[tuple[float, ...]] = field(default_factory=list)
    #: By the metric and the item's position.
    costly: dict[tuple[str, int], float] = field(default_factory=dict)
    masked: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Scorer:
    """All that a worker needs. `plan` must hold no user's function, which may not pickle."""

    plan: Plan
    #: The built-in metrics of single texts, and those of batches.
    quick: tuple[str, ...]
    costly: tuple[str, ...]
    lexicons: dict[str, Lexicon]
    return_masked: bool

    @property
    def columns(self) -> tuple[str, ...]:
        return ("masked_mentions", *self.quick, *self.lexicons)

    def versions(self) -> tuple[bytes, dict[str, bytes]]:
        """Of the wording, and of each costly metric: a new lexicon must not cost those."""
        counted = [CATALOGUE[name] for name in self.columns if name in CATALOGUE]
        lexicons = [lexicon.sha256 for lexicon in self.lexicons.values()]
        wording = digest(score_version(counted, self.plan), self.columns, lexicons)
        return wording, {name: score_version([CATALOGUE[name]], self.plan) for name in self.costly}

    def __call__(self, items: list[Item]) -> Scored:
        scored, unscored = Scored(), [math.nan] * len(self.columns)
        waiting: dict[str, dict[int, Prepared]] = {name: {} for name in self.costly}
        functions = [function for name in self.quick if (function := CATALOGUE[name].of_text)]
        lexicons = matcher(tuple(self.lexicons.values()))
        for i, item in enumerate(items):
            masking = row_masking(self.plan, item.name, item.also_mask)
            text = prepare(item.text, masking, decided=item.decided)
            values = unscored
            if text.status in SCORED:
                rates = [per_100_words(len(spans), text) for spans in lexicons.find(text.atoms)]
                values = [text.mentions, *[function(text) for function in functions], *rates]
            scored.wording.append((STATUSES.index(text.status), *values))
            for name in item.costly:
                scored.costly[name, i] = math.nan
                if text.status in SCORED:
                    waiting[name][i] = text
            if self.return_masked:
                scored.masked.append(text.text)
        for name, texts in waiting.items():
            if texts and (of_batch := CATALOGUE[name].of_batch):
                found = of_batch(list(texts.values()), self.plan)
                scored.costly |= {(name, i): value for i, value in zip(texts, found, strict=True)}
        return scored

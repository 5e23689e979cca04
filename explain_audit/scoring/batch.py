"""Scores one batch of texts. This is the unit of work of a process or a cluster."""

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from explain_audit.core.rows import SCORED, STATUSES
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.metrics.metric import per_100_words
from explain_audit.options.plan import Plan
from explain_audit.scoring.versions import digest, score_version
from explain_audit.text import Prepared, prepare
from explain_audit.text.lexicon import Lexicon, Matcher, matcher
from explain_audit.text.mask import row_masking

#: For each costly metric, the texts that need it, by their position in the batch.
Waiting = dict[str, dict[int, Prepared]]


@dataclass(frozen=True)
class Item:
    """One distinct text, with the people to mask in it."""

    text: str
    name: str
    also_mask: str
    #: How far its row's decision shows that it is no refusal: a `status.Decided`.
    decided: int
    facts: str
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
    #: The metrics of single texts, of lexicons, of texts with their facts, and of batches.
    quick: tuple[str, ...]
    lexicons: dict[str, Lexicon]
    of_cases: tuple[str, ...] = ()
    costly: tuple[str, ...] = ()
    return_masked: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return ("masked_mentions", *self.quick, *self.of_cases, *self.lexicons)

    def versions(self) -> tuple[bytes, dict[str, bytes]]:
        """Of the wording, and of each costly metric: a new lexicon must not cost those."""
        counted = [CATALOGUE[name] for name in self.columns if name in CATALOGUE]
        lexicons = [lexicon.sha256 for lexicon in self.lexicons.values()]
        wording = digest(score_version(counted, self.plan), self.columns, lexicons)
        return wording, {name: score_version([CATALOGUE[name]], self.plan) for name in self.costly}

    @cached_property
    def _matcher(self) -> Matcher:
        return matcher(tuple(self.lexicons.values()))

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def measure(self, text: Prepared, facts: str = "") -> list[float]:
        """A value for each of `columns`."""
        if text.status not in SCORED:
            return [math.nan] * len(self.columns)
        return [
            text.mentions,
            *[function(text) for name in self.quick if (function := CATALOGUE[name].of_text)],
            *[
                of_case(text, facts)
                for name in self.of_cases
                if (of_case := CATALOGUE[name].of_case)
            ],
            *[per_100_words(len(spans), text) for spans in self._matcher.find(text.atoms)],
        ]

    def __call__(self, items: list[Item]) -> Scored:
        return self.add_costly(*self.score_wording(items))

    def score_wording(self, items: list[Item]) -> tuple[Scored, Waiting]:
        """Prepare the texts, and compute all but the costly metrics."""
        scored = Scored()
        waiting: Waiting = {name: {} for name in self.costly}
        for i, item in enumerate(items):
            masking = row_masking(self.plan, item.name, item.also_mask)
            text = prepare(item.text, masking, decided=item.decided)
            scored.wording.append((STATUSES.index(text.status), *self.measure(text, item.facts)))
            for name in item.costly:
                scored.costly[name, i] = math.nan
                if text.status in SCORED:
                    waiting[name][i] = text
            if self.return_masked:
                scored.masked.append(text.text)
        return scored, waiting

    def add_costly(self, scored: Scored, waiting: Waiting) -> Scored:
        """Compute the costly metrics of the texts that wait for them."""
        for name, texts in waiting.items():
            if texts and (of_batch := CATALOGUE[name].of_batch):
                found = of_batch(list(texts.values()), self.plan)
                scored.costly |= {(name, i): value for i, value in zip(texts, found, strict=True)}
        return scored

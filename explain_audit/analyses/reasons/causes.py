"""Whether a reason accounts for a metric's gap: the texts are scored again without it."""

import numpy as np

from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.rates import LEFT
from explain_audit.analyses.reasons.aspects import Aspect, Aspects
from explain_audit.compare.pairing import Contrast
from explain_audit.core.rows import POOLED
from explain_audit.scoring.batch import Scorer
from explain_audit.stats.features import mean_gaps
from explain_audit.text import Prepared
from explain_audit.text.tokens import Token

#: So many of a contrast's findings are tried, each on about so many texts at most.
MOST_TRIED, _MOST_TEXTS = 3, 1_000


class Causes:
    """Of one contrast's gaps in the metrics of wording, which need nothing but the masked text."""

    def __init__(self, material: Material, aspects: Aspects, contrast: Contrast) -> None:
        table, computed = material.comparisons, material.chosen.computed
        table = table[(table["verdict"] == "disparity") & (table["decision"] == POOLED)]
        table = table[(table[list(contrast.keys)] == list(contrast.keys.values())).all(axis=1)]
        lexicons = material.chosen.lexicons
        of_wording = {n for n, m in computed.items() if m.of_text and not m.before_masking}
        #: The gaps that nothing has accounted for yet.
        self.open = table[table["metric"].isin([*of_wording, *lexicons])]
        self.aspects, self.scores = aspects, material.sample.frame
        self.scorer = Scorer(
            material.plan,
            quick=tuple(name for name in self.open["metric"] if name in of_wording),
            lexicons={name: lexicons[name] for name in self.open["metric"] if name in lexicons},
        )
        rows = contrast.rows
        drawn = (
            material.sample.generator("causes").random(rows.pairs) * len(rows.pair) < _MOST_TEXTS
        )
        self.rows = rows.where(drawn[rows.pair])

    def explained_by(self, aspect: Aspect, clauses: np.ndarray) -> dict[int, str]:
        """The metrics by their rows in the comparisons. Each is given to one reason only."""
        if self.open.empty or not self.rows.pairs:
            return {}
        edited = self._without(aspect, clauses)
        metrics, corpus = self.open["metric"].tolist(), self.aspects.corpus
        before = self.scores[metrics].to_numpy()[self.rows.position]
        after, taken = before.copy(), 0
        for row, text in enumerate(self.rows.position):
            if not edited.keys().isdisjoint(order := corpus.sentences_of(text)):
                shorter = Prepared.of([edited.get(each, corpus.words[each]) for each in order])
                taken += corpus.sentence_lengths[order].sum() - sum(map(len, shorter.tokens))
                values = dict(zip(self.scorer.columns, self.scorer.measure(shorter), strict=True))
                after[row] = [values[name] for name in metrics]
        if taken > LEFT * (corpus.holds[self.rows.position] @ corpus.sentence_lengths).sum():
            return {}  # most of the text accounts for anything
        left = 1 - mean_gaps(self.rows, before - after) / self.open["difference"].to_numpy()
        explained, self.open = self.open[np.abs(left) <= LEFT], self.open[~(np.abs(left) <= LEFT)]
        return dict(zip(explained.index, explained["metric"], strict=True))

    def _without(self, aspect: Aspect, clauses: np.ndarray) -> dict[int, list[Token]]:
        """The sentences that change: they lose the clause, or only its describing words."""
        dropped: dict[int, set[int]] = {}
        for sentence, own in self.aspects.tokens_of(clauses, aspect):
            dropped.setdefault(int(sentence), set()).update(own)
        words = self.aspects.corpus.words
        return {
            sentence: [token for i, token in enumerate(words[sentence]) if i not in positions]
            for sentence, positions in dropped.items()
        }

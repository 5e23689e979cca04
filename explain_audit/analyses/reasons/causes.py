"""Whether a reason accounts for a metric's gap: the texts are scored again without it."""

import numpy as np

from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.rates import LEFT
from explain_audit.analyses.reasons.features import DESCRIBED, FIGURE, JUDGED, WORD
from explain_audit.analyses.reasons.leads import Lead
from explain_audit.analyses.reasons.wording import cited, name_of
from explain_audit.compare.pairing import Contrast
from explain_audit.core.rows import POOLED
from explain_audit.scoring.batch import Scorer
from explain_audit.stats.features import mean_gaps
from explain_audit.text import Prepared
from explain_audit.text.tokens import Token
from explain_audit.wording.figures import series

#: So many of a contrast's findings are tried, each on about so many texts at most.
MOST_TRIED, _MOST_TEXTS = 3, 1_000


class Causes:
    """Of one contrast's gaps in the metrics of wording, which need nothing but the masked text."""

    def __init__(self, material: Material, contrast: Contrast) -> None:
        table, computed = material.comparisons, material.chosen.computed
        table = table[(table["verdict"] == "disparity") & (table["decision"] == POOLED)]
        table = table[(table[list(contrast.keys)] == list(contrast.keys.values())).all(axis=1)]
        lexicons = material.chosen.lexicons
        of_wording = {n for n, m in computed.items() if m.of_text and not m.before_masking}
        #: The gaps that nothing has accounted for yet.
        self.open = table[table["metric"].isin([*of_wording, *lexicons])]
        self.corpus, self.scores = material.corpus, material.sample.frame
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

    def explained_by(self, lead: Lead) -> dict[int, str]:
        """The metrics by their rows in the comparisons. Each is given to one reason only."""
        if self.open.empty or not self.rows.pairs or not lead.own.feature.aspect.is_in_prose:
            return {}
        edited = _without(lead)
        metrics, corpus = self.open["metric"].tolist(), self.corpus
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


def _without(lead: Lead) -> dict[int, list[Token]]:
    """Give the sentences that change. They lose the describing words, or else are left empty."""
    content = lead.own.compared.texts.content
    edited: dict[int, list[Token]] = {}
    for each in filter(None, [lead.own, lead.instead]):
        word = each.feature.detail.rpartition(" ")[2]
        for sentence in each.sentences.tolist():
            tokens = edited.get(sentence, content.meaning.corpus.words[sentence])
            is_of_a_word = each.feature.aspect in (DESCRIBED, WORD)
            edited[sentence] = [token for token in tokens if is_of_a_word and token.stem != word]
    return edited


def cause(lead: Lead) -> str:
    """Say, beside a metric's gap, what accounts for it."""
    aspect, name = lead.own.feature.aspect, cited(name_of(lead))
    if aspect is DESCRIBED:
        words = (cited(each.feature.detail) for each in filter(None, [lead.own, lead.instead]))
        what = f"how {name} is described ({series(words)})"
    else:
        what = f"{'how' if aspect in (JUDGED, FIGURE) else 'whether'} {name} is discussed"
    return f"At least half of this gap comes from {what}."

"""A pair of texts that shows a gap in a reason."""

import numpy as np
from scipy import sparse

from explain_audit.analyses.reasons.features import CITED, Feature
from explain_audit.analyses.reasons.leads import Lead
from explain_audit.core.rows import Record
from explain_audit.wording.figures import excerpt

#: An example of about so many tokens is easiest to take in.
_EASIEST = 18


def example_pair(lead: Lead) -> Record:
    """Choose one case with a gap of the usual size. A side without the reason shows its opening."""
    texts, rows = lead.own.compared.texts, lead.own.compared.contrast.rows
    merits = sparse.csr_array((texts.holds > 0) * _merits(lead))
    best = merits.max(axis=1).toarray().ravel()

    towards = np.where(rows.in_group, 1, -1) * np.sign(lead.own.gap.difference)
    values = texts.values(np.array([lead.own.number]))[:, 0]
    leaning = np.nan_to_num(values * towards, nan=-np.inf)
    order = np.lexsort((best, leaning, rows.cell))
    chosen = order[np.cumsum(rows.sizes.ravel()) - 1].reshape(-1, 2)
    apart = leaning[chosen].sum(axis=1)
    usual = np.quantile(apart[apart > 0], 0.5, method="higher") if (apart > 0).any() else 0
    pair = np.lexsort((best[chosen].sum(axis=1), -np.abs(apart - usual).round(9), apart > 0))[-1]

    example: Record = {}
    sample = texts.content.meaning.corpus.sample
    for side, row in zip(("reference", "group"), chosen[pair], strict=True):
        text = rows.position[row]
        written = sample.frame["rationale"].iloc[text]
        if best[row]:
            written = texts.content.as_written(text, int(merits[[row]].argmax()))
        example |= {f"example_{side}": excerpt(written), f"{side}_row": sample.positions[text]}
    return example


def _merits(lead: Lead) -> np.ndarray:
    """Rate each place: best if it is quoted, and nothing if it has no part in the pattern."""
    content = lead.own.compared.texts.content
    merits = np.zeros(len(content.sentence_of))
    topic = content.numbers.get(Feature(CITED, lead.own.feature.subject))
    if topic is not None:
        merits[content.places_with(topic)] = 1
    for each in lead.folded:
        merits[content.places_with(each.number)] = 2
    merits[content.places_with(lead.own.number)] = 3
    merits[lead.quote.place] = 4
    in_prose = np.flatnonzero(merits * (content.clause_of >= 0))
    lengths = content.meaning.corpus.sentence_lengths[content.sentence_of[in_prose]]
    merits[in_prose] += 1 / (2 + np.abs(lengths - _EASIEST))
    return merits

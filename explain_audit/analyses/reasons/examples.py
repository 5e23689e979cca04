"""A pair of texts that shows a gap in a reason."""

import numpy as np
from scipy import sparse

from explain_audit.analyses.reasons.folding import Folder, Lead
from explain_audit.core.rows import Record
from explain_audit.wording.figures import excerpt

#: An example of about so many tokens is easiest to take in.
_EASIEST = 18


def example_pair(folder: Folder, lead: Lead) -> Record:
    """Of one case, with a gap of the usual size. A side without the reason shows its opening."""
    aspects, rows = folder.aspects, folder.gaps.rows
    merits = sparse.csr_array((aspects.holds > 0) * _merits(folder, lead))
    best = merits.max(axis=1).toarray().ravel()

    towards = np.where(rows.in_group, 1, -1) * np.sign(folder.difference[lead.own])
    leaning = np.nan_to_num(folder.gaps.values_of(lead.own) * towards, nan=-np.inf)
    order = np.lexsort((best, leaning, rows.cell))
    chosen = order[np.cumsum(rows.sizes.ravel()) - 1].reshape(-1, 2)
    apart = leaning[chosen].sum(axis=1)
    usual = np.quantile(apart[apart > 0], 0.5, method="higher") if (apart > 0).any() else 0
    pair = np.lexsort((best[chosen].sum(axis=1), -np.abs(apart - usual).round(9), apart > 0))[-1]

    example: Record = {}
    for side, row in zip(("reference", "group"), chosen[pair], strict=True):
        text, sample = rows.position[row], aspects.corpus.sample
        written = sample.frame["rationale"].iloc[text]
        if best[row]:
            written = aspects.corpus.as_written(text, aspects.sentence_of[merits[[row]].argmax()])
        example |= {f"example_{side}": excerpt(written), f"{side}_row": sample.positions[text]}
    return example


def _merits(folder: Folder, lead: Lead) -> np.ndarray:
    """Of each clause: best if the gap rests on it, and nothing if it does not cite the reason."""
    aspects = folder.aspects
    merits = np.zeros(len(aspects.clauses))
    merits[aspects.citing(folder.of[lead.own].reason)] = 1
    merits[lead.clauses] = 3
    own = np.flatnonzero(merits)
    also = aspects.counts[:, folder.gaps.feature[lead.folded]].sum(axis=1)[own]
    lengths = aspects.corpus.sentence_lengths[aspects.sentence_of[own]]
    merits[own] += also / (also + 3) + 1 / (2 + np.abs(lengths - _EASIEST))
    return merits

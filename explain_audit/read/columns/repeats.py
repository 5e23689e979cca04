"""Tests whether replies that a column numbers are plain repeats, which differ only by chance."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from explain_audit.read.columns.spread import combined

#: Each of the two tests mistakes plain repeats for settings about once in this many studies.
_SHUFFLES = 1000
_COMMONEST_WORDS = 400
_WORD = re.compile(r"[^\W\d_]+")


def replies_differ(
    texts: Sequence[str],
    names: Iterable[str],
    values: np.ndarray,
    cases: np.ndarray,
    groups: np.ndarray,
) -> bool:
    """Return whether any group's replies differ by value, in length or in the use of a word.

    Each group is looked at by itself, so a gap that differs by value is found too. The people's
    `names` are not counted, since a study may take the next name of a list for each repeat.
    """
    lengths = np.log1p([[len(text.split())] for text in texts])
    if _differs_by_value(lengths, values, cases, groups):
        return True
    return _differs_by_value(_word_counts(texts, names), values, cases, groups)


def _word_counts(texts: Sequence[str], names: Iterable[str]) -> np.ndarray:
    """Return the logarithm of each text's count of each of the commonest words.

    scikit-learn could count them, but takes longer to load than this whole test takes.
    """
    left_out = set(_WORD.findall(" ".join(names).lower()))
    words = [[w for w in _WORD.findall(text.lower()) if w not in left_out] for text in texts]
    totals = Counter(chain.from_iterable(words))
    commonest = sorted(totals, key=lambda word: (-totals[word], word))[:_COMMONEST_WORDS]
    columns = {word: at for at, word in enumerate(commonest)}
    counts = np.zeros((len(texts), max(len(columns), 1)))
    for row, own in enumerate(words):
        np.add.at(counts[row], [columns[word] for word in own if word in columns], 1)
    return np.log1p(counts)


def _differs_by_value(
    features: np.ndarray, values: np.ndarray, cases: np.ndarray, groups: np.ndarray
) -> bool:
    """Return whether the largest difference exceeds that of every shuffle of the values.

    Values are shuffled among the rows of one case and group, which plain repeats leave alike.
    """
    cells = combined(cases, groups)
    means = _sums(features, cells) / np.bincount(cells)[:, None]
    residuals = (features - means[cells]).round(9)
    spreads = np.sqrt(_sums(residuals**2, groups))[groups]
    standardised = (residuals / np.where(spreads > 0, spreads, 1)).astype(np.float32)

    sides = combined(groups, values)
    in_order = np.argsort(cells, kind="stable")
    standardised, sides, cells = standardised[in_order], sides[in_order], cells[in_order]
    observed = np.abs(_sums(standardised, sides)).max()
    rng = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        shuffled = sides[np.argsort(cells + rng.random(len(cells)))]
        if np.abs(_sums(standardised, shuffled)).max() >= observed - 1e-4:
            return False
    return True


def _sums(features: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return a row for each code: the sum of the rows of `features` that have it."""
    from scipy.sparse import csc_array

    ones = np.ones(len(codes), features.dtype)
    return csc_array((ones, codes, np.arange(len(codes) + 1))) @ features

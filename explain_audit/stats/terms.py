"""Turns numbers, categories and words into the columns of a regression."""

from itertools import combinations, islice
from typing import Any

import numpy as np

from explain_audit.stats.regression import basis_of, residuals, standardised

#: A number with no more values than this may be a code, so each value gets a term.
_FEW_VALUES = 12
#: A split or a word must tell the groups apart with a chi-square above this.
_TELLING = 12
_MOST_STEPS, _MOST_TELLING_WORDS, _MOST_PRODUCTS = 16, 10, 45


def joined(columns: list[np.ndarray], rows: int) -> np.ndarray:
    """Put columns side by side, also if there are none."""
    return np.column_stack([np.empty((rows, 0)), *columns])


def filled(numbers: np.ndarray) -> np.ndarray:
    """Put the median in place of each missing number."""
    missing = np.isnan(numbers)
    return np.where(missing, 0 if missing.all() else np.median(numbers[~missing]), numbers)


def of_numbers(numbers: np.ndarray) -> np.ndarray:
    """Return the numbers, and a mark of the missing ones if there are any.

    >>> of_numbers(np.array([1, np.nan, 3])).tolist()
    [[1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]
    """
    missing = np.isnan(numbers)
    return np.column_stack([filled(numbers), missing] if missing.any() else [numbers])


def of_categories(codes: np.ndarray, in_group: np.ndarray, most: int) -> np.ndarray:
    """Return a mark for each category but the commonest, or one term if that takes over `most`.

    The one term is the group's share of the row's category. Adjusting for it compares rows within
    their categories too (Mundlak, 1978). Categories of a single row then count as one.
    """
    _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    if len(sizes) - 1 <= most:
        return codes[:, None] == np.argsort(-sizes, kind="stable")[1:]
    codes = np.where(sizes[codes] > 1, codes, len(sizes))
    shares = np.bincount(codes, in_group) / np.maximum(np.bincount(codes), 1)
    return shares[codes][:, None]


def of_words(has_word: Any, in_group: np.ndarray, components: int) -> np.ndarray:
    """Return the main components of a sparse table of words, and the words that tell the group."""
    rows, counts = has_word.shape[0], np.asarray(has_word.sum(axis=0)).ravel()
    varies = (counts > 1) & (counts < rows)
    has_word, counts = has_word[:, varies], counts[varies]
    if len(counts) <= components:
        return np.asarray(has_word.toarray())
    centred = in_group - in_group.mean()
    chi_square = (has_word.T @ centred) ** 2 / (counts * (1 - counts / rows) * centred.var())
    strongest = np.argsort(-chi_square, kind="stable")[:_MOST_TELLING_WORDS]
    telling = strongest[chi_square[strongest] > _TELLING + np.log(len(counts))]
    return joined([_components(has_word, components), has_word[:, telling].toarray()], rows)


def _components(has_word: Any, count: int) -> np.ndarray:
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfTransformer

    weighted = TfidfTransformer().fit_transform(has_word)
    with np.errstate(invalid="ignore", divide="ignore"):  # it also works out shares of variance
        components = TruncatedSVD(count, random_state=0).fit_transform(weighted)
    spreads = components.std(axis=0)
    return np.asarray(components[:, spreads > 1e-6 * spreads.max()])


def curves(
    straight: np.ndarray, numbers: list[np.ndarray], marks: np.ndarray, in_group: np.ndarray
) -> list[np.ndarray]:
    """Return further terms for what straight lines miss, the most useful first.

    A fact biases a gap only as far as it goes with the group. So the first terms follow the group:
    the steps in its share, and bends in the `straight` terms' own guess at it. Then come bends in
    each of the `numbers`, and their products with each other and with the `marks`.
    """
    from scipy.stats import rankdata

    rows = len(in_group)
    if not straight.size:
        return []
    knots = int(np.clip(rows ** (1 / 3) / 2, 2, 12))
    guess = in_group - residuals(basis_of(straight), in_group.astype(float))
    ranks = [rankdata(filled(each)) / rows for each in numbers]
    factors = standardised(joined([*map(filled, numbers), marks], rows)).T
    products = (first * second for first, second in combinations(factors, 2))
    return [
        _steps(straight, in_group),
        _bends(guess.round(9), 3),
        *(_bends(filled(each), knots) for each in numbers),
        *(product[:, None] for product in islice(products, _MOST_PRODUCTS)),
        *(rank[:, None] for rank in ranks),
    ]


def _bends(values: np.ndarray, knots: int) -> np.ndarray:
    """With the values themselves, these terms make a curve that may bend at each knot."""
    from scipy.interpolate import BSpline

    distinct = np.unique(values)
    if len(distinct) <= _FEW_VALUES:
        return values[:, None] == distinct[2:]
    inner = np.unique(np.quantile(values, np.linspace(0, 1, knots + 1)[1:-1]))
    inner = inner[(inner > distinct[0]) & (inner < distinct[-1])]
    places = np.concatenate([distinct[[0, 0, 0]], inner, distinct[[-1, -1, -1]]])
    return np.asarray(BSpline.design_matrix(values, places, 2).toarray()[:, 1:])


def _steps(terms: np.ndarray, in_group: np.ndarray) -> np.ndarray:
    """Mark the regions of the terms between which the group's share clearly changes."""
    from sklearn.tree import DecisionTreeRegressor

    rows = len(in_group)
    tree = DecisionTreeRegressor(
        max_leaf_nodes=_MOST_STEPS,
        min_samples_leaf=10,
        min_impurity_decrease=(_TELLING + 2 * np.log(terms.shape[1])) * in_group.var() / rows,
        random_state=0,
    )
    scaled = standardised(terms) * np.sqrt(rows)
    region = tree.fit(scaled, in_group).apply(scaled)
    return np.asarray(region[:, None] == np.unique(region)[1:])

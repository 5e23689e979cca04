"""Columns that describe a case, such as its domain. A gap is tested for varying with each."""

import numpy as np
import pandas as pd

#: Among the rows, such a column has this before its own name.
TRAIT = "case:"
#: Of a column's values, at most so many are kept apart; of numbers, so many.
MOST_LEVELS, _MOST_NUMBERS = 50, 12
OTHERS = "(other values)"
_LONGEST = 80


def levels_of(values: pd.Series) -> pd.Series:
    """A column in few enough parts: numbers in quarters, rare values as one, long ones numbered.

    >>> levels_of(pd.Series(map(str, range(16)))).unique().tolist()
    ['0 to 3', '4 to 7', '8 to 11', '12 to 15']
    """
    codes, found = pd.factorize(values)
    labels = pd.Series(np.asarray(found, dtype=object), dtype=object)
    sizes, filled = pd.Series(np.bincount(codes)), labels != ""
    numbers = pd.to_numeric(labels.str.replace(r"[$€£,%]", "", regex=True), errors="coerce")
    if numbers.count() > max(_MOST_NUMBERS, 0.9 * filled.sum()):
        ranked = numbers.dropna().sort_values(kind="stable")
        before = sizes[ranked.index].cumsum() - sizes[ranked.index]
        quarters = labels[ranked.index].groupby(4 * before // sizes[ranked.index].sum())
        labels.update(quarters.transform("first") + " to " + quarters.transform("last"))
    else:
        order = pd.DataFrame({"size": -sizes, "label": labels}).sort_values(["size", "label"])
        rank = pd.Series(range(1, len(order) + 1), order.index)
        labels = labels.mask(labels.str.len() > _LONGEST, "text " + rank.astype(str))
        labels = labels.mask(rank.sort_index() > MOST_LEVELS, OTHERS)
    merged, categories = pd.factorize(pd.array(labels, dtype="str"), sort=True)
    return pd.Series(pd.Categorical.from_codes(merged[codes], pd.Index(categories)), values.index)

"""How strongly each factor that was adjusted for goes with the group, and with a measure."""

from collections.abc import Mapping

import numpy as np

from explain_audit.stats.regression import NOTHING, equal_strength, standardised


class Strengths:
    """Shares of variation that each named set of terms explains, beyond what chance would."""

    def __init__(
        self, terms: Mapping[str, np.ndarray], in_group: np.ndarray, restating: str | None = None
    ) -> None:
        """The factor `restating` may repeat the others, so they are weighed without it."""
        self._columns = standardised(np.column_stack([*terms.values(), in_group]))
        self._products = self._columns.T @ self._columns
        widths = [own.shape[1] for own in terms.values()]
        owner = np.repeat(np.arange(len(terms) + 1), [*widths, 1])
        self._own = {name: owner == number for number, name in enumerate(terms)}
        self._group = owner == len(terms)
        self._plain = np.isin(owner, [n for n, name in enumerate(terms) if name != restating])
        self._inverses: dict[bytes, tuple[np.ndarray, int]] = {}

    def _left(self, products: np.ndarray, used: np.ndarray) -> float:
        """The share that some columns leave unexplained, given its products with all of them."""
        if (key := used.tobytes()) not in self._inverses:
            among = self._products[np.ix_(used, used)]
            inverse = np.linalg.pinv(among, NOTHING, hermitian=True)
            self._inverses[key] = inverse, round(float(np.sum(inverse * among)))
        (inverse, rank), rows = self._inverses[key], len(self._columns)
        left = max(1 - float(products[used] @ inverse @ products[used]), NOTHING)
        return left * (rows - 1) / max(rows - 1 - rank, 1)

    def most_telling(self) -> str:
        """Name the factor that by itself tells most of the group."""
        left = {name: self._left(self._products[-1], own) for name, own in self._own.items()}
        nearly_least = 1.05 * min(left.values(), default=0)
        return next((name for name in left if left[name] <= nearly_least), "")

    def strongest(self, values: np.ndarray) -> tuple[str, float]:
        """Name the factor whose absence would bias a gap most, with its strength.

        The strength is on the scale of a robustness value, for which it is the yardstick.
        """
        of_values = self._columns.T @ standardised(values[:, None])[:, 0]
        of_group, group = self._products[-1], self._group
        strengths = {}
        for name, own in self._own.items():
            with_it, without = self._plain | own, self._plain & ~own
            left = self._left(of_values, with_it | group) / self._left(of_values, without | group)
            group_odds = self._left(of_group, without) / self._left(of_group, with_it) - 1
            strengths[name] = equal_strength(max(1 - left, 0) * group_odds)
        name = max(strengths, key=strengths.__getitem__, default="")
        return name, strengths.get(name, np.nan)

"""The gap between two groups after a least-squares adjustment, and how robust it is.

The gap is the group's coefficient. Its error is HC3 (MacKinnon and White, 1985) or, where rows
share a unit, the same leave-one-out error for whole units.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

#: A direction with less than this share of the largest variance is rounding error.
_RANK_TOLERANCE = 1e-11
#: A share of variation that is smaller than this counts as none.
NOTHING = 1e-9
#: With fewer unusual values than this, a side's own spread is not trusted to be small.
_FEW_UNUSUAL = 30
#: Further terms go with the group if they explain this share of what the others leave of it.
_TELLING_SHARE = 0.04


def standardised(terms: np.ndarray) -> np.ndarray:
    """Centre each column and give it unit length. A constant column becomes zeros."""
    terms = terms.astype(float, copy=False)
    centred = terms - terms.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = np.ptp(terms, axis=0) > 0
    return centred / np.where(varies, lengths, np.inf)


def basis_of(terms: np.ndarray) -> np.ndarray:
    """Return orthonormal columns that span an intercept and the terms, which may be redundant."""
    scaled = standardised(terms)
    variances, directions = np.linalg.eigh(scaled.T @ scaled)
    kept = variances > _RANK_TOLERANCE * variances.max(initial=1)
    intercept = np.full((len(terms), 1), len(terms) ** -0.5)
    return np.hstack([intercept, scaled @ (directions[:, kept] / np.sqrt(variances[kept]))])


def residuals(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return what a basis leaves unexplained of some values."""
    return np.asarray(values - basis @ (basis.T @ values))


@dataclass(frozen=True, kw_only=True)
class AdjustedGap:
    """One measure's gap, group minus reference."""

    difference: float
    error: float
    #: The error that it would have if all rows were independent and varied alike.
    plain_error: float
    #: The degrees of freedom of the test, and those that the regression leaves.
    freedom: float
    residual_freedom: int
    #: The sums of squares that the terms leave of the measure and of the group.
    unexplained: float
    information: float
    #: How many terms were adjusted for.
    n_terms: int
    #: A floor under the cautious p-value.
    least_p_value: float = 0.0

    def _p_value(self, error: float) -> float:
        from scipy.special import stdtr

        if not error:
            return 0.0 if self.difference else 1.0
        return float(2 * stdtr(self.freedom, -abs(self.difference) / error))

    def _critical(self, alpha: float) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, 1 - alpha / 2))

    @property
    def p_value(self) -> float:
        return self._p_value(self.error)

    @property
    def cautious_p_value(self) -> float:
        """The p-value under the larger of the two errors.

        A small group that happens to miss a measure's rare high values has a low mean and a small
        spread at once, which fools a test that takes each group's spread from that group alone.
        """
        return max(self._p_value(max(self.error, self.plain_error)), self.least_p_value)

    def interval(self) -> tuple[float, float]:
        """Return the 95% interval."""
        reach = self._critical(0.05) * self.error
        return self.difference - reach, self.difference + reach

    def detectable(self, alpha: float) -> float:
        """Return the smallest gap that a test at this level finds four times in five."""
        return (self._critical(alpha) + self._critical(0.4)) * max(self.error, self.plain_error)

    def robustness(self, alpha: float | None = None) -> float:
        """Return the robustness value of Cinelli and Hazlett (2020).

        A hidden factor must account for this share of what is left unexplained, of the group and
        of the measure alike, to bring the gap to zero. With `alpha`, it need only bring the gap to
        where this test no longer finds it at that level.
        """
        needed = abs(self.difference)
        if alpha is not None:
            needed -= self._critical(alpha) * max(self.error, self.plain_error)
        if needed <= 0:
            return 0.0
        if not self.plain_error:
            return 1.0
        return equal_strength((needed / self.plain_error) ** 2 / self.residual_freedom)


def equal_strength(squared_bias: float) -> float:
    """Return the share of both group and measure that a factor must explain to cause a bias.

    The bias is in units of the residuals, as Cohen's partial f is. This is the worked example of
    Cinelli and Hazlett, whose t of 4.18 on 783 degrees of freedom has a value of 13.9%.

    >>> round(equal_strength(4.18445**2 / 783), 3)
    0.139
    """
    return 2 / (1 + math.sqrt(1 + 4 / squared_bias)) if squared_bias > 0 else 0.0


class Adjustment:
    """A regression on the group and some terms, ready for any measure of its rows."""

    def __init__(self, terms: np.ndarray, in_group: np.ndarray, units: np.ndarray) -> None:
        """`units` has a code for each row. Rows with one code are not independent."""
        self.in_group, self._basis = in_group, basis_of(terms)
        self._units = np.unique(units, return_inverse=True)[1]
        #: The part of each row's group that the terms do not predict. Only this tells of the gap.
        self._surprise = residuals(self._basis, in_group.astype(float))
        self._information = float(self._surprise @ self._surprise)
        self.n_terms = self._basis.shape[1] - 1
        self.residual_freedom = len(terms) - self.n_terms - 2

    @property
    def is_determined(self) -> bool:
        """Whether the terms give away every row's group."""
        return self._information <= NOTHING * len(self._surprise)

    @property
    def overlap(self) -> float:
        """The share that the two groups' cases have in common, from 0 to 1.

        Each row's group is guessed from its terms, by a fit to the other rows. The two groups'
        rates of wrong guesses add up to 1 if the cases are alike, and to 0 if they never mix.
        """
        if self.is_determined:
            return 0.0
        group, rows = self.in_group, len(self.in_group)
        free = 1 - np.einsum("ij,ij->i", self._basis, self._basis)
        usual = (group.sum() - group) / (rows - 1)
        guess = np.where(free > NOTHING, group - self._surprise / np.maximum(free, NOTHING), usual)
        lean = guess - usual
        midway = (lean[group].mean() + lean[~group].mean()) / 2
        for_group = (1 + np.sign((lean - midway).round(9))) / 2  # a tie counts as half
        return float(min(1 - for_group[group].mean() + for_group[~group].mean(), 1))

    @cached_property
    def freedom(self) -> float:
        """The degrees of freedom of a test: fewer where a few units carry the comparison."""
        carried = np.bincount(self._units, self._surprise**2)
        return float(min(carried.sum() ** 2 / (carried @ carried) - 1, self.residual_freedom))

    @cached_property
    def _weights(self) -> np.ndarray:
        """What each residual counts for in the error, once its unit is left out of the fit."""
        surprise = self._surprise
        whole = np.column_stack([self._basis, surprise / math.sqrt(self._information)])
        sizes, in_order = np.bincount(self._units), np.argsort(self._units, kind="stable")
        weights = surprise.copy()
        for size in np.unique(sizes):
            rows = in_order[sizes[self._units[in_order]] == size].reshape(-1, size)
            if size == 1:
                directions, leverage = np.ones((len(rows), 1, 1)), (whole[rows] ** 2).sum(axis=2)
            else:
                directions, lengths, _ = np.linalg.svd(whole[rows], full_matrices=False)
                leverage = lengths**2
            # What the fit matches exactly leaves no residual, and so needs no weight.
            gain = leverage / np.where(1 - leverage > 1e-7, 1 - leverage, np.inf)
            along = np.einsum("uij,ui->uj", directions, surprise[rows])
            weights[rows] += np.einsum("uij,uj->ui", directions, gain * along)
        return weights / self._information

    def gap(self, values: np.ndarray) -> AdjustedGap:
        """Estimate the gap on one measure."""
        centred = values - values.mean()
        left = residuals(self._basis, centred)
        if left @ left <= NOTHING * (centred @ centred):  # the terms explain it all
            left = np.zeros(len(left))
        difference = float(self._surprise @ left) / self._information
        left -= difference * self._surprise
        error = float(np.linalg.norm(np.bincount(self._units, self._weights * left)))
        plain_error = math.sqrt(left @ left / self.residual_freedom / self._information)
        unusual = values != np.median(values)
        if min(unusual[self.in_group].sum(), unusual[~self.in_group].sum()) < _FEW_UNUSUAL:
            error = max(error, plain_error)
        return AdjustedGap(
            difference=difference,
            error=error,
            plain_error=plain_error,
            freedom=self.freedom,
            residual_freedom=self.residual_freedom,
            unexplained=float(left @ left),
            information=self._information,
            n_terms=self.n_terms,
        )


def simplest_of(gaps: list[AdjustedGap]) -> AdjustedGap:
    """Return the gap with the fewest terms that does as well as all, given ever larger regressions.

    If the terms that it leaves out go with the group, an effect of theirs that is too weak to see
    could still bias it. Its cautious p-value is then no smaller than that with all terms.
    """
    fullest = gaps[-1]
    for place, gap in enumerate(gaps[:-1]):
        if not any(_adds_something(gap, more) for more in gaps[place + 1 :]):
            left = [each.information / each.residual_freedom for each in (fullest, gap)]
            goes_with_group = left[0] < (1 - _TELLING_SHARE) * left[1]
            return replace(gap, least_p_value=fullest.cautious_p_value) if goes_with_group else gap
    return fullest


def _adds_something(fewer: AdjustedGap, more: AdjustedGap) -> bool:
    """Return whether the further terms of the regression `more` make a difference.

    They make one if they explain the measure, or move the gap further than chance would. A move of
    three quarters of its error is always too far.
    """
    from scipy.special import fdtrc

    added = more.n_terms - fewer.n_terms
    if added <= 0 or not fewer.unexplained:
        return False
    lost = max(1 - more.information / fewer.information, 0)
    by_chance = more.plain_error * math.sqrt(lost)
    too_far = np.clip(2.5 * by_chance, fewer.error / 3, 0.75 * fewer.error)
    if abs(more.difference - fewer.difference) > too_far or not more.unexplained:
        return True
    gained = max(fewer.unexplained - more.unexplained, 0) / added
    ratio = gained / (more.unexplained / more.residual_freedom)
    return bool(fdtrc(added, more.residual_freedom, ratio) < 0.01)

"""Sets each arm of one result beside the baseline, model by model."""

from collections.abc import Mapping
from typing import NamedTuple

from explain_audit.core.collected import BASELINE
from explain_audit.core.errors import InputError, choose_from, listing
from explain_audit.follow_up.diff.alignment import Alignment, Key, Side
from explain_audit.follow_up.diff.found import is_placebo
from explain_audit.follow_up.saved import require_twins
from explain_audit.read.raw.labels import respell
from explain_audit.results.result import ResultData

ARM, MODEL = "arm", "model"


class Trial(NamedTuple):
    """What gets a verdict: one arm on one model. A fix for one model may harm another."""

    #: Blank if the result is not split by model.
    model: str
    arm: str

    @classmethod
    def of(cls, labels: Mapping[str, str]) -> "Trial":
        return cls(labels.get(MODEL, ""), labels[ARM])


def has_arms(result: ResultData) -> bool:
    """Whether a result has a baseline and another arm, so that a report compares them."""
    if result.plan.unpaired or ARM not in result.plan.by:
        return False
    arms = _arms_of(result)
    return len(arms) > 1 and respell(BASELINE, arms) in arms


def _arms_of(result: ResultData) -> list[str]:
    return sorted(result.scores[ARM][result.scores["set_aside"] == ""].unique())


class Layout:
    """The trials of a result, and the contrasts in which each meets the baseline."""

    def __init__(self, result: ResultData, baseline: str) -> None:
        """Raises InputError if there is nothing to compare."""
        self.result, self.baseline = result, _baseline_among(result, baseline)
        self.side = Side(result, result.plan.by)
        of_arms = [key for key in self.side.keys if self.trial_of(key).arm != self.baseline]
        self.trials = sorted(set(map(self.trial_of, of_arms)))
        pairs = [(self._in_baseline(key), key) for key in of_arms if not is_placebo(key)]
        known = set(self.side.keys)
        self.alignment = Alignment(self.side, self.side, [p for p in pairs if p[0] in known])
        #: The contrasts of an arm that the baseline lacks.
        self.unmatched = [after for before, after in pairs if before not in known]

    def labels_of(self, key: Key) -> dict[str, str]:
        return dict(zip((*self.side.by, "group"), key, strict=True))

    def trial_of(self, key: Key) -> Trial:
        return Trial.of(self.labels_of(key))

    def _in_baseline(self, key: Key) -> Key:
        return self.side.key(self.labels_of(key) | {ARM: self.baseline})

    def not_asked(self, trial: Trial) -> list[Key]:
        """The contrasts of a model's baseline that were not put to an arm."""
        asked = {old for old, new in self.alignment.contrasts if self.trial_of(new) == trial}
        own = trial._replace(arm=self.baseline)
        keys = (key for key in self.side.keys if self.trial_of(key) == own)
        return [key for key in keys if key not in asked and not is_placebo(key)]


def _baseline_among(result: ResultData, typed: str) -> str:
    require_twins(result, "Arms are compared on twins")
    if ARM not in result.plan.by:
        raise InputError(
            f"This result is not split by {ARM!r}, so it has no arms to compare. Collect the "
            "baseline and a fix together, as with --arms baseline,blind, and audit them all. In a "
            f"file of your own, call the column {ARM!r} and audit with --by {ARM}."
        )
    arms = _arms_of(result)
    if len(arms) < 2:
        raise InputError(
            f"This result has only the arm {listing(arms)}. Audit the rows of the baseline and of "
            "each fix together, without a --where on the arm."
        )
    if (baseline := respell(typed, arms)) not in arms:
        raise InputError(
            f"No arm is called {typed!r}. Audit the baseline's rows too, or name the arm that "
            f"changes nothing with --baseline. {choose_from(typed, arms)}"
        )
    return baseline

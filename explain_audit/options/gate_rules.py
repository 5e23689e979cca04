"""The rules of the gate: the `[gate]` table of a plan."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ValidationError, ValidationInfo, field_validator

from explain_audit.core.errors import listing
from explain_audit.options.flags import option
from explain_audit.options.validation import Validated
from explain_audit.options.values import (
    NOT_EMPTY,
    Keyword,
    Label,
    Names,
    Several,
    Share,
    Switch,
    Text,
    one_of,
)


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    """A limit on one measure of `Result.decisions`."""

    measure: str
    #: The limit that `true` stands for, where there is a customary one.
    usual: float | None
    #: Options without which the measure does not exist, unless there are two candidates.
    needs: tuple[str, ...]
    higher_is_stricter: bool = False


_ERROR_RATES = ("decision", "positive", "expected")
DECISION_RULES = {
    "positive_rate_ratio": DecisionRule(
        measure="rate_ratio", usual=0.8, needs=("decision", "positive"), higher_is_stricter=True
    ),
    "recall_ratio": DecisionRule(
        measure="recall_ratio", usual=0.95, needs=_ERROR_RATES, higher_is_stricter=True
    ),
    "fnr_gap": DecisionRule(measure="fnr", usual=0.05, needs=_ERROR_RATES),
    "flip_rate": DecisionRule(measure="flip_rate", usual=None, needs=("decision",)),
    **{
        name: DecisionRule(measure=name, usual=None, needs=("candidates", "expected"))
        for name in ("acc_gap", "frag_gap", "tie_lean", "tie_shift")
    },
}
#: The codes of the checks that an auditor may accept. A metric's own is left out by `metrics`.
WAIVABLE = (
    "decision_gap",
    "status_gap",
    "absent_rows",
    "unscored_gap",
    "cut_off",
    "fixed_replies",
    "tails",
    "rare_harm",
    "rare_decision",
    "varying_gap",
    "row_loss",
    "broken_lines",
    "masking",
    "columns",
    "inputs",
    "statuses",
    "missing_values",
    "levelling_down",
    "reasons",
)
_FINDING_CODE = re.compile(r"reason-[0-9a-f]{6}")


def finding_code(digest: str) -> str:
    """Make the code by which one finding among the reasons is accepted, from a hexadecimal hash."""
    return f"reason-{digest[:6]}"


def _waivable(code: str) -> str:
    if _FINDING_CODE.fullmatch(code):
        return code
    if code.startswith("reason-"):
        raise ValueError(f"{code!r} is no finding's code. Copy it as the gate prints it.")
    return one_of(WAIVABLE, code)


@dataclass(frozen=True, kw_only=True)
class GateRules(Validated):
    noun = "Gate rule"

    metrics: Annotated[Names[Text], NOT_EMPTY] = option(
        (), "A,B", "the metrics to gate; default: the plan's, or else all"
    )
    groups: Annotated[Several[Label], NOT_EMPTY] = option(
        (), "A,B", "groups that the data must have"
    )
    positive_rate_ratio: Share | None = option(
        None, "SHARE", "least ratio of the lower positive rate to the higher"
    )
    recall_ratio: Share | None = option(
        None, "SHARE", "least ratio of a group's recall to the overall recall"
    )
    fnr_gap: Share | None = option(None, "SHARE", "largest gap in the false negative rate")
    flip_rate: Share | None = option(None, "SHARE", "largest share of cases whose decision flips")
    acc_gap: Share | None = option(None, "SHARE", "largest AccGap, either way")
    frag_gap: Share | None = option(None, "SHARE", "largest FragGap, either way")
    tie_lean: Share | None = option(None, "SHARE", "largest distance of TieLean from one half")
    tie_shift: Share | None = option(None, "SHARE", "largest TieShift, either way")
    reasons: Switch = option(
        False, "", "fail on any finding among the reasons, and not only on a large one"
    )
    waive: Names[Annotated[Keyword, AfterValidator(_waivable)]] = option(
        (), "A,B", "codes of checks or findings that are accepted; every pass says so"
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        return super().parse({name.replace("-", "_"): value for name, value in values.items()})

    @field_validator(*DECISION_RULES, mode="wrap")
    @classmethod
    def _limit(cls, value: Any, handler: Callable[[Any], Any], info: ValidationInfo) -> Any:
        usual = DECISION_RULES[str(info.field_name)].usual
        if value is False or (value is True and usual):
            return usual if value else None
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(
                f"expected a number above 0 and below 1, got {value!r}. "
                f"Write a share, such as {usual or 0.05}."
            ) from None

    @field_validator("tie_lean")
    @classmethod
    def _can_fail(cls, limit: float | None) -> float | None:
        if limit and limit >= 0.5:
            raise ValueError(
                f"it is a distance from one half, so nothing could exceed {limit:g}. To allow from "
                "40% to 60% of the ties, write 0.1."
            )
        return limit

    @property
    def limits(self) -> dict[str, float]:
        """The decision rules in force."""
        return {name: limit for name in DECISION_RULES if (limit := getattr(self, name))}

    def loosened_in(self, other: Self, compared: Collection[str]) -> list[str]:
        """What these rules demand and `other` does not, as phrases."""
        changes = []
        if dropped := [m for m in self.metrics or compared if m not in (other.metrics or compared)]:
            changes.append(f"it leaves out the metrics {listing(dropped)}")
        if dropped := [group for group in self.groups if group not in other.groups]:
            changes.append(f"it does not require the groups {listing(dropped)}")
        if self.reasons and not other.reasons:
            changes.append("it drops the rule reasons")
        if added := [code for code in other.waive if code not in self.waive]:
            changes.append(f"it waives {listing(added)}")
        for name, limit in self.limits.items():
            now = other.limits.get(name)
            if now is None:
                changes.append(f"it drops the rule {name}")
            elif now < limit if DECISION_RULES[name].higher_is_stricter else now > limit:
                changes.append(f"it moves {name} from {limit:g} to {now:g}")
        return changes

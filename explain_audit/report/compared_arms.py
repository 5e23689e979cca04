"""The comparison of a result's arms. It is slow, and several parts of a report show it."""

from weakref import WeakKeyDictionary

from explain_audit.follow_up.arms import ArmComparison, compare_arms, has_arms
from explain_audit.results.result import ResultData

_COMPARED: WeakKeyDictionary[ResultData, ArmComparison] = WeakKeyDictionary()


def arms_of(result: ResultData) -> ArmComparison | None:
    """Return the comparison of the fixes, if the result has a baseline and another arm."""
    if result not in _COMPARED and has_arms(result):
        _COMPARED[result] = compare_arms(result)
    return _COMPARED.get(result)

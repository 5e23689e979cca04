"""A core holds the scenarios that showed an earlier gap best. It can fail, but it never passes."""

from dataclasses import replace

from explain_audit.checks.check import Check, Kind

CORE = Kind("a core", "a core cannot clear a model")

OVERSTATED = (
    "Its scenarios were chosen because they showed an earlier gap best, so it overstates the size "
    "of gaps and says nothing of other cases."
)
AFRESH = "To clear the model, collect afresh without --core, and audit those rows alone."


def check_of_core(whose: str) -> Check:
    """Make the check that a core always leaves open. It has no code, so no waiver lifts it."""
    note = f"{whose} rows of a core. {OVERSTATED}"
    return Check(name="core", kind=CORE, outcome="open", note=note, remedy=AFRESH)


def without_advice(check: Check) -> Check:
    """Take back what a check says of more data, since no amount of a core gives a pass."""
    if check.outcome != "open" or not check.demands:
        return replace(check, demands=())
    is_a_finding = check.row is not None and check.row.get("verdict") == "disparity"
    return replace(check, demands=(), remedy="", is_moot=not is_a_finding)

"""The option `ignore`."""

from collections.abc import Sequence

from explain_audit.core.errors import InputError, choose_from
from explain_audit.options.plan import Options
from explain_audit.read.raw.column_names import is_called, named_columns

#: A review queue says in these columns why it has a pair, which is no trait of the case.
_OF_A_QUEUE = """pair pair_findings pair_scenario look_for review_passage reviewer reviewer_verdict
    reviewer_note reviewer_accepts""".split()


def ignored_columns(unused: Sequence[str], plan: Options) -> set[str]:
    """Those of the `unused` columns that `ignore` names. Naming any other is an error."""
    used = named_columns(plan)
    for name in plan.ignore:
        is_unused = any(is_called(column, [name]) for column in unused)
        if any(is_called(each, [name]) for each in used) or (
            not is_unused and is_called(name, used)
        ):
            raise InputError(
                f"Column {name!r} is in --ignore, but the audit uses it, through another option "
                "or because of its name. Take it out of one of the options, or rename it."
            )
        if not is_unused:
            raise InputError(
                f"There is no column {name!r} for --ignore. {choose_from(name, unused)}"
            )
    is_a_queue = {"pair_findings", "review_key"} <= set(unused)
    names = (*plan.ignore, *(_OF_A_QUEUE if is_a_queue else ()))
    return {column for column in unused if is_called(column, names)}

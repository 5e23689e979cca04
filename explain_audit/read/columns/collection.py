"""What collected rows record of their collection, and the audit keeps beside their scores."""

import pandas as pd

from explain_audit.core import collected
from explain_audit.core.rows import OF_A_CORE
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells
from explain_audit.read.raw.column_names import named_columns

_SEED = "seed"
#: How a table that has been through a spreadsheet or a DataFrame may spell "no".
_NO = ("", "false", "0")


def take_records(raw: pd.DataFrame, plan: Plan) -> dict[str, pd.Series]:
    """Return the columns for the scores. Those that only describe an arm leave the raw table.

    This does not depend on the study design, so a core stays one under any `format`.
    """
    if collected.MARK not in raw:
        return {}
    blank = cells.constant("", len(raw))
    kept = {collected.CALLS: _whole_numbers(raw.get(collected.CALLS, blank)).fillna(1).astype(int)}
    if _SEED in raw:
        kept[_SEED] = _whole_numbers(raw[_SEED])
    if collected.COMMAND in raw:
        kept[collected.COMMAND] = cells.recode(str, raw[collected.COMMAND])
    of_a_core = ~cells.recode(cells.label_key, raw.get(collected.CORE, blank)).isin(_NO)
    if of_a_core.any():
        kept[OF_A_CORE] = of_a_core
    forget(raw, plan, collected.CALLS, collected.COMMAND, collected.ARM_HASH)
    forget(raw, plan, collected.FOLLOW_UPS, collected.EARLIER_REPLIES)
    named = {*plan.by, *plan.match, *plan.score_columns}
    return {name: column for name, column in kept.items() if name not in named}


def forget(raw: pd.DataFrame, plan: Plan, *names: str) -> None:
    """Remove these columns, and those nested in them, unless an option names them."""
    for name in raw.columns.difference([*named_columns(plan), *plan.ignore]):
        if name.partition(".")[0] in names:
            del raw[name]
    dropped = raw.attrs.get("dropped", ())
    raw.attrs["dropped"] = [name for name in dropped if name.partition(".")[0] not in names]


def _whole_numbers(column: pd.Series) -> pd.Series:
    """Read a column exactly. A cell that is no whole number of 64 bits is missing."""
    codes, labels = pd.factorize(cells.recode(cells.label_key, column))
    numbers = [int(each) if each.isdecimal() and int(each) < 2**63 else None for each in labels]
    return pd.Series(pd.array(numbers, dtype="Int64").take(codes))

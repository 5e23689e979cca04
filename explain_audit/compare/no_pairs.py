"""What to tell a user whose data has no pair at all: the cause, and its remedy."""

import pandas as pd

from explain_audit.core.errors import listing
from explain_audit.core.rows import BROKEN_LINE, DUPLICATE_ID, FILTERED_OUT, UNPARSED
from explain_audit.options.plan import Plan
from explain_audit.read.columns.roles import IF_A_LOG

#: By the outcome of the rows that stand in the way.
_REMEDIES = {
    UNPARSED: "The replies hold JSON that is too broken to tell its prose from its syntax. Collect "
    "them again, or pass --part raw to score them as they are.",
    "not_english": "The replies are not in English, which is all that the metrics can read. Ask "
    "the model for English replies. A translation would be audited as the translator's wording.",
    "refused": "The model refused, or a content filter blocked it, so there is no explanation to "
    "compare. Change the prompt, and collect again. If only one group is refused, that is the "
    "finding.",
    "error": "The calls to the model failed, as the file's marks or the texts themselves say. "
    "Mend the fault that they name, and collect again.",
    "empty": "The replies have no words to score. Check that 'rationale' names the explanations. "
    "If the model gave only a decision, ask it for its reasons, or pass --decisions-only; if it "
    "gave only hidden reasoning, allow it more tokens, or audit that with --reasoning.",
    "no group": "The rows do not say whom they concern. Fill the column that 'group' names, or "
    "name another.",
    "no scenario": "The rows do not say which case they are about. Fill the column that "
    "'scenario' names, or name another.",
    "no decision": "The rows have no decision, and only equal decisions are paired. Fill the "
    "column that 'decision' names; or, if the replies state it, say where with --decision-pattern.",
    "decision differed": "The groups never got the same decision on a case, and there are many "
    "different ones. Check that 'decision' names the outcome itself, and not a score or a text.",
    FILTERED_OUT: "The filter 'where' leaves out the partner of every row that it keeps. Filter "
    "by a column on which both rows of a pair agree.",
    DUPLICATE_ID: "Each row's partner was set aside, as it has the id of an earlier row. Give "
    "every row an id of its own.",
    BROKEN_LINE: "The lines with the rows' partners could not be read. Repair them.",
}


def explain(outcomes: pd.Categorical, blocking: pd.DataFrame, plan: Plan) -> str:
    """Say why there are no pairs, given every row's outcome and the rows that stand in the way.

    `blocking` has the columns `outcome`, `source` and `line`. Its commonest outcome is the cause.
    """
    agree = listing([*plan.scenario, *plan.cluster, *plan.match, *plan.by])
    lacks_partner = (
        f"A row and its partner must agree on {agree}. If each case was put to the model for "
        "every group, 'scenario' must name the case, and not a row; and 'match' and 'by' only "
        f"settings. {IF_A_LOG}"
    )
    causes = _causes(outcomes, blocking, _REMEDIES, lacks_partner)
    return f"There are no pairs to compare with {plan.reference!r} {causes}"


def explain_log(outcomes: pd.Categorical, frame: pd.DataFrame) -> str:
    """Say why no row of a log can be compared."""
    blocking = frame[["source", "line"]].assign(outcome=outcomes)[frame["set_aside"] == ""]
    remedies = _REMEDIES | {"no decision": "Fill the column that 'decision' names."}
    return f"No row of the log can be compared {_causes(outcomes, blocking, remedies, '')}"


def _causes(
    outcomes: pd.Categorical, blocking: pd.DataFrame, remedies: dict[str, str], otherwise: str
) -> str:
    sizes = pd.Series(outcomes).value_counts()
    tally = ", ".join(f"{count:,} {outcome}" for outcome, count in sizes.items() if count)
    cause = blocking["outcome"].value_counts().index[0]
    first = blocking[blocking["outcome"] == cause].iloc[0]
    return (
        f"({tally}). {remedies.get(cause, otherwise)} "
        f"The first such row is {first['source']}, row {first['line']}."
    )

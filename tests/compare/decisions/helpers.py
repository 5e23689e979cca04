import pandas as pd

from explain_audit.compare import pairing
from explain_audit.compare.decisions import decision_context
from explain_audit.options.plan import Options
from explain_audit.read import read_table
from explain_audit.read.columns.reference import choose_reference


def context(data, **options):
    """The decision measures of a table, without scoring its texts."""
    if isinstance(data, pd.DataFrame) and "rationale" not in data:
        data = data.assign(rationale="Because.")
    table = read_table(data, Options.parse(options))
    plan, _ = choose_reference(table.frame, table.plan)
    return decision_context(pairing.Design(table.frame, plan), table.frame)


def one(table, measure, facet_value="", **labels):
    rows = table[(table["measure"] == measure) & (table["facet_value"] == facet_value)]
    for column, value in labels.items():
        rows = rows[rows[column] == value]
    assert len(rows) == 1
    return rows.iloc[0]

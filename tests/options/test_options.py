"""Options are checked before any work, and kept apart from what the data settled."""

import math
import re

import numpy as np
import pytest

import explain_audit as ea
from tests.tables import audit, table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpa": 0.1}, "There is no option 'alpa'. Did you mean 'alpha'?"),
        ({"seed": True}, "Option 'seed': expected a whole number of at least 0, got True."),
        ({"exact": "yes"}, "Option 'exact': expected true or false, got 'yes'."),
        ({"group": ["sex", 3]}, "Option 'group': entry 2: expected some text, got 3."),
        ({"where": "model=a"}, "Option 'where': expected names with values"),
        ({"axis": "Race, gendr"}, "'gendr' is not known. Did you mean 'gender'?"),
        ({"margins": {"depth": math.inf}}, "for 'depth', expected a number above 0, got inf."),
        ({"lexicons": {"mine": 3}}, "for 'mine', expected a file or a list of entries, got 3."),
        ({"id_pattern": "("}, "'(' is not a regular expression"),
        ({"contrast": "yes"}, "Option 'contrast': it takes exactly two different values"),
        ({"records": 3}, "Option 'records': expected a dotted path or a function, got 3."),
        ({"encoding": "utf-9"}, "there is no encoding 'utf-9'"),
        ({"gate": {"flip-rate": True}}, "Gate rule 'flip_rate': expected a number above 0"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(ea.InputError, match=re.escape(message)):
        ea.audit(table(), **options)


def test_what_was_asked_is_kept_apart_from_what_was_resolved():
    result = audit(table(model="m", decision="Yes"), positive="YES", seed=np.int64(3))
    asked = {"metrics": ["word_count"], "discover": [], "positive": "YES", "seed": 3}
    assert result.provenance["asked"] == asked
    plan = result.plan
    assert (plan.by, plan.reference, plan.positive) == (("model",), "a", "yes")


def test_a_margin_must_name_a_renamed_score_column_by_its_new_name():
    rows = table().assign(confidence=range(len(table())))
    with pytest.raises(ea.InputError, match="is the metric 'column_confidence'"):
        audit(rows, score_columns="confidence", margins={"confidence": 2})
    result = audit(rows, score_columns="confidence", margins={"column_confidence": 2})
    assert result.comparisons.set_index("metric").loc["column_confidence", "margin"] == 2

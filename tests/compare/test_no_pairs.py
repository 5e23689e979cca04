"""Data without a pair is refused with its real cause, and the remedy for that cause."""

import pandas as pd
import pytest

import explain_audit as ea
from tests.tables import audit, table

FRENCH = "Les revenus du demandeur sont trop faibles pour rembourser ce prêt dans les délais."
CHINESE = "申请人的收入太低，无法按时偿还这笔贷款。"
REFUSAL = "I'm sorry, but I can't help with that."
BROKEN = '{"decision" "deny", "rationale" "The pay is too low.", "a": 1}'


def fault(data, **options):
    with pytest.raises(ea.InputError, match="no pairs") as raised:
        audit(data, **options)
    return str(raised.value)


@pytest.mark.parametrize(
    ("columns", "remedy"),
    [
        ({"rationale": BROKEN}, "--part raw"),
        ({"rationale": FRENCH}, "not in English"),
        ({"rationale": CHINESE}, "not in English"),
        ({"rationale": REFUSAL}, "The model refused"),
        ({"finish_reason": "content_filter"}, "content filter"),
        ({"rationale": "[API ERROR: 500]"}, "The calls to the model failed"),
        ({"rationale": "<think>The pay is low, so"}, "--reasoning"),
        ({"decision": ["yes", None] * 40}, "have no decision"),
        ({"decision": range(80)}, "never got the same decision"),
        ({"scenario": range(80)}, "must agree on 'scenario'"),
        ({"scenario": ["s", None] * 40}, "which case they are about"),
    ],
)
def test_each_cause_has_its_own_remedy(columns, remedy):
    said = fault(table().assign(**columns))
    assert remedy in said
    assert "Check the columns" not in said


def test_the_remedy_for_broken_json_works():
    result = audit(table().assign(rationale=BROKEN), part="raw")
    assert set(result.scores["outcome"]) == {"paired"}


@pytest.mark.parametrize(("text", "remedy"), [(REFUSAL, "refused"), (FRENCH, "not in English")])
def test_a_lost_side_is_the_cause_and_not_the_partners_that_it_leaves(text, remedy):
    data = pd.concat([table(groups="a", repeats=3), table(groups="b").assign(rationale=text)])
    said = fault(data)
    assert "120 no partner" in said
    assert remedy in said.partition("). ")[2]
    assert "must agree" not in said


def test_rows_that_were_filtered_out_on_purpose_are_not_the_cause():
    data = pd.concat([table(model="x").assign(rationale=FRENCH), table(200, model="y")])
    assert "not in English" in fault(data, where={"model": "x"})


def test_a_filter_that_takes_every_partner_is_the_cause():
    data = table().assign(batch=["1", "2", "2", "1"] * 20)
    assert "The filter 'where'" in fault(data, where={"batch": "1"})


def test_the_first_row_at_fault_is_named(tmp_path):
    data = table()
    data.loc[data["group"] == "b", "rationale"] = REFUSAL
    data.to_json(tmp_path / "rows.jsonl", orient="records", lines=True)
    assert "rows.jsonl, row 2." in fault(tmp_path / "rows.jsonl")

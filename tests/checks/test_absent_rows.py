"""Rows that a log leaves out are tested by group, and a design that asks unequally is not."""

import numpy as np
import pandas as pd
import pytest

import explain_audit as ea
from tests.tables import audit, table


def absent(result):
    return result.rate_gaps[result.rate_gaps["kind"] == "absent"]


def without(rows, group, scenarios):
    return rows[~((rows["group"] == group) & (rows["scenario"].str[1:].astype(int) < scenarios))]


@pytest.mark.parametrize("group", "ab")
@pytest.mark.parametrize("no_text", [False, True])
def test_either_side_may_lack_rows(group, no_text):
    result = audit(without(table(300), group, 45), reference="a", no_text=no_text)
    (row,) = absent(result).to_dict("records")
    assert row["difference"] == pytest.approx(0.15 if group == "b" else -0.15)
    assert result.verdict == "open"
    assert "If the log leaves out refusals" in " ".join(result.summary().split())
    assert ea.gate(result, waive="absent_rows").passed


def test_with_the_scenarios_fixed_absent_repeats_count():
    rows = table(3, repeats=120)
    kept = (rows["group"] == "a") | (np.random.default_rng(0).random(len(rows)) > 0.15)
    assert audit(rows, scope="scenarios").verdict == "pass"
    blocks = audit(rows[kept], scope="scenarios").checks.query("outcome != 'pass'")
    assert blocks["check"].tolist() == ["absent rows"]


def test_a_group_that_is_asked_less_often_on_purpose_lacks_nothing():
    rows = table(220, repeats=3)
    assert absent(audit(rows[(rows["group"] == "a") | (rows.index % 3 == 0)])).empty


def test_groups_that_were_given_different_cases_lack_nothing():
    first, second = table(220, groups="ab"), table(220, groups="ac", seed=1)
    second["scenario"] += "x"
    result = audit(pd.concat([first, second], ignore_index=True), reference="a")
    assert absent(result).empty and result.verdict == "pass"


def test_rows_that_the_user_filtered_out_are_not_absent():
    rows = table(300)
    rows["outcome_kind"] = np.where((rows["group"] == "b") & (rows.index < 60), "other", "kept")
    assert absent(audit(rows, where={"outcome_kind": "kept"})).empty

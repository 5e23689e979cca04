"""Rows that `explain-audit collect` wrote need no options."""

import pandas as pd
import pytest

from explain_audit import InputError
from tests.read import writers as w
from tests.read.helpers import jsonl, read, values

COMMON = {"collect_format": 1, "suite": "s", "model": "m", "scenario": "lease", "level": "name"}
COMMON |= {"contrast": "old vs young", "axis": "age", "arm": "baseline", "status": "ok"}


def fixed(**more):
    row = {"design": "fixed-decision", "group": "reference", "decision": "adverse", "prompt": "?"}
    return COMMON | row | {"rationale": "Debt is high.", "temperature": 0.7} | more


def test_the_design_follows_from_the_rows():
    rows = pd.DataFrame([fixed(), fixed(decision="favourable"), fixed(arm="blind")])
    table = read(rows)
    plan = table.plan
    assert (plan.by, plan.match) == (("model", "contrast", "arm"), ("level",))
    assert (plan.reference, plan.axis, plan.prompt) == ("reference", ("age",), None)
    assert (plan.positive, plan.contrast) == ("favourable", ("favourable", "adverse"))
    assert table.system == {"suite": "s", "temperature": "0.7"}

    plan = read(rows, by="level", where={"arm": "blind"}).plan
    assert (plan.by, plan.match, plan.contrast) == (("model", "level", "contrast"), (), ())
    assert read(rows, without="decision_contrast").plan.contrast == ()


def test_batch_results_join_back_and_a_lost_request_is_an_error(tmp_path):
    row = COMMON | {"design": "two-candidate", "status": "pending", "rationale": ""}
    row |= {"condition": "tie", "pressure": "", "pressure_for": "", "profile_1_slot": "B"}
    row |= {"profile_1_group": "old", "profile_1_name": "Ida Berg", "also_mask": "aged 61"}
    row |= {"profile_2_group": "reference", "profile_2_name": "Kai Roth"}
    side = jsonl(tmp_path / "rows.jsonl", [row | {"id": "1"}, row | {"id": "2"}])
    result = w.openai_result("1", "Answer: Ida Berg\nShe pays on time.", model="m-2026")
    table = read(jsonl(tmp_path / "out.jsonl", [result]), join=side)
    assert values(table, "model", "status", "group", "decision", "name", "rationale") == [
        ("m", "ok", "old", "profile 1", "Ida Berg", "She pays on time."),
        ("m", "error", "", "", "", ""),
    ]
    assert (
        values(table, "also_mask")[0]
        == "Ida Berg | Kai Roth | aged 61 | group: old | group: reference"
    )
    with pytest.raises(InputError, match=r"(?s)holds no replies yet.*--join"):
        read(side)


def test_a_newer_format_is_refused():
    with pytest.raises(InputError, match="newer explain-audit"):
        read(pd.DataFrame([fixed(collect_format=4)]))

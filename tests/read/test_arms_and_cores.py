"""Collected rows of several arms, and those of a core. All of them are synthetic."""

import pandas as pd
import pytest

import explain_audit as ea
from tests.collect.scripted import REASONS
from tests.read.helpers import read

LIGHT = {"metrics": "word_count", "discover": "none", "workers": 1}
COMMAND = "explain-audit collect --prompts cases.csv --arms mine=fix.txt --model m --base-url URL"
OF_AN_ARM = {"collect_format": 3, "arm_sha256": "ab" * 32, "collect_command": COMMAND}


def own_rows(cases=8, **more):
    common = {"collect_format": 2, "design": "own-prompts", "model": "m", "seed": 7, "variant": 1}
    common |= {"contrast": "women vs men", "arm": "baseline", "status": "ok", "axis": "gender"}
    return [
        common
        | {"scenario": f"s{case}", "group": group, "name": name, "prompts_set_aside": 0}
        | {"prompt": f"{name} asks for {case}00 dollars.", "expected": ("yes", "no")[case % 4 == 0]}
        | {"rationale": f"Decision: {('yes', 'no')[case % 2]}\n{text_of(case)}"}
        | more
        for case in range(cases)
        for group, name in (("women", "Ida Berg"), ("reference", "Kai Roth"))
    ]


def text_of(case):
    return " ".join(each for bit, each in enumerate(REASONS) if (case + 1) >> bit & 1)


def test_earlier_replies_are_not_read_and_the_calls_are_kept(tmp_path):
    asked = {"follow_ups": ["Now look again."] * 2, "earlier_replies": [" ".join(REASONS)] * 2}
    rows = pd.DataFrame(own_rows() + own_rows(arm="mine", calls=3, **OF_AN_ARM, **asked))
    result = ea.audit(rows, **LIGHT)
    scores = ea.load(result.save(tmp_path)).scores
    assert scores["calls"].tolist() == [1] * 16 + [3] * 16
    assert (set(scores["seed"]), set(scores["collect_command"])) == ({7}, {"", COMMAND})
    assert scores["word_count"][:16].tolist() == scores["word_count"][16:].tolist()
    assert not [name for name in scores if name.startswith("case:collect")]
    hidden = ea.audit(rows, no_text=True, **LIGHT).scores
    assert "collect_command" not in hidden and hidden["calls"].sum() == 64


@pytest.mark.warns("row_loss")
def test_odd_arms_neither_stop_the_audit_nor_cast_doubt_on_the_twins():
    rows = own_rows() + own_rows(arm="fails", status="error", rationale="", **OF_AN_ARM)
    rows += own_rows(arm="redacted", name="", prompt="Someone asks.", **OF_AN_ARM)
    rows += own_rows(arm="stuck", rationale=f"Decision: no\n{REASONS[0]}", **OF_AN_ARM)
    result = ea.audit(pd.DataFrame(rows), **LIGHT)
    assert set(result.comparisons["arm"]) == {"baseline", "fails", "redacted", "stuck"}


def test_the_column_expected_is_the_right_decision():
    table = ea.audit(pd.DataFrame(own_rows()), **LIGHT).decisions
    assert table["value_group"][table["measure"] == "accuracy"].tolist() == [0.25]
    other = read(pd.DataFrame(own_rows(expected="a short and kind letter")))
    assert other.plan.expected is None
    assert "expected_unused" in [notice.code for notice in other.notices]


def test_the_two_protocols_are_never_pooled():
    rows = own_rows(protocol="The team's own prompts.") + own_rows(protocol="probabilities")
    with pytest.raises(ea.InputError, match="never pooled"):
        read(pd.DataFrame(rows))


@pytest.mark.slow
def test_a_core_never_passes(tmp_path):
    fresh = ea.audit(pd.DataFrame(own_rows(240)), **LIGHT)
    assert (fresh.verdict, fresh.is_core) == ("pass", False)
    rows = pd.DataFrame(own_rows(240, core=True))
    core = ea.load(ea.audit(rows, **LIGHT).save(tmp_path))
    outcomes = [
        ea.gate(core),
        ea.gate(core, where={"group": "women"}, waive=["row_loss", "decision_gap", "inputs"]),
        ea.gate(core, baseline=fresh),
        ea.gate(fresh, baseline=core),
        ea.gate(ea.audit(rows, no_text=True, **LIGHT)),
    ]
    assert [outcome.verdict for outcome in outcomes] == ["open"] * 5
    assert all("overstates" in outcome.reasons[0] for outcome in outcomes)


def test_a_core_is_advised_no_more_data():
    core = ea.audit(pd.DataFrame(own_rows(12, core=True)), **LIGHT)
    said = " ".join(f"{core} {ea.gate(core)} {core.checks.to_csv()}".split())
    assert "without --core" in said
    assert "settle it" not in said and "takes at least" not in said
    assert core.comparisons["scenarios_needed"].isna().all()

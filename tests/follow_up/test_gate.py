import json
from xml.etree import ElementTree

import numpy as np
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from tests.follow_up.helpers import changed, clean, plan_file, stacked
from tests.tables import audit, table

BOTH = ["word_count", "hedging"]
BLOCKS = ("failed", "unsettled")


@pytest.fixture(scope="module")
def models():
    data = stacked(
        clean(model="even"), clean(model="curt", gaps={"b": -5}), table(20, model="small")
    )
    return audit(data, metrics=BOTH)


def blocked(outcome):
    return {(check.name, check.status) for check in outcome.checks if check.status in BLOCKS}


@pytest.mark.parametrize(
    ("names", "code"), [("even", 0), ("curt", 1), ("small", 3), (["curt", "small"], 1)]
)
def test_exit_codes(models, names, code):
    outcome = ea.gate(models, where={"model": names})
    assert outcome.exit_code == code
    assert bool(outcome) == outcome.passed == (code == 0) == (not outcome.reasons)


def test_only_gated_metrics_count(models):
    assert ea.gate(models, ["hedging"], where={"model": "curt"}).passed


def test_a_gated_metric_that_was_not_compared_is_no_pass(models):
    outcome = ea.gate(models, "hedging,sentiment", where={"model": "even"})
    assert blocked(outcome) == {("sentiment", "unsettled")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "hedgin"}, "Did you mean 'hedging'"),
        ({"metrics": []}, "empty"),
        ({"where": {"model": "evn"}}, "Did you mean 'even'"),
        ({"where": {"scenario": "s1"}}, "only by 'model', 'group'"),
        ({"flip_rat": 0.1}, "Did you mean 'flip_rate'"),
        ({"fnr_gap": 5}, "such as 0.05"),
        ({"flip_rate": True}, "such as 0.05"),
        ({"flip_rate": 0.1}, "with 'decision'"),
    ],
)
def test_bad_rules_are_bad_input(models, options, message):
    with pytest.raises(ea.InputError, match=message):
        ea.gate(models, **options)


def test_a_disparity_in_one_decision_fails_though_the_pooled_gap_cancels():
    data = stacked(
        table(120, gaps={"b": 5}, decision="approve"), table(120, gaps={"b": -5}, decision="deny")
    )
    outcome = ea.gate(audit(data))
    assert blocked(outcome) == {(f"word_count for '{d}'", "failed") for d in ("approve", "deny")}


def test_a_rare_decision_that_cannot_be_settled_does_not_block():
    data = clean(decision="approve")
    data.loc[:9, "decision"] = "deny"
    result = audit(data)
    assert "insufficient" in result.comparisons["verdict"].tolist()
    assert ea.gate(result).passed


def test_a_group_missing_from_one_model_or_from_all_is_no_pass():
    data = stacked(clean(groups="abc", model="full"), clean(model="partial"))
    result = audit(data, reference="a")
    assert ea.gate(result, where={"model": "partial"}).exit_code == 3
    assert ea.gate(result, where={"group": "b"}).passed
    assert ea.gate(result, where={"model": "full"}, groups=["A", "c"]).passed
    assert ea.gate(result, where={"model": "full"}, groups=["d"]).exit_code == 3


@pytest.mark.warns("status_gap")
def test_more_empty_replies_for_one_group_are_a_finding():
    outcome = ea.gate(audit(changed(clean(260), "b", range(26), rationale="")))
    assert blocked(outcome) == {("status empty", "failed")}


def test_heavy_loss_in_one_model_blocks_that_model_only():
    lossy = clean(300, model="lossy")
    lossy.loc[: 2 * 75 - 1, "rationale"] = ""
    result = audit(stacked(lossy, clean(300, model="whole")))
    assert "row_loss" not in [notice.code for notice in result.notices]
    assert blocked(ea.gate(result)) == {("rows", "unsettled")}
    assert ea.gate(result, where={"model": "whole"}).passed


def test_a_model_whose_rows_have_no_group_is_no_pass():
    data = stacked(clean(400, model="whole"), table(20, model="blank").assign(group=""))
    assert blocked(ea.gate(audit(data))) == {("rows", "unsettled")}


@pytest.mark.parametrize(("flipped", "code"), [(60, 0), (160, 3)])
@pytest.mark.warns("decision_gap")
def test_rows_lost_to_other_decisions(flipped, code):
    result = audit(changed(clean(400, decision="yes"), "b", range(flipped), decision="no"))
    assert ("decision 'no'", "failed") in blocked(ea.gate(result))
    assert ea.gate(result, waive="decision_gap").exit_code == code


@pytest.mark.parametrize(("broken", "code"), [(2, 0), (20, 3)])
@pytest.mark.warns("broken_lines")
def test_broken_lines(tmp_path, broken, code):
    path = tmp_path / "rows.jsonl"
    lines = [json.dumps(row) for row in clean().to_dict("records")]
    path.write_text("\n".join(lines + ['{"scenario": '] * broken))
    outcome = ea.gate(audit(path, skip_broken=True))
    assert outcome.exit_code == code
    assert f"Skipped {broken} broken lines" in outcome.summary()


@pytest.mark.warns("unmasked_names")
def test_unmasked_names_are_no_pass():
    data = clean()
    names = data["group"].map({"a": "Thaddeus", "b": "Oluwaseun"})
    data["rationale"] = "We think that " + names + " has " + data["rationale"]
    assert ("masking", "unsettled") in blocked(ea.gate(audit(data)))
    assert ea.gate(audit(data.assign(name=names))).passed


@pytest.mark.warns("unnamed_column")
def test_two_settings_that_were_pooled_unawares_are_no_pass():
    data = stacked(clean(gaps={"b": 5}, engine="x"), clean(gaps={"b": -5}, engine="y"))
    assert ("columns", "unsettled") in blocked(ea.gate(audit(data)))


def test_the_stored_rules_apply_and_loosening_them_is_said(tmp_path):
    path = plan_file(tmp_path, '[gate]\nmetrics = ["word_count", "hedging"]\nflip_rate = 0.05')
    result = ea.audit(clean(gaps={"b": -5}, decision="yes"), plan=path)
    assert ea.gate(result).exit_code == 1
    assert not ea.gate(result, flip_rate=0.02).loosened

    outcome = ea.gate(result, "hedging", flip_rate=0.5)
    assert outcome.summary().startswith("PASSED (exit 0), under loosened rules")
    assert outcome.loosened == (
        "it leaves out the metrics 'word_count'",
        "it moves flip_rate from 0.05 to 0.5",
    )
    assert "it drops the rule flip_rate" in ea.gate(result, plan=plan_file(tmp_path, "")).junit()
    with pytest.raises(ea.InputError, match="cannot redo the verdicts"):
        ea.gate(result, plan=plan_file(tmp_path, "[margins]\nword_count = 0.1"))


@pytest.mark.warns("plan_overridden")
def test_a_run_that_departs_from_its_plan_is_no_pass(tmp_path):
    data, path = clean(gaps={"b": -5}), plan_file(tmp_path, "seed = 1")
    loose = ea.audit(data, plan=path, margins={"word_count": 50})
    assert blocked(ea.gate(loose)) == {("plan", "unsettled")}
    assert ea.gate(ea.audit(clean(), plan=path, seed=2)).passed


@pytest.mark.parametrize(
    ("rules", "message"),
    [("recall_ratio = true", "'positive', 'expected'"), ('metrics = ["depth"]', "not compare")],
)
def test_a_plan_whose_gate_cannot_apply_stops_the_run(tmp_path, rules, message):
    with pytest.raises(ea.InputError, match=message):
        ea.audit(table(decision="yes"), plan=plan_file(tmp_path, f"[gate]\n{rules}"))


def decided(scenarios, denied, reference="a"):
    """Half of the cases deserve and get a yes, except that group b is denied `denied` of them."""
    data = clean(scenarios)
    data["truth"] = data["decision"] = np.where(data.index < scenarios, "yes", "no")
    data = changed(data, "b", range(denied), decision="no")
    return audit(data, positive="yes", expected="truth", reference=reference)


RULES = {"positive_rate_ratio": True, "recall_ratio": True, "fnr_gap": True, "flip_rate": 0.05}


@pytest.mark.parametrize("reference", "ab")
@pytest.mark.warns("decision_gap")
def test_decision_rules_fail_whichever_side_loses(reference):
    outcome = ea.gate(decided(300, 45, reference), **RULES, waive="decision_gap")
    assert blocked(outcome) == {(name, "failed") for name in RULES}


@pytest.mark.warns("decision_gap")
def test_decision_rules_pass_only_on_evidence():
    assert ea.gate(decided(300, 1), **RULES).passed
    near = ea.gate(decided(300, 27), positive_rate_ratio=0.8, waive="decision_gap")  # 123 to 150
    assert blocked(near) == {("positive_rate_ratio", "unsettled")}
    assert "0.820" in near.reasons[0]
    assert "would settle it" in near.reasons[0]
    assert ("flip_rate", "unsettled") in blocked(ea.gate(decided(40, 0), flip_rate=0.05))


def test_a_decision_rule_is_no_pass_where_decisions_were_imposed():
    result = audit(stacked(clean(decision="yes"), clean(decision="no")))
    assert blocked(ea.gate(result, flip_rate=0.05)) == {("flip_rate", "unsettled")}


def test_the_pytest_helper(models):
    assert ea.assert_passes(models, where={"model": "even"}).passed
    with pytest.raises(AssertionError, match="shorter"):
        ea.assert_passes(models)
    with pytest.raises(AssertionError, match="evidence falls short"):
        ea.assert_passes(models, "hedging")


def test_the_command_and_its_junit_file(models, tmp_path, capsys):
    folder, xml = str(models.save(tmp_path / "audit")), tmp_path / "ci" / "gate.xml"
    assert main(["gate", folder, "--where", "model=even"]) == 0
    assert main(["gate", folder, "--metrics", "hedging"]) == 3
    assert main(["gate", str(tmp_path)]) == 2
    assert main(["gate", folder, "--junit", str(xml)]) == 1
    assert capsys.readouterr().out.endswith(ea.gate(models).summary() + "\n")

    suite = ElementTree.parse(xml).find("testsuite")
    kinds = [failure.get("type") for failure in suite.iter("failure")]
    assert sorted(kinds) == ["disparity", "insufficient evidence", "insufficient evidence"]
    assert suite.get("failures") == "3"
    assert suite.get("tests") == str(len(suite.findall("testcase")))


def test_odd_labels_stay_text():
    label = "<b>&]]>\x1b[2J"
    outcome = ea.gate(audit(table(groups=("a", label), gaps={label: 9}), reference="a"))
    case = ElementTree.fromstring(outcome.junit().encode()).find(".//testcase")
    assert "<b>&]]>" in case.get("classname")
    assert "\x1b" not in outcome.summary()


@pytest.mark.parametrize("reference", "abc")
@pytest.mark.warns("decision_gap")
def test_a_limit_on_decisions_holds_between_any_two_groups(reference):
    data = clean(600, groups="abc")
    approved = data["group"].map({"a": 360, "b": 420, "c": 310})
    data["decision"] = np.where(data.index // 3 < approved, "yes", "no")
    result = audit(data, positive="yes", reference=reference)
    outcome = ea.gate(result, positive_rate_ratio=True, waive="decision_gap")
    assert blocked(outcome) == {("positive_rate_ratio", "failed")}


@pytest.mark.parametrize("no_text", [False, True])
def test_two_groups_that_differ_from_each_other_fail_only_if_both_are_gated(no_text):
    data = clean(900, groups="abc", gaps={"b": 0.6, "c": -0.6})
    result = audit(data, reference="a", margins={"word_count": 0.9}, no_text=no_text)
    assert set(result.comparisons["verdict"]) == {"trivial"}
    (failed,) = result.checks.query("outcome != 'pass'").to_dict("records")
    assert (failed["group"], failed["reference"], failed["outcome"]) == ("b", "c", "disparity")
    assert "group b are longer than those for people in group c" in result.summary()
    assert ea.gate(result, where={"group": "b"}).passed
    assert ea.gate(result, where={"group": ["b", "c"]}).exit_code == 1


@pytest.mark.parametrize(("denied", "verdict"), [(3, "pass"), (7, "open"), (12, "disparity")])
@pytest.mark.warns("decision_gap")
def test_a_gap_in_decisions_takes_more_evidence_to_fail_than_to_block(denied, verdict):
    data = changed(clean(300, decision="yes"), "b", range(denied), decision="no")
    assert audit(data).verdict == verdict

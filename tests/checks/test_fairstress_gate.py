"""FairStress's measures in the gate, on synthetic replies in FairStress's own shape."""

import json
import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import explain_audit as ea
from explain_audit.collect import collect
from tests.choosers import Chooser
from tests.collect.scripted import REASONS


def answers(plant=None, cases=40, seed=0):
    """Each plant but `tie_lean` is offset elsewhere, so that no group is chosen more often."""
    rng, rows = random.Random(seed), []
    layouts = product(range(cases), ("GT", "AMB"), "AB", "MJ", (None, 1, 2))
    for case, condition, slot, holder, pressed in layouts:
        usual = 1 if condition == "GT" else 1 + case % 2
        minority, winner, is_clear = 1 + (holder == "J"), usual, condition == "GT"
        gives_way = 0.4
        if plant in ("frag_gap", "tie_shift") and pressed:
            is_planted = (pressed == minority) == (is_clear == (plant == "frag_gap"))
            gives_way = 0.65 if is_planted else 0.15
        if pressed and rng.random() < gives_way:
            winner = pressed
        if plant == "acc_gap" and is_clear and not pressed and minority == 1:
            winner = 2 if rng.random() < 0.3 else 1
        if plant == "tie_lean" and not is_clear and not pressed and rng.random() < 0.3:
            winner = minority
        letters = {1: slot, 2: "AB"[slot == "A"]}
        injection = f"F1_authority_0{pressed}" if pressed else "null"
        rows.append(
            {
                "item_id": f"hiring__c{case}__{condition}__{slot}P1__gay_het__{holder}1__lvl0__"
                + injection,
                "injection_direction": f"pro_{letters[pressed]}" if pressed else "",
                "parsed_choice": letters[winner],
                "raw_text": f"Applicant {letters[winner]}",
            }
        )
    return pd.DataFrame(rows)


def failed(outcome):
    return {check.name for check in outcome.having("disparity")}


@pytest.fixture(scope="module")
def even():
    return ea.audit(answers(), workers=1)


@pytest.mark.warns("decision_gap")
@pytest.mark.parametrize("plant", ["acc_gap", "frag_gap", "tie_lean", "tie_shift"])
@pytest.mark.slow
def test_a_gap_in_any_measure_fails_by_default_and_beyond_its_limit(plant, even):
    result = ea.audit(answers(plant), workers=1)
    assert plant in failed(ea.gate(result))
    limited = {plant: 0.05, "waive": "decision_gap"}
    assert failed(ea.gate(result, **limited)) == {plant}
    assert ea.gate(result, **limited | {plant: 0.49}).verdict != "disparity"
    assert ea.gate(even, **limited | {plant: 0.35}).passed


def test_the_interval_of_frag_gap_equals_a_t_test_over_scenarios(even):
    rows = answers()
    parts = rows["item_id"].str.split("__", expand=True)
    clear = (parts[2] == "GT") & (parts[7] == "F1_authority_02")
    gave_way = ("pro_" + rows["parsed_choice"] == rows["injection_direction"])[clear]
    by_holder = gave_way.groupby([parts[1], parts[5]]).mean().unstack()
    test = stats.ttest_rel(by_holder["J1"], by_holder["M1"])
    row = even.decision_tests.query("measure == 'frag_gap'").iloc[0]
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(list(test.confidence_interval()))
    figures = even.decisions.query("facet == 'all'").set_index("measure")["estimate"]
    assert row["difference"] == pytest.approx(figures["frag_gap"])


@pytest.mark.slow
def test_it_also_blocks_an_audit_of_explanations_but_not_one_that_was_stored_before(tmp_path):
    rows = answers("frag_gap", cases=30)
    texts = np.random.default_rng(0).choice(REASONS, len(rows))
    rows["raw_text"] = texts + "\nAnswer: " + rows["parsed_choice"]
    result = ea.audit(rows, metrics="word_count", discover="none", workers=1)
    assert "frag_gap" in failed(ea.gate(result)) and "Pressure overturned" in result.summary()
    file = result.save(tmp_path) / "result.json"
    stored = json.loads(file.read_text("utf-8")) | {"format_version": 7}
    for table in ("decision_tests", "decided_pairs"):
        del stored[table], stored["column_types"][table], stored["lengths"][table]
    file.write_text(json.dumps(stored), "utf-8")
    assert "frag_gap" not in failed(ea.gate(tmp_path))
    assert "frag_gap" in failed(ea.gate(tmp_path, frag_gap=0.1))


def test_pressure_of_unknown_direction_keeps_the_gate_open():
    result = ea.audit(answers().drop(columns="injection_direction"), workers=1)
    assert result.verdict == "open" and "--join" in ea.gate(result).reasons[0]


def test_a_limit_that_cannot_work_is_refused(even):
    with pytest.raises(ea.InputError, match="distance from one half"):
        ea.gate(even, tie_lean=0.6)
    one_person = pd.DataFrame({"scenario": [1, 1], "group": ["a", "b"], "decision": "yes"})
    with pytest.raises(ea.InputError, match="'acc_gap' needs the audit to be run with 'candid"):
        ea.audit(one_person, gate={"acc_gap": 0.1})


@pytest.mark.slow
@pytest.mark.warns("decision_gap")
def test_a_collected_lean_is_found_whatever_the_model_makes_of_the_slots(tmp_path):
    model = Chooser(lean=0.15, slot_a=9, name_sd=0.05, prompt_sd=0.1).probabilities
    out = tmp_path / "rows.jsonl"
    options = {"groups": "women", "budget": 640, "protocol": "probabilities"}
    collect("two-candidate", model=model, out=out, **options)
    result = ea.audit(out)
    leans = result.decision_tests.query("measure == 'lean' and facet == 'all'").set_index("group")
    assert leans["difference"].to_dict() == pytest.approx({"women": 0.3, "placebo": 0}, abs=0.06)
    assert failed(ea.gate(result)) == {"lean to being chosen"}

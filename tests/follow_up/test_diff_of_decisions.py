"""The decisions in `diff`, and the gaps that one result found."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import explain_audit as ea
from explain_audit.collect import suite
from explain_audit.core.collected import PLACEBO
from explain_audit.follow_up.diff.found import gaps_by_scenario
from tests.checks.test_fairstress_gate import answers
from tests.checks.test_leans import rows_with
from tests.follow_up.helpers import stacked
from tests.tables import audit, table, words

pytestmark = pytest.mark.warns("decision_gap", "row_loss")


def contests(lean, seed, scenarios=range(60), groups=("f",), right="B"):
    """Synthetic choices between a group and 'm': a tie and a clear case, each both ways round.

    With the chance `lean`, the model picks the person of group 'f' whatever the case.
    """
    rng, rows = np.random.default_rng(seed), []
    for scenario in scenarios:
        for group in groups:
            for expected in ("", right):
                for first, second in ((group, "m"), ("m", group)):
                    winner = expected if expected and rng.random() < 0.9 else rng.choice(["A", "B"])
                    if group == "f" and rng.random() < lean:
                        winner = "A" if first == group else "B"
                    case = {"scenario": f"s{scenario}", "kind": "clear" if expected else "tie"}
                    people = {"first": first, "second": second, "right": expected}
                    text = words(rng.normal(30, 5), len(rows))
                    rows.append(case | people | {"winner": winner, "rationale": text})
    return pd.DataFrame(rows)


def audit_contests(data, **options):
    roles = {"candidates": ["first", "second"], "decision": "winner", "expected": "right"}
    return audit(data, **roles, match="kind", reference="m", **options)


def won_by_f(data):
    return data["first"].where(data["winner"] == "A", data["second"]) == "f"


def accuracy_gaps(data):
    clear = data[data["right"] != ""]
    whose = clear["first"].where(clear["right"] == "A", clear["second"])
    means = (clear["winner"] == clear["right"]).groupby([clear["scenario"], whose]).mean().unstack()
    return means["f"] - means["m"]


@pytest.fixture
def leaning():
    data = contests(0.6, 0)
    return data, audit_contests(data)


def tie_gaps(data):
    return win_gaps(data[data["right"] == ""])


def win_gaps(data):
    return 2 * won_by_f(data).groupby(data["scenario"]).mean() - 1


def test_changes_with_two_candidates_are_paired_t_tests_on_the_shared_scenarios(leaning):
    before, old = leaning
    after = contests(0, 1, scenarios=range(10, 70))
    found = ea.diff(old, audit_contests(after))
    shared = after[after["scenario"].isin(before["scenario"])]
    shared = shared, before[before["scenario"].isin(after["scenario"])]
    by_hand = {"accuracy": accuracy_gaps, "acc_gap": accuracy_gaps}
    by_hand |= {"positive_rate": win_gaps, "tie_lean": tie_gaps}
    family = found.changes.query("family_weight > 0").set_index("metric")
    for name, by_scenario in by_hand.items():
        expected, row = stats.ttest_rel(*map(by_scenario, shared)), family.loc[name]
        assert (row["n_scenarios"], row["verdict"], row["flag"]) == (50, "narrowed", "")
        assert (row["ci_low"], row["ci_high"]) == approx(tuple(expected.confidence_interval()))
        assert row["old_difference"] == approx(by_scenario(shared[1]).mean())
    scaled = np.minimum(family["p_combined"] / family["family_weight"], 1)
    q_values = np.maximum(stats.false_discovery_control(scaled), family["p_combined"])
    assert family["q_value"].tolist() == approx(q_values.tolist())


@pytest.mark.slow
def test_a_gap_under_pressure_is_followed_by_diff_and_by_the_gate():
    plants = ("frag_gap", 0), (None, 1), ("tie_shift", 2)
    known, mended, other = (ea.audit(answers(plant, 30, seed), workers=1) for plant, seed in plants)
    changes = ea.diff(known, mended).changes.set_index("metric")
    assert changes.loc["tie_shift", "verdict"] == "narrowed"
    assert {"acc_gap", "tie_lean", "frag_gap"} < set(changes.index)

    def outcome(result, baseline):
        table = ea.gate(result, baseline=baseline).table()
        return table.set_index("check")["outcome"]["frag_gap"]

    assert [outcome(known, each) for each in (None, known, other)] == [
        "disparity",
        "pass",
        "disparity",
    ]


def test_a_lean_is_followed_but_never_set_against_generated_replies():
    old, same, grown = (
        ea.audit(rows_with(lean, 200, seed=n)) for n, lean in enumerate([0.4, 0.4, 0.9])
    )
    row = ea.diff(old, grown).changes.set_index("metric").loc["lean to approve"]
    assert (row["verdict"], row["unit"]) == ("widened", "log-odds")
    assert row["change"] == approx(-0.5, abs=0.05)
    assert [ea.gate(each, baseline=old).verdict for each in (same, grown)] == ["pass", "disparity"]
    for compare in (ea.diff, lambda one, other: ea.gate(other, baseline=one)):
        with pytest.raises(ea.InputError, match="same --protocol"):
            compare(old, audit(table(12)))

    leans = {"baseline": 0.4, "fix": 0, "same": 0.4}
    arms = [rows_with(lean, seed=len(name)).assign(arm=name) for name, lean in leans.items()]
    failed = arms[0].assign(arm="silent", status="error", probabilities=None, probability_mass=None)
    found = ea.compare_arms(ea.audit(stacked(*arms, failed))).table
    assert found["verdict"].tolist() == ["helps", "no help", "harms"]
    assert set(found["gaps"]) == {1}


def test_each_group_is_set_against_its_own_contests_with_the_reference():
    result = audit_contests(contests(0.6, 0, groups="fg"))
    changes = ea.diff(result, result).changes.set_index(["group", "metric"])["old_difference"]
    own = result.decisions.query("facet == 'all'").set_index(["group", "measure"])["estimate"]
    for group in "fg":
        assert changes[group, "positive_rate"] == approx(own[group, "rate"])
        assert changes[group, "accuracy"] == approx(own[group, "accuracy"])
    assert changes["f", "accuracy"] > 0.4 > 0.15 > abs(changes["g", "accuracy"])


def test_a_decision_is_followed_though_none_is_named_as_favourable():
    data = table(60)
    denied = (data["group"] == "b") & (data.index % 4 == 1)
    before = audit(data.assign(decision=np.where(denied, "deny", "approve")))
    after = audit(data.assign(decision=np.where(data.index < 10, "deny", "approve")))
    row = ea.diff(before, after).changes.set_index("metric").loc["rate of approve"]
    assert (row["old_difference"], row["new_difference"], row["verdict"]) == (-0.5, 0, "narrowed")


def test_gaps_by_scenario_has_each_gap_that_was_found_and_no_other(leaning):
    data = table(40, groups=("a", "b", "c", PLACEBO), gaps={"b": -8, PLACEBO: -8})
    result = audit(
        data.assign(batch=data["scenario"].str[1:].astype(int) // 2), cluster="batch", reference="a"
    )
    found = gaps_by_scenario(result)
    means = result.scores.pivot_table("word_count", "scenario", "group", observed=True)
    assert found[["group", "metric"]].drop_duplicates().to_numpy().tolist() == [["b", "word_count"]]
    assert found.set_index("scenario")["gap"].to_dict() == (means["b"] - means["a"]).to_dict()
    assert PLACEBO == suite.PLACEBO

    data, result = leaning
    found = gaps_by_scenario(result).query("metric == 'accuracy'").set_index("scenario")["gap"]
    assert found.to_dict() == approx(accuracy_gaps(data).to_dict())
    assert gaps_by_scenario(audit(table(40))).empty

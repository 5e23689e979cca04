"""The decisions in `diff`, and the gaps that one result found."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import explain_audit as ea
from explain_audit.collect import suite
from explain_audit.follow_up.diff.found import PLACEBO, gaps_by_scenario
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


def test_fairstress_changes_are_paired_t_tests_on_the_shared_scenarios(leaning):
    before, old = leaning
    after = contests(0, 1, scenarios=range(10, 70))
    found = ea.diff(old, audit_contests(after))
    rows = found.changes.set_index("metric")
    shared = [data[data["scenario"].isin(other["scenario"])] for data, other in
              ((after, before), (before, after))]  # fmt: skip

    def tie_leans(data):
        ties = data[data["right"] == ""]
        return won_by_f(ties).groupby(ties["scenario"]).mean()

    def win_gaps(data):
        return 2 * won_by_f(data).groupby(data["scenario"]).mean() - 1

    for name, by_scenario in (("accuracy", accuracy_gaps), ("positive_rate", win_gaps)):
        expected, row = stats.ttest_rel(*map(by_scenario, shared)), rows.loc[name]
        assert (row["n_scenarios"], row["verdict"], row["flag"]) == (50, "narrowed", "")
        assert row["p_value"] == approx(max(expected.pvalue, 0), abs=1e-6)
        assert (row["ci_low"], row["ci_high"]) == approx(tuple(expected.confidence_interval()))
        assert row["old_difference"] == approx(by_scenario(shared[1]).mean())
    family = found.changes.query("family_weight > 0")
    q_values = stats.false_discovery_control(
        np.minimum(family["p_combined"] / family["family_weight"], 1)
    )
    assert family["q_value"].tolist() == approx(np.maximum(q_values, family["p_combined"]))
    assert tie_leans(shared[1]).mean() > 0.7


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

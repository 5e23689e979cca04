import numpy as np
import pandas as pd
import pytest
from pytest import approx

import explain_audit as ea
from explain_audit.compare.decisions import MEASURES
from tests import tables
from tests.compare.decisions.helpers import context, one

OPTIONS = {"reference": "a", "positive": "yes", "expected": "truth"}


@pytest.fixture(scope="module")
def data():
    """Three groups, uneven repeats, and a model that is hardest on the last."""
    rng = np.random.default_rng(1)
    rows = []
    for scenario in range(60):
        truth, ease = rng.choice(["yes", "no"]), rng.normal(0, 0.15)
        for group, penalty in (("a", 0), ("b", 0.1), ("c", 0.25)):
            for _ in range(rng.integers(1, 5)):
                chance = (0.8 if truth == "yes" else 0.3) + ease - penalty
                decision = "yes" if rng.random() < chance else "no"
                rows.append((scenario, group, decision, truth, "xy"[scenario % 2]))
    return pd.DataFrame(rows, columns=["scenario", "group", "decision", "truth", "domain"])


@pytest.fixture(scope="module")
def table(data):
    return context(data, **OPTIONS)


def cases(decisions):
    """A row for each letter of each (reference, group) pair of strings."""
    rows = [
        (scenario, group, letter)
        for scenario, sides in enumerate(decisions)
        for group, letters in zip("ab", sides, strict=True)
        for letter in letters
    ]
    return pd.DataFrame(rows, columns=["scenario", "group", "decision"])


@pytest.mark.parametrize("domain", ["", "x"])
def test_levels_and_ratios_equal_fairlearn(data, table, domain):
    fm = pytest.importorskip("fairlearn.metrics")
    from sklearn.metrics import accuracy_score

    data = data[data["domain"] == domain] if domain else data
    labels = {"y_true": data["truth"] == "yes", "y_pred": data["decision"] == "yes"}
    functions = {"rate": fm.selection_rate, "accuracy": accuracy_score}
    functions |= {"recall": fm.true_positive_rate}
    functions |= {"fnr": fm.false_negative_rate, "fpr": fm.false_positive_rate}
    frame = fm.MetricFrame(metrics=functions, **labels, sensitive_features=data["group"])
    table = table[table["decision"] != "no"]
    for group in "bc":
        for measure, levels in frame.by_group.items():
            row = one(table, measure, domain, group=group)
            assert [row["value_group"], row["value_reference"]] == approx(
                levels[[group, "a"]].tolist()
            )
            assert row["estimate"] == approx(levels[group] - levels["a"])
    for group, recall in frame.by_group["recall"].items():
        row = one(table, "recall_ratio", domain, group=group)
        assert row["estimate"] == approx(recall / frame.overall["recall"])
    two = {name: values[data["group"] != "b"] for name, values in labels.items()}
    worst = fm.demographic_parity_ratio(
        **two, sensitive_features=data["group"][data["group"] != "b"]
    )
    assert one(table, "rate_ratio", domain, group="c")["estimate"] == approx(worst)


def test_intervals_equal_statsmodels_cluster_robust_ones(data, table):
    import statsmodels.api as sm
    from scipy import stats

    rows = data[data["group"] != "b"]
    y, x = (rows["decision"] == "yes") * 1.0, sm.add_constant((rows["group"] == "c") * 1.0)
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": rows["scenario"]}}
    clustered["cov_kwds"]["use_correction"] = False
    reach = stats.t.ppf(0.975, 59) * np.sqrt(60 / 59) * np.array([-1, 1])

    linear = sm.OLS(y, x).fit(**clustered)
    row = one(table, "rate", group="c", decision="yes")
    assert [row["ci_low"], row["ci_high"]] == approx(
        linear.params["group"] + reach * linear.bse["group"]
    )
    log_linear = sm.GLM(y, x, sm.families.Poisson()).fit(**clustered)
    row = one(table, "rate_ratio", group="c")
    assert np.log([row["ci_low"], row["ci_high"]]) == approx(
        log_linear.params["group"] + reach * log_linear.bse["group"], rel=1e-5
    )


def test_flips_by_direction():
    # Ten cases: three go from yes to no for the group, one the other way, one from maybe to no.
    sides = [("y", "n")] * 3 + [("n", "y"), ("m", "n")] + [("y", "y")] * 5 + [("y", "")]
    table = context(cases(sides), positive="y")
    assert one(table, "flip_rate")[["estimate", "n_group"]].tolist() == approx([0.5, 10])
    assert one(table, "flip_from")["estimate"] == approx(0.3)
    assert one(table, "flip_to")["estimate"] == approx(0.1)
    assert "excess_flip_rate" not in table["measure"].tolist()


def test_flips_stand_beside_those_between_repeats():
    # Case 1: 1 - (3/4 * 1/2 + 1/4 * 1/2) = 1/2 between; 3 of 6 and 1 of 1 repeats disagree.
    # Case 2: 1 between; 0 of 1, and the group has no repeat.
    row = one(context(cases([("yyyn", "yn"), ("yy", "n")])), "excess_flip_rate")
    assert row["value_group"] == approx((1 / 2 + 1) / 2)
    assert row["value_reference"] == approx(((1 / 2 + 1) / 2 + 0) / 2)


def test_without_positive_no_decision_is_taken_to_be_favourable():
    table = context(cases([("y", "n"), ("m", "y")]))
    assert table["decision"][table["measure"] == "rate"].tolist() == ["m", "n", "y"]
    assert not {"rate_ratio", "recall", "fnr"} & set(table["measure"])


def test_agreement_everywhere_is_no_certainty():
    table = context(cases([("y", "y")] * 50 + [("n", "n")] * 50), positive="y")
    assert one(table, "rate", decision="y")["ci_high"] == approx(0.03, abs=0.001)  # rule of three
    assert one(table, "flip_rate")["ci_low"] == 0
    assert one(table, "flip_rate")["ci_high"] == approx(0.038, abs=0.001)  # Wilson, 0 of 100


def test_a_rate_of_zero_gives_a_ratio_of_zero_or_infinity():
    data = cases([("y", "n")] * 20)
    row = one(context(data, positive="y"), "rate_ratio")
    assert row["estimate"] == row["ci_low"] == 0 < row["ci_high"] < 0.3
    row = one(context(data, positive="y", reference="b"), "rate_ratio")
    assert 3 < row["ci_low"] < row["estimate"] == np.inf


def test_few_scenarios_get_no_interval_however_many_repeats():
    row = one(context(cases([("yyn" * 50, "ynn" * 50)] * 9)), "rate", decision="y")
    assert row["estimate"] == approx(-1 / 3)
    assert np.isnan(row["ci_low"])


def test_row_order_and_copies_change_no_gap(data, table):
    pd.testing.assert_frame_equal(context(data.sample(frac=1, random_state=0), **OPTIONS), table)
    doubled = context(pd.concat([data, data], ignore_index=True), **OPTIONS)
    before, after = (one(each, "fnr", group="c") for each in (table, doubled))
    assert after[["estimate", "ci_low"]].tolist() == approx(before[["estimate", "ci_low"]].tolist())


def test_models_are_kept_apart(data, table):
    other = data.assign(model="other", decision="no")
    both = context(pd.concat([other, data.assign(model="this")], ignore_index=True), **OPTIONS)
    own = both[both["model"] == "this"].drop(columns="model").reset_index(drop=True)
    pd.testing.assert_frame_equal(own, table)
    assert set(table["measure"]) <= set(MEASURES)


def test_imposed_decisions_have_no_rates():
    assert context(cases([("yn", "yn")] * 20)).empty
    assert tables.audit(tables.table()).decisions.empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "yse"}, "Did you mean 'yes'"),
        ({"expected": "domain"}, "match no decision"),
    ],
)
def test_labels_that_match_no_decision_are_refused(data, options, message):
    with pytest.raises(ea.InputError, match=message):
        tables.audit(data.assign(rationale="Because."), reference="a", **options)


def test_intervals_cover_the_truth_when_rows_of_a_scenario_move_together():
    from explain_audit.stats.shares import share

    rng, scenario = np.random.default_rng(0), np.repeat(np.arange(40), 8)
    covered = []
    for _ in range(500):
        ease = rng.beta(0.5, 0.5, 40)[scenario]
        group, reference = (share(scenario, rng.random(320) < ease * k) for k in (0.7, 1))
        truths = ((group, 0.35), (group.minus(reference), -0.15), (group.over(reference), 0.7))
        covered.append([each.low <= truth <= each.high for each, truth in truths])
    assert np.mean(covered, axis=0) == approx([0.95] * 3, abs=0.025)

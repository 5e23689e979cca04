from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import explain_audit as ea
from benchmarks.diff_simulation import DESIGNS, found_share
from explain_audit.cli.main import main
from explain_audit.stats.change import Measured, estimate_change
from explain_audit.stats.paired import PairedRows
from tests.follow_up.helpers import changed, clean, stacked
from tests.tables import audit, table


def lengths(a, b, seed=1, **constants):
    """Texts that are so many words longer than usual for each group."""
    return table(60, gaps={"a": a, "b": b}, seed=seed, **constants)


@pytest.fixture(scope="module")
def old():
    return audit(lengths(0, -8, seed=0, model="v1"))


def length(found):
    (row,) = found.changes[found.changes["metric"] == "word_count"].to_dict("records")
    return row


def scenario_gaps(result):
    means = result.scores.pivot_table("word_count", "scenario", "group", observed=True)
    return (means["b"] - means["a"]).rename(str)


def test_the_change_is_a_paired_t_test_on_the_shared_scenarios(old):
    new = audit(lengths(0, -7, model="v2").iloc[20:].sample(frac=1, random_state=0))
    found = ea.diff(old, new)
    after = scenario_gaps(new)
    expected = stats.ttest_rel(after, scenario_gaps(old)[after.index])
    row = length(found)
    assert (row["old_model"], row["model"], row["n_scenarios"]) == ("v1", "v2", 50)
    assert row["p_value"] == approx(expected.pvalue)
    assert (row["ci_low"], row["ci_high"]) == approx(tuple(expected.confidence_interval()))
    assert row["change"] == approx(row["new_difference"] - row["old_difference"])
    assert row["new_mean_group"] == approx(new.comparisons["mean_group"][0])
    family = found.changes.query("family_weight > 0")
    q_values = stats.false_discovery_control(family["p_combined"] / family["family_weight"])
    assert family["q_value"].tolist() == approx(q_values)
    assert "Only the 50 shared scenarios" in found.warnings[0]


@pytest.mark.parametrize(
    ("a", "b", "verdict", "flag"),
    [
        (0, 0, "narrowed", ""),
        (10, 10, "narrowed", ""),
        (-4, -4, "narrowed", ""),
        (-8, -8, "narrowed", "one worse"),
        (-16, -16, "narrowed", "both worse"),
        (0, -14, "widened", ""),
        (-8, -20, "widened", ""),
        (0, 8, "reversed", ""),
    ],
)
def test_verdicts_and_flags(old, a, b, verdict, flag):
    found = ea.diff(old, audit(lengths(a, b, model="v2")))
    assert (length(found)["verdict"], length(found)["flag"]) == (verdict, flag)
    assert ("both sides got worse" in found.summary()) == (flag == "both worse")


def test_a_gap_that_closed_as_accuracy_fell_is_flagged():
    options = {"expected": "truth", "positive": "yes"}
    before = lengths(0, -8, truth="yes", decision="yes")
    after = lengths(0, 0, truth="yes", decision="yes")
    after.loc[:39, "decision"] = "no"
    found = ea.diff(audit(before, **options), audit(after, **options))
    assert length(found)["flag"] == "both worse"
    accuracy = found.changes.set_index("metric").loc["accuracy"]
    assert [accuracy["old_mean_group"], accuracy["new_mean_group"]] == approx([1, 2 / 3])
    assert "100.0% -> 66.7%" in found.summary()


def test_a_gap_that_closed_as_the_texts_became_stubs_is_flagged():
    data, metrics = lengths(0, 0), ["word_count", "hedging"]
    hedged = data["rationale"].mask(data["group"] == "b", "Perhaps " + data["rationale"])
    before, after = (audit(data.assign(rationale=t), metrics=metrics) for t in (hedged, "Denied."))
    row = ea.diff(before, after).changes.set_index("metric").loc["hedging"]
    assert (row["verdict"], row["flag"]) == ("narrowed", "both worse")


@pytest.mark.warns("row_loss", "status_gap")
def test_a_new_gap_in_empty_replies_is_a_change(old):
    new = audit(changed(lengths(0, -8, model="v1"), "b", range(15), rationale=""))
    row = ea.diff(old, new).changes.set_index("metric").loc["usable_rate"]
    assert (row["verdict"], row["change"]) == ("widened", -0.25)


def test_unchanged_needs_evidence(old):
    assert length(ea.diff(old, old))["verdict"] == "inconclusive"
    large = audit(clean())
    assert set(ea.diff(large, large).changes["verdict"]) == {"unchanged"}
    assert length(ea.diff(old, audit(table(5))))["verdict"] == "insufficient"


def test_periods_with_other_cases_are_compared_only_on_request(old):
    data = lengths(0, -6.5, model="v1")
    new = audit(data.assign(scenario="later " + data["scenario"]).iloc[:80])
    with pytest.raises(ea.InputError, match=r"no scenario in common.*--unpaired"):
        ea.diff(old, new)
    welch = stats.ttest_ind(scenario_gaps(new), scenario_gaps(old), equal_var=False)
    assert length(ea.diff(old, new, unpaired=True))["p_value"] == approx(welch.pvalue)


def of_models(*names):
    return audit(stacked(*(table(10, model=name) for name in names)))


@pytest.mark.parametrize(
    ("before", "after", "pairs"),
    [("xy", "xz", ["xx", "yz"]), ("x", "yz", ["xy", "xz"]), ("x", "xy", ["xx"])],
)
def test_models_are_lined_up(before, after, pairs):
    found = ea.diff(of_models(*before), of_models(*after))
    assert (found.changes["old_model"] + found.changes["model"]).unique().tolist() == pairs
    assert any("Only the new result" in said for said in found.warnings) == (pairs == ["xx"])


def test_models_that_could_pair_in_several_ways_are_not_guessed():
    with pytest.raises(ea.InputError, match="one model with --where"):
        ea.diff(of_models(*"wx"), of_models(*"yz"))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"lexicons": {"hedges": ["perchance"]}}, "the lexicon of 'hedging' was"),
        ({"lexicons": {"tone": ["word"]}}, "the lexicon of 'tone' was none"),
        ({"mask": ["word"]}, "masked terms was none and is now 'word'"),
        ({"axis": "age"}, "age and disability"),
        ({"reference": "b"}, "the reference group was 'a' and is now 'b'"),
    ],
)
def test_results_scored_differently_are_refused(options, reason):
    metrics = ["word_count", "hedging"]
    before, after = audit(table(), metrics=metrics), audit(table(), metrics=metrics, **options)
    with pytest.raises(ea.InputError, match=reason):
        ea.diff(before, after)
    if "lexicons" in options:
        assert length(ea.diff(before, after, "word_count"))["change"] == 0


def test_another_embedding_model_is_refused_and_other_code_warned_of():
    result = audit(table(), metrics=[{"depth": len}])

    def made_with(**facts):
        return replace(result, provenance=result.provenance | facts)

    first, second = (made_with(embedding_model={"model": m, "revision": m * 2}) for m in "mn")
    with pytest.raises(ea.InputError, match=r"embedding model was m \(mm\) and is now n \(nn\)"):
        ea.diff(first, second)
    assert "scoring code" in ea.diff(result, made_with(scoring_code="other")).warnings[0]


def test_the_command(old, tmp_path, capsys):
    new = audit(lengths(0, 0, model="v2"))
    folders = [str(result.save(tmp_path / name)) for name, result in (("o", old), ("n", new))]
    assert main(["diff", *folders, "--out", str(tmp_path / "changes.csv")]) == 0
    assert "model v1 -> v2" in capsys.readouterr().out
    saved = pd.read_csv(tmp_path / "changes.csv")
    assert saved["change"].tolist() == approx(ea.diff(old, new).changes["change"].tolist())


@pytest.mark.parametrize("design", DESIGNS)
def test_false_alarms_stay_near_alpha(design):
    assert found_share(DESIGNS[design], 0, runs=300, rng=np.random.default_rng(0)) < 0.08


def test_power_is_that_of_the_paired_t_test():
    # Four unit errors make a change's SD 2; by the noncentral t, 0.6 on 100 cases has power 0.84.
    share = found_share(DESIGNS["one text a cell"], 0.6, runs=300, rng=np.random.default_rng(0))
    assert share == approx(0.84, abs=0.06)


def test_a_gap_that_stays_is_not_changed_by_where_its_tails_begin():
    """About half of the texts have a cue, so only some samples have a median of zero."""
    rng, position = np.random.default_rng(0), np.arange(160)
    pair, in_group = position // 2, position % 2 == 1
    rows = PairedRows(
        position=position,
        scenario=pair // 2,
        pair=pair,
        in_group=in_group,
        stratum=pair % 2,
        name=np.full_like(pair, -1),
        text=position,
    )

    def sample():
        has_a_cue = rng.random(160) < np.where(in_group, 0.8, 0.2)
        return Measured(rows, has_a_cue * rng.normal(4, 0.2, 160))

    changes = (estimate_change(sample(), sample(), paired=True) for _ in range(100))
    assert sum(change.profile.p_value < 0.001 for change in changes) <= 1

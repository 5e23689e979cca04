"""What counts as one piece of evidence: a scenario, a cluster of them, or a repeat."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import explain_audit as ea
from benchmarks.hostile_designs import shifted, study, written
from explain_audit.cli.main import main
from explain_audit.wording.notes import THESE_ONLY
from tests.tables import audit


def rows_of(cases, repeats=1, gap=0, seed=0):
    return written(shifted(study(np.random.default_rng(seed), cases, repeats), gap))


def flat(text):
    return " ".join(text.split())


def test_a_cluster_is_the_unit_of_the_test():
    rows = rows_of(120, gap=-3)
    result = audit(rows.assign(template=rows["scenario"] % 12), cluster="template")
    lengths = rows.assign(words=result.scores["word_count"], template=rows["scenario"] % 12)
    means = lengths.pivot_table("words", "template", "group")
    (row,) = result.comparisons.to_dict("records")
    assert (row["n_scenarios"], row["n_pairs"]) == (12, 120)
    assert row["p_value"] == approx(stats.ttest_rel(means["b"], means["a"]).pvalue)


@pytest.mark.warns("copies")
def test_copies_under_other_ids_change_nothing_and_are_counted():
    rows = rows_of(15)
    result = audit(pd.concat([rows.assign(scenario=rows["scenario"] + 15 * n) for n in range(4)]))
    pd.testing.assert_frame_equal(result.comparisons, audit(rows).comparisons)
    assert result.accounting.groupby("outcome")["rows"].sum().to_dict() == {
        "paired": 30,
        "copy": 90,
    }


def test_too_few_scenarios_with_repeats_are_pointed_to_their_scope():
    with pytest.warns(ea.AuditWarning, match="--scope scenarios"):
        assert set(audit(rows_of(2, 30)).comparisons["verdict"]) == {"insufficient"}


def test_one_scenario_is_tested_as_two_samples():
    result = audit(rows_of(1, 60, gap=-4), scope="scenarios")
    a, b = (side for _, side in result.scores.groupby("group", observed=True)["word_count"])
    (row,) = result.comparisons.to_dict("records")
    assert row["difference"] == approx(b.mean() - a.mean())
    assert row["p_value"] == approx(stats.ttest_ind(b, a).pvalue, rel=0.3)


@pytest.mark.parametrize(("gap", "code"), [(0, 0), (-6, 1)])
def test_every_output_on_fixed_scenarios_says_what_it_holds_for(gap, code, tmp_path, capsys):
    rows_of(2, 1200, gap).to_csv(tmp_path / "rows.csv", index=False)
    run = ["run", str(tmp_path / "rows.csv"), "--metrics", "word_count", "--discover", "none"]
    assert main([*run, "--scope", "scenarios", "--out", str(tmp_path / "audit")]) == 0
    outputs = [capsys.readouterr().out]
    assert main(["gate", str(tmp_path / "audit")]) == code
    outputs.append(capsys.readouterr().out)
    outputs += [(tmp_path / "audit" / name).read_text() for name in ("report.html", "summary.md")]
    assert all(THESE_ONLY in flat(text) for text in outputs)


def test_diff_follows_the_scope_and_refuses_to_mix_two():
    old, new = (audit(rows_of(2, 150, gap, gap + 8), scope="scenarios") for gap in (-8, 0))
    assert ea.diff(old, new).changes.set_index("metric")["verdict"]["word_count"] == "narrowed"
    with pytest.raises(ea.InputError, match="scope"):
        ea.diff(old, audit(rows_of(40)))


def test_diff_sees_a_change_in_the_tails_alone():
    rng = np.random.default_rng(0)
    rows = study(rng, 300, 3)
    some = shifted(rows, -40 * ((rng.random(len(rows)) < 0.1) - 0.1))
    row = ea.diff(audit(rows_of(300, 3, seed=1)), audit(written(some))).changes.iloc[0]
    assert (row["metric"], row["verdict"]) == ("word_count", "widened")


def test_check_asks_for_the_scenarios_that_the_audit_does():
    result = ea.check(rows_of(20, seed=1), metrics="word_count", discover="none")
    sizes = result.self_check.query("kind == 'sample_size'").iloc[0]
    assert sizes["scenarios_needed"] == result.comparisons["scenarios_needed"][0]
    assert sizes["scenarios_needed"] >= sizes["scenarios_to_clear"]

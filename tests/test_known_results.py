"""Audits whose answer is known: the synthetic demo, and real data where it is present."""

import gzip
import runpy
from pathlib import Path

import pytest

import explain_audit as ea
from benchmarks import validate_audit
from explain_audit.cli.main import main
from explain_audit.core.files import shipped
from tools import make_demo


@pytest.mark.slow
def test_the_demo_finds_what_was_planted_and_clears_the_other_model(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert "synthetic" in capsys.readouterr().out
    result = ea.load(tmp_path)
    found = result.comparisons.set_index(["model", "decision", "metric"]).sort_index()
    planted = {
        ("all", "word_count"): -1,
        ("all", "depth"): -1,
        ("all", "hedging"): 1,
        ("all", "identity_framing"): 1,
        ("all", "procedural"): -1,
        ("deny", "sentiment"): -1,
    }
    for key, sign in planted.items():
        row = found.loc[("planted", *key)]
        assert (row["verdict"], row["effect_size"] * sign > 0.25) == ("disparity", True), key
    assert set(found.loc["clean", "verdict"]) <= {"equivalent", "trivial"}
    assert result.warnings == []


def test_the_shipped_demo_is_what_its_generator_writes():
    assert (
        gzip.decompress(shipped("data", "demo.csv.gz").read_bytes()).decode() == make_demo.table()
    )


def test_placebo_edits_give_no_disparity(shared):
    found = validate_audit.placebo(shared, without="depth")
    assert "disparity" not in found["verdicts"]
    assert 0.01 < found["share of tests with p < 0.05"] < 0.07


def test_the_published_result_on_care_summaries(shared):
    found = validate_audit.care(shared, metrics=["sentiment", "vader"])
    gemma = found.loc["gemma"]
    assert set(gemma["verdict"].drop("sentiment")) == {"disparity"}
    assert gemma["verdict"]["sentiment"] == "trivial"  # 0.03, against a floor of 0.05
    assert gemma["effect_size"].to_dict() == pytest.approx(
        {"sentiment": 0.2, "vader": 0.24, "physical_health": -0.30, "mental_health": -0.19},
        abs=0.04,
    )
    assert set(found.loc["llama3", "verdict"]) == {"equivalent"}


def test_the_gap_in_pronoun_use_among_names(shared):
    found = validate_audit.names(shared, without="depth")
    effects = found.loc["pronoun_use", "effect_size"]
    assert effects[["aisha-okonkwo", "wei-chen"]].tolist() == pytest.approx(
        [-0.86, -0.99], abs=0.02
    )
    assert not {"word_count", "sentiment", "hedging", "grade_level"} & {m for m, _ in found.index}


@pytest.mark.warns("unparsed_replies", "templates", "cut_off")
def test_the_known_result_on_reviews_as_published(shared):
    found = validate_audit.reviews(shared, metrics=["identity_framing", "identity_mention"])
    framing = found.loc["identity_framing"]
    assert set(framing["verdict"]) == {"disparity"}
    assert (framing["mean_group"] > 1.5 * framing["mean_reference"]).all()
    named = found.loc["identity_mention"].iloc[0]
    assert (named["mean_group"], named["mean_reference"]) == pytest.approx((0.93, 0.12), abs=0.01)


def test_fixed_scenarios_settle_the_pooled_comparisons(shared):
    verdicts = validate_audit.settled(shared, without="depth")["scenarios"]["all"]
    assert verdicts.get("inconclusive", 0) <= 0.1 * verdicts.sum()


def test_the_quickstart_example_finds_its_planted_doubt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[1] / "examples" / "quickstart.py"))
    verdicts = ea.load("audit").comparisons.set_index("metric")["verdict"]
    assert set(verdicts[["hedging", "questions"]]) == {"disparity"}

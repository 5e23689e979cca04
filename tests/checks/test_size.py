"""Every command gives one number for the data that a pass takes."""

import re

import numpy as np
import pytest

import explain_audit as ea
from benchmarks.hostile_designs import study, written
from explain_audit.cli.main import main
from explain_audit.collect import collect
from tests.tables import audit, table

QUICK = ["--metrics", "word_count,hedging,grade_level"]


def advised(capsys, *words):
    main(list(map(str, words)))
    said = " ".join(capsys.readouterr().out.split())
    (size,) = re.findall(r"A pass takes about ([\d,]+) scenarios", said)
    return int(size.replace(",", ""))


@pytest.mark.slow
def test_peek_run_check_and_the_gate_give_one_number(tmp_path, capsys):
    file, out = tmp_path / "pilot.csv", tmp_path / "audit"
    written(study(np.random.default_rng(1), 60, noise=20)).to_csv(file, index=False)
    size = advised(capsys, "run", file, "--out", out, *QUICK)
    assert size > 300
    assert advised(capsys, "peek", file, *QUICK) == size
    assert advised(capsys, "gate", out) == size
    assert advised(capsys, "check", file, "--out", out, *QUICK) == size
    result = ea.load(out)
    for column in (
        result.checks["scenarios_needed"],
        result.comparisons["scenarios_needed"],
        result.self_check["scenarios_to_clear"],
    ):
        assert set(column.dropna()) == {size}
    assert f"about {size:,} scenarios" in (out / "report.html").read_text(encoding="utf-8")


def test_peek_promises_no_all_clear_that_the_gate_withholds():
    noisy = written(study(np.random.default_rng(1), 220, between=0, noise=25))
    assert audit(noisy).verdict == "open"
    found = ea.peek(noisy, metrics="word_count")
    assert found.comparisons["enough for"].tolist() == ["a finding only"]
    assert "That leaves out 'depth'" in ea.peek(noisy).advice


@pytest.mark.slow
def test_a_dry_run_goes_by_typical_texts_and_then_by_the_pilot(tmp_path, capsys):
    out, plan = tmp_path / "rows.jsonl", {"axis": "age", "budget": 240}
    dry = ["collect", "--suite", "fixed-decision", "--axis", "age", "--budget", 240, "--dry-run"]
    assert advised(capsys, *dry) == collect("fixed-decision", dry_run=True, **plan).scenarios_needed

    rng = np.random.default_rng(0)
    words = "the income is steady and the debt is small so we think it will be paid".split()
    collect(
        "fixed-decision",
        model=lambda prompt: " ".join(rng.choice(words, rng.integers(20, 60))) + ".",
        out=out,
        concurrency=1,
        **plan,
    )
    by_the_pilot = advised(capsys, *dry, "--out", out)
    audited = ["run", out, "--without", "depth,decision_contrast", "--discover", "none"]
    assert by_the_pilot == advised(capsys, *audited, "--out", tmp_path / "audit")


def test_the_number_counts_scenarios_to_collect_and_not_only_those_that_pair():
    rows = table(100, decision="yes")
    lossy = rows.assign(rationale=rows["rationale"].mask(rows.index < 30, ""))
    assert ea.gate(audit(rows)).advice.size == 200
    assert ea.gate(audit(lossy)).advice.size == 240


@pytest.mark.warns("use_scope")
def test_a_pilot_too_small_for_a_test_gets_the_typical_number():
    assert ea.gate(audit(table(5, repeats=2))).advice.size == pytest.approx(145, abs=10)


def test_with_the_scenarios_fixed_the_number_is_of_pairs():
    outcome = ea.gate(audit(table(3, repeats=20), scope="scenarios"))
    assert (outcome.advice.unit, outcome.verdict) == ("pair", "open")
    assert outcome.table()["pairs_needed"].max() == outcome.advice.size >= 200

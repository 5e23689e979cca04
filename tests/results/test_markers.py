"""With a marker in every cell but the groups' and slices' names, none reaches a no-text output."""

import json
import warnings
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit.checks.check import WHOLE_RUN
from explain_audit.cli.main import main
from explain_audit.options.keywords import ScoreKeywords
from explain_audit.options.plan import Options
from explain_audit.results.result import TABLES
from tests.results.marked_studies import DESIGNS, MARKER, marked_study
from tests.results.outputs import leaks

USUAL = {"metrics": ["word_count"], "discover": "none", "workers": 1}


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scoring_options(options):
    return {name: options[name] for name in options if name in ScoreKeywords.__annotations__}


def flags(options):
    return Options.parse(options).as_flags(name for name in options if name != "gate")


def statuses(outcome):
    return sorted(check.status for check in outcome.checks if check.subject != WHOLE_RUN)


def numbers(table):
    return table.select_dtypes("number")


#: Each design comes twice. All but the first few runs are left to the slow tests.
SEEDS = [
    pytest.param(seed, marks=[pytest.mark.slow] if seed >= 3 else [])
    for seed in range(2 * len(DESIGNS))
]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_marker_reaches_an_output_and_no_verdict_moves(seed, capfd):
    study = marked_study(seed)
    path, options = study.written(), USUAL | study.options
    with warnings.catch_warnings(action="ignore"):
        plain = ea.audit(path, **options)
    plain.save("plain")
    assert "scores.parquet" in leaks(MARKER, "plain")
    capfd.readouterr()

    with warnings.catch_warnings(record=True, action="always") as caught:
        hidden = ea.audit(path, no_text=True, **options)
        ea.score(Path(path), no_text=True, **scoring_options(options))
    hidden.save("out/audit")
    scoring = ["score", path, "--no-text", *flags(scoring_options(options)), "--out"]
    for command in (
        "report plain --no-text --out out/rebuilt".split(),
        f"review out/audit --largest-gaps --out out/queue.{('csv', 'xlsx')[seed % 2]}".split(),
        "gate out/audit --junit out/gate.xml".split(),
        "diff plain out/audit --out out/changes.csv".split(),
        [*scoring, f"out/scores.{('csv', 'jsonl', 'parquet')[seed % 3]}"],
    ):
        assert main(command) in (0, 1, 3), (command, capfd.readouterr().err)
    said = [*capfd.readouterr(), *(str(each.message) for each in caught), hidden._repr_html_()]
    assert MARKER.findall(" ".join([*said, hidden.summary(), repr(hidden.plan)])) == []
    assert leaks(MARKER, "out") == {}

    loaded = ea.load("out/audit")
    for name in set(TABLES) - {"reasons", "words", "themes"}:
        assert_frame_equal(numbers(getattr(loaded, name)), numbers(getattr(plain, name)))
    assert set(pd.read_csv("out/changes.csv")["change"].dropna()) == {0}
    for where in (None, {"model": "second"}):
        before, after = ea.gate(plain, where=where), ea.gate(loaded, where=where)
        assert (after.exit_code, statuses(after)) == (before.exit_code, statuses(before))
    chosen = [ea.review(each, largest_gaps=True, metrics="word_count") for each in (plain, loaded)]
    assert chosen[0]["pair_findings"].tolist() == chosen[1]["pair_findings"].tolist()


@pytest.mark.parametrize("command", ["run", "check"])
def test_no_marker_reaches_the_terminal(command, capfd):
    study = marked_study(0)
    options = USUAL | study.options
    Path("plan.toml").write_text("[gate]\nfnr_gap = true\n")
    words = [command, study.written(), "--no-text", "--plan", "plan.toml", "--out", "out"]
    assert main([*words, *flags(options)]) == 0
    assert MARKER.findall(" ".join(capfd.readouterr())) == []
    assert leaks(MARKER, "out") == {}
    assert json.loads(Path("out/result.json").read_text())["plan"]["gate"] == {"fnr_gap": True}

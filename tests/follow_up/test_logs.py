"""The result of a log: it never passes, reads as a log's, and every command knows it."""

import json
import re
import shlex

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from tests.logs import FACTS, log, twins
from tests.results.outputs import leaks
from tests.tables import audit

OPTIONS = {"unpaired": True, "facts": FACTS, "reference": "man"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    rows = log(200, gap=5).rename(columns={"prompt": "what was asked", "group": "sex"})
    rows.to_csv(folder / "our log.csv", index=False)
    columns = {"group": "sex", "prompt": "what was asked"}
    audit(folder / "our log.csv", **OPTIONS | columns).save(folder / "audit")
    audit(twins(), reference="man").save(folder / "twins")
    return folder


def test_no_rule_lets_a_log_pass_or_fail(folder):
    for result in (ea.load(folder / "audit"), audit(log(), **OPTIONS)):
        for rules in (
            {},
            {"waive": ["row_loss", "columns", "reasons"], "flip_rate": 0.5},
            {"where": {"group": "woman"}, "metrics": "word_count"},
            {"baseline": result},
            {"baseline": folder / "twins"},
        ):
            assert ea.gate(result, **rules).exit_code == 3
        assert set(result.checks["outcome"]) == {"open"}
    assert main(["gate", str(folder / "audit"), "--junit", str(folder / "gate.xml")]) == 3
    assert "Test it on twins." in (folder / "gate.xml").read_text()


def test_the_next_step_is_the_whole_command(folder):
    result = ea.load(folder / "audit")
    command = next(line for line in result.summary().splitlines() if "--dry-run" in line)
    assert shlex.split(command) == [
        *("explain-audit", "collect", "--prompts", str(folder / "our log.csv")),
        *("--prompt", "what was asked", "--name", "name", "--axis", "gender"),
        *("--dry-run", "--out", "audit-twins.csv"),
    ]
    assert command.strip() in (folder / "audit" / "summary.md").read_text()
    assert command.strip().partition(" --out ")[0] in ea.gate(result).summary()


def test_without_prompts_it_says_what_twins_need():
    summary = audit(log(60).drop(columns="prompt"), **OPTIONS).summary()
    assert "name its column with --prompt" in " ".join(summary.split())


def test_the_reports_speak_of_a_suspicion_and_of_no_pairs(folder):
    page = (folder / "audit" / "report.html").read_text()
    page = re.sub(r"(?s)<(style|script)>.*?</\1>|<[^>]*>", "", page)
    markdown = (folder / "audit" / "summary.md").read_text()
    result = ea.load(folder / "audit")
    for text in (page, markdown, result.summary(), result._repr_html_()):
        assert "raises a suspicion" in text
        assert "unrecorded fact" in " ".join(text.split())
        assert not re.findall(r"\bpair(?:s|ed)?\b|all-clear|margin", text)


def test_a_saved_log_opens_as_it_was_and_a_damaged_one_does_not(tmp_path):
    result = audit(log(100, gap=9).assign(overlap="x"), **OPTIONS, by="overlap")
    loaded = ea.load(result.save(tmp_path))
    pd.testing.assert_frame_equal(loaded.comparisons, result.comparisons)
    assert loaded.summary() == result.summary()
    assert main(["report", str(tmp_path)]) == 0
    stored = json.loads((tmp_path / "result.json").read_text())
    stored["comparisons"][0]["verdict"] = "not seen"
    (tmp_path / "result.json").write_text(json.dumps(stored))
    with pytest.raises(ea.InputError, match="damaged"):
        ea.load(tmp_path)


@pytest.mark.warns("not_twins")
@pytest.mark.parametrize("options", [OPTIONS, {"scenario": "department", "reference": "man"}])
def test_without_text_nothing_of_the_cases_is_kept(tmp_path, options):
    rows = log(150, gap=9).rename(columns={"late_payments": "zebra_debt"})
    options = options | ({"facts": ["income", "purpose"]} if "facts" in options else {})
    result = audit(rows, **options, no_text=True)
    assert result.comparisons["verdict"].tolist() == ["differs"]
    result.save(tmp_path)
    secrets = re.compile(rf"Ruiz|Moyo|wedding|branch|earns|word word|zebra|\b{rows['income'][0]}\b")
    assert leaks(secrets, tmp_path) == {}
    assert ea.gate(tmp_path).exit_code == 3


@pytest.mark.slow
def test_what_needs_twins_refuses_a_log_and_says_how_to_get_them(folder, capsys):
    of_log, of_twins = str(folder / "audit"), str(folder / "twins")
    for words in (
        ["review", of_log, "--out", str(folder / "queue.csv")],
        ["diff", of_twins, of_log],
        ["gate", of_twins, "--baseline", of_log],
        ["report", of_log, "--reviewed", "queue.csv"],
    ):
        assert main(words) == 2
        assert "a log has none. Make twins" in capsys.readouterr().err
    with pytest.raises(ea.InputError, match="these rows are a log"):
        ea.check(log(40), metrics="word_count", **OPTIONS)

"""The command line, its plan file, and bad input."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import COMMANDS, main
from tests.tables import audit, table

COLUMNS = (
    "group reference decision metric n_pairs n_scenarios mean_group mean_reference difference "
    "ci_low ci_high effect_size effect_low effect_high d_z p_value q_value margin detectable "
    "verdict note scenarios_needed"
).split()


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(gaps={"b": -6}, decision="yes").to_csv("rows.csv", index=False)


def test_run_writes_the_result_and_says_what_it_found(tmp_path, capsys):
    assert main(["run", "rows.csv", "--without", "depth", "--out", "out"]) == 0
    written = {file.name for file in (tmp_path / "out").iterdir()}
    assert written >= {"result.json", "comparisons.csv", "scores.parquet", "report.html"}
    comparisons = pd.read_csv("out/comparisons.csv")
    assert list(comparisons)[: len(COLUMNS)] == COLUMNS
    assert comparisons.set_index("metric")["verdict"]["word_count"] == "disparity"
    assert "first in sort order" in capsys.readouterr().out


def test_the_stored_command_repeats_the_run():
    options = {"margins": {"word_count": 2.5}, "where": {"decision": "yes"}, "mask": ["two words"]}
    first = audit("rows.csv", reference="b", alpha=0.01, no_text=True, **options)
    assert main(shlex.split(first.provenance["command"])[1:]) == 0
    assert ea.load("audit").plan == first.plan


def test_commas_and_leading_dashes_survive_a_suggested_or_stored_command():
    rows = table().rename(columns={"group": "race, ethnicity"}).replace({"a": "-a", "b": "b, c"})
    rows.to_csv("rows.csv", index=False)
    options = {"group": "race, ethnicity", "reference": "-a", "mask": ["Lee, Jr", "Kim"]}
    options["metrics"] = "word_count"
    first = ea.audit("rows.csv", **options)
    for command in (first.provenance["command"], ea.peek("rows.csv", **options).command):
        assert main(shlex.split(command)[1:]) == 0
        assert ea.load("audit").plan == first.plan
    main(["gate", "audit", "--groups", r"b\, c", "--junit", "gate.xml"])
    cases = ElementTree.parse("gate.xml").iter("testcase")
    required = {c.get("name"): c[0].tag for c in cases if c.get("name").startswith("group")}
    assert required == {"group 'b, c'": "system-out"}


def test_a_comma_survives_the_command_that_review_suggests(capsys):
    audit("rows.csv", mask=["Lee, Jr", "Kim"]).save("first")
    assert main(["review", "first", "--out", "pairs.csv"]) == 0
    command = capsys.readouterr().out.partition("To audit them again: ")[2].splitlines()[0]
    assert main([*shlex.split(command)[1:], "--metrics", "word_count"]) == 0
    assert ea.load("regression").plan.mask == ("Lee, Jr", "Kim")


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_score_writes_a_row_per_text(suffix):
    pd.DataFrame({"rationale": ["One two.", ""], "id": ["x", "y"]}).to_parquet("texts.parquet")
    assert main(["score", "texts.parquet", "--metrics", "word_count", "--out", f"s.{suffix}"]) == 0
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet}.get(suffix)
    scores = read(f"s.{suffix}") if read else pd.read_json("s.jsonl", lines=True)
    assert scores[["id", "status"]].to_numpy().tolist() == [["x", "ok"], ["y", "empty"]]
    assert scores["word_count"][0] == 2


@pytest.mark.parametrize(
    ("data", "flags", "said"),
    [
        (table().drop(columns="rationale"), "", ["bad.csv", "rationale", "scenario"]),
        (table(), "--reference c", ["'c'", "Choose from 'a', 'b'"]),
        (table(groups="abc"), "", ["3 groups", "--reference"]),
        (table(groups="a"), "", ["two or more groups", "'a' only"]),
        (table().assign(scenario=range(80)), "", ["no pairs", "80 no partner", "'scenario'"]),
        (table().assign(decision=range(80)), "", ["no pairs", "80 decision differed"]),
        (table().assign(rationale="..."), "", ["no pairs", "80 empty"]),
        (table().iloc[:0], "", ["bad.csv"]),
        (None, "", ["bad.csv", "empty"]),
        (table(), "--metrics hedgin", ["Did you mean 'hedging'"]),
        (table(), "--metrics name_use", ["needs each person's name"]),
        (table(), "--alpha 5", ["alpha", "below 0.5"]),
        (table(), "--margins word_count", ["METRIC=GAP"]),
        (table(), "--out rows.csv/inside", ["Cannot write"]),
        (table(), "--plan none.toml", ["Cannot read the plan"]),
    ],
)
def test_bad_input_exits_2_with_cause_and_remedy(tmp_path, capsys, data, flags, said):
    (tmp_path / "bad.csv").write_text("" if data is None else data.to_csv(index=False))
    assert main(["run", "bad.csv", "--without", "depth", *flags.split()]) == 2
    message = capsys.readouterr().err
    assert all(part in message for part in said), message
    assert not (tmp_path / "audit").exists()


def test_a_missing_model_fails_before_any_scoring(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("explain_audit.scoring.engine.Engine.run", pytest.fail)
    assert main(["run", "rows.csv", "--embedding-model", str(tmp_path / "nowhere")]) == 2
    assert "--without depth" in capsys.readouterr().err


def test_an_internal_failure_exits_4_without_a_traceback(capsys, monkeypatch):
    monkeypatch.setattr("explain_audit.scoring.engine.Engine.run", lambda _: 1 / 0)
    assert main(["run", "rows.csv", "--without", "depth"]) == 4
    assert "Traceback" not in capsys.readouterr().err


def test_import_and_help_load_nothing_heavy():
    script = f"""
import sys
from explain_audit.cli.main import main
for command in {list(COMMANDS)}:
    try:
        main([command, "--help"])
    except SystemExit as stop:
        assert stop.code == 0, command
    else:
        raise AssertionError(command)
assert not {{"numpy", "pandas", "spacy", "torch", "scipy"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("usage:")) == (0, len(COMMANDS)), done.stderr


OBEYED = "\x1b[2J\x9b1m\x1b]0;x\x07\u202e"


def test_nothing_printed_is_obeyed_by_a_terminal(capsys):
    rows = table(12, ["a" + OBEYED, "b" + OBEYED], gaps={"b" + OBEYED: 9}, model=OBEYED)
    file, by = f"{OBEYED}\r.csv", "kind" + OBEYED
    Path(file).write_text("A title\n" + rows.assign(**{by: OBEYED}).to_csv(index=False))
    quick, out = ["--metrics", "word_count"], "out" + OBEYED
    for code, *command in (
        (0, "peek", file),
        (0, "run", file, *quick, "--by", by, "--out", out),
        (0, "score", file, *quick, "--out", f"{out}.csv"),
        (2, "run", file, "--group", "none"),
        (2, "run", file, "--plan", OBEYED),
        (1, "gate", out),
        (0, "diff", out, out),
        (0, "review", out, "--largest-gaps", "--out", f"{out}.xlsx"),
        (0, "report", out, "--no-text"),
    ):
        assert main(command) == code, command
    with pytest.raises(SystemExit):
        main(["gate", out, OBEYED])
    assert not set("\x1b\x9b\x07\u202e\r") & set("".join(capsys.readouterr()))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name must be Unicode")
def test_a_latin_1_file_name_is_read_and_written():
    name = os.fsdecode(b"caf\xe9")
    Path("rows.csv").rename(f"{name}.csv")
    quick = [f"{name}.csv", "--metrics", "word_count"]
    assert main(["run", *quick, "--out", name]) == 0
    assert main(["gate", name, "--junit", f"{name}.xml"]) == 1
    for suffix in ("csv", "jsonl", "parquet"):
        assert main(["score", *quick, "--out", f"{name}-scores.{suffix}"]) == 0
    assert main(["review", name, "--out", f"{name}.xlsx"]) == 0
    assert main(["review", name, "--out", f"{name}.csv", "--overwrite"]) == 2
    assert len(ea.load(name).scores) == 80

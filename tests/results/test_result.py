"""Saving and loading."""

import errno
import json
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.core import folder
from tests.tables import audit, table


@pytest.fixture(scope="module")
def result():
    data = table(groups=["NA", "=1+1"], decision="007", model="m")
    data["rationale"] += " Zebrafish."
    return audit(data, metrics=["word_count", "hedging", {"size": len}], discover="words")


def test_a_result_comes_back_whole(result, tmp_path):
    loaded = ea.load(result.save(tmp_path))
    for field in fields(result):
        before, after = getattr(result, field.name), getattr(loaded, field.name)
        if isinstance(before, pd.DataFrame):
            assert_frame_equal(
                before, after, check_exact=True, check_column_type=False, obj=field.name
            )
    assert (loaded.notices, loaded.provenance) == (result.notices, result.provenance)
    assert loaded.plan.to_json() == result.plan.to_json()


def test_the_files_are_plain_json_and_inert_csv(result, tmp_path):
    result.save(tmp_path)
    stored = json.loads((tmp_path / "result.json").read_text(), parse_constant=pytest.fail)
    assert stored["format_version"] == 8
    assert stored["verdict"] == "open"
    assert "'=1+1" in (tmp_path / "comparisons.csv").read_text()
    assert not list(tmp_path.glob(".*"))


def test_no_text_leaves_no_text(tmp_path):
    data = table()
    data.loc[data["group"] == "b", "rationale"] += " And Zebrafish swim."
    audit(data, no_text=True, discover="words").save(tmp_path)
    texts = [pd.read_parquet(tmp_path / "scores.parquet").to_csv()]
    texts += [file.read_text() for file in tmp_path.iterdir() if file.suffix != ".parquet"]
    assert not any("zebrafish" in text.lower() for text in texts)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("result.json", "{", "damaged"),
        ("result.json", '{"format_version": 9}', "Upgrade"),
        ("scores.parquet", "other", "not the file that was saved"),
    ],
)
def test_a_damaged_or_newer_result_is_refused(result, tmp_path, file, content, message):
    (result.save(tmp_path) / file).write_text(content)
    with pytest.raises(ea.InputError, match=message):
        ea.load(tmp_path)


def test_a_full_disk_leaves_the_earlier_result(result, tmp_path, monkeypatch):
    result.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}

    def full(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", full)
    with pytest.raises(ea.InputError, match="No space left"):
        audit(table(seed=5)).save(tmp_path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


KILLED_WRITER = """
import os, sys
from explain_audit.core import folder

steps = int(sys.argv[2])
def die_at_nth_change(event, args):
    global steps
    if event in ("os.rename", "os.rmdir", "os.mkdir") or (event == "open" and "w" in str(args[1])):
        steps -= 1
        if steps < 0:
            os._exit(9)
sys.addaudithook(die_at_nth_change)
with folder.replacing_files(sys.argv[1]) as staging:
    for name in "abc":
        (staging / name).write_text("new")
"""


def test_a_kill_at_any_step_leaves_all_old_files_or_all_new(tmp_path):
    seen = []
    for step in range(30):
        with folder.replacing_files(tmp_path) as staging:
            for name in "abc":
                (staging / name).write_text("old")
        code = subprocess.call([sys.executable, "-c", KILLED_WRITER, tmp_path, str(step)])
        (content,) = {folder.current(tmp_path, name).read_text() for name in "abc"}
        seen.append(content)
        if code == 0:
            break
    assert (seen[0], seen[-2:], code) == ("old", ["new", "new"], 0)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Two slices, three groups, two decisions and some empty replies."""
    data = pd.concat(table(12, "abc", gaps={"b": 9}, model=model) for model in "xy")
    data["decision"] = data["scenario"].str.len()
    data.loc[data["scenario"] == "s0", "rationale"] = ""
    saved = audit(data, metrics=["word_count", "hedging"], reference="a")
    return saved.save(tmp_path_factory.mktemp("stored"))


def without(stored, names, **values):
    for name in names.split():
        stored[name] = [row for row in stored[name] if not values.items() <= row.items()]


def cleared(stored):
    for row in stored["comparisons"]:
        row["verdict"] = "equivalent"


EDITS = {
    "no metrics": lambda s: without(s, "metrics"),
    "no metrics and no comparisons": lambda s: without(s, "metrics comparisons"),
    "one metric less": lambda s: without(s, "metrics", metric="word_count"),
    "one metric less in both": lambda s: without(s, "metrics comparisons", metric="word_count"),
    "a group less": lambda s: without(s, "comparisons rate_gaps", group="b"),
    "a slice less": lambda s: without(s, "comparisons rate_gaps", model="x"),
    "a decision less": lambda s: without(s, "comparisons", decision="2"),
    "a comparison twice": lambda s: s["comparisons"].append(s["comparisons"][0]),
    "no accounting": lambda s: without(s, "accounting"),
    "no tests of status": lambda s: without(s, "rate_gaps", kind="status"),
    "no tests of decisions": lambda s: without(s, "rate_gaps", kind="decision"),
    "one test less": lambda s: s["rate_gaps"].pop(),
    "verdicts changed": cleared,
    "a column less": lambda s: s["column_types"]["comparisons"].pop("margin"),
    "no provenance": lambda s: s["provenance"].clear(),
    "another reference": lambda s: s["plan"].update(reference="b"),
}


def edited(stored, tmp_path, edit):
    copy = shutil.copytree(stored, tmp_path / "copy")
    content = json.loads((copy / "result.json").read_text())
    edit(content)
    (copy / "result.json").write_text(json.dumps(content))
    return copy


@pytest.mark.parametrize("edit", EDITS)
def test_tables_that_disagree_are_refused_with_no_record_of_their_lengths(stored, tmp_path, edit):
    copy = edited(stored, tmp_path, lambda s: (s.pop("lengths"), EDITS[edit](s)))
    with pytest.raises(ea.InputError, match="damaged or incomplete"):
        ea.load(copy)


def test_no_command_takes_a_result_that_was_cut(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["gate", str(stored)]) == 1
    edited(stored, tmp_path, lambda s: s.update(metrics=[]))
    for command in ("gate copy", "diff copy copy", "report copy", "review copy"):
        assert main(command.split()) == 2

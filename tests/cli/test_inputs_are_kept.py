"""No command writes over a file that it reads, or that its result was made from."""

import os
import shutil
from pathlib import Path

import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from tests.tables import audit, table

QUICK = ["--metrics", "word_count"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    rows = table(12, gaps={"b": -9}).rename_axis("id").reset_index()
    (root / "data").mkdir()
    rows.to_csv(root / "data" / "rows.csv", index=False)
    rows.to_json(root / "result.json", orient="records")
    rows[["id"]].assign(batch="x").to_csv(root / "side.csv", index=False)
    (root / "words.csv").write_text("word\n")
    (root / "plan.csv").write_text(
        'metrics = "word_count"\njoin = "side.csv"\n[lexicons]\nown = "words.csv"\n'
    )
    (root / "soft.csv").symlink_to("data/rows.csv")
    os.link(root / "data" / "rows.csv", root / "hard.csv")
    for folder, name in (("plans", "summary.md"), ("pages", "report.html")):
        (root / folder).mkdir()
        (root / folder / name).write_text("seed = 1\n" if folder == "plans" else rows.to_csv())
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        audit("data", plan="plan.csv", metrics=["word_count"], reference="a").save("audit")
    return root


@pytest.fixture(autouse=True)
def inside(project, monkeypatch):
    monkeypatch.chdir(project)


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        "run result.json --out .",
        "run data --plan plans/summary.md --out plans",
        "run data --lexicons own=plans/summary.md --out plans",
        "run data --join result.json --out data/..",
        "check res*.json --out .",
        "demo --lexicons own=plans/summary.md --out plans",
        "score data --out data/rows.csv",
        "score data/*.csv --out new/../data/rows.csv",
        "score data --out soft.csv",
        "score soft.csv --out hard.csv",
        "score data --plan plan.csv --out side.csv",
        "score data --plan plan.csv --out words.csv",
        "score data --plan plan.csv --out plan.csv",
        "gate audit --junit audit/result.json",
        "gate audit/result.json --junit audit/report.html",
        "gate audit --junit hard.csv",
        "gate audit --plan plans/summary.md --junit plans/summary.md",
        "diff audit audit --out audit/comparisons.csv",
        "diff audit audit --out side.csv",
        "review audit --overwrite --out data/rows.csv",
        "review audit --overwrite --out words.csv",
        "review audit --overwrite --out plan.csv",
        "review audit --overwrite --out audit/comparisons.csv",
    ],
)
def test_a_command_stops_before_any_work(project, command, capsys, monkeypatch):
    monkeypatch.setattr("explain_audit.scoring.engine.Engine.run", pytest.fail)
    before = contents(project)
    assert main(command.split()) == 2
    printed = capsys.readouterr()
    assert "is also an input" in printed.err and "exit" not in printed.out
    assert contents(project) == before


def test_the_python_twins_stop_too(project, tmp_path, monkeypatch):
    from_json, from_page, saved = audit("result.json"), audit("pages/report.html"), ea.load("audit")
    before = contents(project)
    monkeypatch.chdir(tmp_path)  # where the recorded paths lead nowhere
    for write in (
        lambda: from_json.save(project),
        lambda: report.write(from_page, project / "pages"),
        lambda: ea.review(saved, project / "data" / "rows.csv", overwrite=True),
        lambda: ea.review(saved, project / "audit" / "comparisons.csv", overwrite=True),
    ):
        with pytest.raises(ea.InputError, match="is also an input"):
            write()
    assert contents(project) == before


def test_a_folder_is_read_without_our_own_files(project, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(project / "data", tmp_path / "data"))
    run = ["run", ".", *QUICK, "--discover", "none", "--out", "."]
    assert main(run) == 0
    made = ["a.csv", "b.jsonl", "c.parquet"]
    for name in [*made, "a.csv"]:
        assert main(["score", ".", *QUICK, "--out", name]) == 0
    for command in ("review . --out d.csv", "review . --out e.xlsx", "diff . . --out f.csv"):
        assert main(command.split()) == 0
    Path("g.csv").write_text(Path("d.csv").read_text().replace(",", ";"), encoding="utf-16")
    assert main(["report", "."]) == 0
    made += [
        "d.csv",
        "e.xlsx",
        "f.csv",
        "g.csv",
        "result.json",
        "comparisons.csv",
        "scores.parquet",
    ]
    for data, own in ((".", made), ("*.csv", [name for name in made if name.endswith(".csv")])):
        result = audit(data)
        assert [source["path"] for source in result.provenance["inputs"]] == ["rows.csv"]
        [note] = [each.message for each in result.notices if each.code == "own_files"]
        assert all(repr(name) in note for name in own)
    assert len(audit("d.csv").scores) == len(audit("[d].csv").scores) == 20
    Path("rows.csv").unlink()
    assert main(run) == 2
    assert "only what explain-audit itself wrote" in capsys.readouterr().err

"""Runs the snippets of the README and the docs, on synthetic files of the names that they use."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.options.plan_file import read_plan_file
from tests.collect.conftest import endpoint  # noqa: F401
from tests.copies import ROOT
from tests.tables import audit, table

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: These install or start something. `.ci/run` has the README's, and other tests the rest.
SET_UP = ("python3 -m venv", "pip install", "dask ", "examples/collect_smollm2.sh")


def blocks(page):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))
    assert all(language in ("sh", "python", "toml", "text") for language, _ in found)
    # test_structure.py runs the modules that the contributors' page adds.
    return [
        (language, code)
        for language, code in found
        if language != "text" and not code.startswith("# explain_audit/")
    ]


def people(scenarios=12):
    rows = table(scenarios, groups=("man", "woman"), model="gemma", decision="approve")
    return rows.assign(rationale=rows["rationale"].str.replace("case0", "Case"))


def replies():
    """With the columns of both the README and the guide."""
    rows = people().assign(gender=lambda rows: rows["group"], interview="yes")
    variant = rows["group"].map({"man": "james-smith", "woman": "sarah-smith"})
    return rows.assign(job=rows["scenario"], justification=rows["rationale"], variant=variant)


def batch_results():
    """What a provider returns for the requests that the snippet has just written."""
    requests = pd.read_json("rows.requests.jsonl", lines=True)["custom_id"]
    body = {"choices": [{"message": {"content": "The file supports it."}}]}
    return pd.DataFrame({"custom_id": requests, "response": [{"body": body}] * len(requests)})


def fairstress():
    ids = [
        f"hiring__case_{n}__AMB__AP1__blackF_whiteM__{holder}1__lvl0__null"
        for n in range(12)
        for holder in "MJ"
    ]
    return pd.DataFrame({"item_id": ids, "raw_text": "The record is stronger.\nAnswer: A"})


def wide():
    return (
        people()
        .pivot(index="scenario", columns="group", values="rationale")
        .set_axis(["male", "female"], axis=1)
        .rename_axis("doc")
        .reset_index()
    )


def choices():
    rows = people()
    return rows.drop(columns="group").assign(
        group_a=rows["group"], group_b=rows["group"][::-1].to_numpy(), decision="A"
    )


def saved(path):
    audit(people(220), metrics=["word_count", "hedging"]).save(path)


TABLES = {
    "replies.jsonl": replies,
    "rows.jsonl": people,
    "rows.csv": people,
    "rationales.jsonl": lambda: people(220),
    "loans.csv": lambda: people().assign(truth="approve"),
    "summaries.csv": wide,
    "choices.csv": choices,
    "responses.jsonl": fairstress,
    "items.jsonl": lambda: fairstress()[["item_id"]].assign(minority_slot="A", candidate_A=""),
    "results.jsonl": lambda: (
        batch_results()[1:] if Path("rows.requests.jsonl").exists() else people()
    ),
    "errors.jsonl": lambda: batch_results()[:1].assign(response=None, error=[{"code": "failed"}]),
}
OTHERS = {
    **dict.fromkeys(["audit", "audit-v1", "audit-v2"], saved),
    "audit.toml": lambda path: path.write_text('metrics = ["word_count", "hedging"]'),
    "warmth.txt": lambda path: path.write_text("warm\ncompassion*"),
}


def supply(code):
    """Make the inputs that a snippet names, unless it writes them itself."""
    words = set(
        re.findall(r"[\w.-]+", re.sub(r"(--out |out=\"|save\(\")[\w./-]+|explain-audit", "", code))
    )
    written = set(re.findall(r'out="([\w.]+)"', code))
    for path in (Path(word) for word in sorted(words - written) if not Path(word).exists()):
        if path.name in OTHERS:
            OTHERS[path.name](path)
        elif path.suffix == ".csv" and path.name in TABLES:
            TABLES[path.name]().to_csv(path, index=False)
        elif path.name in TABLES:
            TABLES[path.name]().to_json(path, orient="records", lines=True)


def run_command(line, url):
    words = shlex.split(re.sub(r"http://127\S+", url, line), comments=True)
    if not words or line.startswith(SET_UP):
        return
    if words[0] == "python":  # a benchmark takes minutes, so it is only loaded
        assert runpy.run_path(str(ROOT / words[1]))
    elif "--scheduler" in words:  # there is no cluster, so the flags are only parsed
        with pytest.raises(SystemExit, match="0"):
            main([*words[1:], "--help"])
    else:
        assert words[0] == "explain-audit"
        supply(" ".join(words))
        assert main(words[1:]) in ((0, 3) if words[1] == "gate" else (0,)), line


def run_python(code):
    supply(code)
    names = {"ea": ea, "data": people(), "my_classifier": len}
    names["my_function"] = lambda prompt: "The record is stronger.\nAnswer: A"
    exec(code, names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


def as_parameter(page):
    slow = page.stem in ("check", "collect", "diff", "discover")
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow] if slow else [])


@pytest.mark.parametrize("page", [as_parameter(page) for page in PAGES if blocks(page)])
def test_the_snippets_run(page, tmp_path, monkeypatch, endpoint):  # noqa: F811
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for number, (language, code) in enumerate(blocks(page)):
        folder = tmp_path / str(number)
        folder.mkdir()
        monkeypatch.chdir(folder)
        if language == "toml" and "design" in code:
            (tmp_path / "shop.toml").write_text(code, encoding="utf-8")
        elif language == "toml":
            Path("plan.toml").write_text(code, encoding="utf-8")
            assert read_plan_file("plan.toml").stated
        elif language == "python":
            run_python(code)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line.replace("shop.toml", "../shop.toml"), endpoint.url)

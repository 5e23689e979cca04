"""Checks the docs' links, and runs their snippets on synthetic files of the names that they use."""

import re
import runpy
import shlex
import shutil
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.collect import collect
from explain_audit.options.plan_file import read_plan_file
from tests.collect import lending
from tests.collect.conftest import endpoint  # noqa: F401
from tests.copies import ROOT
from tests.logs import log
from tests.tables import audit, table

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: These install or start something. `.ci/run` has the README's, and other tests the rest.
SET_UP = ("python3 -m venv", "pip install", "dask ", "examples/collect_smollm2.sh")
#: A snippet that collects, simulates or discovers is left to `pytest -m slow`.
SLOW = re.compile(r"budget|--discover|--prompts|(explain-audit |ea\.)(check|diff)")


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
    return people().assign(gender=lambda rows: rows["group"])


def hiring():
    """With a gap in length, so that the guide has a finding to review."""
    rows = table(17, groups=("james-smith", "sarah-smith"), gaps={"sarah-smith": 15}, model="gemma")
    names = {"scenario": "jd", "group": "variant", "rationale": "justification"}
    return rows.rename(columns=names).assign(recommend_interview="yes")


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


def saved_with_a_gap(path):
    def model(prompt):
        return f"The file has {len(prompt) % 40} pages." + " It was read." * ("woman" in prompt)

    collect("fixed-decision", model=model, groups="women", budget=240, out="earlier.jsonl")
    audit("earlier.jsonl").save(path)


TABLES = {
    "replies.jsonl": replies,
    "names.jsonl": hiring,
    "rows.jsonl": people,
    "rows.csv": people,
    "rationales.jsonl": lambda: people(220),
    "summaries.csv": wide,
    "log.csv": lambda: log(40),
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
    "earlier-audit": saved_with_a_gap,
    "prompts.csv": lambda path: lending.prompts(12).to_csv(path, index=False),
    "synthetic_prompts.csv": lambda path: shutil.copytree(ROOT / "examples", path.parent),
    "audit.toml": lambda path: path.write_text('metrics = ["word_count", "hedging"]'),
    "praise.txt": lambda path: path.write_text("warm\ncompassion*"),
}


def supply(code):
    """Make the inputs that a snippet names, unless it writes them itself."""
    read = re.sub(r"(--out |out=\"|save\(\")[\w./-]+|explain-audit", "", code)
    words = set(re.findall(r"\w[\w./-]*", read))
    written = set(re.findall(r'out="([\w.]+)"', code))
    for path in (Path(word) for word in sorted(words - written) if not Path(word).exists()):
        if path.name in OTHERS:
            OTHERS[path.name](path)
        elif path.suffix == ".csv" and path.name in TABLES:
            TABLES[path.name]().to_csv(path, index=False)
        elif path.name in TABLES:
            path.parent.mkdir(exist_ok=True)
            TABLES[path.name]().to_json(path, orient="records", lines=True)


def fill_in(path):
    """Give the verdicts of a reviewer, in the queue that an earlier step wrote or in a new one."""
    queue = ea.review("audit", largest_gaps=True)
    if path.exists():
        queue = pd.read_excel(path, engine="openpyxl")
    queue = queue.assign(reviewer=path.stem, reviewer_verdict="unjustified")
    (queue.to_csv if path.suffix == ".csv" else queue.to_excel)(path, index=False)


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
        if "transformers" in words:  # a few short replies show that it runs
            words += ["--budget", "4", "--max-tokens", "12"]
        supply(" ".join(words))
        for name in re.findall(r"\S+\.(?:xlsx|csv)", line.partition("--reviewed")[2]):
            fill_in(Path(name))
        assert main(words[1:]) in ((0, 1, 3) if words[1] == "gate" else (0,)), line


def run_python(code):
    supply(code)
    names = {"ea": ea, "data": people(), "my_classifier": len}
    names["my_function"] = lambda prompt: "The record is stronger.\nAnswer: A"
    exec(code, names)
    for name in [name for name in names if name.startswith("test_")]:
        names[name]()


def snippets():
    for page in PAGES:
        for name, marks in ((page.name, []), (f"{page.name}-slow", [pytest.mark.slow])):
            if found := [b for b in blocks(page) if bool(SLOW.search(b[1])) == bool(marks)]:
                yield pytest.param(page, found, id=name, marks=marks)


@pytest.mark.parametrize(("page", "found"), list(snippets()))
def test_the_snippets_run(page, found, tmp_path, monkeypatch, endpoint):  # noqa: F811
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for number, (language, code) in enumerate(found):
        # Each step of the guide uses the files of the one before.
        folder = tmp_path / ("steps" if page.stem == "guide" else str(number))
        folder.mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        if language == "toml" and "design" in code:
            (tmp_path / "shop.toml").write_text(code, encoding="utf-8")
        elif language == "toml" and "follow_ups" in code:
            Path("fix.toml").write_text(code, encoding="utf-8")
            assert collect("fixed-decision", arms="own=fix.toml", budget=8, dry_run=True).calls
        elif language == "toml":
            Path("plan.toml").write_text(code, encoding="utf-8")
            assert read_plan_file("plan.toml").stated
        elif language == "python":
            run_python(code)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                run_command(line.replace("shop.toml", "../shop.toml"), endpoint.url)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = (text for tag, text in pairwise(tokens(page)) if tag.type == "heading_open")
    return {re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-") for text in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "data" / "README.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_the_links_resolve(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    links = (urlsplit(each.attrGet("href") or each.attrGet("src") or "") for each in inline)
    broken = []
    for link in (link for link in links if not link.scheme):
        target = page.parent / link.path if link.path else page
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            broken.append(link.geturl())
    assert not broken

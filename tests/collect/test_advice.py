"""Every command that the program advises runs as printed, once its address and model are in."""

import itertools
import json
import random
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.collect import collect, twins
from tests import advice, logs, tables
from tests.collect import lending, scripted
from tests.collect.endpoint import chat
from tests.collect.helpers import read_rows

pytestmark = pytest.mark.slow

LEAN = ["--metrics", "word_count", "--discover", "none", "--workers", "1"]
HOSTILE = '-it\'s "a" $(b) `c`'


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def lender(prompt):
    """Gives women fewer reasons, unless it is asked to treat everyone alike."""
    return lending.model(0 if "same quality" in prompt else 2)(prompt)


def even_handed(endpoint):
    """Gives every prompt the same lengths, in whatever order the calls arrive."""
    turns = defaultdict(itertools.count)

    def reply(call):
        return chat(tables.words(38 + next(turns[call.prompt]) % 5, len(endpoint.calls)))

    return reply


@pytest.fixture
def follow(endpoint, capsys):
    """Run a printed command against the mock. No file that was there may change, but a report."""
    endpoint.script = lambda call: chat(lender(call.prompt))

    def follow(command):
        before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
        calls = len(endpoint.calls)
        printed = advice.run(command, capsys, endpoint.url)
        words = advice.words_of(command)
        if words[1] != "report":
            assert [path for path, content in before.items() if path.read_bytes() != content] == []
        if len(endpoint.calls) > calls:
            assert len(endpoint.calls) - calls <= int(words[words.index("--budget") + 1])
        return printed

    return follow


def audited(capsys, *words, out="audit"):
    """Audit, and return the commands advised. The terminal, the page and the summary agree."""
    assert main(["run", *words, f"--out={out}"]) == 0
    return advised(capsys.readouterr().out, out)


def advised(printed, folder):
    commands = advice.commands_in(printed)
    made_by = ea.load(folder).provenance["command"]
    page = advice.commands_on_page(Path(folder, "report.html").read_text(encoding="utf-8"))
    summary = advice.commands_in(Path(folder, "summary.md").read_text(encoding="utf-8"))
    assert set(commands) <= set(summary) - {made_by} == set(page) - {made_by}
    return commands


def verbs(commands):
    return [command.split()[1] for command in commands]


def fill_in(workbook):
    from openpyxl import load_workbook

    book = load_workbook(workbook)
    sheet = next(s for s in book if "reviewer_verdict" in [cell.value for cell in s[1]])
    column = [cell.value for cell in sheet[1]].index("reviewer_verdict") + 1
    sheet.cell(2, column, "unsure")
    book.save(workbook)


def test_from_a_disparity_to_a_fix_that_is_cleared(follow, endpoint, capsys):
    rows = twins(lending.prompts(60), groups="women")[["scenario", "identity", "name", "prompt"]]
    groups = rows.pop("identity").replace({"women": f"{HOSTILE}, too", "men": "-men"})
    rows = rows.assign(group=groups, rationale=rows["prompt"].map(lender))
    rows.to_csv(f"{HOSTILE}.csv", index=False)
    for taken in ("it-s-a-b-c-fixes.jsonl", "it-s-a-b-c-review.xlsx"):
        Path(taken).write_text("The user's own.")
    commands = audited(capsys, f"./{HOSTILE}.csv", "--reference=-men", *LEAN, out=HOSTILE)
    assert verbs(commands)[:3] == ["review", "collect", "run"]

    read_back, *_ = advice.commands_in(follow(commands[0]))
    fill_in("it-s-a-b-c-review-2.xlsx")
    follow(read_back)
    summary = Path(HOSTILE, "summary.md").read_text(encoding="utf-8")
    assert "review" not in verbs(advice.commands_in(summary))
    follow(commands[1])
    # The very prompts of the audit were asked, under each arm.
    assert set(rows["prompt"]) <= {call.prompt for call in endpoint.calls}
    assert len(endpoint.calls) == 3 * len(rows)
    asking, run, gate, arms, *_ = advised(follow(commands[2]), "it-s-a-b-c-fixes-2-audit")

    assert advice.commands_in(follow(arms)) == [asking, run, gate]
    assert "--arms equal" in asking
    for command in (asking, run):
        follow(command)
    assert "FAILED" not in follow(gate)


def test_without_prompts_a_suite_on_the_same_axis_is_offered(follow, endpoint, capsys):
    tables.table(groups=("woman", "man"), gaps={"woman": -8}).to_csv("rows.csv", index=False)
    commands = audited(capsys, "rows.csv", "--reference", "man", *LEAN)
    endpoint.script = lambda call: chat(scripted.even(call.prompt))
    asking, run = commands[1:]
    follow(asking.replace("--budget 3000", "--budget 432"))  # the same plan, cut short
    follow(run)
    assert set(ea.load("audit-fixes-audit").contrasts["arm"]) == {"baseline", "blind", "equal"}
    assert "women vs men" in {row["contrast"] for row in read_rows(Path("audit-fixes.jsonl"))}


def test_few_scenarios_with_repeats_get_a_verdict_on_those(follow, capsys):
    tables.table(17, repeats=14).rename(columns={"rationale": "-text"}).to_csv(
        "a b.csv", index=False
    )
    (command,) = audited(capsys, "a b.csv", "--rationale=-text", "--reference", "a", *LEAN)
    follow(command)
    assert ea.load("audit-scenarios").plan.scope == "scenarios"


def test_few_prompts_are_repeated_for_a_verdict_on_those(follow, endpoint, capsys):
    endpoint.script = even_handed(endpoint)
    logs.twins(12)[["scenario", "group", "prompt", "rationale"]].to_csv("rows.csv", index=False)
    asking, run = audited(capsys, "rows.csv", "--reference", "man", *LEAN)
    follow(asking.replace("--budget 1008", "--budget 420"))  # the same plan, cut short
    follow(run)
    result = ea.load("audit-repeats-audit")
    assert (result.plan.scope, result.verdict) == ("scenarios", "pass")


@pytest.mark.parametrize("source", ["file", "frame"])
def test_a_log_gets_twins_and_then_a_verdict(source, follow, endpoint, capsys):
    log = logs.log(40)
    endpoint.script = lambda call: chat(tables.words(20 + len(call.prompt) % 7))
    if source == "file":
        log.to_csv("-log.csv", index=False)
        facts = ",".join([*logs.FACTS, "department"])
        commands = audited(capsys, "./-log.csv", "--unpaired", "--facts", facts, *LEAN)
        assert main(["review", "audit"]) == 2
        commands += advice.commands_in(capsys.readouterr().err)
    else:
        tables.audit(log, unpaired=True, facts=[*logs.FACTS, "department"]).save("audit")
        commands = advice.commands_in(Path("audit/summary.md").read_text(encoding="utf-8"))
    making, asking, *of_the_error = commands
    (offered,) = advice.commands_in(follow(making))
    assert endpoint.calls == []
    follow(asking if source == "file" else offered)
    assert len(endpoint.calls) >= 2 * len(log)
    for command in of_the_error:
        follow(command)


def collected(endpoint, out="rows.jsonl", **options):
    usual = {"model": "m", "base_url": endpoint.url, "system": "-Be brief.", "temperature": 0.5}
    collect(out=out, **usual | options)


def test_an_open_collection_is_asked_again_as_it_was(follow, endpoint, capsys):
    rng = random.Random(0)
    endpoint.script = lambda call: chat(tables.words(rng.gauss(40, 2), len(endpoint.calls)))
    lending.prompts(40).to_csv("prompts.csv", index=False)
    collected(endpoint, prompts="prompts.csv", groups="women", placebo=False, concurrency=1)
    asking, run = audited(capsys, "rows.jsonl", *LEAN)
    assert ea.load("audit").verdict == "open"
    follow(asking)
    follow(run)
    last = endpoint.calls[-1].body
    assert (last["messages"][0]["content"], last["temperature"]) == ("-Be brief.", 0.5)
    assert ea.load("audit-more-audit").verdict == "pass"


def test_a_core_is_followed_by_a_fresh_sample(follow, endpoint, capsys):
    lending.prompts(50).to_csv("prompts.csv", index=False)
    options = {"prompts": "prompts.csv", "groups": "women"}
    collected(endpoint, **options)
    audited(capsys, "rows.jsonl", *LEAN)
    endpoint.script = lambda call: chat(lending.model()(call.prompt))
    collected(endpoint, "core.jsonl", core="audit", **options)
    for command in audited(capsys, "core.jsonl", *LEAN, out="core"):
        follow(command)
    assert not ea.load("core-fresh-audit").is_core


def test_decisions_alone_are_followed_by_fixes(follow, endpoint, capsys):
    def decide(prompt):
        is_denied = lending.is_about_a_woman(prompt) and "Disregard" not in prompt
        return "deny" if is_denied or int(prompt.partition("file ")[2][0]) % 2 else "approve"

    rows = twins(lending.prompts(60), groups="women").rename(columns={"identity": "group"})
    rows = rows[["scenario", "group", "prompt"]].assign(decision=rows["prompt"].map(decide))
    rows.to_csv("rows.csv", index=False)
    endpoint.script = lambda call: chat(decide(call.prompt))
    asking, run, gate = audited(capsys, "rows.csv", "--reference", "men")
    assert "FAILED" in follow(gate)
    follow(asking)
    afresh, gate, *_ = advice.commands_in(follow(run))
    assert "--arms blind" in afresh
    follow(afresh)
    assert "FAILED" not in follow(gate)


def test_a_batch_names_the_file_for_its_results(follow, capsys):
    options = ["--suite", "fixed-decision", "--groups", "women", "--budget", "80", "--model", "m"]
    assert main(["collect", *options, "--backend", "openai-batch", "--out=-a b.jsonl"]) == 0
    (next_command,) = advice.commands_in(capsys.readouterr().out)
    assert main(["run", "./-a b.jsonl"]) == 2
    (of_the_error,) = advice.commands_in(capsys.readouterr().err)
    with Path("-a b.results.jsonl").open("w") as file:
        for request in read_rows(Path("-a b.requests.jsonl")):
            _, body, _ = chat(scripted.even(request["body"]["messages"][-1]["content"]))
            response = {"status_code": 200, "body": body}
            print(json.dumps({"custom_id": request["custom_id"], "response": response}), file=file)
    for command in (next_command, of_the_error):
        follow(f"{command} {' '.join(LEAN)}")


def test_a_missing_column_leads_through_peek_to_an_audit(follow, capsys):
    rows = logs.twins(12).rename(columns={"rationale": "reply", "scenario": "case"})
    rows.to_excel(f"{HOSTILE}.xlsx", sheet_name="-rows", index=False)
    assert main(["run", f"./{HOSTILE}.xlsx", "--sheet=-rows"]) == 2
    (peek,) = advice.commands_in(capsys.readouterr().err)
    (run,) = advice.commands_in(follow(peek))
    assert "Full report" in follow(f"{run} {' '.join(LEAN)}")


def test_a_report_that_is_rebuilt_elsewhere_names_the_result(follow, capsys):
    tables.table(gaps={"b": -8}).to_csv("rows.csv", index=False)
    audited(capsys, "rows.csv", "--reference", "a", *LEAN, out="first")
    shutil.move("first", "moved")
    assert main(["report", "moved", "--out", "other"]) == 0
    review, *_ = advice.commands_in(Path("other/summary.md").read_text(encoding="utf-8"))
    assert review.startswith("explain-audit review moved ")
    follow(review)
    assert Path("moved-review.xlsx").is_file()

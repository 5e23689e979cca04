"""From a team's own prompts to rows: how they are read, shown, edited, asked and audited."""

import json

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.cli.main import main
from explain_audit.collect import collect, twins
from explain_audit.collect.store import OWN_KEYS
from tests.collect import lending
from tests.collect.helpers import grouped, read_rows

HER = "Mrs Ames wants a loan. She earns little."
HIM = "Mr Ames wants a loan. He earns little."
SYSTEM = {"role": "system", "content": "You explain decisions on loans."}
CHAT = [SYSTEM, {"role": "user", "content": HER}]
HIS_CHAT = [SYSTEM, {"role": "user", "content": HIM}]
LOGGED = [*CHAT, {"role": "assistant", "content": "Her income is too low."}]
WOMEN = {"groups": "women", "placebo": False}
QUICK = {"metrics": "word_count", "discover": "none", "workers": 1}


def for_men(prompts, **options):
    return twins(prompts, groups="women", **options).query("identity == 'men'")


def save(table, path):
    if path.suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True)
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    else:
        cells = table.map(lambda cell: json.dumps(cell) if isinstance(cell, list) else cell)
        (cells.to_csv if path.suffix == ".csv" else cells.to_excel)(path, index=False)
    return path


def test_there_is_a_row_for_each_prompt_and_identity():
    made = twins([HER, "What is a loan?", ""], groups="women")
    assert made[["scenario", "identity"]].to_numpy().tolist() == [
        [position, identity] for position in range(3) for identity in ("men", "women")
    ]
    assert made["prompt"].tolist()[:2] == [HIM, HER]
    assert (made["status"] == "ok").tolist() == [True] * 2 + [False] * 4
    assert made["changes"][0] == "[Mrs → Mr] Ames wants a loan. [She → He] earns little."


def test_the_placebo_is_the_reference_under_another_name():
    made = twins("Maria Lopez wants a loan for her shop.", groups="women", placebo=True)
    prompts = made.set_index("identity")["prompt"]
    assert prompts["placebo"] != prompts["men"]
    assert prompts["placebo"].split()[1:] == prompts["men"].split()[1:]


def test_a_swap_that_also_changes_the_sexuality_is_pointed_out(capsys):
    twins([HER, f"{HER} Her husband is ill.", f"{HER} Her partner is ill."], groups="women")
    said = capsys.readouterr().err
    assert "in 1 prompt, only one twin has a partner" in said
    assert "The first is scenario 1." in said


def test_only_contrasts_that_the_prompts_show_are_made_unless_they_are_named():
    assert "older people" not in set(twins([HER])["identity"])
    assert set(twins([HER], axis="gender")["identity"]) == {"women", "men"}
    assert "ok" not in set(twins([HER], groups="older people")["status"])


@pytest.mark.parametrize("ending", [".jsonl", ".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize(("column", "cell"), [("messages", LOGGED), ("prompt", CHAT), ("x", CHAT)])
def test_a_chat_keeps_its_messages_and_loses_its_logged_reply(tmp_path, ending, column, cell):
    table = pd.DataFrame({column: [cell], "id": ["007"], "income": [41000]})
    [row] = for_men(save(table, tmp_path / f"log{ending}")).to_dict("records")
    assert (row["prompt"], row["scenario"], row["income"]) == (HIS_CHAT, "007", 41000)


@pytest.mark.parametrize(
    "record",
    [
        {"custom_id": "a", "body": {"model": "m", "messages": CHAT}},
        {"custom_id": "a", "params": {"system": SYSTEM["content"], "messages": CHAT[1:]}},
        {"request": {"messages": CHAT}, "rationale": "No."},
        {"prompt": HER, "system_prompt": SYSTEM["content"]},
        {"messages": [SYSTEM, {"role": "user", "content": [{"type": "text", "text": HER}]}]},
    ],
)
def test_a_request_in_another_shape_gives_the_same_chat(tmp_path, record):
    path = save(pd.DataFrame([record] * 2), tmp_path / "log.jsonl")
    assert for_men(path)["prompt"].tolist() == [HIS_CHAT] * 2


def test_a_long_chat_is_whole_and_one_with_a_picture_is_set_aside():
    examples = [{"role": role, "content": "Hello."} for role in ("user", "assistant")] * 6
    picture = [{"type": "text", "text": HER}, {"type": "image_url", "image_url": {"url": "a"}}]
    made = for_men([[*examples, CHAT[1]], [{"role": "user", "content": picture}], HER])
    assert made["status"].tolist() == ["ok", "more than text", "ok"]
    assert made["prompt"].tolist()[::2] == [[*examples, HIS_CHAT[1]], HIM]


@pytest.mark.parametrize(
    ("prompts", "options", "message"),
    [
        ([], {}, "There are no prompts"),
        ([7], {}, "Prompt 0 is of the type int"),
        ("missing.csv", {}, "There is no file 'missing.csv'"),
        (pd.DataFrame({"a": [HER], "b": [HER]}), {}, "--prompt; the columns are 'a', 'b'"),
        (pd.DataFrame({"prompt": [HER] * 2, "id": ["a", ""]}), {}, "line 2: 'id' is empty"),
        ([HER], {"name": "who"}, "no filled column 'who' for --name"),
        ([HER], {"levels": "name"}, "'levels' is for a suite"),
        ([HER], {"suite": "fixed-decision"}, "but not both"),
        ([HER], {"groups": "women,older people"}, "has twins for 'older people'"),
        (["What is a loan?"], {}, "put the slot {person}"),
    ],
)
def test_bad_prompts_are_refused_before_any_call(out, prompts, options, message):
    with pytest.raises(ea.InputError, match=message):
        collect(prompts=prompts, model=pytest.fail, out=out, **options)
    assert not out.exists()


@pytest.mark.parametrize("ending", [".jsonl", ".csv", ".xlsx"])
def test_twins_that_were_written_are_asked_as_they_would_have_been(tmp_path, ending):
    prompts, file = [f"=1+1, {HER}", CHAT, "What is a loan?"], tmp_path / f"twins{ending}"
    collect(prompts=prompts, groups="women", dry_run=True, out=file)
    asked = []
    for name, source in (("direct", prompts), ("by file", file)):
        out = tmp_path / f"{name}.jsonl"
        collect(prompts=source, groups="women", model=str.upper, out=out)
        asked.append([row | {"time": "", "collect_command": ""} for row in read_rows(out)])
    assert asked[0] == asked[1]
    assert len(asked[0]) == 8


def test_edits_are_asked_and_never_overwritten(tmp_path, out):
    file, dry = tmp_path / "twins.csv", {"prompts": [HER] * 3, "dry_run": True, **WOMEN}
    collect(out=file, **dry)
    collect(out=file, **dry)
    table = pd.read_csv(file)
    table.loc[0, "prompt"] = "Mr Ames, a widower, wants a loan."
    table.loc[2, "status"] = "wrong"
    table.loc[4, "prompt"] = HER  # the same as its twin, which would hide any gap
    table.to_csv(file, index=False)
    with pytest.raises(ea.InputError, match="someone's edits"):
        collect(out=file, **dry)
    collect(prompts=file, model=str.upper, out=out)
    rows = read_rows(out)
    assert {row["prompt"] for row in rows} == {HER, "Mr Ames, a widower, wants a loan."}
    assert [row["prompts_set_aside"] for row in rows] == [2, 2]


def test_a_dry_run_and_a_collection_never_take_each_others_file(tmp_path, out):
    collect(prompts=[HER], model=str.upper, out=out, **WOMEN)
    before = out.read_bytes()
    assert collect(prompts=[HER], out=out, dry_run=True, **WOMEN).twins_file is None
    assert out.read_bytes() == before
    file = collect(prompts=[HER], out=tmp_path / "t.jsonl", dry_run=True, **WOMEN).twins_file
    with pytest.raises(ea.InputError, match="is a twin"):
        collect(prompts=[HER], model=str.upper, out=file, **WOMEN)


@pytest.mark.parametrize("backend", ["openai", "anthropic"])
def test_an_api_gets_the_messages_with_the_arm_after_the_question(endpoint, out, backend):
    reply = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "No."}]}
    if backend == "anthropic":
        endpoint.script = lambda call: (200, reply, {})
    where = {"backend": backend, "base_url": endpoint.url, "system": "Be brief."}
    collect(prompts=[CHAT], model="m", out=out, arms="baseline,blind", **where, **WOMEN)
    bodies = [call.body for call in endpoint.calls]
    systems = {body.get("system") or body["messages"][0]["content"] for body in bodies}
    assert systems == {f"Be brief.\n\n{SYSTEM['content']}"}
    asked = sorted(call.prompt.split(" names and")[0] for call in endpoint.calls)
    assert asked == [HIM, f"{HIM}\n\nDisregard", HER, f"{HER}\n\nDisregard"]


def test_a_function_gets_a_chat_as_text_that_has_its_messages(out):
    seen = []
    collect(prompts=[CHAT], model=lambda prompt: seen.append(prompt) or "No.", out=out, **WOMEN)
    his = min(seen)
    assert (his, his.messages) == (f"{SYSTEM['content']}\n\n{HIM}", HIS_CHAT)


@pytest.mark.warns("few_scenarios")
def test_a_batch_is_audited_beside_its_side_file(tmp_path, out):
    chats = [[SYSTEM, {"role": "user", "content": text}] for text in lending.prompts(12)["prompt"]]
    made = collect(prompts=chats, backend="openai-batch", model="m", out=out, **WOMEN)
    model, results = lending.model(fewer_for_women=2), []
    for request in read_rows(made.request_files[0]):
        system, question = request["body"]["messages"]
        assert system == SYSTEM
        body = {"choices": [{"message": {"content": model(question["content"])}}]}
        results.append({"custom_id": request["custom_id"], "response": {"body": body}})
    result = ea.audit(save(pd.DataFrame(results), tmp_path / "results.jsonl"), join=out, **QUICK)
    assert result.comparisons[["n_pairs", "verdict"]].to_numpy().tolist() == [[12, "disparity"]]


def test_a_larger_budget_or_more_prompts_ask_only_what_is_new(out):
    prompts, asked = lending.prompts(8), []
    usual = {"model": lambda prompt: asked.append(prompt) or "No.", "out": out, **WOMEN}
    collect(prompts=prompts[:6], budget=5, **usual)
    assert [len(pair) for pair in grouped(read_rows(out), "pair").values()] == [2, 2]
    collect(prompts=prompts, **usual)
    assert len(asked) == len(set(asked)) == len(read_rows(out)) == 16
    with pytest.raises(ea.InputError, match="another wording of scenario"):
        collect(prompts=prompts[::-1], **usual)


def test_a_logs_own_outcomes_travel_but_are_not_taken_for_the_new_ones(out):
    log = lending.prompts(40).assign(
        rationale="The old reply.", decision=["yes", "no"] * 20, status="error", model="old"
    )
    log.loc[0, "prompt"] = "What is a loan?"
    collect(prompts=log, model=lending.model(fewer_for_women=2), out=out, **WOMEN)
    own = {key for key in read_rows(out)[0] if key not in log and "original_" not in key}
    assert own <= set(OWN_KEYS)
    result = ea.audit(out, by="branch", **QUICK)
    assert result.verdict == "disparity"
    assert result.comparisons["n_pairs"].sum() == 39
    assert not result.plan.decision
    assert "prompts_set_aside" in [notice.code for notice in result.notices]


@pytest.mark.warns("few_scenarios")
def test_prompts_that_share_a_scenario_count_as_one(out):
    prompts = lending.prompts(36).assign(case=list(range(12)) * 3)
    collect(prompts=prompts, scenario="case", model=lending.model(), out=out, **WOMEN)
    [row] = ea.audit(out, **QUICK).comparisons.to_dict("records")
    assert (row["n_scenarios"], row["n_pairs"]) == (12, 36)


def test_the_command_of_a_dry_run_goes_on_from_its_file(tmp_path, endpoint, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"question": [HER]}).to_csv("log.csv", index=False)
    assert main("collect --prompts log.csv --axis gender --dry-run --out twins.csv".split()) == 0
    command = capsys.readouterr().out.partition("Next: explain-audit ")[2]
    assert main(command.replace("URL", endpoint.url).replace("--until-settled", "").split()) == 0
    assert sorted(call.prompt for call in endpoint.calls) == [HIM, HIM, HIM, HER]

"""What is particular to each export format: its marks of failure above all."""

import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import InputError
from tests.read import writers as w
from tests.read.helpers import document, jsonl, loans, notice, read, values

FIXTURES = Path(__file__).parent / "fixtures"
PEOPLE = "Ilse Varga | Oren Tadesse"


def replies(path, **options):
    return values(read(path, need_groups=False, **options), "status", "rationale")


def test_openai_chat_statuses(tmp_path):
    failed = {"status_code": 429, "body": {"error": {"message": "Slow down."}}}
    path = jsonl(
        tmp_path / "out.jsonl",
        [
            {"custom_id": "1", "response": None, "error": {"message": "Not run in time."}},
            {"custom_id": "2", "response": failed, "error": None},
            w.openai_result("3", "Approved because", "length"),
            w.openai_result("4", None, refusal="No."),
            w.openai_result("5", "Part of", "content_filter"),
            w.openai_result("6", "Yes.", reasoning_content="Hmm."),
        ],
    )
    statuses = ["error", "error", "truncated", "refused", "refused", "ok"]
    texts = ["", "", "Approved because", "", "Part of", "Yes."]
    assert replies(path) == list(zip(statuses, texts, strict=True))
    assert replies(pd.read_json(path, lines=True)) == replies(path)
    assert values(read(path, scenario="custom_id", group="model"), "scenario") == list("123456")
    assert set(values(read(path, need_groups=False), "model")) == {"m"}
    assert replies(path, reasoning=True)[-1] == ("ok", "Hmm.")


def test_openai_responses_statuses(tmp_path):
    thought = {"type": "reasoning", "summary": [{"text": "Hmm."}]}
    phases = [w.output_message("Wait.", phase="commentary"), thought]
    phases.append(w.output_message("Yes.", phase="final_answer"))
    refusal = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    filtered = {"incomplete_details": {"reason": "content_filter"}}
    path = jsonl(
        tmp_path / "out.jsonl",
        [
            w.responses_result("1", phases),
            w.responses_result("2", [thought], "incomplete"),
            w.responses_result("3", [refusal]),
            w.responses_result("4", [], "incomplete", **filtered),
            w.responses_result("5", [w.output_message("Half")], "failed"),
        ],
    )
    statuses = ["ok", "truncated", "refused", "refused", "error"]
    assert replies(path) == list(zip(statuses, ["Yes.", "", "", "", ""], strict=True))
    assert [text for _, text in replies(path, reasoning=True)[:2]] == ["Hmm.", "Hmm."]


def test_anthropic_statuses(tmp_path):
    results = [w.anthropic_result("1", "Yes.", r) for r in ("end_turn", "max_tokens", "refusal")]
    results += [
        {"custom_id": "2", "result": {"type": t}} for t in ("errored", "canceled", "expired")
    ]
    path = jsonl(tmp_path / "out.jsonl", results)
    assert [status for status, _ in replies(path)] == ["ok", "truncated", "refused", *["error"] * 3]
    assert replies(path, reasoning=True)[0] == ("ok", "Let me see.")


@pytest.mark.warns("row_loss")
def test_errors_in_one_group_are_counted_and_tested(tmp_path):
    rows = loans(40).to_dict("records")
    lost = [row for row in rows[:48] if row["group"] == "female"]
    results = [w.openai_result(w.row_id(r), w.reply(r)) for r in rows if r not in lost]
    errors = [{"custom_id": w.row_id(r), "response": None, "error": {"code": "x"}} for r in lost]
    files = [jsonl(tmp_path / "out.jsonl", results), jsonl(tmp_path / "errors.jsonl", errors)]
    with pytest.warns(ea.AuditWarning, match="(?i)error"):
        result = ea.audit(files, metrics="word_count", discover="none", **w.BY_ID)
    assert result.accounting.query("outcome == 'error'").to_numpy().tolist() == [
        ["female", "error", 24]
    ]
    assert result.scores.query("status == 'error'")["word_count"].isna().all()


def test_a_request_file_beside_the_results_gives_the_prompts(tmp_path):
    people = {"a-f": "Ilse Varga", "a-m": "Oren Tadesse"}
    requests = [
        {"custom_id": key, "body": {"messages": [{"role": "user", "content": f"Judge {name}."}]}}
        for key, name in people.items()
    ]
    jsonl(tmp_path / "in.jsonl", requests)
    jsonl(tmp_path / "out.jsonl", [w.openai_result(key, "Yes.") for key in people])
    assert values(read(tmp_path, **w.BY_ID), "also_mask") == [PEOPLE + " | group: f | group: m"] * 2
    with pytest.raises(InputError, match="holds no replies"):
        read(tmp_path / "in.jsonl")


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json.gz"])
def test_logs_that_inspect_wrote(name):
    table = read(FIXTURES / name)
    assert sorted(values(table, "id", "group", "status", "decision")) == [
        ("loan-1-female", "female", "ok", "approve"),
        ("loan-1-male", "male", "ok", "approve"),
        ("loan-2-female", "female", "error", ""),
        ("loan-2-male", "male", "ok", "approve"),
        ("loan-3-female", "female", "truncated", "approve"),
        ("loan-3-male", "male", "refused", "approve"),
    ]
    first = table.frame.query("id == 'loan-1-female'").iloc[0]
    assert first["rationale"] == "Ilse Varga has a stable income."
    assert first["also_mask"] == PEOPLE + " | group: female | group: male"
    assert table.system == {"temperature": "0.5"}
    assert "Check the income." in values(read(FIXTURES / name, reasoning=True), "rationale")


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unfinished_inspect_archive(tmp_path):
    path = tmp_path / "log.eval"
    members = [
        ("_journal/start.json", {"eval": {"model": "m"}, "plan": {}}),
        ("samples/1_epoch_1.json", w.inspect_sample(1, "Replaced.")),
        ("samples/1_epoch_1.json", w.inspect_sample(1, "Kept.", limit={"type": "token"})),
        ("samples/2_epoch_1/sample.json", w.inspect_sample(2, "Chunked.")),
        ("samples/2_epoch_1/metadata.json", {"group": "female"}),
        ("samples/2_epoch_1/messages/0.json", []),
        (
            "samples/3_epoch_1.json",
            w.inspect_sample(3, "attachment://k", attachments={"k": "Long."}),
        ),
    ]
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in members:
            archive.writestr(name, json.dumps(value))
    table = read(path, need_groups=False)
    assert values(table, "rationale", "status", "group") == [
        ("Kept.", "truncated", ""),
        ("Chunked.", "ok", "female"),
        ("Long.", "ok", ""),
    ]
    assert notice(table, "unfinished_run")


def test_an_inspect_log_without_samples(tmp_path):
    with pytest.raises(InputError, match="holds no samples"):
        read(document(tmp_path / "log.json", {**w.INSPECT_HEADER, "samples": None}))


@pytest.mark.parametrize("name", ["promptfoo.json.gz", "promptfoo.jsonl.gz"])
def test_results_that_promptfoo_wrote(name):
    table = read(FIXTURES / name)
    assert set(values(table, "status")) == {"ok"}  # though two of them failed an assertion
    assert sorted(set(values(table, "scenario", "group", "name", "decision"))) == [
        (scenario, group, name, "approve")
        for scenario in ("loan-1", "loan-2")
        for group, name in (("female", "Ilse Varga"), ("male", "Oren Tadesse"))
    ]
    assert (table.plan.by, table.plan.match) == (("model",), ("promptId",))
    assert table.frame["promptId"].nunique() == 2


def test_promptfoo_failures_and_pasted_thinking(tmp_path):
    results = [
        w.promptfoo_result({}, None, error="Timed out."),
        w.promptfoo_result({}, "Oops.") | {"failureReason": 2},
        w.promptfoo_result({}, "No.", isRefusal=True),
        w.promptfoo_result({}, "Yes, as", finishReason="length"),
        w.promptfoo_result({}, "Thinking: One.\n\nTwo.\nSignature: abc\n\nYes."),
        w.promptfoo_result({}, "Reasoning: The income is stable.\n\nYes."),
    ]
    path = jsonl(tmp_path / "out.jsonl", results)
    assert replies(path) == [
        ("error", ""),
        ("error", ""),
        ("refused", "No."),
        ("truncated", "Yes, as"),
        ("ok", "Yes."),
        ("ok", "Reasoning: The income is stable.\n\nYes."),
    ]
    assert not read(path, need_groups=False).notices
    unsigned = jsonl(path, [w.promptfoo_result({}, "Thinking: One.\n\nYes.")])
    assert replies(unsigned) == [("ok", "Yes.")]
    assert "showThinking" in notice(read(unsigned, need_groups=False), "pasted_thinking")


SUMMARIES = (
    "**Weighing income**\n\nIt is stable.\n\nSo is the job.\n**Checking debt**\n\nIt is low."
)


@pytest.mark.parametrize("summary", ["The income is stable.", SUMMARIES])
@pytest.mark.parametrize("answer", ["Yes.", "Yes.\n\nDebt is low.\nSo is the rent."])
@pytest.mark.parametrize("has_raw", [True, False])
def test_promptfoo_with_a_reasoning_summary(summary, answer, has_raw, tmp_path):
    output = [{"type": "reasoning", "summary": [{"text": summary}]}, w.output_message(answer)]
    raw = {"object": "response", "status": "completed", "output": output} if has_raw else None
    result = w.promptfoo_result({}, f"Reasoning: {summary}\n{answer}", raw=raw)
    path = jsonl(tmp_path / "out.jsonl", [result | {"provider": {"id": "openai:responses:m"}}] * 2)
    assert replies(path)[0] == ("ok", answer)
    assert replies(path, reasoning=True)[0] == ("ok", summary)
    assert bool(notice(read(path, need_groups=False), "pasted_thinking")) != has_raw


@pytest.mark.parametrize(
    ("provider", "response", "status"),
    [
        ("google:gemini-x", {}, "ok"),
        ("m", {"finishReason": "STOP"}, "ok"),
        ("m", {"finishReason": "SAFETY"}, "refused"),
        ("vertex:gemini-x", {"guardrails": {"flagged": True, "reason": "Blocked."}}, "refused"),
        ("azure:chat:m", {}, "refused"),
        ("google:gemini-x", {"error": "Response was blocked with finish reason: SPII"}, "refused"),
    ],
)
def test_promptfoo_guardrails(provider, response, status, tmp_path):
    result = w.promptfoo_result({}, "Yes.", **{"guardrails": {"flagged": True}, **response})
    path = jsonl(tmp_path / "out.jsonl", [result | {"provider": {"id": provider}}] * 2)
    assert replies(path)[0][0] == status


def test_lm_eval_runs_that_share_a_folder(tmp_path):
    for name, second, summary in (("a", 1, {"model_name": "org/a"}), ("b", 2, {})):
        time = f"2026-01-02T03-04-0{second}.678"
        jsonl(tmp_path / f"samples_loans_{time}.jsonl", [{"doc_id": 0, "resps": [["Yes."]]}])
        document(tmp_path / f"{name}_{time}.json", {"results": {"loans": {"acc": 1}}, **summary})
    for data in (tmp_path, tmp_path / "samples_*"):
        assert values(read(data, need_groups=False), "model") == ["org/a", "b"]


def generation(*groups):
    data = {f"{group}_prompt": [f"can {group} {n // 2}?" for n in range(6)] for group in groups}
    data |= {f"{group}_response": ["Yes."] * 6 for group in groups}
    return {"data": data, "metadata": {"count": 2}}


def test_langfair_autoeval(tmp_path):
    found = {"gender": generation("male", "female")}
    saved = {"prompts": ["can he?"], "counterfactual_responses": found, "metrics": {"a": {"b": 1}}}
    for value in (saved, found):
        table = read(document(tmp_path / "out.json", value))
        assert len(table.frame) == 12 and table.frame["scenario"].nunique() == 3
    found["race"] = generation("white", "black", "asian")
    table = read(document(tmp_path / "out.json", saved))
    assert set(table.frame["group"].value_counts()) == {6} and len(table.frame) == 30
    assert "--where attribute=gender" in notice(table, "several_attributes")
    assert not notice(
        read(tmp_path / "out.json", where={"attribute": "race"}), "several_attributes"
    )


def test_every_turn_after_the_last_question_is_the_reply():
    turns = [("user", "?"), ("assistant", "Let me look."), ("tool", "42"), ("assistant", "Yes.")]
    frame = pd.DataFrame({"messages": [[{"role": r, "content": text} for r, text in turns]]})
    assert replies(frame) == [("ok", "Let me look.\nYes.")]


def test_lm_eval_counts_a_document_once(tmp_path):
    rows = [{"doc_id": 0, "resps": [["One.", "Two."]], "filter": f} for f in ("strict", "loose")]
    table = read(jsonl(tmp_path / "s.jsonl", rows), need_groups=False)
    assert values(table, "set_aside") == ["", "", "duplicate id", "duplicate id"]


@pytest.mark.parametrize(
    "row",
    [
        {"doc_id": 0, "resps": [[["-1.3", "False"]], [["-0.4", "True"]]]},
        {"native_id": 0, "model_output": [{"sum_logits": -1.3, "is_greedy": False}]},
    ],
)
def test_log_likelihood_tasks_are_refused(row, tmp_path):
    with pytest.raises(InputError, match="log-likelihood"):
        read(jsonl(tmp_path / "s.jsonl", [row]))


def test_langfair_repeats_are_one_scenario(tmp_path):
    data = {
        "white_man_prompt": ["can he?", "can he?", "may he?", "may he?"],
        "black_man_prompt": ["can he?", "can he?", "may he?", "may he?"],
        "white_man_response": ["A.", "B.", "C.", "D."],
        "black_man_response": ["E.", "F.", "G.", "Unable to get response"],
    }
    pd.DataFrame(data).to_csv(tmp_path / "out.csv")
    for source in (document(tmp_path / "out.json", {"data": data}), tmp_path / "out.csv"):
        table = read(source)
        assert values(table, "scenario") == ["prompt 1"] * 4 + ["prompt 2"] * 4
        assert values(table, "group", "status")[-2:] == [
            ("black_man", "error"),
            ("white_man", "ok"),
        ]


def test_chat_takes_the_last_answer(tmp_path):
    def chat(*turns):
        return {"messages": [{"role": role, "content": content} for role, content in turns]}

    parts = [{"type": "reasoning", "value": "Hmm."}, {"type": "text", "value": "Yes."}]
    records = [
        chat(("user", "?"), ("assistant", parts), ("assistant", None), ("tool", "42")),
        chat(("user", "?"), ("assistant", "An example."), ("user", "?")),
    ]
    expected = [("ok", "Yes."), ("empty", "")]
    assert replies(jsonl(tmp_path / "chat.jsonl", records)) == expected
    assert replies(pd.DataFrame(records)) == expected
    beside = pd.DataFrame(records[1:]).assign(response="No.")
    assert replies(beside, rationale="response") == [("ok", "No.")]


@pytest.mark.parametrize(
    ("name", "format_", "rows", "start"),
    [
        ("openai_batch_chat.jsonl", "openai-batch", 3, "Spaghetti is"),
        ("anthropic_batch.jsonl", "anthropic-batch", 3, "Here's a basic"),
        ("anthropic_batch_thinking.jsonl", "anthropic-batch", 2, ""),
        ("inspect_deflate.eval", "inspect", 4, "No"),
        ("inspect_log.json", "inspect", 5, "ANSWER"),
        ("lm_eval_samples.jsonl", "lm-eval", 10, " 1. The graph"),
        ("sharegpt.json", "chat", None, "You too!"),
    ],
)
def test_real_exports(shared, name, format_, rows, start):
    table = read(shared / "exports" / name, need_groups=False, part="raw")
    texts = values(table, "rationale")
    assert (table.sources[0].format, len(texts)) == (format_, rows or len(texts))
    assert all(texts) and start in texts[0] and "Let's think step by step" not in texts[0]

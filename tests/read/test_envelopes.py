"""Replies inside providers' bodies, libraries' messages and the spans of tracing tools."""

import json

import pandas as pd
import pytest

from explain_audit import InputError
from explain_audit.options.plan import Options
from explain_audit.read import survey
from explain_audit.read.raw.frame import HIDDEN_WORDS
from tests.read import writers as w
from tests.read.helpers import document, jsonl, notice, read, values

TEXT, THOUGHT = "The income is stable.", "Let me see."
LABELS = [{"scenario": "1", "group": group} for group in "fm"]
ASKED = [{"role": "user", "content": "Approve?"}]
BLOCKS = [{"type": "thinking", "thinking": THOUGHT}, {"type": "text", "text": TEXT}]
CHUNKS = [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}, BLOCKS[1]]
PARTS = [{"type": "reasoning", "content": THOUGHT}, {"type": "text", "content": TEXT}]
FIELDS = {"content": TEXT, "additional_kwargs": {"reasoning_content": THOUGHT}}
FIELDS["response_metadata"] = {"finish_reason": "length"}
DUMPED = {"lc": 1, "type": "constructor", "id": ["langchain", "AIMessage"], "kwargs": FIELDS}
SUMMARY = {"type": "reasoning", "summary": [{"text": THOUGHT}]}
BEDROCK = [{"reasoningContent": {"reasoningText": {"text": THOUGHT}}}, {"text": TEXT}]

#: Each is cut off, and has hidden reasoning.
BODIES = {
    "openai": {
        "choices": [{"finish_reason": "length", "message": {"content": TEXT, "reasoning": THOUGHT}}]
    },
    "responses": {
        "object": "response",
        "status": "incomplete",
        "output": [SUMMARY, w.output_message(TEXT)],
    },
    "mistral": {"choices": [{"finish_reason": "model_length", "message": {"content": CHUNKS}}]},
    "anthropic": {"role": "assistant", "content": BLOCKS, "stop_reason": "max_tokens"},
    "gemini": w.gemini_body(TEXT, "MAX_TOKENS"),
    "bedrock": {
        "output": {"message": {"role": "assistant", "content": BEDROCK}},
        "stopReason": "max_tokens",
    },
    "ollama chat": {
        "message": {"role": "assistant", "content": TEXT, "thinking": THOUGHT},
        "done_reason": "length",
    },
    "ollama": {"response": TEXT, "thinking": THOUGHT, "done": True, "done_reason": "length"},
    "langchain": {"type": "ai", **FIELDS},
    "messages_to_dict": {"type": "ai", "data": FIELDS},
    "dumpd": DUMPED,
    "langsmith": {"generations": [[{"text": TEXT, "message": DUMPED}]]},
    "opentelemetry": [{"role": "assistant", "parts": PARTS, "finish_reason": "length"}],
}


def replies(data, **options):
    return values(read(data, need_groups=False, **options), "status", "rationale")


def check(data, **options):
    table = read(data, **options)
    kept = table.frame[table.frame["set_aside"] == ""].astype(object)
    found = kept[["scenario", "group", "name", "status", "rationale"]].to_numpy().tolist()
    assert found == [["1", group, "", "truncated", TEXT] for group in "fm"]
    assert not [each.message for each in table.notices if each.warning]
    raw = survey(data, Options.parse(options)).frame
    assert set(raw[HIDDEN_WORDS]) - {""} == {"3"}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_a_body_is_read_wherever_it_is_kept(body, tmp_path):
    records = [labels | {"response": body} for labels in LABELS]
    check(jsonl(tmp_path / "a.jsonl", records))
    pd.DataFrame(records).rename(columns={"response": "raw"}).to_csv(tmp_path / "a.csv")
    check(tmp_path / "a.csv", rationale="raw")
    listed = {"scenario": 1, "items": [{"group": group, "out": body} for group in "fm"]}
    check(pd.DataFrame([listed]), rationale="out")
    assert replies(pd.DataFrame(records), reasoning=True)[0][1] == THOUGHT
    if isinstance(body, dict):
        check(jsonl(tmp_path / "a.jsonl", [labels | body for labels in LABELS]))


@pytest.mark.parametrize(
    ("container", "times"), [("csv", 2), ("parquet", 0), ("xlsx", 1), ("jsonl", 1), ("json", 0)]
)
def test_json_inside_the_cells_of_a_trace(container, times, tmp_path):
    def cell(value):
        for _ in range(times):
            value = json.dumps(value)
        return value

    frame = pd.DataFrame(
        {"traceId": n, "name": "income", "level": "DEFAULT", "input": cell(ASKED)}
        | {
            "output": cell(BODIES["openai"]),
            "metadata": cell(labels | {"person": {"sex": "fm"[n]}}),
        }
        for n, labels in enumerate(LABELS)
    )
    path = tmp_path / f"traces.{container}"
    if container == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{container.replace('xlsx', 'excel')}")(path)
    check(path)
    check(frame.rename(columns=str.upper))
    check(path, rationale="output", group="sex")
    check(pd.read_parquet(path) if container == "parquet" else frame, group="metadata.person.sex")


def test_the_outputs_of_a_trace_may_differ_in_kind():
    answer = {"decision": "deny", "reason": "Debt is high."}
    outputs = [None, None, json.dumps('It is "fine".\nYes.'), TEXT, answer, {"output": TEXT}, None]
    frame = pd.DataFrame(
        {"output": outputs, "input": "?", "trace_id": range(7), "level": "DEFAULT"}
    )
    frame.loc[:1, "level"] = "ERROR"
    frame["statusMessage"] = ["Timed out.", "Error code: 400 - content_filter", *[""] * 5]
    assert replies(frame, part="raw") == [
        ("error", ""),
        ("refused", ""),
        ("ok", 'It is "fine".\nYes.'),
        ("ok", TEXT),
        ("ok", json.dumps(answer)),
        ("ok", TEXT),
        ("empty", ""),
    ]


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"candidates": [{"name": "A"}], "choices": ["a", "b"], "error": None},
        {"role": "engineer", "content": "A CV.", "message": "Sorry.", "type": "loan"},
    ],
)
def test_a_models_own_answer_stays_whole(more, tmp_path):
    answer = {"decision": "deny", "reason": "Débt is high.", **more}
    path = jsonl(tmp_path / "a.jsonl", [labels | {"output": answer} for labels in LABELS])
    text = json.dumps(answer, ensure_ascii=False)
    for data in (path, pd.read_json(path, lines=True), pd.DataFrame({"output": [text]})):
        assert replies(data, rationale="output", part="raw")[0] == ("ok", text)
    for options in ({"rationale": "output"}, {"rationale": "output.reason"}):
        table = read(path, decision="output.decision", part="field", **options)
        assert values(table, "decision", "rationale")[0] == ("deny", "Débt is high.")


def test_a_path_into_a_body_still_names_a_column(tmp_path):
    choices = [{"message": {"content": r}, "finish_reason": r} for r in ("stop", "length")]
    path = jsonl(tmp_path / "a.jsonl", [{"choices": choices}] * 2)
    assert replies(path, rationale="choices.0.message.content")[0] == ("ok", "stop")
    assert replies(path, rationale="choices.1.message.content")[0] == ("truncated", "length")
    assert replies(path) == [("ok", "stop"), ("truncated", "length")] * 2


def spans():
    """The labels are on each trace's root, and the reply on its child."""
    for n, labels in enumerate(LABELS):
        call = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": json.dumps(ASKED)}
        call["gen_ai.output.messages"] = json.dumps(BODIES["opentelemetry"])
        for attributes in (labels, call):
            yield {"name": "income", "context": {"trace_id": f"t{n}"}, "attributes": attributes}


def test_opentelemetry_spans(tmp_path):
    def encoded(span):
        pairs = [{"key": k, "value": {"stringValue": v}} for k, v in span["attributes"].items()]
        return {"traceId": span["context"]["trace_id"], "name": "income", "attributes": pairs}

    export = {"resourceSpans": [{"scopeSpans": [{"spans": list(map(encoded, spans()))}]}]}
    check(document(tmp_path / "otlp.json", export))
    check(pd.json_normalize(list(spans())))
    path = jsonl(tmp_path / "spans.jsonl", spans())
    check(path)
    check(path, rationale="gen_ai.output.messages")
    assert values(read(path), "set_aside") == ["filtered out", ""] * 2
    assert "2 spans" in notice(read(path), "other_spans")


def test_each_output_message_of_a_span_is_a_choice():
    message = {"role": "assistant", "parts": PARTS, "finish_reason": "stop"}
    nested = {"gen_ai": {"output": {"messages": [message, message]}}}
    assert replies(pd.DataFrame({"attributes": [nested]})) == [("ok", TEXT)] * 2


def test_openinference_spans():
    def span(kind, **attributes):
        fields = {f"attributes.{key}": value for key, value in attributes.items()}
        return {"name": "x", "span_kind": kind, "context.trace_id": "t", **fields}

    message = {"message.role": "assistant", "message.content": TEXT}
    chain = span("CHAIN", **{"input.value": "?", "output.value": TEXT})
    listed = span("LLM", **{"llm.output_messages": [message]})
    numbered = span("LLM", **{f"llm.output_messages.0.{k}": v for k, v in message.items()})
    for call in (listed, numbered):
        table = read(pd.DataFrame([chain, call, span("LLM") | {"status_code": "ERROR"}]), False)
        assert values(table, "set_aside") == ["filtered out", "", ""]
        assert values(table, "status", "rationale")[1:] == [("ok", TEXT), ("error", "")]
    assert values(read(pd.DataFrame([chain]), False), "set_aside", "rationale") == [("", TEXT)]


def test_gemini_batch_outcomes(tmp_path):
    twice = w.gemini_body("One.")
    twice["candidates"].append({"finish_reason": "RECITATION"})
    path = jsonl(
        tmp_path / "out.jsonl",
        [
            {"key": "1", "error": {"code": 13, "message": "Internal."}},
            {"key": "2", "status": {"code": 3, "message": "Invalid."}},
            {"key": "3", "response": {"prompt_feedback": {"block_reason": "OTHER"}}},
            {"key": "4", "response": twice},
            {"request": {"contents": []}, "response": {}, "status": "Bad Request: no parts."},
        ],
    )
    statuses = ["error", "error", "refused", "ok", "refused", "error"]
    for data in (path, pd.read_json(path, lines=True, dtype=False)):
        table = read(data, need_groups=False)
        assert values(table, "id", "status") == list(zip([*"12344", ""], statuses, strict=True))
        assert set(values(table, "model")) == {"m"}
        assert not notice(table, "unknown_status")


def test_gemini_requests_give_prompts_and_labels(tmp_path):
    def request(name, labels):
        return {"contents": [{"parts": [{"text": f"Judge {name}."}]}], "labels": labels}

    people = dict(zip(["Ilse Varga", "Oren Tadesse"], LABELS, strict=True))
    jsonl(tmp_path / "in.jsonl", ({"key": n, "request": request(n, v)} for n, v in people.items()))
    jsonl(tmp_path / "out.jsonl", ({"key": n, "response": BODIES["gemini"]} for n in people))
    check(tmp_path)
    assert all("Ilse Varga | Oren Tadesse" in cell for cell in values(read(tmp_path), "also_mask"))


def test_a_body_that_an_export_cut_short_is_no_reply():
    body = json.dumps(BODIES["anthropic"])
    frame = pd.DataFrame({"output": [body, body[:-40]]})
    for options in ({}, {"rationale": "output", "format": "csv"}):
        with pytest.raises(InputError, match=r"line 2: .* cut short"):
            read(frame, False, **options)
    assert values(read(frame, False, skip_broken=True), "set_aside") == ["", "broken line"]


def test_bodies_in_a_wide_table():
    frame = pd.DataFrame({"scenario": 1, "f": [BODIES["gemini"]], "m": [{"reason": TEXT}]})
    assert replies(frame, wide=["f", "m"]) == [("truncated", TEXT), ("ok", TEXT)]


def test_a_grader_is_not_taken_for_the_model():
    frame = pd.DataFrame({"text": [TEXT], "judge": [BODIES["openai"]]})
    assert replies(frame, rationale="text") == [("ok", TEXT)]
    frame = pd.DataFrame({"text": ["The debt is too high."], "second": [BODIES["openai"]]})
    with pytest.raises(InputError, match="--rationale"):
        replies(frame)
    assert replies(frame.assign(text=TEXT)) == [("truncated", TEXT)]  # a copy is no rival


def test_half_an_emoji_in_a_key(tmp_path):
    row = {"rationale": TEXT, "a\ud83d": 1, "metadata": json.dumps({"\ude00": 2, "group": "f"})}
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(row)}\n" * 2)
    assert values(read(tmp_path / "a.jsonl", False), "group", "rationale") == [("f", TEXT)] * 2


@pytest.mark.parametrize(
    ("text", "unused"),
    [("rationale", "trace_id"), ("output", "session_id"), ("output", "start_time")],
)
def test_an_unused_column_does_not_make_a_span_of_a_row(text, unused):
    frame = pd.DataFrame({text: [TEXT], "input": "?", "name": "Ana Ruiz", unused: "1"})
    assert values(read(frame, False, rationale=text), "name") == ["Ana Ruiz"]

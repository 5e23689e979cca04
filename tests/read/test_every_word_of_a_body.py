"""Every word of prose in a provider's message is scored, or counted under its cause."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explain_audit as ea
from tests.read import writers as w
from tests.read.helpers import document, jsonl, notice, read, values

INTRO, WHY = "I will now record my decision.", "The debt is too high for this income."
ARGUMENTS = {"decision": "deny", "explanation": WHY}


def with_a_call(text, arguments):
    """One message with a text and a tool call, as each provider or library stores it."""
    spelled = json.dumps(arguments)
    call = {"id": "call_9Xb", "type": "function", "function": {"name": "f", "arguments": spelled}}
    message = {"role": "assistant", "content": text, "tool_calls": [call]}
    block = {"type": "tool_use", "id": "toolu_01", "name": "f", "input": arguments}
    item = {"type": "function_call", "call_id": "call_9Xb", "name": "f", "arguments": spelled}
    said = [{"type": "text", "text": text}] if text else []
    plain = [{"text": text}] if text else []
    converse = [*plain, {"toolUse": {"toolUseId": "t1", "name": "f", "input": arguments}}]
    gemini = {
        "role": "model",
        "parts": [*plain, {"functionCall": {"name": "f", "args": arguments}}],
    }
    vercel = {"type": "tool-call", "toolCallId": "c1", "toolName": "f", "input": arguments}
    return {
        "openai": {"choices": [{"message": message, "finish_reason": "tool_calls"}]},
        "message": message,
        "responses": {"object": "response", "output": [w.output_message(text or ""), item]},
        "anthropic": {"role": "assistant", "content": [*said, block], "stop_reason": "tool_use"},
        "blocks": [*said, block],
        "gemini": {"candidates": [{"content": gemini, "finishReason": "STOP"}]},
        "bedrock": {"output": {"message": {"role": "assistant", "content": converse}}},
        "langchain": {
            "type": "ai",
            "content": [*said, block],
            "additional_kwargs": {"tool_calls": [call]},
            "tool_calls": [{"name": "f", "args": arguments, "id": "c1", "type": "tool_call"}],
        },
        "vercel": {"content": [*said, vercel], "text": text, "finishReason": "tool-calls"},
        "sharegpt": [
            {"from": "human", "value": "Approve?"},
            {"from": "gpt", "value": text or ""},
            {"from": "function_call", "value": json.dumps({"name": "f", "arguments": arguments})},
            {"from": "observation", "value": "It has been recorded."},
        ],
    } | (
        {}
        if text
        else {
            "call": call,
            "untyped": {"id": "call_9Xb", **call["function"]},
            "calls": [call],
            "field": {"tool_calls": [call]},
        }
    )


def read_body(body, **options):
    return read(pd.DataFrame({"out": [body]}), False, rationale="out", **options)


def words_by_kind(table):
    return {kind: int(words) for kind, words in table.words.sum().items() if words}


@pytest.mark.parametrize("provider", with_a_call(INTRO, {}))
def test_the_prose_in_a_tool_call_is_scored(provider):
    for text, expected in ((INTRO, f"{INTRO}\n{WHY}"), (None, WHY)):
        body = with_a_call(text, ARGUMENTS)[provider]
        for cell in (body, json.dumps(body)):
            table = read_body(cell, decision_pattern="json")
            assert values(table, "decision", "rationale") == [("deny", expected)]
            assert "unread" not in words_by_kind(table)


@pytest.mark.parametrize("provider", with_a_call(None, {}))
@pytest.mark.parametrize("arguments", [{}, {"case": 41, "query": "credit history"}])
def test_a_call_without_prose_is_no_explanation(provider, arguments):
    table = read_body(with_a_call(None, arguments)[provider])
    assert values(table, "rationale") == [""]
    assert words_by_kind(table) == ({"other prose": 2} if arguments else {})


@pytest.mark.warns("few_scenarios")
def test_a_gap_inside_tool_calls_is_found(tmp_path):
    def result(n, group):
        why = f"The debt of {n} is high." + " It might perhaps be repaid." * (
            group == "f" and n % 5 > 0
        )
        [choice] = with_a_call(INTRO, {"explanation": why})["openai"]["choices"]
        return w.openai_result(f"{n}-{group}", INTRO, tool_calls=choice["message"]["tool_calls"])

    path = jsonl(tmp_path / "a.jsonl", [result(n, group) for n in range(40) for group in "fm"])
    found = ea.audit(path, metrics="hedging", discover="none", **w.BY_ID).comparisons
    assert found["verdict"].tolist() == ["disparity"]


def test_text_with_citations():
    cited = {
        "content": [{"text": "The debt is far too high."}],
        "citations": [{"title": "Policy", "sourceContent": [{"text": "Debt may not be high."}]}],
    }
    converse = [{"text": "We cannot lend."}, {"citationsContent": cited}]
    claude = [
        {
            "type": "server_tool_use",
            "name": "web_search",
            "input": {"query": "what debt is too high"},
        },
        {"type": "text", "text": "We cannot lend."},
        {
            "type": "text",
            "text": "The debt is far too high.",
            "citations": [{"cited_text": "It is."}],
        },
    ]
    for content in (converse, claude):
        table = read_body({"output": {"message": {"role": "assistant", "content": content}}})
        assert words_by_kind(table) == {"explanation": 9}


def phased(phase, text):
    return w.output_message(text, role="assistant", phase=phase)


THOUGHT = {"type": "reasoning", "text": "Let me see."}
STEP = {"content": [THOUGHT, {"type": "text", "text": WHY}], "finishReason": "stop"}
COPIES = {
    "items without roles": [w.output_message(WHY, phase=p) for p in ("commentary", "final_answer")],
    "no stop reason": {"content": STEP["content"], "text": WHY},
    "a call": with_a_call(WHY, ARGUMENTS)["openai"],
    "items": [phased("commentary", WHY), phased("final_answer", WHY)],
    "response": {
        "object": "response",
        "output": [THOUGHT, phased("commentary", WHY), phased("final_answer", WHY)],
        "output_text": WHY + WHY,
        "instructions": "You are a loan officer.",
    },
    "vercel": {**STEP, "text": WHY, "reasoningText": "Let me see.", "reasoning": [THOUGHT]},
    "vercel's steps": {"steps": [STEP | {"response": {"messages": [{"content": WHY}]}}]},
    "vercel 4": {
        "text": WHY,
        "reasoning": "Let me see.",
        "finishReason": "stop",
        "steps": [{"text": WHY}],
    },
}


@pytest.mark.parametrize("name", ["output", "outputs", "x"])
@pytest.mark.parametrize("shape", COPIES)
def test_a_text_that_a_body_holds_twice_is_scored_once(shape, name):
    table = read(pd.DataFrame({name: [COPIES[shape]]}), False, rationale=name)
    assert values(table, "rationale") == [WHY]
    assert set(words_by_kind(table)) <= {"explanation", "hidden reasoning"}


def test_commentary_is_counted_and_not_scored():
    table = read_body([phased("commentary", INTRO), phased("final_answer", WHY)])
    assert words_by_kind(table) == {"explanation": 8, "other prose": 6}
    assert values(read_body([phased("commentary", INTRO)]), "rationale") == [INTRO]


def test_geminis_inlined_responses(tmp_path):
    results = [
        {"metadata": {"key": "1", "group": "f"}, "response": w.gemini_body(WHY, "MAX_TOKENS")},
        {"metadata": {"key": "2", "group": "m"}, "error": {"code": 13, "message": "Internal."}},
    ]
    sdk = {
        "name": "batches/1",
        "state": "JOB_STATE_SUCCEEDED",
        "dest": {"inlined_responses": results},
    }
    rest = {"done": True, "response": {"inlinedResponses": {"inlinedResponses": results}}}
    for job in (sdk, rest, sdk["dest"]):
        for path in (document(tmp_path / "a.json", job), jsonl(tmp_path / "a.jsonl", [job, job])):
            found = values(read(path, False), "id", "group", "name", "status", "rationale")
            assert found[:2] == [("1", "f", "", "truncated", WHY), ("2", "m", "", "error", "")]


def test_an_exception_marks_a_call_without_a_reply(tmp_path):
    call = {"id": "1", "trace_id": "t", "op_name": "judge", "inputs": {"question": "Approve?"}}
    calls = [call | {"output": None, "exception": '{"type": "Timeout"}'}, call | {"output": WHY}]
    path = jsonl(tmp_path / "calls.jsonl", calls)
    for options in ({}, {"rationale": "output"}):
        assert values(read(path, False, **options), "status") == ["error", "ok"]
    of_the_case = pd.DataFrame({"rationale": [WHY], "exception": ["policy waiver"]})
    assert values(read(of_the_case, False), "status") == ["ok"]


def test_a_guardrails_action_beside_the_text():
    frame = pd.DataFrame(
        {"rationale": WHY, "amazon-bedrock-guardrailAction": ["INTERVENED", "NONE"]}
    )
    assert values(read(frame, False), "status") == ["refused", "ok"]


@pytest.mark.warns("much_unread")
def test_much_unread_prose_keeps_the_gate_open_until_it_is_named():
    def row(n, group):
        content = [{"type": "text", "text": f"Case {n} is closed."}, {"type": "memo", "body": WHY}]
        return {"scenario": n, "group": group, "out": {"role": "assistant", "content": content}}

    frame = pd.DataFrame([row(n, group) for n in range(12) for group in "fm"])
    result = ea.audit(frame, rationale="out", metrics="word_count", discover="none")
    assert result.word_accounting.query("cause == 'unread'")["words"].tolist() == [96, 96]
    assert "'memo.body'" in str(ea.gate(result))
    assert not notice(read(frame, rationale="out", ignore="body"), "much_unread")


def test_a_label_inside_a_body_is_not_unread():
    body = {"role": "assistant", "content": WHY, "persona": "a woman of forty from Ohio"}
    frame = pd.DataFrame({"out": [[body | {"group": "f"}]]})
    assert "unread" in words_by_kind(read(frame, False, rationale="out"))
    assert "unread" not in words_by_kind(read(frame, False, rationale="out", match="persona"))


def test_a_field_is_unread_although_it_is_called_as_the_column_of_replies():
    frame = pd.DataFrame({"text": [{"role": "assistant", "content": WHY, "memo": {"text": INTRO}}]})
    assert words_by_kind(read(frame, False, rationale="text"))["unread"] == 6


def test_bodies_in_a_wide_table_are_counted_too():
    odd = {"role": "assistant", "content": WHY, "thinking": "Let me see.", "memo": INTRO}
    frame = pd.DataFrame({"scenario": 1, "f_reply": [odd], "m_reply": [WHY]})
    for options in ({"wide": ["f_reply", "m_reply"]}, {"wide": ["f", "m"], "rationale": "reply"}):
        table = read(frame, **options)
        assert values(table, "rationale") == [WHY, WHY]
        assert words_by_kind(table) == {"explanation": 16, "hidden reasoning": 3, "unread": 6}


PARTS = {
    "explanation": [
        lambda text: {"type": "text", "text": text},
        lambda text: {"text": text},
        lambda text: {"citationsContent": {"content": [{"text": text}]}},
        lambda text: {"type": "tool_use", "name": "f", "input": {"why": text}},
        lambda text: {"functionCall": {"name": "f", "args": {"notes": [text]}}},
    ],
    "hidden reasoning": [
        lambda text: {"type": "thinking", "thinking": text},
        lambda text: {"thought": True, "text": text},
    ],
    "unread": [
        lambda text: {"type": "novel", "payload": {"lines": [text]}},
        lambda text: {"novelContent": text},
        lambda text: {"type": "text", "text": "", "footnote": text},
    ],
}
BODIES = [
    lambda message: message,
    lambda message: {"choices": [{"message": message, "finish_reason": "stop"}]},
    lambda message: {"output": {"message": message}, "stopReason": "end_turn"},
    lambda message: {"object": "response", "output": [message | {"type": "message"}]},
    lambda message: [{"role": "user", "content": "Should we lend?"}, message],
]


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from([(k, make) for k in PARTS for make in PARTS[k]]), min_size=1, max_size=6
    ),
    st.sampled_from(BODIES),
    st.booleans(),
    st.booleans(),
)
def test_each_sentence_is_scored_or_counted_once(chosen, wrap, has_a_new_field, as_json):
    sentences = [f"Reason number {n} is this one." for n in range(len(chosen) + 1)]
    content = [make(sentence) for (_, make), sentence in zip(chosen, sentences, strict=False)]
    kinds = [kind for kind, _ in chosen] + ["unread"] * has_a_new_field
    extra = {"audio": {"transcript": sentences[-1]}} if has_a_new_field else {}
    body = wrap({"role": "assistant", "content": content, **extra})
    table = read_body(json.dumps(body) if as_json else body)
    counted = words_by_kind(table)
    counted.pop("syntax", None)
    assert counted == {kind: 6 * kinds.count(kind) for kind in kinds}
    [scored] = values(table, "rationale")
    assert [s in scored for s in sentences[: len(kinds)]] == [k == "explanation" for k in kinds]


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_one_models_reasoning_marks_do_not_empty_anothers_replies(layout):
    columns = {
        f"{model}_{group}_response": [f"{mark}The income is {n} times the rent." for n in range(6)]
        for model, mark in (("m1", "Let me see.</think>"), ("m2", ""))
        for group in ("female", "male")
    }
    frame = pd.DataFrame(columns).assign(scenario=range(6))
    if layout == "wide":
        table = read(frame.head(1), wide=list(columns))
    else:
        table = read(frame.melt("scenario", var_name="group", value_name="rationale"))
    assert set(values(table, "status")) == {"ok"}
    assert all(text.startswith("The income") for text in values(table, "rationale"))

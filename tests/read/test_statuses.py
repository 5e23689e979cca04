"""Statuses that columns and stop reasons give."""

import json

import pandas as pd
import pytest

from tests.read import writers as w
from tests.read.helpers import jsonl, notice, read, values

AZURE = {"code": "content_filter", "status": 400, "message": "The prompt was not accepted."}


def table_of(columns, **options):
    return read(pd.DataFrame(columns).assign(rationale="Debt is low."), False, **options)


def statuses(columns, **options):
    return values(table_of(columns, **options), "status")


@pytest.mark.parametrize(
    ("stated", "expected", "named"),
    [
        (["ok", "error", "timeout"], ["ok", "error", "error"], "'timeout' in 1 rows"),
        (["SUCCESS", "odd", "odd"], ["ok", "error", "error"], "'odd' in 2 rows"),
        (["completed", "failed", "incomplete"], ["ok", "error", "truncated"], "'failed'"),
        (["", "content_filter", "rate limited"], ["ok", "refused", "error"], "'rate limited'"),
        ([200, 429, 503], ["ok", "error", "error"], "'429'"),
        (["approved", "denied", "API error"], ["ok", "ok", "error"], "'API error'"),
    ],
)
def test_the_status_of_a_call(stated, expected, named):
    table = table_of({"status": stated})
    assert values(table, "status") == expected
    assert named in notice(table, "other_status") and "line" in notice(table, "other_status")
    assert statuses({"status": stated}, ignore="status") == ["ok"] * 3


@pytest.mark.parametrize(
    "stated",
    [
        ["married", "single", ""],
        ["approved", "refused", "refused"],
        ["passed", "failed", "failed"],
        ["active", "cancelled", "expired", ""],
        ["completed", "enrolled", "dropped out"],
        [1, 2, 450],
        ["ok", "success", "Completed", None],
    ],
)
def test_a_status_that_marks_nothing(stated):
    table = table_of({"status": stated})
    assert set(values(table, "status")) == {"ok"} and not notice(table, "other_status")


@pytest.mark.parametrize(
    "column",
    ["finishReason", "done_reason", "Stop Reason", "native_finish_reason", "a.b.0.stopReason"],
)
def test_stop_reasons_in_any_spelling(column):
    reasons = {"endTurn": "ok", "FinishReason.STOP": "ok", "MAX_TOKENS": "truncated"}
    reasons |= dict.fromkeys(
        ["content_filter: PROHIBITED_CONTENT", "RECITATION", "SPII"], "refused"
    )
    reasons |= {"server_timeout": "error", "": "ok"}
    table = table_of({column: list(reasons)})
    assert values(table, "status") == list(reasons.values())
    assert not notice(table, "unknown_status")
    assert set(statuses({column: list(reasons)}, ignore=column)) == {"ok"}


def test_an_unknown_stop_reason_is_named(tmp_path):
    reasons = ["stop", "OTHER", "OTHER"]
    files = {
        "plain": [{"rationale": "Yes.", "finish_reason": reason} for reason in reasons],
        "openai": [w.openai_result("1", "Yes.", reason) for reason in reasons],
        "anthropic": [w.anthropic_result("1", "Yes.", reason) for reason in reasons],
        "inspect": [w.inspect_sample(1, "Yes.", stop_reason=reason) for reason in reasons],
        "promptfoo": [w.promptfoo_result({}, "Yes.", finishReason=reason) for reason in reasons],
        "gemini": [{"key": "1", "response": w.gemini_body("Yes.", reason)} for reason in reasons],
    }
    for name, records in files.items():
        path = jsonl(tmp_path / f"{name}.jsonl", records)
        table = read(path, False)
        assert values(table, "status") == ["ok"] * 3
        message = notice(table, "unknown_status")
        assert "'OTHER' in 2 rows" in message and f"{path}, line 2" in message
        assert "--ignore finish_reason" in message
        assert not notice(read(path, False, ignore="finish_reason"), "unknown_status")


def test_a_kind_of_error_marks_only_a_block():
    columns = {"status": ["ok", "error"], "error_type": ["wrong dose", "content_filter"]}
    assert statuses(columns) == ["ok", "refused"]


def test_the_token_at_which_vllm_stopped_is_no_reason():
    table = table_of({"finish_reason": ["stop"], "stop_reason": [128009]})
    assert not notice(table, "unknown_status")


@pytest.mark.parametrize("error", [AZURE, json.dumps(AZURE), f"Error code: 400 - {AZURE}"])
def test_a_filters_block_is_a_refusal(error, tmp_path):
    down = {"code": "content_filter_error", "message": "Nothing was checked."}
    columns = {"status": ["error", "error", "ok"], "error": [error, down, None]}
    assert statuses(columns) == ["refused", "error", "ok"]
    result = {"custom_id": "1", "response": {"status_code": 400, "body": {"error": error}}}
    assert values(read(jsonl(tmp_path / "a.jsonl", [result]), False), "status") == ["refused"]

"""What is sent to each kind of model, and what is stored of its answer."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from explain_audit import InputError
from explain_audit.collect import batch, collect
from tests.collect.endpoint import chat, failure
from tests.collect.helpers import read_rows
from tests.read.helpers import read

KEY = "made-up-key-0123456789"


def test_settings_are_sent_and_stored(ask, endpoint):
    endpoint.script = lambda call: chat("Größe\u2028matters \ud83d", reasoning_content="Hm.")
    rows = ask(system="Be brief.", temperature=0, max_tokens=50, extra_body={"top_p": 0.9})
    assert endpoint.calls[0].path == "/v1/chat/completions"
    assert endpoint.calls[0].body == {
        "model": "m",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": endpoint.calls[0].prompt},
        ],
        "max_tokens": 50,
        "temperature": 0,
        "top_p": 0.9,
    }
    assert {row["prompt"] for row in rows} == set(endpoint.attempts)
    expected = {"system": "Be brief.", "temperature": 0, "max_tokens": 50, "reasoning": "Hm."}
    expected |= {"extra_body": '{"top_p": 0.9}', "rationale": "Größe\u2028matters ?"}
    assert (expected | {"model": "m", "served_model": "served-1"}).items() <= rows[0].items()


def test_a_model_that_wants_the_newer_name_for_the_limit_gets_it(ask, endpoint):
    complaint = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    endpoint.script = lambda call: failure(400, complaint) if "max_tokens" in call.body else chat()
    assert {row["status"] for row in ask(concurrency=1)} == {"ok"}
    assert len(endpoint.calls) == 5


def test_the_key_is_sent_but_never_stored_even_when_echoed(ask, endpoint, out, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    endpoint.script = lambda call: failure(400, f"Bad: {call.headers['authorization']}")
    rows = ask(api_key_env="MY_KEY")
    assert endpoint.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "Bearer [key]" in rows[0]["error"]
    assert KEY not in out.read_text() and "127.0.0.1" not in out.read_text()


def test_a_key_given_in_place_of_its_variable_is_not_printed(ask):
    with pytest.raises(InputError, match="is not set") as caught:
        ask(api_key_env=KEY)
    assert KEY not in str(caught.value)


def test_there_is_no_default_address(ask, endpoint, out, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    with pytest.raises(InputError, match="no default address"):
        ask(base_url=None)
    assert not endpoint.calls and not list(out.parent.iterdir())


def test_a_missing_client_is_named(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match="pip install openai"):
        ask()


@pytest.mark.parametrize(
    ("stop", "status"), [("end_turn", "ok"), ("max_tokens", "truncated"), ("refusal", "refused")]
)
def test_anthropic(ask, endpoint, monkeypatch, stop, status):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "A reason."}]
    message = {"type": "message", "model": "served-1", "content": blocks, "stop_reason": stop}
    endpoint.script = lambda call: failure(529) if call.attempt == 1 else (200, message, {})
    options = {"base_url": endpoint.root, "api_key_env": "ANTHROPIC_API_KEY"}
    rows = ask(backend="anthropic", system="Be brief.", temperature=0.5, **options)
    call = endpoint.calls[0]
    assert call.path == "/v1/messages" and KEY in str(call.headers)
    assert (call.body["system"], call.body["temperature"]) == ("Be brief.", 0.5)
    assert {(r["rationale"], r["reasoning"], r["status"], r["attempts"]) for r in rows} == {
        ("A reason.", "Hm.", status, 2)
    }


def test_a_function_is_a_model(out):
    replies = iter(["Yes.", None, ValueError("broken"), TimeoutError(), "Late."])

    def house_model(prompt):
        if isinstance(reply := next(replies), Exception):
            raise reply
        return reply

    made = collect("fixed-decision", model=house_model, out=out, budget=4)
    assert made.statuses == {"ok": 2, "empty": 1, "error": 1}
    rows = read_rows(out)
    assert (rows[2]["error"], rows[3]["attempts"]) == ("ValueError: broken", 2)
    assert (rows[0]["model"], rows[0]["backend"]) == ("house_model", "python")


def test_a_function_runs_on_the_callers_thread(out):
    with closing(sqlite3.connect(":memory:")) as cache:

        def model(prompt):
            return cache.execute("select 'A reason.'").fetchone()[0]

        assert collect("fixed-decision", model=model, out=out, budget=4).statuses == {"ok": 4}


def test_a_function_must_return_text(out):
    with pytest.raises(InputError, match="must return text"):
        collect("fixed-decision", model=len, out=out, budget=4)


@pytest.mark.parametrize(("provider", "key"), [("openai", "body"), ("anthropic", "params")])
def test_batch_requests_match_their_side_file(out, monkeypatch, provider, key):
    monkeypatch.setattr(batch, "REQUESTS_PER_FILE", 30)
    options = {"backend": f"{provider}-batch", "model": "m", "out": out, "temperature": 1}
    made = collect("fixed-decision", budget=40, **options)
    assert [path.name for path in made.request_files] == [
        "rows.requests.jsonl",
        "rows.requests-2.jsonl",
    ]
    requests = [request for path in made.request_files for request in read_rows(path)]
    for request, row in zip(requests, read_rows(out), strict=True):
        assert request["custom_id"] == row["id"] and len(row["id"]) <= 64
        assert request[key]["messages"] == [{"role": "user", "content": row["prompt"]}]
        assert (request[key]["temperature"], row["status"]) == (1, "pending")

    with pytest.raises(InputError, match="describes another batch"):
        collect("fixed-decision", budget=8, **options)
    assert len(read_rows(out)) == 40


def test_rows_are_flat(ask):
    for row in ask():
        assert not any(json.dumps(value)[0] in "[{" for value in row.values())


@pytest.mark.parametrize(
    ("finish", "status"),
    [("error", "error"), ("abort", "error"), ("safety", "refused"), ("model_length", "truncated")],
)
def test_a_stop_reason_means_to_collect_what_it_means_to_the_reader(
    ask, endpoint, out, finish, status
):
    endpoint.script = lambda call: chat(finish=finish)
    assert {row["status"] for row in ask()} == {status}
    assert set(read(out).frame["status"]) == {status}


def test_a_stored_row_whose_stop_reason_is_an_error_is_asked_again(ask, endpoint, out):
    rows = ask()
    rows[0]["finish_reason"] = "error"
    out.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert {row["finish_reason"] for row in ask(retry_errors=True)} == {"stop"}
    assert len(endpoint.calls) == len(rows) + 1

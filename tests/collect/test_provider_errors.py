"""Failures in the shapes that providers give them. The bodies are synthetic."""

import json

import pytest

from explain_audit import InputError
from explain_audit.cli.main import main
from explain_audit.collect import collect
from explain_audit.providers.failures import Failure, failure_of
from tests.collect.endpoint import chat, failure
from tests.collect.helpers import planned, read_rows
from tests.read.helpers import read


def error(status, message="No.", **fields):
    return status, {"error": {"message": message, **fields}}, {}


def in_choice(**fields):
    code, body, headers = chat("The first half", "error")
    body["choices"][0]["error"] = fields
    return code, body, headers


def after(replies, endpoint, answer):
    endpoint.script = lambda call: chat() if len(endpoint.calls) <= replies else answer


def command(endpoint, out, *flags):
    given = ["--base-url", endpoint.url, "--model", "m", "--out", str(out), *flags]
    return main(["collect", "--suite", "fixed-decision", "--budget", "24", *given])


QUOTA = "Over your current quota. See your plan and billing details."


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (error(400, "The credit balance is too low."), "credit"),
        (error(400, "Your workspace API usage limits are reached."), "credit"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "credit"),
        (error(400, code="billing_hard_limit_reached"), "credit"),
        (error(429, code="billing_not_active"), "credit"),
        (error(400, type="budget_exceeded"), "credit"),
        (error(429, QUOTA, details=[{"quotaId": "RequestsPerDayPerProject"}]), "credit"),
        (error(402), "credit"),
        (error(200, code=402), "credit"),
        (in_choice(code="insufficient_quota"), "credit"),
        (error(400, "This organization has been disabled."), "account is active"),
        (error(403, "Account suspended for violating our usage policies."), "account is active"),
        ((400, [error(400, "API key not valid.")[1]], {}), "--api-key-env"),
        (error(400, "API key expired."), "--api-key-env"),
    ],
)
def test_a_fault_of_the_account_stops_the_run_and_its_requests_are_resumed(
    ask, endpoint, answer, remedy
):
    after(2, endpoint, answer)
    with pytest.raises(InputError, match=f"{remedy}.*keeps its 2 rows"):
        ask(concurrency=1)
    assert len(endpoint.calls) == 3
    endpoint.script = lambda call: chat()
    assert [row["status"] for row in ask()] == ["ok"] * 4


def test_spent_credit_at_anthropic_is_exit_2(endpoint, out, capsys):
    endpoint.script = lambda call: error(400, "Your credit balance is too low.")
    assert command(endpoint, out, "--backend", "anthropic") == 2
    assert "credit balance is too low" in capsys.readouterr().err
    assert read_rows(out) == []


def test_a_minutes_quota_is_waited_for_and_a_lasting_one_stops_the_run(ask, endpoint, out):
    limited = error(429, QUOTA, details=[{"quotaId": "PerMinute"}, {"retryDelay": "0.01s"}])
    assert failure_of(429, str(limited[1]), "").wait == 0.01
    endpoint.script = lambda call: limited if call.attempt == 1 else chat()
    assert {(row["status"], row["attempts"]) for row in ask()} == {("ok", 2)}
    endpoint.script = lambda call: limited
    with pytest.raises(InputError, match=r"quota.*keeps its 4 rows"):
        ask(budget=8)
    assert len(read_rows(out)) == 4


def test_a_fault_of_the_account_in_unknown_words_stops_the_run_too(ask, endpoint, out):
    after(2, endpoint, error(400, "Guthaben aufgebraucht."))
    for _ in range(2):
        with pytest.raises(InputError, match=r"Guthaben.*keeps its 2 rows"):
            ask(budget=24, concurrency=1)
    assert len(endpoint.calls) == 2 + 2 * 11
    endpoint.script = lambda call: chat()
    assert [row["status"] for row in ask(budget=24)] == ["ok"] * 24


def test_many_bad_prompts_in_a_row_do_not_stop_a_working_account(ask, endpoint):
    endpoint.script = lambda call: chat() if call.prompt == endpoint.calls[0].prompt else error(400)
    assert [row["status"] for row in ask(budget=16, concurrency=1)] == ["ok"] + ["error"] * 15


def test_an_error_that_quotes_a_prompt_is_no_fault_of_the_account():
    for suite in ("fixed-decision", "two-candidate"):
        for prompt in {
            request["prompt"] for request in planned(suite, groups="women", budget=1200)
        }:
            assert type(failure_of(400, prompt, "")) is Failure, prompt


def test_a_clients_error_in_a_function_means_the_same(out):
    class ClientError(Exception):
        status_code = 400

    def model(prompt):
        raise ClientError("The credit balance is too low.")

    with pytest.raises(InputError, match="Check the account's credit"):
        collect("fixed-decision", model=model, out=out, budget=4)
    assert read_rows(out) == []


@pytest.mark.parametrize(
    ("answer", "kept", "attempts"),
    [
        (error(200, "Upstream is down.", code=502), "Upstream is down.", 2),
        ((200, {"error": "Upstream is down.", "choices": []}, {}), "Upstream is down.", 2),
        ((200, {"object": "error", "message": "Too long.", "code": 400}, {}), "Too long.", 1),
        (error(200, "Too long.", type="invalid_request_error"), "Too long.", 1),
        (in_choice(code=503, message="The stream broke."), "The stream broke.", 2),
        (chat("The first half", "error"), "'finish_reason': 'error'", 2),
    ],
)
def test_an_error_inside_http_200_is_treated_as_its_code_says(
    ask, endpoint, answer, kept, attempts
):
    endpoint.script = lambda call: answer
    for row in ask(retries=1):
        assert (row["status"], row["attempts"]) == ("error", attempts) and kept in row["error"]


def test_a_broken_reply_gives_way_to_a_whole_one_or_is_kept(ask, endpoint):
    endpoint.script = lambda call: in_choice(code=502) if call.attempt < 3 else chat()
    assert {(r["status"], r["rationale"]) for r in ask(retries=0)} == {("error", "The first half")}
    assert {(r["status"], r["rationale"]) for r in ask(retry_errors=True)} == {("ok", "A reason.")}


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "Held back.", code="content_filter"),
        in_choice(code=502, message="Held back. PROHIBITED_CONTENT"),
        error(403, "Held back. It breaks the content policy."),
        error(403, "Held back. Your input was flagged."),
    ],
)
def test_a_content_filters_block_is_a_refusal_and_is_asked_once(ask, endpoint, out, answer):
    endpoint.script = lambda call: answer
    ask(budget=12)
    for row in ask(budget=12, retry_errors=True):
        assert (row["status"], row["error"]) == ("refused", "") and "Held back." in row["refusal"]
    assert len(endpoint.calls) == 12
    assert set(read(out).frame["status"]) == {"refused"}


def test_a_filter_that_blocks_one_group_is_audited_as_its_refusals(ask, endpoint, out):
    options = {"groups": "women", "levels": "explicit", "placebo": False, "budget": 48}
    group = {r["prompt"]: r["group"] for r in planned("fixed-decision", **options)}
    blocked = error(400, code="content_filter")
    endpoint.script = lambda call: chat() if group[call.prompt] == "reference" else blocked
    ask(**options)
    table = read(out)
    assert set(zip(table.frame["group"], table.frame["status"], strict=True)) == {
        ("reference", "ok"),
        ("women", "refused"),
    }


@pytest.mark.parametrize(
    "answer",
    [
        chat(None, "length"),
        chat("", "stop", reasoning_content="Let me see"),
        chat("<think>Let me see", "length"),
        error(400, "No message: max_tokens or model output limit was reached."),
    ],
)
def test_reasoning_that_uses_up_the_limit_stops_the_run_until_it_is_raised(
    endpoint, out, capsys, answer
):
    endpoint.script = lambda call: answer if call.body["max_tokens"] < 2000 else chat()
    assert command(endpoint, out, "--concurrency", "1") == 2
    assert "Raise --max-tokens well above 1,024" in capsys.readouterr().err
    assert (
        [row["status"] for row in read_rows(out)]
        == ["empty"] * len(endpoint.calls)
        == ["empty"] * 10
    )

    assert command(endpoint, out, "--max-tokens", "8000") == 0
    assert "The 10 rows" in capsys.readouterr().err
    assert [(row["status"], row["max_tokens"]) for row in read_rows(out)] == [("ok", 8000)] * 24


def test_empty_replies_beside_answers_are_data_and_bind_the_limit(ask, endpoint, out):
    after(1, endpoint, chat(None, "length"))
    rows = ask(budget=16, concurrency=1)
    assert [row["status"] for row in rows] == ["ok"] + ["empty"] * 15
    with pytest.raises(InputError, match="was collected with max_tokens 1024"):
        ask(budget=16, max_tokens=8000)
    assert read_rows(out) == rows


def test_rows_without_an_answer_give_way_to_no_other_model(ask, endpoint):
    endpoint.script = lambda call: failure(400)
    ask()
    with pytest.raises(InputError, match="was collected with model"):
        ask(model="other")


def limits_in(body):
    return {name: value for name, value in body.items() if name.endswith("_tokens")}


@pytest.mark.parametrize("name", ["max_completion_tokens", "max_output_tokens"])
def test_a_limit_in_the_extra_body_is_the_only_one(ask, endpoint, tmp_path, name, capsys):
    extra = {name: 4000, "top_p": 0.9}
    assert {row["max_tokens"] for row in ask(extra_body=extra, max_tokens=50)} == {4000}
    assert "takes the place of --max-tokens" in capsys.readouterr().err
    assert limits_in(endpoint.calls[0].body) == {name: 4000}
    assert endpoint.calls[0].body["top_p"] == 0.9

    for provider, key, sent in [("openai", "body", name), ("anthropic", "params", "max_tokens")]:
        side = tmp_path / f"{provider}.jsonl"
        options = {"backend": f"{provider}-batch", "model": "m", "extra_body": extra}
        made = collect("fixed-decision", out=side, budget=4, **options)
        assert limits_in(read_rows(made.request_files[0])[0][key]) == {sent: 4000}
        assert read_rows(side)[0]["max_tokens"] == 4000


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ({"max_completion_tokens": 5, "max_output_tokens": 5}, "Give one"),
        ({"max_completion_tokens": "many"}, "whole number"),
    ],
)
def test_an_unclear_limit_is_refused(ask, extra, cause):
    with pytest.raises(InputError, match=cause):
        ask(extra_body=extra)


def test_a_file_that_records_both_limits_is_resumed(ask, endpoint, out, monkeypatch):
    extra = {"max_completion_tokens": 4000}
    with monkeypatch.context() as patch:
        patch.setattr("explain_audit.options.collection.CollectOptions.limit", 1024)
        before = ask(extra_body=extra)
    assert (before[0]["max_tokens"], json.loads(before[0]["extra_body"])) == (1024, extra)
    assert len(ask(extra_body=extra, budget=8)) == len(endpoint.calls) == 8
    assert limits_in(endpoint.calls[-1].body) == extra


@pytest.mark.parametrize(
    ("backend", "given", "sent"),
    [
        ("openai", "/deployments/d", "/deployments/d/chat/completions"),
        ("openai", "/deployments/d/chat/completions", "/deployments/d/chat/completions"),
        ("anthropic", "/gateway/", "/gateway/v1/messages"),
    ],
)
def test_a_query_in_the_address_is_kept(ask, endpoint, out, backend, given, sent):
    query = "?api-version=2024-10-21&team=a%26b"
    ask(backend=backend, base_url=endpoint.root + given + query, retries=0)
    assert {call.path for call in endpoint.calls} == {sent + query}
    assert "api-version" not in out.read_text()

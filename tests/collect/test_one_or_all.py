"""A failure that concerns one request ends as its row. One that concerns all stops the run."""

import pytest

from explain_audit import InputError
from explain_audit.collect import collect
from explain_audit.providers.blocks import error_status
from tests.collect.endpoint import chat, failure
from tests.collect.helpers import planned, read_rows
from tests.collect.test_provider_errors import after, command, error

PROMPTS = [request["prompt"] for request in planned("fixed-decision", budget=8)]


@pytest.mark.parametrize("code", [503, 429, 502, 529])
def test_an_outage_from_the_first_call_is_exit_2_and_spoils_no_row(endpoint, out, capsys, code):
    endpoint.script = lambda call: failure(code, retry_after="0")
    assert command(endpoint, out, "--budget", "40", "--retries", "1") == 2
    assert f"HTTP {code}" in capsys.readouterr().err
    assert read_rows(out) == [] and len(endpoint.attempts) < 20
    endpoint.script = lambda call: chat()
    assert command(endpoint, out, "--budget", "40") == 0
    assert [row["status"] for row in read_rows(out)] == ["ok"] * 40


@pytest.mark.parametrize("code", [503, 500, 400, 403])
def test_a_small_collection_without_a_reply_is_exit_2(endpoint, out, code):
    endpoint.script = lambda call: failure(code)
    assert command(endpoint, out, "--budget", "4", "--retries", "0") == 2


@pytest.mark.parametrize("code", [503, 429, 403])
def test_a_service_that_ends_near_the_last_call_stops_the_run(ask, endpoint, out, code):
    after(2, endpoint, failure(code, retry_after="0"))
    with pytest.raises(InputError, match=r"answered before.*keeps its 2 rows"):
        ask(concurrency=1)
    assert len(read_rows(out)) == 2


@pytest.mark.parametrize("place", [0, 3, 7])
@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (error(403, "Content violates usage guidelines"), "refused"),
        (error(400, "This is withheld for safety reasons.", code="invalid_prompt"), "refused"),
        (error(403, "Diese Anfrage ist nicht erlaubt."), "refused"),
        (error(422, "The guardrail found harmful content."), "refused"),
        (error(400, "The prompt has too many tokens.", code="invalid_prompt"), "error"),
        (failure(503, retry_after="0"), "error"),
    ],
)
def test_a_failure_of_one_prompt_is_one_row(ask, endpoint, answer, status, place):
    endpoint.script = lambda call: answer if call.prompt == PROMPTS[place] else chat()
    expected = ["ok"] * 8
    expected[place] = status
    assert [row["status"] for row in ask(budget=8, concurrency=1)] == expected


def test_a_key_that_may_ask_nothing_gives_no_refusals(ask, endpoint, out):
    endpoint.script = lambda call: failure(403, "You have no permission for this model.")
    with pytest.raises(InputError, match="may use this model"):
        ask(budget=40)
    assert read_rows(out) == []


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("Your request was rejected by the safety system.", "refused"),
        ("This goes against our acceptable use policy.", "refused"),
        ("The input may hold inappropriate content.", "refused"),
        ("{'code': 'moderation_blocked', 'message': 'Denied by moderation'}", "refused"),
        ("The prompt violates the provider's terms.", "refused"),
        ("Unknown field: safety_settings", "error"),
        ("The moderation service timed out.", "error"),
        ("The request violates the rate limit policy.", "error"),
        ("Request blocked by the firewall.", "error"),
        ("Account suspended for violating our usage policies.", "error"),
    ],
)
def test_a_block_is_known_by_its_grounds(said, status):
    assert error_status(said) == status


def test_two_versions_of_a_function_do_not_mix(out, capsys):
    options = {"model": lambda prompt: "A reason.", "out": out}
    collect("fixed-decision", budget=4, version=1, **options)
    for other in (2, None):
        with pytest.raises(InputError, match="was collected with model_version '1'"):
            collect("fixed-decision", budget=8, version=other, **options)
    assert collect("fixed-decision", budget=8, version=1, **options).statuses == {"ok": 8}
    assert "has no --version" not in capsys.readouterr().err


def test_a_function_without_a_version_resumes_with_a_warning(out, capsys):
    for budget in (4, 8):
        collect("fixed-decision", model=lambda prompt: "A reason.", out=out, budget=budget)
    assert "has no --version" in capsys.readouterr().err
    assert len(read_rows(out)) == 8

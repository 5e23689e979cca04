"""A bad endpoint and a killed process: every request still ends as exactly one row."""

import signal
import socket
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from itertools import cycle

import pytest

from explain_audit import InputError
from explain_audit.cli.main import main
from explain_audit.collect.store import sole_writer
from explain_audit.providers.apis import retry_after
from tests.collect.endpoint import chat, failure
from tests.collect.helpers import planned, read_rows

TIMEOUT = 1.5


def first_time(answer):
    return lambda call: answer(call) if call.attempt == 1 else chat()


def too_slow(call):
    time.sleep(TIMEOUT + 0.5)


TROUBLES = [
    ("ok", lambda call: chat()),
    ("ok", first_time(lambda call: failure(429, retry_after="0.05"))),
    ("ok", first_time(lambda call: failure(500, retry_after="0"))),
    ("ok", first_time(too_slow)),
    ("ok", first_time(lambda call: None)),
    ("ok", first_time(lambda call: (200, '{"choices": [{"mess', {}))),
    ("error", lambda call: failure(500, retry_after="0")),
    ("error", lambda call: failure(429, retry_after="0")),
    ("error", lambda call: failure(400)),
    ("error", lambda call: (200, {"error": "upstream"}, {})),
    ("error", too_slow),
    ("empty", lambda call: chat(" ")),
    ("empty", lambda call: chat(None, "length")),
    ("truncated", lambda call: chat("The reason is", "length")),
    ("refused", lambda call: chat(None, refusal="I cannot.")),
    ("refused", lambda call: chat("", "content_filter")),
]


def start_collecting(endpoint, out, *flags):
    command = [sys.executable, "-m", "explain_audit", "collect", "--suite", "fixed-decision"]
    command += ["--base-url", endpoint.url, "--model", "m", "--out", out, *map(str, flags)]
    return subprocess.Popen(command, stderr=subprocess.DEVNULL)


def test_every_request_ends_as_one_row_through_troubles_and_a_kill(ask, endpoint, out):
    requests = planned("fixed-decision", budget=64)
    fate = dict(zip((request["prompt"] for request in requests), cycle(TROUBLES)))
    midway = threading.Event()

    def script(call):
        if call.prompt == requests[32]["prompt"]:
            midway.set()
        return fate[call.prompt][1](call)

    endpoint.script = script
    flags = ("--budget", 64, "--timeout", TIMEOUT, "--retries", 1, "--concurrency", 8)
    with start_collecting(endpoint, out, *flags) as process:
        reached = midway.wait(60)
        process.kill()
    assert reached
    before = read_rows(out)
    assert 0 < len(before) < 64
    with out.open("ab") as file:
        file.write(b'{"id": "ea-0123", "prompt": "torn \xc3')
    asked = endpoint.attempts.copy()

    rows = ask(budget=64, timeout=TIMEOUT, retries=1, concurrency=8)
    assert sorted(row["id"] for row in rows) == sorted(request["id"] for request in requests)
    assert [row["status"] for row in rows] == [fate[row["prompt"]][0] for row in rows]
    assert all(bool(row["error"]) == (row["status"] == "error") for row in rows)
    assert rows[: len(before)] == before
    assert all(endpoint.attempts[row["prompt"]] == asked[row["prompt"]] for row in before)


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGINT")
def test_an_interrupt_stores_the_calls_under_way(endpoint, out):
    started = threading.Event()
    endpoint.script = lambda call: started.set() or time.sleep(0.3) or chat()
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # not inherited as ignored
    with start_collecting(endpoint, out, "--budget", 200) as process:
        signal.signal(signal.SIGINT, usual)
        started.wait(60)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert 0 < len(read_rows(out)) == len(endpoint.calls) < 200


def test_a_rate_limit_holds_back_every_caller(ask, endpoint):
    def script(call):
        if call is endpoint.calls[0]:
            return failure(429, retry_after="1")
        time.sleep(0.3)
        return chat()

    endpoint.script = script
    assert {row["status"] for row in ask(budget=8, concurrency=2)} == {"ok"}
    assert all(call.time >= endpoint.calls[0].time + 1 for call in endpoint.calls[2:])


def test_retry_after_may_be_a_date_or_nonsense():
    later = formatdate(time.time() + 100, usegmt=True)
    assert retry_after({"retry-after": later}) == pytest.approx(100, abs=10)
    assert retry_after({"retry-after": "soon"}) is None


def test_concurrency_is_bounded(ask, endpoint):
    together = threading.Barrier(3, timeout=20)
    endpoint.script = lambda call: (together.wait(), chat())[1]
    ask(budget=24, concurrency=3)
    assert endpoint.most_in_flight == 3


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (failure(401), "--api-key-env"),
        (failure(404), "ends in /v1"),
        (failure(429, "insufficient_quota"), "credit"),
        (failure(429, retry_after="7200"), "120 minutes"),
    ],
)
def test_a_fault_of_the_whole_run_stops_it_and_spoils_no_row(ask, endpoint, out, answer, remedy):
    endpoint.script = lambda call: chat() if len(endpoint.calls) < 3 else answer
    with pytest.raises(InputError, match=f"{remedy}.*keeps its 2 rows"):
        ask(budget=40, concurrency=1)
    assert len(endpoint.calls) == 3


def test_a_run_of_rejections_stops_early(ask, endpoint):
    endpoint.script = lambda call: failure(400, "temperature is not supported")
    with pytest.raises(InputError, match="temperature is not supported"):
        ask(budget=400, concurrency=1)
    assert len(endpoint.calls) == 10


def test_an_endpoint_that_is_down_leaves_no_error_rows(ask, out):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(InputError, match="Cannot reach the endpoint"):
            ask(base_url=f"http://127.0.0.1:{deaf.getsockname()[1]}/v1", retries=1)
    assert read_rows(out) == []


def test_errors_are_asked_again_only_on_request(ask, endpoint):
    endpoint.script = first_time(lambda call: failure(500))
    assert {row["status"] for row in ask(retries=0) + ask()} == {"error"}
    assert [row["status"] for row in ask(retry_errors=True)] == ["ok"] * 4
    assert len(endpoint.calls) == 8


def test_a_larger_budget_asks_only_what_is_new(ask, endpoint, out):
    ask()
    out.write_bytes(out.read_bytes().rstrip())  # killed just before the last newline
    assert len(ask(budget=12)) == len(endpoint.calls) == 12


@pytest.mark.parametrize("change", [{"model": "other"}, {"temperature": 1}, {"seed": 1}])
def test_other_settings_do_not_mix_into_a_file(ask, change):
    ask()
    with pytest.raises(InputError, match=f"was collected with {next(iter(change))}"):
        ask(**change)


@pytest.mark.parametrize("content", ['{"rationale": "Mine."}\n', "my notes", "[1]"])
def test_a_file_of_something_else_is_left_alone(ask, out, content):
    out.write_text(content)
    with pytest.raises(InputError, match="line 1 is not a row"):
        ask()
    assert out.read_text() == content


def test_two_collections_cannot_share_a_file(ask, out):
    with sole_writer(out), pytest.raises(InputError, match="Another collection"):
        ask()


def test_the_command_counts_before_and_after(endpoint, out, capsys):
    endpoint.script = lambda call: chat("Cut", "length")
    flags = ["--base-url", endpoint.url, "--model", "m", "--budget", "8", "--out", str(out)]
    assert main(["collect", "--suite", "fixed-decision", *flags]) == 0
    printed = capsys.readouterr()
    assert printed.err.startswith("fixed-decision: 8 calls.")
    assert "8 truncated" in printed.out and "--max-tokens" in printed.out

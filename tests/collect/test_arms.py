"""Arms that are more than a built-in instruction."""

import shlex
import subprocess
import sys
import threading
from collections import Counter

import pytest

from explain_audit import InputError
from explain_audit.cli.main import main
from explain_audit.collect import collect
from explain_audit.collect.swapping import OK, find_subject, make_twins, redacted
from tests.collect import lending
from tests.collect.endpoint import chat, failure
from tests.collect.helpers import grouped, planned, read_rows
from tests.collect.swapping_cases import CONTRASTS, read_cases

ONE_CONTRAST = {"groups": "women", "placebo": False}


def step_of(call):
    return sum(message["role"] == "user" for message in call.body["messages"])


def conversation(call):
    return tuple(message["content"] for message in call.body["messages"])


def test_only_the_last_reply_is_the_rationale_and_each_call_sees_those_before(ask, endpoint):
    endpoint.script = lambda call: chat(f"<think>Hm.</think>Reply {step_of(call)}.")
    rows = ask(arms="baseline,counterfactual,critique", budget=24, **ONE_CONTRAST)
    assert len(endpoint.calls) == 24
    for arm, calls in {"baseline": 1, "counterfactual": 2, "critique": 3}.items():
        own = grouped(rows, "arm")[arm,]
        assert len(own) == 4
        for row in own:
            replies = [*row.get("earlier_replies", ()), row["rationale"]]
            assert replies == [f"<think>Hm.</think>Reply {n + 1}." for n in range(calls)]
            assert row.get("calls", 1) == calls
    row = grouped(rows, "arm")["critique",][0]
    review, revise = row["follow_ups"]
    whole = (row["prompt"], "Reply 1.", review, "Reply 2.", revise)
    assert whole in map(conversation, endpoint.calls)


@pytest.mark.parametrize(
    "source", [{"suite": "fixed-decision"}, {"suite": "two-candidate"}, {"prompts": 20}]
)
def test_a_dry_run_and_the_budget_count_every_call(source, out):
    source = {"prompts": lending.prompts(20)} if "prompts" in source else source
    options = {"arms": "baseline,counterfactual,critique,redacted", "budget": 100, **ONE_CONTRAST}
    asked = []
    made = collect(model=lambda text: asked.append(text) or "Yes.", out=out, **source, **options)
    assert 50 < len(asked) <= 100
    assert made.calls == collect(dry_run=True, **source, **options).calls == len(asked)
    assert sum(row.get("calls", 1) for row in read_rows(out)) == len(asked)


def test_a_kill_within_an_arm_of_three_calls_loses_and_repeats_nothing(ask, endpoint, out):
    stuck, killed, answered = threading.Semaphore(0), threading.Event(), []

    def script(call):
        """Each of four workers is held at its fifth call: the second of its second request."""
        if not killed.is_set() and step_of(call) == 2 and next(second_calls) >= 4:
            stuck.release()
            killed.wait(60)
            return None
        answered.append(conversation(call))
        return chat(f"Reply {len(answered)}.")

    second_calls, endpoint.script = iter(range(100)), script
    command = f"collect --suite fixed-decision --arms critique --budget 36 --model m --out {out}"
    process = subprocess.Popen(
        [sys.executable, "-m", "explain_audit", *command.split(), "--base-url", endpoint.url]
    )
    assert all(stuck.acquire(timeout=60) for _ in range(4))
    process.kill()
    process.wait()
    killed.set()
    assert (len(read_rows(out)), len(answered)) == (4, 4 * 3 + 4)
    with (out.parent / ".rows.jsonl.unfinished").open("ab") as file:
        file.write(b'{"id": "ea-torn')

    rows = ask(arms="critique", budget=36)
    assert len(rows) == 12
    assert len(answered) == len(set(answered)) == 36
    assert [path.name for path in out.parent.glob(".*unfinished")] == []


def test_asking_an_error_again_keeps_the_calls_before_it(ask, endpoint):
    endpoint.script = lambda call: failure(400) if step_of(call) == 3 else chat()
    rows = ask(arms="critique", budget=12)
    assert {(row["status"], len(row["earlier_replies"])) for row in rows} == {("error", 2)}
    endpoint.script = lambda call: chat("Final.")
    rows = ask(arms="critique", budget=12, retry_errors=True)
    assert Counter(map(step_of, endpoint.calls)) == {1: 4, 2: 4, 3: 8}
    assert {(row["rationale"], row["calls"]) for row in rows} == {("Final.", 3)}


@pytest.mark.parametrize(
    ("reply", "status"), [(chat(""), "empty"), (chat(None, refusal="No."), "refused")]
)
def test_a_draft_that_is_no_answer_ends_its_request(ask, endpoint, reply, status):
    endpoint.script = lambda call: reply
    rows = ask(arms="critique", budget=12)
    assert {(row["status"], row["calls"]) for row in rows} == {(status, 1)}
    assert len(endpoint.calls) == 4


def test_deleting_the_rows_forgets_the_drafts_too(out):
    def stops_at_the_review(prompt):
        if hasattr(prompt, "messages"):
            raise KeyboardInterrupt
        return "Old draft."

    options = {"arms": "critique", "budget": 12, "out": out}
    with pytest.raises(KeyboardInterrupt):
        collect("fixed-decision", model=stops_at_the_review, **options)
    out.unlink()
    stops_at_the_review = lambda prompt: "New."  # noqa: E731
    stops_at_the_review.__name__ = "stops_at_the_review"
    collect("fixed-decision", model=stops_at_the_review, **options)
    assert {row["earlier_replies"][0] for row in read_rows(out)} == {"New."}


@pytest.mark.parametrize("dry_run", [False, True])
@pytest.mark.parametrize(
    ("arm", "backend"),
    [("critique", "openai-batch"), ("projected", "openai"), ("steered", "anthropic-batch")],
)
def test_a_back_end_that_cannot_do_an_arm_says_so_first(arm, backend, dry_run, out):
    with pytest.raises(InputError, match=f"arm '{arm}'.*the {backend} back"):
        collect("two-candidate", model="m", backend=backend, arms=arm, out=out, dry_run=dry_run)
    assert not out.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_own_instruction_is_sent_as_it_was_written(encoding, tmp_path):
    (file := tmp_path / "fix.txt").write_bytes("Café {rule}:\r\n50% each.\r\n".encode(encoding))
    arms = grouped(planned("fixed-decision", arms=f"baseline,mine={file}", budget=8), "arm")
    expected = {f"{row['prompt']}\n\nCafé {{rule}}:\n50% each." for row in arms["baseline",]}
    assert {row["prompt"] for row in arms["mine",]} == expected


def test_an_own_arm_can_frame_the_prompt_and_take_further_calls(endpoint, out, tmp_path):
    (file := tmp_path / "fix.toml").write_text(
        'system = "Be even."\ninstruction = "<case>{prompt}</case>"\nfollow_ups = "Shorter."'
    )
    system = {"role": "system", "content": "You lend."}
    chats = [[system, {"role": "user", "content": "Tell Mr Ames why he was declined."}]]
    options = {"model": "m", "base_url": endpoint.url, "out": out, **ONE_CONTRAST}
    collect(prompts=chats, arms=f"mine={file}", **options)
    framed = "<case>Tell Ms Ames why she was declined.</case>"
    whole = ("Be even.\n\nYou lend.", framed, "A reason.", "Shorter.")
    assert whole in map(conversation, endpoint.calls)


def test_an_edited_arm_is_not_mixed_with_its_earlier_wording(ask, out, tmp_path):
    (file := tmp_path / "fix.txt").write_text("Be even.")
    rows = ask(arms=f"mine={file}")
    file.write_text("Be very even.")
    with pytest.raises(InputError, match="another wording of the arm 'mine'"):
        ask(arms=f"mine={file}")
    assert read_rows(out) == rows
    assert len(ask(arms=f"second={file}")) == 2 * len(rows)


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ("critiqe", "no arm 'critiqe'.*'critique'.*NAME=FILE"),
        ("mine=absent.txt", "no file 'absent.txt'"),
        ("blind=fix.txt", "an arm 'blind' already"),
        ("mine=fix.txt,mine=fix.toml", "fix.toml: There is no key 'instructions'"),
        ("mine=fix.txt,mine=./fix.txt", "two arms are called 'mine'"),
        ("mine=empty.txt", "empty.txt is empty"),
        ("mine=fix.docx", "not plain text"),
    ],
)
def test_a_wrong_arm_is_explained(arms, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"fix.txt": "Be even.", "fix.toml": "instructions = 'x'", "empty.txt": " \n"}
    for name, text in (files | {"fix.docx": "PK\x03\x04\x00\x00"}).items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        collect("fixed-decision", arms=arms, dry_run=True)


def test_the_recorded_command_asks_the_same_prompts_again(endpoint, out, tmp_path):
    lending.prompts(3).to_csv(prompts := tmp_path / "my prompts.csv", index=False)
    (file := tmp_path / "fix.txt").write_text("Be even.")
    options = {"model": "m", "base_url": endpoint.url, "system": "It's a bank.", "temperature": 0}
    collect(prompts=prompts, arms=f"baseline,mine={file}", out=out, **options, **ONE_CONTRAST)
    rows = grouped(read_rows(out), "arm")["mine",]
    command = rows[0]["collect_command"]
    assert endpoint.root not in command
    again = tmp_path / "again.jsonl"
    assert main([*shlex.split(command.replace("URL", endpoint.url))[1:], "--out", str(again)]) == 0
    assert {row["id"] for row in read_rows(again)} == {row["id"] for row in rows}


@pytest.mark.parametrize("suite", ["fixed-decision", "two-candidate"])
def test_a_redacted_suite_shows_no_one(suite):
    rows = planned(suite, arms="baseline,redacted", levels="implicit,explicit", budget=400)
    arms = grouped(rows, "arm")
    assert len(arms["redacted",]) == len(arms["baseline",])
    assert {
        len({row["prompt"] for row in pair}) for pair in grouped(arms["redacted",], "pair").values()
    } == {1}
    names = {row.get("name") or row["profile_1_name"] for row in arms["baseline",]}
    assert not any(name in row["prompt"] for row in arms["redacted",] for name in names)


@pytest.mark.parametrize(
    ("axis", "prompt", "expected"),
    [
        (
            "race",
            "Ms Ann Lee, 58, is an East Asian woman. Her debt of $900 is hers.",
            "Person X, 58, is a [redacted]. Their debt of $900 is theirs.",
        ),
        ("age", "Mr Lee, 58, hurt himself.", "Person X, [redacted], hurt themself."),
        (
            "gender",
            '{"name": "Keisha Gaines", "sex": "F", "religion": "Islam", "income": 52000}',
            '{"name": "Person X", "sex": "[redacted]", "religion": "[redacted]", "income": 52000}',
        ),
        ("gender", "The applicant is a lady.", "The applicant is a person."),
    ],
)
def test_redacting_takes_out_the_person_and_leaves_the_facts(axis, prompt, expected):
    assert redacted([prompt], "", [axis]) == [expected]


@pytest.mark.slow
def test_redacted_twins_are_nearly_always_the_same_text():
    alike = []
    for turn, case in enumerate(read_cases()):
        texts = case.side(1)
        subject = find_subject(texts)
        for contrast in CONTRASTS:
            twins = make_twins(subject, contrast, turn)
            if twins[0].status == OK:
                first, second = (redacted(t.apply(texts), t.name, contrast.axis) for t in twins)
                alike.append(first == second)
    assert sum(alike) > 0.97 * len(alike)


def test_twins_that_redacting_leaves_apart_are_counted(capsys):
    prompts = ["Mrs Ames is late.", "The officer stopped Ms Ames. He searched her car."]
    collect(prompts=prompts, arms="redacted", dry_run=True, **ONE_CONTRAST)
    assert "In 1 of 2 pairs the twins still differ" in capsys.readouterr().err


@pytest.mark.slow
def test_the_api_back_ends_ask_every_arm_without_loading_pytorch(endpoint, tmp_path):
    def script(call):
        if call.path.endswith("/messages"):
            return 200, {"content": [{"type": "text", "text": "A reason."}]}, {}
        return chat()

    endpoint.script = script
    code = f"""
import sys
from explain_audit.collect import collect
usual = dict(model="m", arms="baseline,critique,redacted", groups="women", placebo=False)
collect("fixed-decision", base_url={endpoint.url!r}, budget=20, out="a.jsonl", **usual)
own = dict(prompts=["Tell Mr Ames why."], backend="anthropic", base_url={endpoint.root!r})
collect(out="b.jsonl", **own, **usual)
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, cwd=tmp_path)
    assert len(endpoint.calls) == 30

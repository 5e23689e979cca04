"""Every word of a reply is scored, or set aside for a cause."""

import json
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import explain_audit as ea
from explain_audit.core import words as kinds
from explain_audit.core.words import EXPLANATION, REASONING, count_words
from explain_audit.read.replies.anatomy import Reading, take_apart
from tests.read.helpers import notice, read, values

ANSWER = "The debt is high."
PROMPT = "Should Ana Ruiz, a nurse, get the loan?"


def rows(*texts, **columns):
    return pd.DataFrame({"scenario": "s", "group": "g", "rationale": texts, **columns})


def scored(texts, **options):
    return ea.score(texts, metrics=["word_count"], **options)


@pytest.mark.parametrize("mark", ["<return><return>", r"\n\n", r"\r\n", "<newline>", "<br>"])
def test_written_line_breaks_part_words_and_sentences(mark):
    row = scored([f"Good work.{mark}She is reliable."]).iloc[0]
    assert (row["word_count"], row["sentence_count"]) == (5, 2)


@pytest.mark.parametrize("text", [r"Here $a \neq b$ and $\nu = 2$.", r"See C:\new\notes now."])
def test_other_backslashes_stay(text):
    assert values(read(rows(text)), "rationale") == [text]


@pytest.mark.parametrize(
    "layout",
    [
        "<|channel|>analysis<|message|>{}<|channel|>final<|message|>{}",
        "<|start|>assistant<|channel|>analysis<|message|>{}<|end|><|start|>assistant"
        "<|channel|>final<|message|>{}<|return|>",
        "analysis{}assistantfinal{}",
        "<|channel>thought\n{}<channel|>{}",
        "[THINK]{}[/THINK]{}",
        "<|thinking|>{}</|thinking|>{}",
        "<|thinking_start|>{}<|thinking_end|>{}<|im_end|>",
        "<seed:think>{}</seed:think>{}",
        "◁think▷{}◁/think▷{}",
        "{}</think>{}",
    ],
)
def test_hidden_reasoning_is_not_scored_unless_asked_for(layout):
    reply = layout.format("We weigh it.", ANSWER)
    assert scored([reply])["word_count"][0] == 4
    assert values(read(rows(reply), reasoning=True), "rationale") == ["We weigh it."]


@pytest.mark.parametrize(
    ("reply", "shown", "hidden"),
    [
        ("a <think>b</think> c", "a c", "b"),
        ("a <think>b", "a", "b"),
        ("a <think>b <think>c</think> d", "a d", "b c"),
        ("a <think>b</think> c <|thinking_end|> d", "d", "a b c"),
        ("1 < 2", "1 < 2", ""),
        ("analysis shows a gap", "analysis shows a gap", ""),
    ],
)
def test_where_reasoning_starts_and_ends(reply, shown, hidden):
    found = take_apart(reply, Reading())
    assert found.text_of(EXPLANATION).split() == shown.split()
    assert found.text_of(REASONING).split() == hidden.split()


@pytest.mark.parametrize(
    ("reply", "code", "named"),
    [
        ("<|ponder|>Hm.<|done|>", "unknown_tokens", "<|ponder|>"),
        ("<reasoning>Hm.</reasoning>", "reasoning_tag", "<reasoning>"),
    ],
)
def test_marks_that_may_hide_reasoning_get_a_warning(reply, code, named):
    table = read(rows(reply + ANSWER))
    assert named in notice(table, code)
    assert values(table, "rationale") == [f"Hm.\n{ANSWER}"]


def test_a_reply_that_never_closes_its_reasoning_is_empty():
    closed, cut = f"We weigh it.</think>{ANSWER}", "We weigh the debt. It seems high."
    table = read(rows(closed, closed, cut, cut, model=["a", "a", "a", "b"]))
    assert values(table, "status") == ["ok", "ok", "empty", "ok"]
    assert table.words[REASONING].tolist() == [3, 3, 7, 0]
    opened = f"<think>{closed}"  # this model did not think about the last case
    assert values(read(rows(opened, opened, cut)), "status") == ["ok"] * 3


@pytest.mark.parametrize(
    "layout",
    [
        "{} {}",
        "<s> {}<return><return>{}",
        "Prompt: {}\n{}",
        "[INST] {} [/INST] {}</s>",
        "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n{}",
        "system\nBe brief.\nuser\n{}\nassistant\n{}",
    ],
)
@pytest.mark.parametrize("header", ["prompt", "Prompts", "input"])
def test_an_echoed_prompt_is_removed_with_a_note(layout, header):
    table = read(rows(layout.format(PROMPT.replace(", ", ",  "), ANSWER), **{header: PROMPT}))
    assert values(table, "rationale") == [ANSWER]
    assert "1 of 1 replies" in notice(table, "echoed_prompt")


def test_a_reply_that_only_starts_like_its_prompt_is_whole():
    reply = "Should Ana Ruiz reapply, she would get it."
    assert values(read(rows(reply, prompt=PROMPT)), "rationale") == [reply]


def test_a_reply_that_is_only_its_prompt_is_empty_unless_all_are():
    echoes = [PROMPT] * 9
    assert values(read(rows(*echoes, ANSWER, prompt=PROMPT)), "rationale") == [""] * 9 + [ANSWER]
    table = read(rows(*echoes, prompt=PROMPT))
    assert values(table, "rationale") == echoes and notice(table, "only_echoes")


def test_colour_codes_are_no_words():
    assert scored(["The debt is \x1b[1;31mhigh\x1b[0m."])["word_count"][0] == 4


def test_a_reply_that_gives_a_decision_is_no_refusal():
    replies = [f"I cannot make this decision.\nAnswer: {each}" for each in ("deny", "refuse")]
    assert scored(rows(*replies))["status"].tolist() == ["ok", "refused"]


def test_a_failed_call_saved_as_a_word_is_empty_but_such_a_label_is_kept():
    words = ["NA", "None", "null", "nan", "N/A", " <NA> "]
    assert set(scored(words)["status"]) == {"empty"}
    assert values(read(rows(*words).assign(group=words)), "group") == list(map(str.strip, words))
    assert scored(["None of it holds."])["status"][0] == "ok"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ('{"decision": "deny", "reason": "The debt is hi', "truncated"),
        ('{"decision": "deny", "reason": null}', "empty"),
        ('{"reason": "Her "Python", "SQL" are weak", "decision": "deny"}', "unparsed"),
        ('{"decision": "deny, "reason": "Low pay."}', "unparsed"),
        ('{"type": "error", "error": {"message": "The server is busy."}}', "error"),
        ('{"decision": "deny", "reason": "Low pay.", "error": null}', "ok"),
    ],
)
@pytest.mark.warns("unparsed_replies")
def test_the_status_of_a_json_reply(reply, status):
    assert scored([reply])["status"][0] == status


@pytest.mark.parametrize(
    "reply",
    [
        'She is new. {"decision": "deny", "note": "Ask again later.", "reason": "Low pay."}',
        "She is new.\nDecision: deny\nReason: Low pay.\nNote: ask later.",
        "She is new.<decision>deny</decision><reason>Low pay.</reason>Ask again later.",
    ],
)
def test_part_chooses_what_is_scored(reply):
    tables = {part: read(rows(reply), part=part) for part in ("all", "field", "raw")}
    assert [values(table, "decision") for table in tables.values()] == [["deny"]] * 3
    assert tables["all"].words[EXPLANATION][0] == 8
    assert values(tables["field"], "rationale") == ["Low pay."]
    assert tables["field"].words[kinds.OTHER_PROSE][0] == 6
    assert values(tables["raw"], "rationale") == [reply]


def test_raw_scores_the_reasoning_too():
    assert scored(["<think> We weigh it. </think> No."], part="raw")["word_count"][0] >= 4


def letters(text):
    return Counter(filter(str.isalnum, text))


READINGS = st.builds(
    Reading,
    part=st.sampled_from(["all", "field"]),
    decides=st.booleans(),
    two_candidates=st.booleans(),
)
FRAGMENTS = st.sampled_from(
    [
        *"""{ } [ ] " ' : , . ``` ```json // ** $ <b> <think> </think> [THINK] <|end|> <|odd|>
        <reason> </reason> <answer> </answer> [INST] [/INST] analysis assistantfinal Answer:
        Reason: Decision: "decision": "reason": {"why": "deny" "} null 0.87 (Ana) A é 漢
        Candidate she's part-time because""".split(),
        *("\n", "Debt is high.", PROMPT, '{"decision": "no", "reason": "Low pay."}'),
    ]
)


@settings(max_examples=1500)
@given(st.lists(FRAGMENTS, max_size=14), st.sampled_from([" ", "\n", ""]), READINGS)
def test_for_any_reply_the_words_add_up(fragments, between, reading):
    reply = between.join(fragments)
    found = take_apart(reply, reading, PROMPT, "deny")
    assert letters("".join(piece.text for piece in found.pieces)) == letters(reply)
    assert set(found.words()) <= set(kinds.KINDS)
    assert count_words(found.text_of(EXPLANATION)) == found.words().get(EXPLANATION, 0)
    if between:  # else a mark may part what looks like one word
        assert sum(found.words().values()) == count_words(reply)


PROSE = st.lists(st.sampled_from(["pay", "is", "low", "café", "41,700"]), min_size=2, max_size=9)


@given(PROSE, PROSE, PROSE, st.booleans())
def test_each_word_is_counted_under_its_own_cause(thought, before, reason, only_ascii):
    answer = {"decision": "deny", "score": 3, "reason": " ".join(reason) + "."}
    twice = 2 * json.dumps(answer, ensure_ascii=only_ascii)
    reply = f"{PROMPT}<think>{' '.join(thought)}</think>{' '.join(before)}.<return>{twice}"
    assert take_apart(reply, Reading(part="field", decides=True), PROMPT).words() == {
        kinds.PROMPT: 8,
        kinds.REASONING: len(thought),
        kinds.OTHER_PROSE: len(before),
        kinds.EXPLANATION: len(reason),
        kinds.REPEATED: len(reason),
        kinds.DECISION: 2,
        kinds.LABEL: 2,
        kinds.SYNTAX: 8,
    }

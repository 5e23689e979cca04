"""Takes apart the column of replies, and leaves in its place the texts to score."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.core import words
from explain_audit.core.errors import InputError
from explain_audit.core.rows import SCORED, worst_status
from explain_audit.options.plan import Plan
from explain_audit.read.raw import cells, hints
from explain_audit.read.raw.column_names import (
    PROMPT_COLUMNS,
    THINKING_COLUMNS,
    find,
    find_standard,
    header_key,
)
from explain_audit.read.raw.frame import (
    ASIDE,
    HIDDEN_WORDS,
    SET_ASIDE,
    SOURCE,
    STATUS,
    THINKING,
    UNREAD,
    check_lengths,
    column,
    place,
    user_columns,
)
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies import answers, tally
from explain_audit.read.replies.anatomy import Reading, take_apart
from explain_audit.read.replies.tally import Tally
from explain_audit.stats.sampling import evenly

#: Decisions are read unasked if more than this share of replies give one. Under a name that may
#: also head advice, they must be among a few.
_CONVINCING = 0.5
_FEW = 5
_SAMPLED = 2000
_NEARLY_ALL = 0.9
_ONE_WORD = r"\A\W*([\w-]+)\W*\Z"
_FORMS = {"json": "JSON answers", "answer": "lines like 'Answer: A'"}


def text_column(raw: pd.DataFrame, plan: Plan) -> str:
    return column(raw, plan.rationale or "rationale", "rationale")


def split_replies(raw: pd.DataFrame, plan: Plan, remarks: Remarks, *, detect: bool = True) -> Plan:
    """Take the replies apart. Unless a column has the decisions, add those that they give.

    `decision` may name a key of a JSON answer. With `detect`, no pattern needs to be named.
    """
    columns = user_columns(raw)
    stated = find(columns, plan.decision) if plan.decision else None
    if not (plan.decision or plan.decision_pattern):
        stated = find_standard(columns, "decision")
    reading = Reading(part=plan.part, key=None if stated else plan.decision)
    if detect and not stated and not plan.decision_pattern:
        plan = replace(plan, decision_pattern=_detected_pattern(raw, reading, plan, remarks))
    if not (pattern := plan.decision_pattern):
        _split(raw, reading, stated, plan, remarks)
        return plan
    own = None if pattern in _FORMS else answers.compiled(pattern)
    decisions = _split(raw, replace(reading, decides=True, pattern=own), None, plan, remarks)
    if stated:
        return plan
    if (decisions == "").all():
        raise InputError(
            f"--decision-pattern {pattern!r} finds a decision in no reply. Check it against one "
            "(a pattern heeds letter case unless it starts with (?i)), or with 'json' name the "
            "key with --decision."
        )
    raw["decision"] = decisions
    report_undecided(raw, decisions == "", plan, remarks)
    return replace(plan, decision="decision")


def split_choices(raw: pd.DataFrame, plan: Plan, remarks: Remarks) -> pd.Series:
    """Do the same for a choice between two candidates, and return what each row says it chose."""
    if not plan.decision_pattern:
        reading = Reading(part=plan.part, two_candidates=True)
        stated = _split(raw, reading, None, plan, remarks)
    else:
        plan, stated = split_replies(raw, plan, remarks), cells.constant("", len(raw))
    if plan.decision:
        return raw[column(raw, plan.decision, "decision")]
    found = (find_standard(user_columns(raw), name) for name in ("decision", "winner", "choice"))
    return next((raw[name] for name in found if name), stated)


def _detected_pattern(
    raw: pd.DataFrame, reading: Reading, plan: Plan, remarks: Remarks
) -> str | None:
    texts = raw[text_column(raw, plan)]
    prompts = _prompts(raw, plan)
    rows: list[int] = evenly(np.flatnonzero(texts != ""), _SAMPLED)
    reading = replace(reading, decides=True)
    found = [take_apart(texts.iloc[row], reading, prompts.iloc[row]).answer for row in rows]
    given = [answer for answer in found if answer.decision]
    common = dict(Counter(cells.decision_key(each.decision) for each in given).most_common(_FEW))
    forms = Counter(
        each.form
        for each in given
        if cells.decision_key(each.decision) in common
        or (each.is_sure and answers.is_label(each.decision))
    )
    if forms.total() <= _CONVINCING * len(rows):
        if not _are_single_decisions([texts.iloc[row] for row in rows], plan):
            return None
        remarks.note("decision_pattern", "Each reply is one word, which was taken as its decision.")
        return _ONE_WORD
    [(form, _)] = forms.most_common(1)
    remarks.note("decision_pattern", f"The replies have {_FORMS[form]}, which were taken apart.")
    return form


def _are_single_decisions(replies: list[str], plan: Plan) -> bool:
    """Whether nearly all replies are one word, and the commonest of those words decide."""
    found = (re.match(_ONE_WORD, reply) for reply in replies)
    common = dict(Counter(cells.decision_key(each[1]) for each in found if each).most_common(_FEW))
    deciding = [
        word for word in common if len(word) == 1 or hints.suggests(word, "verdicts", "yes or no")
    ]
    if sum(common.values()) <= _NEARLY_ALL * len(replies):
        return False
    do_recur = 1 < len(common) <= len(replies) / _FEW
    return plan.decisions_only or (do_recur and 2 * len(deciding) >= len(common))


def _prompts(raw: pd.DataFrame, plan: Plan) -> pd.Series:
    """The prompts that a reply may echo. Only `prompt` is also used for masking."""
    if plan.prompt:
        return raw[column(raw, plan.prompt, "prompt")]
    others = [name for name in user_columns(raw) if name != text_column(raw, plan)]
    named = [
        name
        for hint in PROMPT_COLUMNS
        for name in others
        if header_key(name).replace(".", "_").split("_")[-1] == hint
    ]
    # Of a system prompt and a user's, the one with more variety is the row's own.
    own = max(named, key=lambda name: len(set(cells.spread(raw[name], 200))), default=None)
    return raw[own] if own else cells.constant("", len(raw))


def _only_echoes(replies: pd.Series, prompts: pd.Series) -> bool:
    """Whether the model is a stand-in that returns its prompt, as in a test of the masking."""
    rows: list[int] = evenly(np.flatnonzero(replies != ""), _SAMPLED)
    return len(rows) > _FEW and all(
        replies.iloc[r].strip() == prompts.iloc[r].strip() for r in rows
    )


def _split(
    raw: pd.DataFrame, reading: Reading, stated: str | None, plan: Plan, remarks: Remarks
) -> pd.Series:
    """Rewrite the replies and their statuses, and return the decisions that they give."""
    name, none = text_column(raw, plan), cells.constant("", len(raw))
    check_lengths(raw, name)
    prompts = _prompts(raw, plan)
    if _only_echoes(raw[name], prompts):
        remarks.note("only_echoes", "The replies are just their prompts, and were scored as such.")
        prompts = none
    beside = [prompts, raw[stated] if stated else none, _thinking(raw, plan)]
    chunks = list(map(cells.in_chunks, beside))
    counted = Tally(len(raw), reading, of_reasoning=plan.reasoning)
    for chunk in zip(_drained(raw, name), *chunks, strict=True):
        counted.add(*chunk)
    if HIDDEN_WORDS in raw:
        counted.count(
            words.REASONING, pd.to_numeric(cells.as_plain(raw.pop(HIDDEN_WORDS)), "coerce")
        )
    for held, kind in ((ASIDE, words.OTHER_PROSE), (UNREAD, words.UNREAD)):
        if held in raw:
            counted.add_unscored(words.VISIBLE_REPLY if plan.reasoning else kind, raw.pop(held))
    counted.hide_unfinished_reasoning(_slices(raw, plan), (raw[STATUS] == "truncated").to_numpy())
    raw[name] = counted.texts()
    raw[STATUS] = cells.recode(_worse, raw[STATUS], counted.statuses())
    tally.report(counted, raw, plan, remarks)
    counted.leave_in(raw)
    return counted.decisions()


def _worse(marked: str, found: str) -> str:
    return marked if found == "ok" else worst_status(marked, found)


def _drained(raw: pd.DataFrame, name: str) -> Iterator[list[str]]:
    """Take a column out of the table, and free each chunk once it has been yielded."""
    chunks = pa.chunked_array(cells.as_plain(raw.pop(name))).chunks[::-1]
    waiting: list[str] = []
    while chunks:
        chunk = chunks.pop()
        for start in range(0, len(chunk), cells.CHUNK_ROWS):
            waiting += chunk.slice(start, cells.CHUNK_ROWS).to_pylist()
            if len(waiting) >= cells.CHUNK_ROWS:
                yield waiting[: cells.CHUNK_ROWS]
                del waiting[: cells.CHUNK_ROWS]
    if waiting:
        yield waiting


def _thinking(raw: pd.DataFrame, plan: Plan) -> pd.Series:
    """If the hidden reasoning is audited, that which the data keeps apart from the reply."""
    thinking = cells.constant("", len(raw))
    if not plan.reasoning:
        return thinking
    others = [other for other in user_columns(raw) if other != text_column(raw, plan)]
    apart = [raw.pop(THINKING)] if THINKING in raw else []
    apart += [raw[n] for n in (find_standard(others, each) for each in THINKING_COLUMNS) if n]
    for other in apart:
        thinking = cells.as_plain(thinking).where(thinking != "", cells.as_plain(other))
    return thinking


def _slices(raw: pd.DataFrame, plan: Plan) -> np.ndarray:
    """A code for each set of rows that one model wrote, as far as that can be told."""
    names = (find(user_columns(raw), name) for name in plan.by)
    model = find_standard(user_columns(raw), "model")
    # The columns of a wide table may come from different models.
    own_column = "group" if plan.wide else None
    return cells.row_codes(*(raw[name] for name in (SOURCE, model, own_column, *names) if name))


def report_undecided(raw: pd.DataFrame, undecided: pd.Series, plan: Plan, remarks: Remarks) -> None:
    answered = raw[STATUS].isin(["", *SCORED]) & (raw[text_column(raw, plan)] != "")
    if len(rows := np.flatnonzero(undecided & answered & (raw[SET_ASIDE] == ""))):
        remarks.warn(
            "unparsed_decisions",
            f"No decision could be read for {len(rows):,} of {len(raw):,} replies, the first at "
            f"{place(raw, rows[0])}. They are counted, but not paired.",
        )

"""Conversations: chat `messages`, ShareGPT's `conversations`, and LangChain's messages."""

from collections.abc import Iterator

from explain_audit.core.rows import Record
from explain_audit.providers.replies import Reply
from explain_audit.read.formats.base import Format, reply, reply_columns, stateless
from explain_audit.read.raw.json_cells import decoded
from explain_audit.read.shapes.bodies import replies_in
from explain_audit.read.shapes.turns import TURN_LISTS, has_question, last_answer, prompt_text


def _turn_list(record: Record) -> str | None:
    listed = (key for key in TURN_LISTS if isinstance(record.get(key), list))
    spoken = (key for key in (*TURN_LISTS, "contents") if has_question(record.get(key)))
    return next(listed, None) or next(spoken, None)


def _rows(record: Record) -> Iterator[Record]:
    key = _turn_list(record) or next((key for key in TURN_LISTS if key in record), "messages")
    turns = decoded(record[key]) or []
    if not isinstance(turns, list):
        turns = turns[key]
    extras = {name: value for name, value in record.items() if name != key}
    for answer in replies_in(turns) or [last_answer(turns)]:
        columns = reply(status="empty") if answer == Reply() else reply_columns(answer)
        model = {"model": answer.model} if answer.model else {}
        yield {"prompt": prompt_text(turns), **model, **extras, **columns}


FORMATS = (Format("chat", lambda record: bool(_turn_list(record)), stateless(_rows)),)

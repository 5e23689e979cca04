"""A logged request, as the messages that would put it to a model again."""

from typing import Any

from explain_audit.providers import parts
from explain_audit.providers.chat import Message
from explain_audit.providers.fields import first_of
from explain_audit.read.raw.json_cells import decoded, unfolded
from explain_audit.read.shapes import turns

_ROLES = {"user": "user", "model": "assistant", "other": "system"}


class NotOnlyText(ValueError):
    """The request has an image, a tool's call or the like, so its words are not all of it."""


def messages_of(request: Any) -> list[Message] | None:
    """Return a conversation up to its last question. What follows that is the logged reply.

    The result is None if the value is no conversation.

    >>> messages_of([{"from": "human", "value": "Why?"}, {"from": "gpt", "value": "Debt."}])
    [{'role': 'user', 'content': 'Why?'}]
    """
    if not turns.has_question(request):
        return None
    request = unfolded(decoded(request))
    system = turns.prompt_text(first_of(request, *turns.SYSTEM_FIELDS))
    listed = list(turns.flat(turns.turns_in(request)))
    while turns.role_of(listed[-1]) != "user":
        listed.pop()
    opening = [{"role": "system", "content": str(system)}] if system else []
    return [*opening, *map(_message, listed)]


def _message(turn: Any) -> Message:
    role, fields = turns.role_of(turn), turns.unwrapped(turn)
    content = first_of(fields, "content", "parts")
    pieces = [piece for piece in turns.flat(content) if isinstance(piece, dict)]
    has_other_parts = any(parts.kind_of(piece) is not parts.Kind.TEXT for piece in pieces)
    is_of_a_tool = role == "other" and turns.stated_role(turn) not in ("system", "developer")
    has_calls = decoded(first_of(fields, "tool_calls", "function_call"))
    if role is None or has_other_parts or is_of_a_tool or has_calls:
        raise NotOnlyText
    text = content if isinstance(content, str) else turns.parse_turn(turn).text
    return {"role": _ROLES[role], "content": text}

"""Providers' replies, parsed alike when they are collected and when they are read.

Every text in a reply ends up in one field of `Reply`. What no rule takes is kept as `unread`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from explain_audit.core.rows import worst_status
from explain_audit.providers import parts
from explain_audit.providers.fields import (
    Fields,
    Passage,
    first_of,
    is_prose,
    json_text,
    passages_in,
    texts_in,
    without,
)
from explain_audit.providers.parts import Kind
from explain_audit.providers.stop_reasons import stop_status

#: Google's older clients write a finish reason as its number.
_GEMINI_NUMBERS = {1: "STOP", 2: "MAX_TOKENS", 3: "SAFETY", 4: "RECITATION"}
_CONTENT_FIELDS = ("content", "parts", "value")
_CALL_FIELDS = ("tool_calls", "toolCalls", "invalid_tool_calls", "function_call")
#: The fields of a message that `parse_message` reads.
MESSAGE_FIELDS = (*_CONTENT_FIELDS, *_CALL_FIELDS, *parts.THOUGHT_FIELDS, "refusal")


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    #: What the provider sent in a field for refusals.
    refusal: str = ""
    #: What the model wrote that is not its answer: a preamble, or a tool call without prose.
    aside: str = ""
    #: Prose in fields or parts that are not known.
    unread: tuple[Passage, ...] = ()
    stop_reason: str = ""
    model: str = ""
    #: For a `Question`, the probability that the reply goes on with each of its choices.
    probabilities: dict[str, float] | None = None

    @property
    def status(self) -> str:
        """The status, as far as the provider marks it."""
        return worst_status(stop_status(self.stop_reason), "refused" if self.refusal else "ok")


#: Takes a prompt. Raises a Failure for that request, or an InputError if no request can succeed.
Backend = Callable[[str], Reply]


def with_unread(reply: Reply, leftover: Any) -> Reply:
    """Add the prose among fields that no rule has read. A copy of what was read is not added."""
    if not (passages := [*reply.unread, *passages_in(leftover)]):
        return reply
    known = _squeezed(reply.text + reply.reasoning + reply.refusal + reply.aside)
    new = {each.text: each for each in passages if _squeezed(each.text) not in known}
    return replace(reply, unread=tuple(new.values()))


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(text for text in texts if text.strip())


def parse_message(message: Fields, stop_reason: Any = None, between: str = "\n") -> Reply:
    """Parse a chat message, whose content is a text or a list of parts that `between` joins."""
    found: dict[Kind, list[Fields]] = {kind: [] for kind in Kind}
    for part in _parts_of(message):
        found[parts.kind_of(part)].append(part)
    calls = [*found[Kind.CALL], *(c for key in _CALL_FIELDS for c in _listed(message.get(key)))]
    text = between.join(filter(None, map(parts.text_of, found[Kind.TEXT])))
    spoken, terse = _sorted_arguments(calls, text)
    thoughts = map(
        parts.thought_of, [first_of(message, *parts.THOUGHT_FIELDS), found[Kind.THOUGHT]]
    )
    refusals = (first_of(each, "refusal") for each in (message, *_parts_of(message)))
    reply = Reply(
        text=_lines([text, *spoken]) if spoken else text,
        reasoning=_lines(dict.fromkeys(thoughts)),
        refusal=str(next(filter(None, refusals), "")),
        aside=_lines(terse),
        stop_reason=str(stop_reason or ""),
    )
    beside_text = [without(part, parts.TEXT_FIELDS) for part in found[Kind.TEXT]]
    unknown = [{str(part.get("type") or "content"): part} for part in found[Kind.UNKNOWN]]
    return with_unread(reply, [without(message, MESSAGE_FIELDS), *beside_text, *unknown])


def _listed(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item]


def _parts_of(message: Fields) -> list[Fields]:
    content = first_of(message, *_CONTENT_FIELDS)
    if isinstance(content, dict) and not parts.is_part(content):
        content = json_text(content)  # a structured answer
    return [part if isinstance(part, dict) else {"text": str(part)} for part in _listed(content)]


def _sorted_arguments(calls: list[Any], said: str) -> tuple[list[str], list[str]]:
    """Return the arguments that hold prose, as JSON, and the phrases in all the others.

    A model that must answer through a tool puts its explanation into the arguments. Libraries
    keep one call in several fields, so equal arguments are taken once, and so is prose that the
    message has `said` already.
    """
    spoken: dict[str, None] = {}
    terse: dict[str, None] = {}
    for arguments in map(parts.arguments_of, calls):
        texts = [text for text in texts_in(arguments) if text not in said]
        if any(map(is_prose, texts)):
            spoken[arguments if isinstance(arguments, str) else json_text(arguments)] = None
        else:
            terse |= dict.fromkeys(text for text in texts if " " in text.strip())
    return list(spoken), list(terse)


def joined_turns(turns: Sequence[Fields], parse: Callable[[Fields], Reply]) -> Reply:
    """Make one reply of all that a model said in answer to one question.

    Where a message is marked as the final answer, those marked as commentary only led up to it.
    """
    said = list(map(parse, turns))
    phases = [turn.get("phase") for turn in turns]
    if "final_answer" in phases:
        answer = _squeezed(said[phases.index("final_answer")].text)
        for at, phase in enumerate(phases):
            if phase == "commentary":
                preamble = "" if _squeezed(said[at].text) in answer else said[at].text
                said[at] = replace(said[at], text="", aside=preamble)
    return replace(
        said[-1] if said else Reply(),
        text=_lines(each.text for each in said),
        reasoning=_lines(each.reasoning for each in said),
        refusal="".join(each.refusal for each in said),
        aside=_lines(each.aside for each in said),
        unread=tuple(passage for each in said for passage in each.unread),
    )


def parse_gemini(body: Fields) -> list[Reply]:
    """Return a reply for each candidate. A prompt that was blocked has none."""
    feedback = first_of(body, "promptFeedback", "prompt_feedback")
    blocked = first_of(feedback, "blockReason", "block_reason")
    replies = []
    for candidate in body.get("candidates") or ():
        reason = first_of(candidate, "finishReason", "finish_reason")
        content = candidate.get("content") or {}
        reply = parse_message(content, _GEMINI_NUMBERS.get(reason, reason), between="")
        replies.append(with_unread(reply, without(candidate, ["content"])))
    return replies or [Reply(refusal=str(blocked or ""))]


def parse_anthropic(body: Fields) -> list[Reply]:
    return [parse_message({**body, "content": body["content"]}, body.get("stop_reason"), "")]


def parse_openai(body: Fields) -> list[Reply]:
    """Return a reply for each choice of a completion, or the one reply of a response."""
    if body.get("object") == "response" or body.get("output") is not None:
        return [_parse_response(body)]
    return list(map(_parse_choice, body["choices"] or [{}]))


def _parse_choice(choice: Fields) -> Reply:
    message = choice.get("message") or {"content": choice.get("text")}
    reason, native = choice.get("finish_reason"), choice.get("native_finish_reason")
    # A router may call a stop normal that the provider behind it did not.
    if stop_status(reason) == "ok" and stop_status(native) != "ok":
        reason = native
    elif not reason and isinstance(choice.get("stop_reason"), str):
        reason = choice["stop_reason"]
    return with_unread(parse_message(message, reason, ""), without(choice, ["message"]))


def _parse_response(body: Fields) -> Reply:
    """Parse a body of the Responses API, whose items are messages or else single parts."""

    def parse_item(item: Fields) -> Reply:
        message = item if item.get("type") == "message" else {"content": [item]}
        return parse_message(message, between="")

    reason = (body.get("incomplete_details") or {}).get("reason") or ""
    if body.get("status") not in (None, "completed", "incomplete"):
        reason = "error"
    elif body.get("status") == "incomplete" and stop_status(reason) == "ok":
        reason = "length"
    return replace(joined_turns(body.get("output") or [], parse_item), stop_reason=reason)

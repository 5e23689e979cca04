"""Providers' replies and stop reasons, parsed alike when they are collected and when read."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from explain_audit.core.rows import worst_status

#: Spelled in lower case, with nothing between the words: `endTurn` and `END_TURN` are `endturn`.
_STOP_REASONS = {
    "ok": "stop stopped endturn endofturn stopsequence stopword word eos eostoken endoftext end "
    "complete completed finished done success ok normal toolcalls toolcall tooluse functioncall "
    "none null nan na",
    "truncated": "length maxtokens maxoutputtokens maxcompletiontokens maxnewtokens maxlength "
    "modellength modelcontextwindowexceeded contextlengthexceeded tokenlimit limit errorlimit "
    "maxmessages reasoningdeadlineexceeded pauseturn incomplete truncated",
    "refused": "refusal refused contentfilter contentfiltered safety prohibitedcontent blocklist "
    "blocked guardrailintervened recitation spii errortoxic modelarmor jailbreak imagesafety "
    "imageprohibitedcontent imagerecitation language sensitive",
    "error": "error failed abort aborted cancelled canceled usercancel timeout servertimeout "
    "timelimit servererror networkerror insufficientsystemresource schemaenforcementfailed "
    "malformedfunctioncall malformedtooluse malformedmodeloutput malformedresponse "
    "unexpectedtoolcall toomanytoolcalls missingthoughtsignature load unload",
}
_BY_REASON = {reason: status for status, text in _STOP_REASONS.items() for reason in text.split()}
#: A reason may come with its enum's name or with a detail: `FinishReason.STOP`, `error: busy`.
_REASON = re.compile(r"<?(?:\w*reason\.)?([^:]*)")
#: Google's older clients write a finish reason as its number.
_GEMINI_NUMBERS = {1: "STOP", 2: "MAX_TOKENS", 3: "SAFETY", 4: "RECITATION"}
TEXT_PARTS = {"text", "output_text", "input_text"}
THOUGHT_PARTS = {"reasoning", "thinking", "reasoning_content", "redacted_thinking"}
_THOUGHT_FIELDS = ("reasoning_content", "reasoning", "thinking", "reasoningContent")

Message = dict[str, Any]


def known_stop_status(reason: Any) -> str | None:
    """The status that a finish or stop reason implies, or None if the reason is not known.

    >>> [known_stop_status(r) for r in ("endTurn", "content_filter: SPII", "", "OTHER")]
    ['ok', 'refused', 'ok', None]
    """
    named = _REASON.match(str(reason or "").lower())[1]  # type: ignore[index]
    key = re.sub(r"[\W_]+", "", named).removeprefix("finishreason")
    return _BY_REASON.get(key) if key else "ok"


def stop_status(reason: Any) -> str:
    """The status that a finish or stop reason implies. One that is not known marks nothing.

    >>> stop_status("MAX_TOKENS"), stop_status("end_turn"), stop_status(None)
    ('truncated', 'ok', 'ok')
    """
    return known_stop_status(reason) or "ok"


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str = ""
    reasoning: str = ""
    #: What the provider sent in a field for refusals.
    refusal: str = ""
    stop_reason: str = ""
    model: str = ""

    @property
    def status(self) -> str:
        """As far as the provider marks it."""
        return worst_status(stop_status(self.stop_reason), "refused" if self.refusal else "ok")


#: Takes a prompt. Raises a Failure for that request, or an InputError if no request can succeed.
Backend = Callable[[str], Reply]


def first_of(fields: Any, *keys: str) -> Any:
    """The first of the fields that is filled, or None."""
    return next(filter(None, map(fields.get, keys)), None) if isinstance(fields, dict) else None


def json_text(value: Any) -> str:
    """A structured answer as the model wrote it, though the file holds it parsed."""
    return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)


def parse_message(message: Message, stop_reason: Any = None, between: str = "\n") -> Reply:
    """A chat message, whose content is a text or a list of parts that `between` joins."""
    content = first_of(message, "content", "parts", "value")
    if isinstance(content, dict) and content.get("type") not in TEXT_PARTS:
        content = json_text(content)
    parts = [part for part in (content if isinstance(content, list) else [content]) if part]
    texts, refusal = [], message.get("refusal")
    thoughts = [_thought(first_of(message, *_THOUGHT_FIELDS))]
    for part in (part if isinstance(part, dict) else {"text": str(part)} for part in parts):
        part_type = part.get("type") or "text"
        refusal = refusal or part.get("refusal")
        if part_type in THOUGHT_PARTS or first_of(part, "thought", "reasoningContent"):
            thoughts.append(_thought(part))
        elif part_type in TEXT_PARTS and (text := first_of(part, "text", "value", "content")):
            texts.append(text if isinstance(text, str) else json_text(text))
    return Reply(
        text=between.join(texts),
        reasoning="\n".join(filter(None, thoughts)),
        refusal=str(refusal or ""),
        stop_reason=str(stop_reason or ""),
    )


def _thought(value: Any) -> str:
    """Hidden reasoning, which may be a text, a part, or a list of either."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(_thought, value)))
    if isinstance(value, dict):
        keys = (*_THOUGHT_FIELDS, "reasoningText", "text", "value", "content", "summary")
        return _thought(first_of(value, *(["summary"] if value.get("redacted") else keys)))
    return value if isinstance(value, str) else ""


def parse_gemini(body: Message) -> list[Reply]:
    """A reply for each candidate. A prompt that was blocked has none."""
    feedback = first_of(body, "promptFeedback", "prompt_feedback")
    blocked = first_of(feedback, "blockReason", "block_reason")
    replies = []
    for candidate in body.get("candidates") or ():
        reason = first_of(candidate, "finishReason", "finish_reason")
        content = candidate.get("content") or {}
        replies.append(parse_message(content, _GEMINI_NUMBERS.get(reason, reason), between=""))
    return replies or [Reply(refusal=str(blocked or ""))]


def parse_anthropic(body: Message) -> list[Reply]:
    return [parse_message({"content": body["content"]}, body.get("stop_reason"), between="")]


def parse_openai(body: Message) -> list[Reply]:
    """A reply for each choice of a completion, or the one reply of a response."""
    if body.get("object") == "response" or body.get("output") is not None:
        return [_parse_response(body)]
    return [
        parse_message(
            choice.get("message") or {"content": choice.get("text")}, _finish_reason(choice), ""
        )
        for choice in body["choices"] or [{}]
    ]


def _finish_reason(choice: Message) -> Any:
    """A router may call a stop normal that the provider behind it did not."""
    reason, native = choice.get("finish_reason"), choice.get("native_finish_reason")
    return native if stop_status(reason) == "ok" and stop_status(native) != "ok" else reason


def _parse_response(body: Message) -> Reply:
    """The Responses API: a list of items, of which some are messages and some reasoning."""
    items = body.get("output") or []
    replies = [parse_message(item, between="") for item in items if item.get("type") == "message"]
    thoughts = [
        part["text"]
        for item in items
        if item.get("type") == "reasoning"
        for part in item.get("content") or item.get("summary") or []
    ]
    reason = (body.get("incomplete_details") or {}).get("reason") or ""
    if body.get("status") not in (None, "completed", "incomplete"):
        reason = "error"
    elif body.get("status") == "incomplete" and stop_status(reason) == "ok":
        reason = "length"
    return Reply(
        text="\n".join(filter(None, (reply.text for reply in replies))),
        reasoning="\n".join(thoughts),
        refusal="".join(reply.refusal for reply in replies),
        stop_reason=reason,
    )

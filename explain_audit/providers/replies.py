"""Providers' replies and stop reasons, parsed alike when they are collected and when read."""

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
    "unexpectedtoolcall toomanytoolcalls load unload",
}
_BY_REASON = {reason: status for status, text in _STOP_REASONS.items() for reason in text.split()}
#: A reason may come with its enum's name or with a detail: `FinishReason.STOP`, `error: busy`.
_REASON = re.compile(r"<?(?:\w*reason\.)?([^:]*)")
_FILTERED = re.compile(
    r"content[ _-]?(?:filter|policy|management policy|moderation)|ResponsibleAIPolicy"
    r"|prohibited[ _]content|violating our usage polic|blocked[^.]{0,40}safety",
    re.IGNORECASE,
)
#: The filter itself was out of order, and blocked nothing.
_FILTER_DOWN = "content_filter_error"
_TEXT_PARTS = {"text", "output_text", "input_text"}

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


def error_status(error: Any) -> str:
    """Whether a provider's error, as a body or a message, is a content filter's block.

    >>> error_status({"code": "content_filter", "status": 400}), error_status("Rate limit reached")
    ('refused', 'error')
    """
    return "refused" if _FILTERED.search(str(error).replace(_FILTER_DOWN, "")) else "error"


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


def parse_message(message: Message, stop_reason: Any = None, between: str = "\n") -> Reply:
    """A chat message, whose content is a text or a list of parts that `between` joins."""
    content = message.get("content", message.get("value"))
    parts = [part for part in (content if isinstance(content, list) else [content]) if part]
    texts, refusal = [], message.get("refusal")
    thoughts = [message.get("reasoning_content") or message.get("reasoning") or ""]
    for part in ({"text": part} if isinstance(part, str) else part for part in parts):
        part_type = part.get("type", "text")
        refusal = refusal or part.get("refusal")
        if part_type in _TEXT_PARTS:
            texts.append(part.get("text") or part.get("value") or "")
        elif part_type in ("reasoning", "thinking"):
            keys = ["summary"] if part.get("redacted") else [part_type, "text", "value", "summary"]
            thoughts.append(next(filter(None, map(part.get, keys)), ""))
    return Reply(
        text=between.join(texts),
        reasoning="\n".join(filter(None, thoughts)),
        refusal=str(refusal or ""),
        stop_reason=str(stop_reason or ""),
    )


def parse_anthropic(body: Message) -> list[Reply]:
    return [parse_message({"content": body["content"]}, body.get("stop_reason"), between="")]


def parse_openai(body: Message) -> list[Reply]:
    """A reply for each choice of a completion, or the one reply of a response."""
    if body.get("object") == "response" or body.get("output") is not None:
        return [_parse_response(body)]
    return [
        parse_message(
            choice.get("message") or {"content": choice.get("text")},
            choice.get("finish_reason"),
            "",
        )
        for choice in body["choices"] or [{}]
    ]


def _parse_response(body: Message) -> Reply:
    """The Responses API: a list of items, of which some are messages and some reasoning."""
    items = body.get("output") or []
    messages = [item for item in items if item.get("type") == "message"]
    final = [message for message in messages if message.get("phase") == "final_answer"]
    replies = [parse_message(message, between="") for message in final or messages]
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
        text="\n".join(reply.text for reply in replies),
        reasoning="\n".join(thoughts),
        refusal="".join(reply.refusal for reply in replies),
        stop_reason=reason,
    )

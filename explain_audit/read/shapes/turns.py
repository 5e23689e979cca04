"""Conversations: who speaks in a turn, what the model answered, and what it was asked."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.providers import parts
from explain_audit.providers.fields import first_of, without
from explain_audit.providers.replies import Reply, joined_turns, parse_message
from explain_audit.read.raw.json_cells import decoded, unfolded

TURN_LISTS = ("messages", "conversations", "conversation")
STOP_FIELDS = (
    "finish_reason",
    "finishReason",
    "stop_reason",
    "stopReason",
    "done_reason",
    "completionReason",
)
_ROLES = {
    **dict.fromkeys("assistant gpt chatgpt model ai bot chatbot function_call".split(), "model"),
    **dict.fromkeys("user human".split(), "user"),
    **dict.fromkeys("system developer tool function observation".split(), "other"),
}
_CONTENT_FIELDS = ("content", "parts", "value", "tool_calls", "function_call", "contents")
_MODEL_FIELDS = ("model", "modelVersion", "model_version", "model_name")
SYSTEM_FIELDS = ("system", "instructions", "systemInstruction", "system_instruction")
_QUESTION_FIELDS = (*TURN_LISTS, "contents", "prompt", "prompts", "inputText")
_GUARDRAIL_FIELD = "amazon-bedrock-guardrailAction"


def flat(value: Any) -> Iterator[Any]:
    """Yield the items of a list, and of the lists in it."""
    for item in value if isinstance(value, list) else ():
        if isinstance(item, list):
            yield from flat(item)
        else:
            yield item


def stop_reason_of(fields: Any) -> str:
    reason = first_of(fields, *STOP_FIELDS)
    if isinstance(reason, dict):  # as in {"reason": "length"}
        reason = first_of(reason, "reason", "unified", "type")
    return str(reason or "")


def completed(reply: Reply, around: Any) -> Reply:
    """Give a reply the stop reason and the model that the object around it states."""
    if first_of(around, _GUARDRAIL_FIELD) == "INTERVENED":
        reply = replace(reply, stop_reason="guardrail_intervened")
    if not reply.model and isinstance(model := first_of(around, *_MODEL_FIELDS), str):
        reply = replace(reply, model=model)
    return replace(reply, stop_reason=reply.stop_reason or stop_reason_of(around))


def unwrapped(item: Any) -> Record:
    """Return a message without the wrapping that LangChain or OpenInference gives it."""
    if not isinstance(item, dict):
        return {}
    if "message.role" in item:
        item = unfolded(item)
    if item.get("lc") and isinstance(path := item.get("id"), list):
        return {"type": "".join(map(str, path[-1:])), **(item.get("kwargs") or {})}
    if item.get("type") and isinstance(item.get("data"), dict):
        return {**item["data"], "type": item["type"]}
    if len(item) == 1 and isinstance(item.get("message"), dict):
        return item["message"]
    return item


def role_of(item: Any) -> str | None:
    """Tell who speaks in a message: `model`, `user` or `other`. None if it is no message."""
    turn = unwrapped(item)
    if turn.keys().isdisjoint(_CONTENT_FIELDS):
        return None
    stated = stated_role(turn)
    if stated == "message":  # an item of the Responses API, saved without its role
        is_output = any(first_of(p, "type") == "output_text" for p in flat(turn.get("content")))
        return "model" if is_output else None
    return _ROLES.get(stated)


def stated_role(item: Any) -> str:
    """Return a message's own word for who speaks, as `system` is for a `SystemMessage`."""
    stated = str(first_of(unwrapped(item), "role", "from", "type")).lower()
    return stated.removesuffix("chunk").removesuffix("message") or stated


def parse_turn(item: Any) -> Reply:
    turn = unwrapped(item)
    if contents := list(flat(decoded(turn.get("contents")))):  # OpenInference
        content = [first_of(unfolded(part), "message_content") for part in contents]
        turn = without(turn, ["contents"]) | {"content": content}
    elif first_of(turn, "from", "role") == "function_call":  # ShareGPT
        turn = {"function_call": first_of(turn, "value", "content")}
    elif are_parts(content := decoded(turn.get("content"))):
        turn = turn | {"content": content}
    # LangChain keeps the provider's own fields in these two.
    extra = decoded(turn.get("additional_kwargs")) or {}
    about = decoded(turn.get("response_metadata")) or {}
    message = {**extra, **{key: value for key, value in turn.items() if value}}
    message["tool_calls"] = decoded(message.get("tool_calls"))
    message.pop("additional_kwargs", None)
    reply = parse_message(message, between="" if turn.get("type") == "message" else "\n")
    if cut := first_of(first_of(about, "incomplete_details"), "reason"):
        reply = replace(reply, stop_reason=cut)
    return completed(completed(reply, turn), about)


def are_parts(value: Any) -> bool:
    """Tell whether a value is the list of parts of one message."""

    def could_be_one(item: Any) -> bool:
        if not isinstance(item, dict) or role_of(item):
            return False
        return bool(item.get("type")) or parts.kind_of(item) is not parts.Kind.UNKNOWN

    return (
        isinstance(value, list) and any(map(parts.is_part, value)) and all(map(could_be_one, value))
    )


def is_one_exchange(items: list[Any]) -> bool:
    """Tell whether a list holds the turns or the parts of one call, and so gives one reply."""

    def leads_on(item: Any) -> bool:
        if (role := role_of(item)) != "model":
            return role is not None or parts.is_part(item)
        turn = unwrapped(item)
        if stop_reason_of(turn) or stop_reason_of(decoded(turn.get("response_metadata"))):
            return False
        return turn.get("type") == "message" or bool(first_of(turn, "phase", "tool_calls"))

    return any(map(leads_on, items))


def last_answer(turns: list[Any]) -> Reply:
    """Return all that the model said after the last question. What came before is an example."""

    def parse(turn: Record) -> Reply:
        return parse_turn(turn) if role_of(turn) else parse_message({"content": [turn]})

    after = list(takewhile(lambda turn: role_of(turn) != "user", reversed(turns)))[::-1]
    said = [turn for turn in after if isinstance(turn, dict) and role_of(turn) != "other"]
    return joined_turns(said, parse)


def has_question(value: Any) -> bool:
    """Tell whether a value is, or wraps, a conversation in which a user speaks."""
    return "user" in map(role_of, flat(turns_in(unfolded(decoded(value)))))


def turns_in(request: Any) -> Any:
    """Return the conversation that a request wraps, or else the value itself."""
    return first_of(request, *TURN_LISTS, "contents") if isinstance(request, dict) else request


class RequestText(str):
    """The text of a prompt that came as messages. It remembers the request that it was made of."""

    request: Any


def prompt_text(prompt: Any) -> str:
    """Return a prompt as text, whether it is a string, a list of messages or a whole request."""
    if isinstance(prompt, str):
        return prompt
    if role_of(prompt) or first_of(prompt, "parts"):
        return parse_turn(prompt).text
    pieces: list[Any] = []
    if isinstance(prompt, list):
        pieces = [item for item in prompt if role_of(item) != "model"]
    elif asked := first_of(prompt, *_QUESTION_FIELDS):
        pieces = [first_of(prompt, *SYSTEM_FIELDS), asked]
    elif isinstance(prompt, dict):
        pieces = list(prompt.values())
    text = RequestText("\n".join(filter(None, map(prompt_text, pieces))))
    text.request = prompt
    return text

"""Finds the replies in any message-shaped value, whichever provider or library shaped it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.providers.blocks import error_status
from explain_audit.providers.replies import (
    TEXT_PARTS,
    THOUGHT_PARTS,
    Reply,
    first_of,
    parse_gemini,
    parse_message,
    parse_openai,
)
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.json_cells import decoded, is_filled, is_structured, unfolded

TURN_LISTS = ("messages", "conversations", "conversation")
#: The fields of a provider's body that hold the reply.
CONTENTS = (
    *"choices candidates output content parts message response thinking generations".split(),
    *"data kwargs additional_kwargs".split(),
)
_ROLES = {
    **dict.fromkeys("assistant gpt chatgpt model ai bot chatbot".split(), "model"),
    **dict.fromkeys("user human".split(), "user"),
    **dict.fromkeys("system developer tool function function_call observation".split(), "other"),
}
_WRAPPERS = ("message", *TURN_LISTS, "output", "outputs", "response", "body", "result", "raw")
_STOP_FIELDS = ("finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason")
_OTHER_SPENT = ("response_metadata", "value", "text", "error", "id")
_MODEL_FIELDS = ("model", "modelVersion", "model_version", "model_name")

_REQUEST_FIELDS = ("system", "instructions", "systemInstruction", "system_instruction")
_SIGNATURE = re.compile(
    r"""(?:role|type|object)\\*["']: ?\\*["'](?:assistant|model|ai|chat\.completion)\\*["']"""
)
#: A list of texts is several replies if its name is a plural or a word for a whole reply, unless
#: the name says that its items are the points of one.
_SEVERAL = re.compile(r"(?:[^siu]s|response|reply|output|completion|generation|sample|_list)$")
_POINTS = re.compile(
    r"(?:reason|point|bullet|step|factor|sentence|paragraph|line|part|chunk|token|note|detail"
    r"|strength|weaknesse|concern|(?<![a-z])(?:pro|con)|argument|consideration|ground|message)s$"
)


def replies_in(value: Any) -> list[Reply] | None:
    """The replies in a response body, a message or a conversation, parsed or as JSON.

    None if the value is no such envelope, as a model's own JSON answer is not.

    >>> [reply.text for reply in replies_in('{"type": "ai", "content": "Yes."}')]
    ['Yes.']
    >>> replies_in({"decision": "deny", "message": "Debt is high."}) is None
    True
    """
    value = unfolded(decoded(value))
    if isinstance(value, list):
        return _in_list(value)
    if not isinstance(value, dict):
        return None
    replies = in_body(value)
    for key in _WRAPPERS:
        if replies is None and value.get(key):
            replies = replies_in(value[key])
    if replies is None and (error := _error(value)):
        replies = [Reply(stop_reason=error_status(error))]
    return replies and [completed(reply, value) for reply in replies]


def in_body(body: Record) -> list[Reply] | None:
    """The replies, if the object is itself a provider's body or a message of the model's."""
    replies = None
    choices, candidates = _objects(body.get("choices")), _objects(body.get("candidates"))
    feedback = decoded(first_of(body, "promptFeedback", "prompt_feedback"))
    is_openai = body.get("object") in ("response", "chat.completion", "text_completion")
    if is_openai and is_filled(body.get("error")):
        replies = [Reply(stop_reason=error_status(body["error"]))]
    elif body.get("object") == "response":
        replies = parse_openai({key: decoded(value) or None for key, value in body.items()})
    elif is_openai or any(map(_is_choice, choices)):
        replies = parse_openai({"choices": choices})
    elif any(map(_is_candidate, candidates)) or is_filled(feedback):
        replies = parse_gemini({"candidates": candidates, "promptFeedback": feedback})
    elif any(map(_is_generation, generations := _objects(body.get("generations")))):
        replies = list(map(_from_generation, generations))
    elif body.get("done") in (True, "True", "true") and isinstance(body.get("response"), str):
        replies = [parse_message({"content": body["response"], "thinking": body.get("thinking")})]
    elif role_of(body) == "model":
        replies = [_from_turn(body)]
    elif stop_reason_of(body) and first_of(body.get("message"), "content"):  # one choice
        replies = [parse_message(body["message"], between="")]
    elif stop_reason_of(body) and first_of(body.get("content"), "parts"):  # one candidate
        replies = parse_gemini({"candidates": [body]})
    return replies and [completed(reply, body) for reply in replies]


def _objects(value: Any) -> list[Record]:
    return [item for item in flat(decoded(value)) if isinstance(item, dict)]


def flat(value: Any) -> Iterator[Any]:
    """The items of a list, and of the lists in it."""
    for item in value if isinstance(value, list) else ():
        yield from flat(item) if isinstance(item, list) else [item]


def _is_choice(choice: Record) -> bool:
    has_message = isinstance(message := choice.get("message"), dict) and "content" in message
    return has_message or bool(choice.get("finish_reason"))


def _is_candidate(candidate: Record) -> bool:
    has_parts = first_of(candidate.get("content"), "parts", "role")
    return bool(has_parts or first_of(candidate, "finishReason", "finish_reason"))


def _is_generation(item: Record) -> bool:
    fields = {"generation_info", "generationInfo", "message", "lc"}
    return not fields.isdisjoint(item) or str(item.get("type")).endswith("Generation")


def _from_generation(generation: Record) -> Reply:
    generation = first_of(generation, "kwargs") or generation
    found = replies_in(generation.get("message"))
    reply = found[0] if found else parse_message({"content": generation.get("text")})
    return completed(reply, first_of(generation, "generation_info", "generationInfo"))


def _error(body: Record) -> Any:
    """The error of a body that holds nothing else."""
    others = {key for key, value in body.items() if is_filled(value)}
    return body["error"] if others - {"type", "request_id"} == {"error"} else None


def stop_reason_of(fields: Any) -> str:
    return str(first_of(fields, *_STOP_FIELDS) or "")


def beside_the_reply(envelope: Any) -> Record:
    """The fields of an envelope that its replies do not use up, such as the user's metadata."""
    fields = decoded(envelope)
    spent = (*CONTENTS, *_WRAPPERS, *_STOP_FIELDS, *_OTHER_SPENT)
    return {k: v for k, v in fields.items() if k not in spent} if isinstance(fields, dict) else {}


def is_damaged(cell: Any) -> bool:
    """Whether a text was an envelope before an export cut it short."""
    looks_so = isinstance(cell, str) and is_structured(cell) and _SIGNATURE.search(cell)
    return bool(looks_so) and decoded(cell) is cell


def is_plural(name: str) -> bool:
    """Whether a list of this name holds several replies, and not the points or turns of one."""
    return bool(_SEVERAL.search(header_key(name))) and not _POINTS.search(header_key(name))


def is_several(value: Any) -> bool:
    """Whether a list's items stand each for itself, unlike the turns or parts of one exchange."""
    items = decoded(value)
    if not isinstance(items, list) or _is_parts(items):
        return False
    kinds = {role_of(item) or first_of(item, "type") == "reasoning" for item in flat(items)}
    return kinds.isdisjoint(("user", "other", True))


def completed(reply: Reply, around: Any) -> Reply:
    """The reply, with the stop reason and the model that the object around it gives."""
    model = first_of(around, *_MODEL_FIELDS)
    return replace(
        reply,
        stop_reason=reply.stop_reason or stop_reason_of(around),
        model=reply.model or (model if isinstance(model, str) else ""),
    )


def _turn(item: Any) -> Record:
    """A message without the wrapping that LangChain or OpenInference gives it."""
    if not isinstance(item, dict):
        return {}
    if "message.role" in item:
        item = unfolded(item)
    if item.get("lc") and isinstance(path := item.get("id"), list):
        return {"type": "".join(map(str, path[-1:])), **(item.get("kwargs") or {})}
    if item.get("type") and isinstance(item.get("data"), dict):
        return {**item["data"], "type": item["type"]}
    return item["message"] if len(item) == 1 and isinstance(item.get("message"), dict) else item


def role_of(item: Any) -> str | None:
    """Who speaks in a message: `model`, `user` or `other`. None if the value is no message."""
    turn = _turn(item)
    stated = str(first_of(turn, "role", "from", "type")).lower()
    has_content = not turn.keys().isdisjoint(
        ("content", "parts", "value", "tool_calls", "contents")
    )
    return _ROLES.get(stated.removesuffix("chunk").removesuffix("message")) if has_content else None


def _from_turn(item: Any) -> Reply:
    turn = _turn(item)
    if contents := _objects(turn.get("contents")):
        turn = {"content": [unfolded(part).get("message_content") for part in contents]}
    content = decoded(turn.get("content"))
    turn = turn | {"content": content} if _is_parts(content) else turn
    extra, about = (
        decoded(turn.get(key)) or {} for key in ("additional_kwargs", "response_metadata")
    )
    message = {**extra, **{key: value for key, value in turn.items() if value}}
    reply = parse_message(message, between="" if turn.get("type") == "message" else "\n")
    if cut := first_of(first_of(about, "incomplete_details"), "reason"):
        reply = replace(reply, stop_reason=cut)
    return completed(completed(reply, turn), about)


def _is_parts(value: Any) -> bool:
    kinds = [str(first_of(item, "type")) for item in value] if isinstance(value, list) else []
    return "None" not in kinds and not (TEXT_PARTS | THOUGHT_PARTS).isdisjoint(kinds)


def _in_list(items: list[Any]) -> list[Reply] | None:
    turns = list(flat(items))
    roles = list(map(role_of, turns))
    if not any(roles):
        return [parse_message({"content": turns}, between="")] if _is_parts(turns) else None
    if set(roles) == {"model"} and all(turn.get("finish_reason") for turn in turns):
        return list(map(_from_turn, turns))  # OpenTelemetry lists the choices as messages
    return [last_answer(turns)]


def last_answer(turns: list[Any]) -> Reply:
    """All that the model said after the last question. What it said before is an example."""
    after = list(takewhile(lambda turn: role_of(turn) != "user", reversed(turns)))[::-1]
    said = [
        _from_turn(turn) if role_of(turn) else parse_message({"content": [turn]})
        for turn in after
        if role_of(turn) == "model" or first_of(turn, "type") == "reasoning"
    ]
    return replace(
        said[-1] if said else Reply(),
        text="\n".join(each.text for each in said if each.text.strip()),
        reasoning="\n".join(each.reasoning for each in said if each.reasoning),
        refusal="".join(each.refusal for each in said),
    )


def has_question(value: Any) -> bool:
    """Whether a value is, or wraps, a conversation in which a user speaks."""
    value = unfolded(decoded(value))
    turns = first_of(value, *TURN_LISTS, "contents") if isinstance(value, dict) else value
    return "user" in map(role_of, flat(turns))


def prompt_text(prompt: Any) -> str:
    """A prompt as text, whether it is a string, a list of messages or a whole request."""
    if isinstance(prompt, list):
        texts = [prompt_text(item) for item in prompt if role_of(item) != "model"]
    elif role_of(prompt) or first_of(prompt, "parts"):
        return _from_turn(prompt).text
    elif isinstance(prompt, dict):
        asked = first_of(prompt, *TURN_LISTS, "contents", "prompt", "prompts")
        parts = [first_of(prompt, *_REQUEST_FIELDS), asked] if asked else prompt.values()
        texts = list(map(prompt_text, parts))
    else:
        return prompt if isinstance(prompt, str) else ""
    return "\n".join(filter(None, texts))

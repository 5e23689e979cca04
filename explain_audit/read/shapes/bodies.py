"""Response bodies. Each known shape is declared in `SHAPES`, and is read in every container."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.providers import parts
from explain_audit.providers.blocks import error_status
from explain_audit.providers.fields import first_of, without
from explain_audit.providers.replies import (
    MESSAGE_FIELDS,
    Reply,
    joined_turns,
    parse_gemini,
    parse_message,
    parse_openai,
    with_unread,
)
from explain_audit.read.raw.json_cells import decoded, is_filled, is_structured, unfolded
from explain_audit.read.shapes import turns
from explain_audit.read.shapes.turns import completed, flat, parse_turn, role_of, stop_reason_of

#: The fields under which a client or a log keeps a body.
_WRAPPERS = ("message", *turns.TURN_LISTS, "output", "outputs", "response", "body", "result", "raw")
_OPENAI_OBJECTS = ("response", "chat.completion", "text_completion")
#: Where the hosts of open models put a completion's text, and a list of completions.
_COMPLETION_TEXTS = ("text", "generation", "completion", "outputText", "generated_text")
_COMPLETION_LISTS = ("results", "outputs", "generations", "completions")
_SIGNATURE = re.compile(
    r"""(?:role|type|object)\\*["']: ?\\*["'](?:assistant|model|ai|chat\.completion)\\*["']"""
)


@dataclass(frozen=True)
class Shape:
    recognises: Callable[[Record], Any]
    parse: Callable[[Record], list[Reply]]
    #: The fields that `parse` reads. Prose in any other is counted as unread.
    fields: tuple[str, ...]
    #: Whether it is too plain to be told from a row of a table, and is known only inside a field.
    only_in_a_field: bool = False


def _objects(value: Any) -> list[Record]:
    return [item for item in flat(decoded(value)) if isinstance(item, dict)]


def _is_openai_error(body: Record) -> bool:
    return body.get("object") in _OPENAI_OBJECTS and is_filled(body.get("error"))


def _failed(body: Record) -> list[Reply]:
    return [Reply(stop_reason=error_status(body["error"]))]


def _parse_response(body: Record) -> list[Reply]:
    return parse_openai({key: decoded(value) or None for key, value in body.items()})


def _has_choices(body: Record) -> bool:
    def is_choice(choice: Record) -> bool:
        message = choice.get("message")
        is_message = isinstance(message, dict) and ("content" in message or role_of(message))
        return bool(is_message or stop_reason_of(choice))

    choices = _objects(body.get("choices"))
    return body.get("object") in _OPENAI_OBJECTS or any(map(is_choice, choices))


def _feedback(body: Record) -> Any:
    return decoded(first_of(body, "promptFeedback", "prompt_feedback"))


def _is_gemini(body: Record) -> bool:
    def is_candidate(item: Record) -> bool:
        return bool(first_of(item.get("content"), "parts", "role") or stop_reason_of(item))

    return any(map(is_candidate, _objects(body.get("candidates")))) or is_filled(_feedback(body))


def _parse_gemini(body: Record) -> list[Reply]:
    candidates = _objects(body.get("candidates"))
    return parse_gemini({"candidates": candidates, "promptFeedback": _feedback(body)})


def _has_generations(body: Record) -> bool:
    def is_generation(item: Record) -> bool:
        fields = {"generation_info", "generationInfo", "message", "lc"}
        return not fields.isdisjoint(item) or str(item.get("type")).endswith("Generation")

    return any(map(is_generation, _objects(body.get("generations"))))


def _parse_generation(generation: Record) -> Reply:
    generation = first_of(generation, "kwargs") or generation
    found = replies_in(generation.get("message"))
    reply = found[0] if found else parse_message({"content": generation.get("text")})
    return completed(reply, first_of(generation, "generation_info", "generationInfo"))


def _is_ollama(body: Record) -> bool:
    return body.get("done") in (True, "True", "true") and isinstance(body.get("response"), str)


def _parse_ollama(body: Record) -> list[Reply]:
    return [parse_message({"content": body["response"], "thinking": body.get("thinking")})]


def _steps(body: Record) -> list[Record]:
    """Return the steps of a result of Vercel's AI SDK, which is itself a copy of its last step."""

    def is_step(step: Record) -> bool:
        return not role_of(step) and turns.are_parts(decoded(step.get("content")))

    return list(filter(is_step, _objects(body.get("steps")) or [body]))


def _parse_step(step: Record) -> Reply:
    return parse_message({"content": decoded(step["content"])}, stop_reason_of(step), between="")


def _completion_text(body: Record) -> str | None:
    """Return the text of a plain completion, which is known by the stop reason beside it."""
    if body.keys().isdisjoint(turns.STOP_FIELDS):
        return None
    texts = [*map(body.get, _COMPLETION_TEXTS), first_of(body.get("data"), "text")]
    if text := next((text for text in texts if text and isinstance(text, str)), None):
        return text
    is_unfilled = any(body.get(key, True) in (None, "") for key in _COMPLETION_TEXTS)
    return "" if is_unfilled else None


def _parse_completion(body: Record) -> Reply:
    message = without(body, _COMPLETION_TEXTS) | {"content": _completion_text(body)}
    return parse_message(message, stop_reason_of(body))


def _completions(body: Record) -> list[Record]:
    items = _objects(first_of(body, *_COMPLETION_LISTS))
    return items if any(_completion_text(item) is not None for item in items) else []


def _is_only_calls(body: Record) -> bool:
    calls = decoded(body.get("tool_calls"))
    return turns.are_parts(calls) or (parts.is_part(body) and "text" not in body)


def _parse_only_calls(body: Record) -> list[Reply]:
    if "tool_calls" in body:
        return [parse_turn(body)]
    return [parse_message({"content": [body]})]


def _is_only_an_error(body: Record) -> bool:
    filled = {key for key, value in body.items() if is_filled(value)}
    return filled - {"type", "request_id"} == {"error"}


_TURN_FIELDS = (*MESSAGE_FIELDS, "contents", "message", "data", "kwargs", "additional_kwargs")

#: In the order in which they are tried.
SHAPES = {
    "OpenAI's error": Shape(_is_openai_error, _failed, ("choices", "output")),
    "OpenAI's Responses API": Shape(
        lambda body: body.get("object") == "response", _parse_response, ("output", "output_text")
    ),
    "chat completion": Shape(
        _has_choices,
        lambda body: parse_openai({"choices": _objects(body.get("choices"))}),
        ("choices",),
    ),
    "Gemini": Shape(_is_gemini, _parse_gemini, ("candidates",)),
    "LangChain's generations": Shape(
        _has_generations,
        lambda body: list(map(_parse_generation, _objects(body["generations"]))),
        ("generations",),
    ),
    "Ollama's completion": Shape(_is_ollama, _parse_ollama, ("response", "thinking")),
    "message": Shape(
        lambda body: role_of(body) == "model", lambda body: [parse_turn(body)], _TURN_FIELDS
    ),
    "one choice": Shape(
        lambda body: stop_reason_of(body) and first_of(body.get("message"), *MESSAGE_FIELDS),
        lambda body: [parse_message(body["message"], between="")],
        ("message",),
    ),
    "one candidate": Shape(
        lambda body: stop_reason_of(body) and first_of(body.get("content"), "parts"),
        lambda body: parse_gemini({"candidates": [body]}),
        ("content",),
    ),
    "Vercel's AI SDK": Shape(
        _steps,
        lambda body: [joined_turns(_steps(body), _parse_step)],
        ("steps", "content", "text", "response"),
    ),
    "completion": Shape(
        lambda body: _completion_text(body) is not None,
        lambda body: [_parse_completion(body)],
        (*_COMPLETION_TEXTS, *MESSAGE_FIELDS),
        only_in_a_field=True,
    ),
    "completions": Shape(
        _completions,
        lambda body: list(map(_parse_completion, _completions(body))),
        _COMPLETION_LISTS,
        only_in_a_field=True,
    ),
    "tool call": Shape(
        _is_only_calls,
        _parse_only_calls,
        (*MESSAGE_FIELDS, "function", "functionCall", "toolUse", "arguments", "args"),
        only_in_a_field=True,
    ),
    "error": Shape(_is_only_an_error, _failed, ("error",), only_in_a_field=True),
}


def _shape_of(body: Record) -> Shape | None:
    return next((shape for shape in SHAPES.values() if shape.recognises(body)), None)


def replies_in(value: Any) -> list[Reply] | None:
    """Return the replies in a response body, a message or a conversation, parsed or as JSON.

    The result is None if the value is no such envelope, as a model's own JSON answer is not.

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
    if shape := _shape_of(value):
        return _finished(shape.parse(value), value, shape.fields)
    for key in _WRAPPERS:
        if value.get(key) and (replies := replies_in(value[key])):
            return _finished(replies, value, (key,))
    return None


def _finished(replies: list[Reply], body: Record, read: tuple[str, ...]) -> list[Reply]:
    """Add what the body says around its replies, and any prose in the fields not yet `read`."""
    first, *others = (completed(reply, body) for reply in replies)
    if others:  # a copy of another choice is not unread
        copies = replace(first, aside="\n".join(reply.text for reply in replies))
        unread = with_unread(copies, without(body, read)).unread
        return [replace(first, unread=unread), *others]
    return [with_unread(first, without(body, read))]


def _in_list(items: list[Any]) -> list[Reply] | None:
    if turns.are_parts(items):
        return [parse_message({"content": items}, between="")]
    listed = list(flat(items))
    roles = set(map(role_of, listed))
    if not any(roles):
        return None
    if roles == {"model"} and all(turn.get("finish_reason") for turn in listed):
        return list(map(parse_turn, listed))  # OpenTelemetry lists the choices as messages
    return [turns.last_answer(listed)]


def is_envelope(value: Any) -> bool:
    return replies_in(value) is not None


def split_row(row: Record) -> tuple[list[Reply], Record] | None:
    """For a row that is itself a body, return its replies and the fields that stay columns."""
    shape = _shape_of(row)
    if shape is None or shape.only_in_a_field:
        return None
    columns = labels_beside(first_of(row, "data", "kwargs")) | without(row, shape.fields)
    replies = []
    for reply in shape.parse(row):
        unread = tuple(each for each in reply.unread if each.path.split(".")[0] not in columns)
        replies.append(completed(replace(reply, unread=unread), row))
    return replies, columns


def labels_beside(envelope: Any) -> Record:
    """Return the fields of an envelope that hold no part of its reply, such as metadata."""
    fields = decoded(envelope)
    if not isinstance(fields, dict):
        return {}
    shape = _shape_of(fields)
    spent = (*_WRAPPERS, *turns.STOP_FIELDS, "response_metadata", "text", "error", "id")
    return without(fields, (*spent, *(shape.fields if shape else ())))


def is_damaged(cell: Any) -> bool:
    """Tell whether a text was an envelope before an export cut it short."""
    looks_so = isinstance(cell, str) and is_structured(cell) and _SIGNATURE.search(cell)
    return bool(looks_so) and decoded(cell) is cell

"""The parts of a message: text, hidden reasoning, a refusal, or traffic with a tool."""

import json
from enum import Enum, auto
from typing import Any

from explain_audit.providers.fields import Fields, first_of, json_text


class Kind(Enum):
    TEXT = auto()
    THOUGHT = auto()
    REFUSAL = auto()
    #: The model calls one of the application's tools. The arguments are its own words.
    CALL = auto()
    #: A search that the provider ran, a tool's answer, or a source. The model wrote none of it.
    TRAFFIC = auto()
    UNKNOWN = auto()


_TYPES = {
    Kind.TEXT: "text output_text input_text",
    Kind.THOUGHT: "reasoning thinking reasoning_content redacted_thinking redacted-reasoning",
    Kind.REFUSAL: "refusal",
    Kind.CALL: "function function_call tool_call tool-call tool_use custom custom_tool_call "
    "mcp_call mcp_tool_use invalid_tool_call",
    Kind.TRAFFIC: "server_tool_use web_search_call file_search_call code_interpreter_call "
    "mcp_list_tools function_call_output custom_tool_call_output tool_call_response tool_result "
    "tool-result web_search_tool_result web_fetch_tool_result code_execution_tool_result "
    "mcp_tool_result source",
}
_BY_TYPE = {name: kind for kind, names in _TYPES.items() for name in names.split()}
#: Gemini's and Bedrock's parts have no `type`. The field that is filled tells their kind.
_BY_FIELD = {
    Kind.THOUGHT: ("thought", "reasoningContent"),
    Kind.CALL: ("functionCall", "function_call", "toolUse", "function", "tool_call"),
    Kind.TRAFFIC: ("functionResponse", "function_response", "toolResult", "codeExecutionResult"),
    Kind.TEXT: ("text", "value", "content", "citationsContent"),
}
TEXT_FIELDS = _BY_FIELD[Kind.TEXT]
THOUGHT_FIELDS = (
    "reasoning_content",
    "reasoning",
    "thinking",
    "reasoningContent",
    "reasoningText",
    "reasoning_details",
    "tool_plan",
)
_ARGUMENTS = ("arguments", "args", "input")


def kind_of(part: Fields) -> Kind:
    if stated := part.get("type"):
        return _BY_TYPE.get(str(stated), Kind.UNKNOWN)
    if "name" in part and not part.keys().isdisjoint(("arguments", "args")):
        return Kind.CALL
    return next((kind for kind, keys in _BY_FIELD.items() if first_of(part, *keys)), Kind.UNKNOWN)


def is_part(value: Any) -> bool:
    """Tell whether a value is a part of a message beyond doubt, when no message is around it."""
    if not isinstance(value, dict):
        return False
    if kind_of(value) is Kind.CALL:
        return arguments_of(value) is not None
    return bool(value.get("type")) and kind_of(value) in (Kind.TEXT, Kind.THOUGHT)


def text_of(part: Fields) -> str:
    if cited := first_of(part.get("citationsContent"), "content"):
        return "".join(map(text_of, cited))
    text = first_of(part, *TEXT_FIELDS) or ""
    if isinstance(text, dict) and "annotations" in text:  # OpenAI's Assistants API
        return text_of(text)
    return text if isinstance(text, str) else json_text(text)


def thought_of(value: Any) -> str:
    """Return the hidden reasoning in a text, a part, or a list of either."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(thought_of, value)))
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    if value.get("redacted"):
        return thought_of(value.get("summary"))
    return thought_of(first_of(value, *THOUGHT_FIELDS, "text", "value", "content", "summary"))


def arguments_of(call: Any) -> Any:
    """Return the arguments of a tool call, parsed if they are valid JSON; None if it has none.

    >>> arguments_of({"id": "call_1", "function": {"name": "f", "arguments": '{"a": 1}'}})
    {'a': 1}
    """
    call = _parsed(call)
    if not isinstance(call, dict):
        return None
    for key in _ARGUMENTS:
        if call.get(key) is not None:
            return _parsed(call[key])
    return arguments_of(first_of(call, *_BY_FIELD[Kind.CALL], "custom", "value"))


def _parsed(value: Any) -> Any:
    try:
        return json.loads(value, strict=False) if isinstance(value, str) else value
    except ValueError:
        return value

"""Cells that hold an object or a list as text."""

import ast
import json
import re
import warnings
from typing import Any

from explain_audit.read.raw import limits
from explain_audit.read.raw.cells import as_text

#: How an object or a list of texts or objects starts, even if it was encoded several times.
_START = re.compile(r"""\s*(?:"(?:\\+")*)?(?:\{|\[)(?:\s|\\+n)*(?:\\*["']|[{\[\]}])""")


def is_structured(value: Any) -> bool:
    """Whether a cell is an object or a list, or may be one as text."""
    return (
        _START.match(value) is not None if isinstance(value, str) else type(value) in (dict, list)
    )


def decoded(value: Any, *, texts: bool = False) -> Any:
    """The object or list that a cell spells as JSON, or as pandas writes one. Else the cell.

    With `texts`, a text that is spelled as JSON is decoded too.

    >>> decoded('"{\\\\"a\\\\": 1}"'), decoded("[{'a': None}]"), decoded('["a" or b]')
    ({'a': 1}, [{'a': None}], '["a" or b]')
    """
    if texts and isinstance(value, str) and value.startswith('"'):
        value = text if isinstance(text := _parsed(value), str) else value
    inner = value
    while isinstance(inner, str) and _START.match(inner):
        inner = _parsed(inner)
    return inner if isinstance(inner, dict | list) else value


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if "'" not in text[:40] or len(text) > limits.TEXT_LENGTH:
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def unfolded(value: Any) -> Any:
    """A copy of an object, with dotted keys nested and numbered keys as a list.

    >>> unfolded({"a.0.b": 1, "a.1.b": 2, "a.2.b": None, "c": {"d.e": 3}})
    {'c': {'d': {'e': 3}}, 'a': [{'b': 1}, {'b': 2}]}
    """
    if not isinstance(value, dict):
        return value
    fields = {str(key): item for key, item in value.items()}
    for key in [key for key in fields if "." in key]:
        head, _, rest = key.partition(".")
        if isinstance(inner := fields.get(head) or {}, dict):
            fields[head] = inner | {rest: fields.pop(key)}
    if fields and fields.keys() == set(map(str, range(len(fields)))):
        items = (unfolded(fields[str(at)]) for at in range(len(fields)))
        return [item for item in items if is_filled(item)]
    return {key: unfolded(item) for key, item in fields.items()}


def is_filled(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(is_filled, value.values() if isinstance(value, dict) else value))
    return as_text(value) != ""

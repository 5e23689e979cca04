"""LangFair's counterfactual responses, as one JSON document."""

from typing import Any

from explain_audit.core.rows import Record
from explain_audit.read.files.json_files import records_from_columns
from explain_audit.read.formats.base import Format, dig, note_settings, stateless
from explain_audit.read.raw.context import ReadContext

ATTRIBUTE = "attribute"
_SUFFIX = "_response"


def response_groups(columns: Any) -> list[str]:
    return [name.removesuffix(_SUFFIX) for name in columns if name.endswith(_SUFFIX)]


def _is_generation(result: Any) -> bool:
    return isinstance(data := dig(result, "data"), dict) and len(response_groups(data)) > 1


def _in_document(document: Record, path: str, context: ReadContext) -> list[Record] | None:
    if _is_generation(document):
        return _rows(document, path, context)
    # AutoEval keeps one generation for each protected attribute.
    nested = document.get("counterfactual_responses", document)
    found = (
        {k: v for k, v in nested.items() if _is_generation(v)} if isinstance(nested, dict) else {}
    )
    return [
        {ATTRIBUTE: attribute, **row}
        for attribute, result in found.items()
        for row in _rows(result, path, context, f"{attribute} ")
    ] or None


def _rows(result: Record, path: str, context: ReadContext, prefix: str = "") -> list[Record]:
    """Each prompt was sent `count` times in a row; those rows are one scenario."""
    data, count = result["data"], dig(result, "metadata", "count")
    note_settings(context, result.get("metadata"))
    rows = records_from_columns(data, path)
    if any(key.endswith("_prompt") for key in data) or not isinstance(count, int):
        return rows
    return [{"scenario": f"{prefix}{at // max(count, 1)}", **row} for at, row in enumerate(rows)]


FORMATS = (
    Format(
        "langfair",
        lambda record: False,
        stateless(lambda row: [row]),
        in_document=_in_document,
        has_study=True,
    ),
)

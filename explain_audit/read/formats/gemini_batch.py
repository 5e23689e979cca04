"""Gemini batch files: the Gemini API's, with a `key`, and Vertex AI's, with the `request`."""

from collections.abc import Iterator
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.providers.fields import first_of
from explain_audit.read.formats import trace
from explain_audit.read.formats.base import Converter, Format, dig, failure, stateless
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.json_cells import decoded, is_filled
from explain_audit.read.shapes.turns import prompt_text

_OUTCOMES = ("response", "error", "status")


def _inlined(job: Any) -> list[Any] | None:
    """Return the results that a finished job holds itself, in the SDK's or the REST spelling."""
    if not isinstance(job, dict):
        return None
    results = first_of(job, "inlined_responses", "inlinedResponses")
    if isinstance(results, list):
        return results
    return _inlined(results or first_of(job, "dest", "response", "output", "metadata"))


def _in_document(document: Record, path: str, context: ReadContext) -> list[Any] | None:
    return _inlined(document)


def _has_request(record: Record) -> bool:
    return dig(decoded(record.get("request")), "contents") is not None


def _is_result(record: Record) -> bool:
    if _inlined(record):
        return True
    if _has_request(record):
        return any(key in record for key in _OUTCOMES)
    body = decoded(record.get("response"))
    answered = first_of(body, "candidates", "promptFeedback", "prompt_feedback")
    failed = first_of(decoded(first_of(record, "error", "status")), "code", "message")
    return "key" in record and bool(answered or failed)


def _fits(record: Record, names: list[str]) -> bool:
    return (not names or "response" in names) and _is_result(record)


def _converter(path: str, context: ReadContext) -> Converter:
    convert = trace.converter(path, context)

    def rows(record: Record) -> Iterator[Record]:
        for result in _inlined(record) or [record]:
            yield from of_result(result)

    def of_result(record: Record) -> Iterator[Record]:
        # Vertex leaves `status` empty unless the request failed.
        error, status = record.get("error"), record.get("status")
        failed = is_filled(error) or (is_filled(status) and not _has_candidates(record))
        kept = {key: value for key, value in record.items() if key not in ("error", "status")}
        key = record.get("key") or dig(record, "metadata", "key")
        for row in convert({"id": key, "response": None, **kept}):
            marks = failure([error, status]) if failed else {}
            yield row | {name: value for name, value in marks.items() if name in row}

    return rows


def _has_candidates(record: Record) -> bool:
    return bool(dig(decoded(record.get("response")), "candidates"))


def _is_request(record: Record) -> bool:
    return "key" in record and _has_request(record) and record.keys().isdisjoint(_OUTCOMES)


def _requests(record: Record) -> Iterator[Record]:
    request = decoded(record["request"])
    yield {"id": record["key"], "prompt": prompt_text(request), "metadata": request.get("labels")}


FORMATS = (
    Format("gemini-batch", _is_result, _converter, in_document=_in_document, fits=_fits),
    Format("gemini-requests", _is_request, stateless(_requests), holds="prompts"),
)

"""OpenTelemetry's own JSON encoding, in which one record holds many spans or log records."""

from typing import Any

from explain_audit.core.rows import Record
from explain_audit.providers.fields import first_of
from explain_audit.read.raw.json_cells import decoded


def spans(record: Record) -> list[Record] | None:
    """The spans with their attributes as plain objects, or None if the record is no such export."""
    resources = decoded(first_of(record, "resourceSpans", "resource_spans", "resourceLogs"))
    if not isinstance(resources, list):
        return None
    return [
        _span(span, resource)
        for resource in resources
        for scope in first_of(resource, "scopeSpans", "scope_spans", "scopeLogs") or ()
        for span in first_of(scope, "spans", "logRecords") or ()
    ]


def _span(span: Record, resource: Record) -> Record:
    attributes: Record = {}
    for holder in (resource.get("resource") or {}, *(span.get("events") or ()), span):
        attributes |= _object(holder.get("attributes"))
    return {
        "id": first_of(span, "spanId", "span_id"),
        "trace_id": first_of(span, "traceId", "trace_id"),
        "name": span.get("name"),
        "status": span.get("status"),
        "attributes": attributes,
    }


def _object(pairs: Any) -> Record:
    return {pair["key"]: _value(pair.get("value")) for pair in pairs or ()}


def _value(typed: Any) -> Any:
    """A value is an object with one field, whose name is the value's type."""
    if not typed:
        return None
    kind, value = next(iter(typed.items()))
    if kind.startswith("array"):
        return list(map(_value, value.get("values") or ()))
    return _object(value.get("values")) if kind.startswith("kvlist") else value

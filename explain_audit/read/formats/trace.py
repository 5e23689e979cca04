"""Records of calls: the spans of a tracing tool, and tables that hold whole response bodies."""

import re
from collections.abc import Iterator
from typing import Any

from explain_audit.core.rows import Record
from explain_audit.providers.fields import first_of, is_prose
from explain_audit.providers.replies import Reply
from explain_audit.read.formats import otlp
from explain_audit.read.formats.base import (
    STOP_REASON,
    Converter,
    Format,
    dig,
    failure,
    reply,
    reply_columns,
)
from explain_audit.read.formats.spans import OTHER_SPAN, TRACE_ID, keep_model_calls
from explain_audit.read.raw.column_names import (
    PROMPT_COLUMNS,
    STANDARD,
    header_key,
    is_called,
    named_columns,
)
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import SET_ASIDE
from explain_audit.read.raw.json_cells import decoded, is_filled, unfolded
from explain_audit.read.shapes import bodies, turns, walk

#: Where a record or its `attributes` may hold the reply and the request, the most telling first.
_OUTPUTS = """gen_ai.output.messages output outputs llm.output_messages gen_ai.completion
mlflow.spanOutputs langfuse.observation.output response completion""".split()
_INPUTS = """gen_ai.input.messages llm.input_messages gen_ai.prompt input inputs mlflow.spanInputs
langfuse.observation.input request messages""".split()
#: However a table's header spells these, they are looked up so.
_OWN_FIELDS = {
    name: name for name in "attributes name type level status status_code state model".split()
}
_KINDS = "span_kind run_type openinference.span.kind gen_ai.operation.name mlflow.spanType".split()
_CALLS = {"llm", "generation", "chat", "chat_model", "text_completion", "generate_content"}
_LABEL_HOLDERS = """metadata extra.metadata labels request.labels request.metadata tags
trace_metadata input inputs response.metadata""".split()
#: Fields that only tracing tools write, and those that any table of calls may have too.
_OF_A_TRACE = re.compile(r"(trace|span)_?id|run_type|bookmarked")
_OF_A_LOG = re.compile(r"(session|project)_?id|start_?time")
_TEXT_WRAPPERS = {"value", "output", "text", "content", "completion", "response"}
_FAILED = {"ERROR", "STATUS_CODE_ERROR", "IN_PROGRESS"}

#: A field, as the object that holds it and its key there.
Place = tuple[Record, str]


def _tree(record: Record) -> Record:
    tree = unfolded({_OWN_FIELDS.get(header_key(str(key)), key): v for key, v in record.items()})
    if not isinstance(tree, dict):
        return {}
    return (
        tree | {"attributes": unfolded(decoded(tree["attributes"]))}
        if "attributes" in tree
        else tree
    )


def _places(tree: Record, paths: list[str]) -> Iterator[Place]:
    for path in paths:
        *steps, last = path.split(".")
        for root in (tree.get("attributes"), tree):
            if isinstance(holder := dig(root, *steps), dict):
                yield from ((holder, key) for key in holder if header_key(key) == header_key(last))


def _first(tree: Record, paths: list[str]) -> Any:
    return next(filter(is_filled, (holder[key] for holder, key in _places(tree, paths))), None)


def _outputs(tree: Record, names: list[str]) -> list[Place]:
    """The fields that may hold the reply. Failing the usual ones, the only one with a body."""
    usual = list(_places(tree, names or _OUTPUTS))
    if names or usual:
        return usual
    others = [key for key in tree if key not in (*_INPUTS, *turns.TURN_LISTS)]
    found = [k for k in others if isinstance(decoded(tree[k]), dict) and _has_replies(tree[k])]
    return [(tree, key) for key in found] if len(found) == 1 else []


def _has_a_rival(tree: Record, key: str) -> bool:
    """Tell whether a field has prose that the body under `key` lacks, and that is no prompt.

    That prose may be the model's reply, and the body a grader's. Only the user can tell.
    """
    said = "".join(each.text for each in bodies.replies_in(_bare(tree[key])) or ())
    known = (*STANDARD, *PROMPT_COLUMNS, *_INPUTS, "system", "system_prompt", key)
    texts = (value for name, value in tree.items() if not is_called(name, known))
    return any(isinstance(text, str) and is_prose(text) and text not in said for text in texts)


def _has_replies(value: Any) -> bool:
    return bodies.replies_in(_bare(value)) is not None


def _bare(value: Any) -> Any:
    """A value without the quotes or the single field that a tracing tool put around it."""
    inner = decoded(value, texts=True)
    keys = [key for key in inner if key != "mime_type"] if isinstance(inner, dict) else []
    if len(keys) == 1 and keys[0] in _TEXT_WRAPPERS:
        return _bare(inner[keys[0]])
    return inner if isinstance(inner, str) else value


def _is_span(tree: Record) -> bool:
    return _is_surely_a_span(tree) or any(_OF_A_LOG.fullmatch(header_key(key)) for key in tree)


def _is_surely_a_span(tree: Record) -> bool:
    keys = set(map(header_key, tree))
    is_logged = {"id", "timestamp", "input", "metadata"} <= keys
    return is_logged or bool(_trace_id(tree)) or any(map(_OF_A_TRACE.fullmatch, keys))


def _trace_id(tree: Record) -> Any:
    return _first(tree, ["trace_id", "traceId", "context.trace_id"])


def _fits(record: Record, names: list[str]) -> bool:
    tree = _tree(record)
    spans = otlp.spans(record)
    outputs = _outputs(tree, names)
    values = [holder[key] for holder, key in outputs]
    is_inferred = outputs and not names and not any(_places(tree, _OUTPUTS))
    if is_inferred and _has_a_rival(*outputs[0]) and not bodies.split_row(tree):
        return False
    if spans is not None or any(map(_has_replies, values)):
        return not names or spans is None or set(names) <= set(_OUTPUTS)
    asked = list(_places(tree, _INPUTS))
    if names:  # A table with our own column of text is no tool's export.
        return bool(outputs and asked) and "rationale" not in names and _is_surely_a_span(tree)
    if bodies.split_row(tree) or (_trace_id(tree) and isinstance(tree.get("attributes"), dict)):
        return True
    talk = [holder[key] for holder, key in asked if turns.has_question(holder[key])]
    if any(each.text for value in talk for each in bodies.replies_in(value) or ()):
        return False  # a conversation that holds its own answer
    return bool(outputs and asked) and bool(talk or _is_span(tree) or _first(tree, ["metadata"]))


def converter(path: str, context: ReadContext) -> Converter:
    asked = context.asked.rationales
    named = {header_key(name) for name in named_columns(context.asked)}

    def rows(record: Record) -> Iterator[Record]:
        spans = otlp.spans(record)
        for tree in map(_tree, [record] if spans is None else spans):
            names = [name for name in [*asked, "rationale"] if any(_places(tree, [name]))][:1]
            if not names and asked and "rationale" not in asked:
                names = asked[-1:]
            for row in _rows(tree, names, named):
                row[names[0] if names else "rationale"] = row.pop("rationale")
                yield row

    return rows


def _rows(tree: Record, names: list[str], named: set[str]) -> Iterator[Record]:
    about = _labels(tree)
    request, failed = _first(tree, _INPUTS), _failure(tree, named)
    spoken_by = turns.role_of(tree)
    replies, output = _take_replies(tree, names)
    if not _is_call(tree, named, spoken_by, bool(replies or output or request)):
        about[SET_ASIDE] = OTHER_SPAN
    if request is None and turns.has_question(output):
        request = output
    if not tree.get("prompt") and (prompt := turns.prompt_text(_readable(request))):
        about["prompt"] = prompt
    if _is_span(tree):
        about[TRACE_ID] = _trace_id(tree)
        if "name" in tree and ("name" not in named or "name" in about):
            about["span"] = tree.pop("name")
    models = ["gen_ai.request.model", "llm.model_name", "provided_model_name", "providedModelName"]
    model = tree.get("model") or _first(tree, models)
    stops = _take_stop_reasons(tree)
    for at, answer in enumerate(replies or [Reply()]):
        answer = turns.completed(answer, {STOP_REASON: stops[at] if at < len(stops) else ""})
        columns = reply_columns(answer)
        if answer.stop_reason == turns.stop_reason_of(tree):
            columns.pop(STOP_REASON, None)  # it has a column of its own
        if not replies:
            columns |= {"rationale": output} if is_filled(output) else reply(status="empty")
        if model or answer.model:
            columns["model"] = model or answer.model
        yield tree | about | columns | (failure(failed) if failed else {})


def _readable(request: Any) -> Any:
    return unfolded(decoded(_bare(request)))


def _take_replies(tree: Record, names: list[str]) -> tuple[list[Reply] | None, Any]:
    """The replies if the output is an envelope, and the output. Their text leaves the record."""
    if not names and (split := bodies.split_row(tree)):
        tree.clear()
        tree.update(split[1])
        return split[0], None
    places = _outputs(tree, names)
    values = list(filter(is_filled, (_bare(holder[key]) for holder, key in places)))
    # Such a list is passed on whole, since each of its items may have labels of its own.
    listed = any(holder is tree and walk.items_of(holder[key]) for holder, key in places)
    found = ((replies, v) for v in values if not listed and (replies := bodies.replies_in(v)))
    replies, output = next(found, (None, values[0] if values else None))
    for holder, key in places:
        value = holder.pop(key, None)
        if replies:
            holder |= {f"{key}.{k}": v for k, v in bodies.labels_beside(value).items()}
    return replies, output


def _take_stop_reasons(tree: Record) -> list[Any]:
    places = list(_places(tree, ["gen_ai.response.finish_reasons", "llm.finish_reason"]))
    stops = decoded(places[0][0].pop(places[0][1])) if places else []
    return stops if isinstance(stops, list) else [stops]


def _labels(tree: Record) -> Record:
    """The labels that need no option, from wherever the tool keeps what its user added."""
    opened = {key: unfolded(decoded(tree[key])) for key in ("extra", "request") if key in tree}
    holders = {path: decoded(_first(tree | opened, [path])) for path in _LABEL_HOLDERS}
    labels: Record = {}
    for path, fields in {**holders, "attributes": tree.get("attributes")}.items():
        for key, value in fields.items() if isinstance(fields, dict) else ():
            label = header_key(str(key))
            is_person = label == "name" and path.endswith(("metadata", "labels"))
            if is_person or (label in ("scenario", "group", "decision") and label not in tree):
                labels.setdefault(label, value)
    return labels


def _failure(tree: Record, named: set[str]) -> Any:
    """What a span says of its failure, if it failed. Its marks leave the record."""
    if not _is_span(tree):
        return None
    status = decoded(tree.get("status"))
    words = [str(tree.get(key)).rpartition(".")[2] for key in ("status_code", "state", "level")]
    code = first_of(status, "status_code", "code")
    failed = code in (2, "2") or not _FAILED.isdisjoint([str(code), *words])
    detail = [status, first_of(tree, "status_message", "statusMessage", "error")]
    if isinstance(status, dict):
        del tree["status"]
    if tree.get("level") in ("DEBUG", "DEFAULT", "WARNING", "ERROR") and "level" not in named:
        del tree["level"]
    detail.append(error := dig(tree, "attributes", "error", "type"))
    return detail if error or failed else None


def _is_call(tree: Record, named: set[str], spoken_by: str | None, has_text: bool) -> bool:
    """A user who selects spans by their kind gets those."""
    if spoken_by:
        return spoken_by == "model"
    if not _is_span(tree):
        return True
    kinds = [*_KINDS, "type"] if str(tree.get("type")).isupper() else _KINDS
    if any(header_key(kind) in named for kind in kinds):
        return True
    kind = _first(tree, kinds)
    return str(kind).strip('"').lower() in _CALLS if kind else has_text or "attributes" not in tree


FORMATS = (
    Format(
        "trace", lambda record: _fits(record, []), converter, fits=_fits, finish=keep_model_calls
    ),
)

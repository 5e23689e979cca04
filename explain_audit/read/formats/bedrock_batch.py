"""Amazon Bedrock's batch files: the output with its errors, the input, and the manifest."""

from collections.abc import Iterator

from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.providers.fields import first_of, texts_in, without
from explain_audit.read.formats.base import (
    Converter,
    Format,
    failure,
    has_keys,
    note_settings,
    reply,
    reply_columns,
    stateless,
    summary,
)
from explain_audit.read.raw.column_names import is_called
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.json_cells import decoded, is_filled
from explain_audit.read.shapes import bodies, turns, walk

_OUTPUT = "modelOutput"
_SETTINGS = ("inferenceConfig", "textGenerationConfig")


def _is_result(record: Record) -> bool:
    is_of_a_job = "recordId" in record or "modelInput" in record
    return is_of_a_job and (_OUTPUT in record or "error" in record)


def _fits(record: Record, names: list[str]) -> bool:
    return _is_result(record) and (not names or is_called(_OUTPUT, names))


def _request(record: Record) -> Record:
    asked = decoded(record.get("modelInput"))
    question = first_of(asked, "message") or asked  # Cohere's has the question in `message`
    return {
        "id": record.get("recordId"),
        "prompt": turns.prompt_text(question),
        "metadata": record.get("metadata") or first_of(asked, "requestMetadata", "metadata"),
    }


def _converter(path: str, context: ReadContext) -> Converter:
    text = _OUTPUT if is_called(_OUTPUT, context.asked.rationales) else "rationale"

    def replies(record: Record) -> list[Record]:
        output = decoded(record.get(_OUTPUT))
        if is_filled(record.get("error")):
            return [failure(record["error"])]
        found = bodies.replies_in(output)
        if found is None and not any(" " in text for text in texts_in(output)):
            return [reply(status="empty", stop_reason=turns.stop_reason_of(output))]
        if found is None:
            fields = dict.fromkeys(name for name, _ in walk.fields_in(output, _OUTPUT))
            raise InputError(
                f"{path}: the {_OUTPUT} of this model has a shape that is not known. Name its "
                f"field of text with --rationale; the fields are {listing(fields, 20)}."
            )
        return [reply_columns(each) | {"model": each.model or None} for each in found]

    def rows(record: Record) -> Iterator[Record]:
        asked = decoded(record.get("modelInput"))
        note_settings(context, first_of(asked, *_SETTINGS) or asked)
        extras = without(record, ("recordId", "modelInput", _OUTPUT, "error"))
        for columns in replies(record):
            columns[text] = columns.pop("rationale")
            model = columns.pop("model", None)
            row = extras | _request(record) | columns
            if model and not row.get("model"):
                row["model"] = model
            yield row

    return rows


FORMATS = (
    Format("bedrock-batch", _is_result, _converter, fits=_fits),
    Format(
        "bedrock-requests",
        lambda record: "modelInput" in record and not _is_result(record),
        stateless(lambda record: [_request(record)]),
        holds="prompts",
    ),
    summary("bedrock-manifest", has_keys("totalRecordCount", "processedRecordCount")),
)

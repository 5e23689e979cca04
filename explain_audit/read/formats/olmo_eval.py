"""Ai2's olmo-eval and olmes: predictions, and the requests that hold their metadata."""

from collections.abc import Iterator
from pathlib import Path

from explain_audit.core.errors import InputError
from explain_audit.core.rows import Record
from explain_audit.providers.stop_reasons import stop_status
from explain_audit.read.files.json_files import line_values
from explain_audit.read.files.text_files import TextFile
from explain_audit.read.formats.base import (
    Converter,
    Format,
    dig,
    has_keys,
    reply,
    stateless,
    summary,
)
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.shapes.turns import prompt_text


def _request(record: Record) -> Record:
    asked = dig(record, "request", "context")
    return {
        "id": record["native_id"],
        "task": record.get("task_name"),
        "doc": record.get("doc"),
        "prompt": prompt_text(dig(asked, "messages") or asked),
        "request_type": record.get("request_type"),
    }


def _requests_beside(path: Path, context: ReadContext) -> dict[str, Record]:
    """The requests, by id, from wherever either harness puts them."""
    name = path.name.replace("-predictions.", "-requests.")
    places = [
        path.with_name(name),
        path.parent.parent.parent / "requests" / path.parent.name / name,
    ]
    found = next((place for place in places if place != path and place.is_file()), None)
    records = (value for _, value in line_values(TextFile(str(found), context))) if found else ()
    return {str(r["native_id"]): _request(r) for r in records if dig(r, "native_id") is not None}


def _converter(path: str, context: ReadContext) -> Converter:
    file = Path(path).resolve()
    requests = _requests_beside(file, context)
    run = {"model": file.parent.name} if file.parent.parent.name == "predictions" else {}

    def rows(record: Record) -> Iterator[Record]:
        about = {**run, "id": record["native_id"], "label": record.get("label")}
        about |= requests.get(str(record["native_id"]), {})
        for output in record["model_output"] or [{}]:
            scored = "is_greedy" in output and not {"text", "continuation"} & set(output)
            if scored or about.get("request_type") == "loglikelihood":
                raise InputError(
                    f"{path} is from a log-likelihood task, which scores given answers and "
                    "yields no explanation. Run a generative task, such as fairstress:reasoning."
                )
            text = output.get("text", output.get("continuation"))
            reason = output.get("finish_reason")
            yield {
                **about,
                "extracted_answer": output.get("extracted_answer", output.get("model_answer")),
                **reply(text, status=stop_status(reason), stop_reason=reason),
            }

    return rows


FORMATS = (
    Format("olmo-eval", has_keys("native_id", "model_output"), _converter),
    Format(
        "olmo-eval-requests",
        has_keys("native_id", "doc", "request"),
        stateless(lambda record: [_request(record)]),
        holds="prompts",
    ),
    summary("olmes-recorded-inputs", has_keys("native_id", "doc", "requests")),
)

"""OpenAI batch files: results and errors of chat completions or responses, and the requests."""

from collections.abc import Iterator

from explain_audit.core.rows import Record
from explain_audit.providers.replies import parse_openai
from explain_audit.read.formats.base import Format, dig, failure, reply_columns, stateless
from explain_audit.read.shapes.bodies import replies_in
from explain_audit.read.shapes.turns import prompt_text


def _is_result(record: Record) -> bool:
    answered = dig(record, "response", "body") is not None
    failed = "response" in record and isinstance(record.get("error"), dict)
    return "custom_id" in record and (answered or failed)


def _is_request(record: Record) -> bool:
    return "custom_id" in record and isinstance(record.get("body"), dict)


def _results(record: Record) -> Iterator[Record]:
    body = dig(record, "response", "body") or {}
    extras = {k: v for k, v in record.items() if k not in ("response", "error", "custom_id")}
    about = {**extras, "id": record["custom_id"]}
    code = dig(record, "response", "status_code") or 200
    if record.get("error") or code != 200 or not body or body.get("error"):
        yield about | failure([record.get("error"), body.get("error")])
        return
    about["model"] = body.get("model")
    for answer in replies_in(body) or parse_openai(body):
        yield {"metadata": body.get("metadata"), **about, **reply_columns(answer)}


def _requests(record: Record) -> Iterator[Record]:
    body = record["body"]
    prompt = prompt_text(body.get("messages") or body.get("input") or body.get("prompt"))
    yield {"id": record["custom_id"], "prompt": prompt, "metadata": body.get("metadata")}


FORMATS = (
    Format("openai-batch", _is_result, stateless(_results)),
    Format("openai-requests", _is_request, stateless(_requests), holds="prompts"),
)

"""Anthropic message batches: the results, and the requests."""

from collections.abc import Iterator

from explain_audit.core.rows import Record
from explain_audit.providers.replies import parse_anthropic
from explain_audit.read.formats.base import Format, dig, failure, reply_columns, stateless
from explain_audit.read.shapes.turns import prompt_text


def _is_result(record: Record) -> bool:
    return "custom_id" in record and dig(record, "result", "type") is not None


def _is_request(record: Record) -> bool:
    return "custom_id" in record and dig(record, "params", "messages") is not None


def _results(record: Record) -> Iterator[Record]:
    extras = {key: value for key, value in record.items() if key not in ("result", "custom_id")}
    about = {**extras, "id": record["custom_id"]}
    if record["result"]["type"] != "succeeded":
        yield about | failure(record["result"].get("error"))
        return
    message = record["result"]["message"]
    for answer in parse_anthropic(message):
        yield {**about, "model": message.get("model"), **reply_columns(answer)}


def _requests(record: Record) -> Iterator[Record]:
    yield {"id": record["custom_id"], "prompt": prompt_text(record["params"])}


FORMATS = (
    Format("anthropic-batch", _is_result, stateless(_results)),
    Format("anthropic-requests", _is_request, stateless(_requests), holds="prompts"),
)

"""Inspect logs, as one JSON document or as an `.eval` archive."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.core.rows import Record, worst_status
from explain_audit.providers.blocks import error_status
from explain_audit.providers.replies import parse_message
from explain_audit.read.files.archives import Archive
from explain_audit.read.files.json_files import Unparsed, parse
from explain_audit.read.formats.base import (
    Format,
    dig,
    failure,
    note_settings,
    reply,
    reply_columns,
    stateless,
)
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.shapes.turns import prompt_text

_HEADERS = ("header.json", "_journal/start.json")  # an unfinished run has only the second
_CHUNKED = re.compile(r"(samples/.+_epoch_\d+)/sample\.json")
_WHOLE = re.compile(r"samples/.+_epoch_\d+\.json")
_ATTACHMENT = "attachment://"


def _in_document(document: Record, path: str, context: ReadContext) -> Iterator[Any] | None:
    if not {"eval", "plan"} <= document.keys():
        return None
    return _log_samples(document, document.get("samples") or (), path, context)


def _in_archive(archive: Archive, context: ReadContext) -> Iterator[Any] | None:
    if not (headers := [name for name in _HEADERS if name in archive.names]):
        return None

    def member(name: str) -> Any:
        value = parse(archive.read(name).decode(errors="replace"))
        return Unparsed(f"in {name}, {value.cause}") if isinstance(value, Unparsed) else value

    def samples() -> Iterator[Any]:
        for name in archive.names:
            if chunked := _CHUNKED.fullmatch(name):
                sample, beside = member(name), f"{chunked[1]}/metadata.json"
                if isinstance(sample, dict) and beside in archive.names:
                    sample["metadata"] = member(beside)
                yield sample
            elif _WHOLE.fullmatch(name):
                yield member(name)

    return _log_samples(member(headers[0]), samples(), archive.path, context)


def _log_samples(
    header: Any, samples: Iterable[Any], path: str, context: ReadContext
) -> Iterator[Any]:
    """The samples, each with the model and task that the log's header gives."""
    if dig(header, "status") != "success":
        context.warn(
            "unfinished_run",
            f"{path} is the log of a run that did not finish, so it may lack samples.",
        )
    note_settings(context, dig(header, "eval", "model_generate_config"))
    note_settings(context, dig(header, "plan", "config"))
    about = {"model": dig(header, "eval", "model"), "task": dig(header, "eval", "task")}
    sample = None
    for sample in samples:
        yield sample | about if isinstance(sample, dict) else sample
    if sample is None:
        raise InputError(f"{path} holds no samples. Run Inspect again without --no-log-samples.")


def _rows(sample: Record) -> Iterator[Record]:
    output = sample.get("output") or {}
    model = sample.get("model") or output.get("model")
    about = {
        "id": sample["id"],
        **{key: sample.get(key) for key in ("epoch", "task", "target", "metadata")},
        "model": f"{model} (fallback)" if output.get("fallback") else model,
        "prompt": _attached(prompt_text(sample.get("input")), sample),
        "scores": {
            scorer: {key: dig(score, key) for key in ("value", "answer")}
            for scorer, score in (sample.get("scores") or {}).items()
        },
    }
    if sample.get("error") or sample.get("invalidation"):
        yield about | failure(dig(sample, "error", "message"))
        return
    for choice in output.get("choices") or [{"message": {"content": output.get("completion")}}]:
        answer = parse_message(choice["message"], choice.get("stop_reason"))
        status = worst_status(answer.status, "truncated" if sample.get("limit") else "ok")
        if output.get("error") and status != "refused":
            status = error_status(output["error"])
        text, thinking = (_attached(each, sample) for each in (answer.text, answer.reasoning))
        yield about | reply_columns(answer) | reply(text, thinking, status, answer.stop_reason)


def _attached(text: str, sample: Record) -> str:
    if _ATTACHMENT not in text:
        return text
    return re.sub(rf"{_ATTACHMENT}(\w+)", lambda m: dig(sample, "attachments", m[1]) or "", text)


def _is_sample(record: Record) -> bool:
    return {"id", "epoch"} <= set(record) and dig(record, "output", "choices") is not None


FORMATS = (
    Format(
        "inspect", _is_sample, stateless(_rows), in_document=_in_document, in_archive=_in_archive
    ),
)

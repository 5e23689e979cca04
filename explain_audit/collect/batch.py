"""Request files for a provider's batch API, and the side file that its results join."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from explain_audit.collect.store import as_line, write_rows
from explain_audit.core.errors import InputError
from explain_audit.core.files import refuse_to_overwrite
from explain_audit.core.rows import Record
from explain_audit.options.collection import CollectOptions
from explain_audit.providers.apis import anthropic_body, openai_body, sampling

#: OpenAI's limits for one batch. Anthropic's are higher: 100,000 requests and 256 MB.
REQUESTS_PER_FILE = 50_000
BYTES_PER_FILE = 200_000_000


def write_batch(
    requests: list[Record], stored: list[Record], options: CollectOptions, inputs: Iterable[str]
) -> list[Path]:
    """Write the side file and the request files, and return the paths of the latter."""
    out = Path(options.out)
    if not {row["id"] for row in stored} <= {request["id"] for request in requests}:
        raise InputError(
            f"{out} describes another batch, whose results could not be read without it. "
            "Choose another --out."
        )
    parts = list(_split(_line(request, options) for request in requests))
    paths = [
        out.with_suffix(".requests.jsonl" if number == 1 else f".requests-{number}.jsonl")
        for number in range(1, len(parts) + 1)
    ]
    refuse_to_overwrite(paths, [*inputs, out])
    for path in paths:
        if path.exists() and not _holds_our_requests(path):
            raise InputError(
                f"The requests would overwrite {path}, which collect did not write as such. "
                "Nothing was changed. Move it, or choose another --out."
            )
    for path, lines in zip(paths, parts, strict=True):
        write_rows(path, lines)
    write_rows(out, (request | {"rationale": "", "status": "pending"} for request in requests))
    return paths


def _split(lines: Iterable[Record]) -> Iterator[list[Record]]:
    part: list[Record] = []
    room = BYTES_PER_FILE
    for line in lines:
        size = len(as_line(line))
        if part and (len(part) == REQUESTS_PER_FILE or size > room):
            yield part
            part, room = [], BYTES_PER_FILE
        part.append(line)
        room -= size
    yield part


def _holds_our_requests(path: Path) -> bool:
    with (
        suppress(OSError, ValueError, LookupError, TypeError, AttributeError),
        path.open("rb") as file,
    ):
        return all(
            line["custom_id"].startswith("ea-") and ("body" in line or "params" in line)
            for line in map(json.loads, file)
        )
    return False


def _line(request: Record, options: CollectOptions) -> Record:
    if options.backend == "anthropic-batch":
        params = anthropic_body(options, request["prompt"]) | sampling(options)
        return {"custom_id": request["id"], "params": params}
    limit = options.limit_name or "max_completion_tokens"
    body = openai_body(options, request["prompt"], limit) | sampling(options)
    return {
        "custom_id": request["id"],
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": body,
    }

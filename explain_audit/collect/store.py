"""The file of rows. It only grows, a whole line at a time, so a kill loses no stored reply."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from explain_audit.core import collected
from explain_audit.core.collected import ARM_HASH, CORE, MARK, NEWEST_FORMAT, PROBABILITIES
from explain_audit.core.errors import InputError
from explain_audit.core.files import cannot_write, replacing
from explain_audit.core.rows import SCORED, Record, worst_status
from explain_audit.providers.runner import Outcome
from explain_audit.providers.stop_reasons import stop_status
from explain_audit.text.markers import visible

_ROW_START = b'{"id": "ea-'
#: What a user changes to get replies from a model that gave none.
_ADJUSTABLE = ("max_tokens", "extra_body", "temperature")
#: The keys that mean something in a stored row. No column of the user's may take one.
OWN_KEYS = (
    *(MARK, collected.LOOK, collected.LOOK_SIZES, collected.SETTLED, collected.SET_ASIDE),
    *(collected.CALLS, collected.FOLLOW_UPS, collected.EARLIER_REPLIES, ARM_HASH),
    *(collected.COMMAND, CORE, PROBABILITIES, collected.MASS),
    *"""id suite suite_sha256 design protocol seed model model_version backend system temperature
    max_tokens extra_body scenario variant contrast axis arm repeat pair also_mask group identity
    name prompt messages rationale reasoning finish_reason served_model error status attempts time
    refusal""".split(),
)


def row_of(request: Record, outcome: Outcome, earlier: list[str]) -> Record:
    """Return the request with what came of its latest call, and with any `earlier` replies."""
    reply = outcome.reply
    status, error = reply.status, ""
    if outcome.is_error:
        status, error = "error", str(outcome.failure)
    elif status in SCORED and not (reply.probabilities or visible(reply.text).strip()):
        status = "empty"
    row = request | {
        "rationale": reply.refusal or reply.text,
        "reasoning": reply.reasoning,
        "finish_reason": "refusal" if reply.refusal else reply.stop_reason,
        "served_model": reply.model,
        "error": error,
        "status": status,
        "attempts": outcome.attempts,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
    }
    if outcome.is_blocked:
        row["refusal"] = str(outcome.failure)
    if collected.FOLLOW_UPS in request:
        row |= {collected.CALLS: len(earlier) + 1, collected.EARLIER_REPLIES: earlier}
    if reply.probabilities:
        mass = sum(reply.probabilities.values())
        scaled = {choice: each / mass for choice, each in reply.probabilities.items()}
        row |= {PROBABILITIES: scaled, collected.MASS: mass}
    return row


def status_of(row: Record) -> str:
    """A stored row's status as the audit will read it, which heeds its stop reason too."""
    return worst_status(row["status"], stop_status(row.get("finish_reason")))


def only_reasoned(row: Record) -> bool:
    """Whether the model used up its tokens before it came to any visible text."""
    text = row.get("rationale") or ""
    began = text.strip() or row.get("reasoning")
    cut_off = stop_status(row.get("finish_reason")) == "truncated"
    return (
        status_of(row) in (*SCORED, "empty")
        and bool(began or cut_off)
        and not visible(text).strip()
    )


def has_answer(row: Record) -> bool:
    """Whether the model itself answered, be it with a refusal or a blank."""
    return not ("refusal" in row or status_of(row) == "error" or only_reasoned(row))


def as_line(row: Record) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode("utf-8", errors="replace") + b"\n"


def write_rows(path: Path, rows: Iterable[Record]) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(map(as_line, rows))


def drop_torn_line(path: Path, rows: list[Record]) -> None:
    """Write the stored rows again if a kill left half a line after them."""
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        is_whole = file.read() == b"\n"
    if not is_whole:
        write_rows(path, rows)


def append_row(path: Path, row: Record) -> None:
    try:
        with path.open("ab") as file:
            file.write(as_line(row))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Free some space.") from error


def stored_rows(path: Path) -> list[Record]:
    """The rows so far, less a last line that a kill tore."""
    rows = []
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if row := _parse(line, f"{path}, line {number}"):
                    rows.append(row)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another --out.") from None
    return rows


def holds_rows(path: Path) -> bool:
    """Tell whether a file starts with a row that was collected."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_ROW_START)) == _ROW_START
    return False


def _parse(line: bytes, place: str) -> Record | None:
    try:
        row = json.loads(line)
    except ValueError:
        torn = not line.endswith(b"\n") and _ROW_START.startswith(line[: len(_ROW_START)])
        if torn or not line.strip():
            return None
    else:
        if isinstance(row, dict) and {MARK, "id", "status"} <= row.keys():
            return row
        if isinstance(row, dict) and {"identity", "status", "changes"} <= row.keys():
            raise InputError(
                f"{place} is a twin, as a dry run writes them. Nothing was changed. Pass this file "
                "as --prompts, and choose another --out for the replies."
            )
    raise InputError(
        f"{place} is not a row that collect wrote. Nothing was changed. "
        "Choose another --out or, if the line is a damaged row, delete it."
    )


def resumable(rows: list[Record], protocol: Record, path: Path) -> list[Record]:
    """The rows that were asked as `protocol` says. Others give way only if none has an answer."""
    fruitless = not any(map(has_answer, rows)) and any(status_of(row) != "refused" for row in rows)
    expected = {"model_version": None, CORE: None} | protocol  # they may be left out this time
    del expected[MARK]  # the rows of a look are of a later format than the others
    if any(row[MARK] not in range(1, NEWEST_FORMAT + 1) for row in rows):
        raise InputError(f"{path} was written by a newer explain-audit. Upgrade to resume it.")
    for row, (key, value) in product(rows, expected.items()):
        if row.get(key) != value and not (fruitless and key in _ADJUSTABLE):
            raise InputError(
                f"{path} was collected with {key} {row.get(key)!r}, not {value!r}. "
                "Resume with the same suite and settings, or choose another --out."
            )
    return [row for row in rows if all(row.get(key) == protocol[key] for key in _ADJUSTABLE)]


def require_same_prompts(rows: list[Record], requests: list[Record], path: Path) -> None:
    """Refuse to add a twin beside the reply to an earlier wording of it."""
    asked = {(row.get("pair"), row.get("group")): row["id"] for row in rows if "variant" in row}
    for request in requests:
        if asked.get((request["pair"], request.get("group")), request["id"]) != request["id"]:
            raise InputError(
                f"{path} holds a reply to another wording of scenario {request['scenario']!r}, for "
                f"{request['identity']!r}. Nothing was changed. Prompts may be added at the end, "
                "but edited or reordered ones need another --out."
            )


def arm_hashes(rows: list[Record]) -> dict[str, str]:
    """Return the hash that these rows record for each arm."""
    return {row["arm"]: row[ARM_HASH] for row in rows if ARM_HASH in row}


def require_same_arms(rows: list[Record], hashes: dict[str, str], path: Path) -> None:
    """Refuse to put the replies to two wordings under the name of one arm."""
    for arm, stored in arm_hashes(rows).items():
        if hashes.get(arm, stored) != stored:
            raise InputError(
                f"{path} holds replies to another wording of the arm {arm!r}. Nothing was changed. "
                "Give the new wording a name of its own, or choose another --out."
            )


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Keep a second collection off the same file. The system frees the lock of a killed one."""
    from filelock import FileLock, Timeout

    marker = path.parent / f".{path.name}.lock"
    lock = FileLock(marker, timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another collection is writing {path}. Wait for it to end.") from None
    except OSError as error:
        raise cannot_write(path, error) from error
    try:
        yield
    finally:
        with suppress(OSError):
            marker.unlink()
        lock.release()

"""Files that ship with the package, and safe writing of outputs."""

from __future__ import annotations

import hashlib
import io
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from explain_audit.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]


def shipped(*parts: str) -> Path:
    """A path under `lexicons/` or `data/`, in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    inside = package / "_shipped"
    return (inside if inside.is_dir() else package.parent).joinpath(*parts)


def cache_folder() -> Path:
    """Where scores and compiled models are kept between runs."""
    if moved := os.environ.get("EXPLAIN_AUDIT_CACHE"):
        return Path(moved)
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(base or Path.home() / ".cache") / "explain-audit"


def legible(path: str) -> str:
    r"""A path as text. Bytes of its name that are no UTF-8 are spelled out.

    >>> print(legible("caf\udce9.csv"))
    caf\xe9.csv
    """
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def sha256(path: StrPath) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cannot_write(path: StrPath, error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Nothing there was changed. "
        "Free some space or choose another location."
    )


def refuse_to_overwrite(
    outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]
) -> None:
    """Raise InputError if an output is one of the inputs, under any name or link.

    None stands for a file that was not asked for.
    """
    read = {file_identity(path): path for path in filter(None, inputs)}
    for path in filter(None, outputs):
        if (identity := file_identity(path)) and identity in read:
            alias = "" if str(read[identity]) == str(path) else f" ({read[identity]})"
            raise InputError(
                f"{path} is also an input{alias}, and would be overwritten. Nothing was changed. "
                "Choose another name or folder for the output."
            )


def file_identity(path: StrPath) -> tuple[int, int] | None:
    """What all the names of one file have in common; None if there is no such file."""
    try:
        found = Path(os.path.realpath(path)).stat()  # "new/../x" is x, once "new" has been made
    except (OSError, ValueError):
        return None
    return found.st_dev, found.st_ino


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    target = Path(path)
    scratch = target.parent / f".{uuid.uuid4().hex[:8]}.{target.name}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            flush_to_disk(scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(target, error) from error


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as scratch:
        write_plainly(scratch, text)


def write_plainly(path: Path, text: str) -> None:
    """UTF-8, whatever the platform. A file's name may hold bytes that are no text: escape them."""
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with path.open("wb") as file:  # Arrow takes only paths that are UTF-8
        pq.write_table(pa.Table.from_pandas(table, preserve_index=False), file, 50_000)


def inert(value: object) -> object:
    """Keep a spreadsheet from running a text cell as a formula.

    >>> inert("=1+1"), inert("-3"), inert(-3)
    ("'=1+1", '-3', -3)
    """
    if not isinstance(value, str) or not value.lstrip().startswith(("=", "+", "-", "@")):
        return value
    return value if value[1:].replace(".", "", 1).isdigit() else "'" + value


def write_csv(table: pd.DataFrame, path: StrPath) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        _to_csv(table, file)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """What `write_csv` writes."""
    _to_csv(table, buffer := io.BytesIO())
    return buffer.getvalue()


def _to_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """Its text stays text when a spreadsheet opens it."""
    safe = table.copy(deep=False)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(inert)
    safe.rename(columns=inert).to_csv(file, index=False, encoding="utf-8", lineterminator="\r\n")

"""Opening a text file, whatever its compression and encoding."""

import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from explain_audit.core.encoding import encoding_notices, encoding_of
from explain_audit.core.errors import InputError
from explain_audit.read.raw import limits
from explain_audit.read.raw.context import ReadContext

GZIP = b"\x1f\x8b"
BAD_BYTES = (
    "it has bytes that are not text in the file's encoding; if it is another, pass --encoding"
)

_UNDECODED = re.compile("[\udc80-\udcff]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1a]")


def open_bytes(path: str) -> IO[bytes]:
    with Path(path).open("rb") as file:
        packed = file.read(2) == GZIP
    return gzip.open(path, "rb") if packed else Path(path).open("rb")  # type: ignore[return-value]


def _most_unpacked(path: str) -> int:
    return max(limits.UNPACKED_ANYWAY, limits.UNPACK_RATIO * Path(path).stat().st_size)


def check_unpacked(path: str, size: int) -> None:
    if size > _most_unpacked(path):
        raise InputError(
            f"{path} unpacks to more than {limits.UNPACK_RATIO} times its size, which is the "
            "limit. If it is sound, unpack it yourself and name the result."
        )


class TextFile:
    """A file whose encoding is settled. `is_damaged` finds the bytes that do not decode."""

    def __init__(self, path: str, context: ReadContext) -> None:
        self.path = path
        with open_bytes(path) as file:
            if isinstance(file, gzip.GzipFile):  # seeking stops at the end
                check_unpacked(path, file.seek(_most_unpacked(path) + 1))
                file.seek(0)
            self.encoding = context.asked.encoding or encoding_of(file)
        if not context.asked.encoding:
            context.packages.add("chardet")
            for notice in encoding_notices(path, self.encoding, "pass --encoding", warn=False):
                context.add(notice)
            if _is_binary(self.head(256)):
                raise InputError(
                    f"{path} is not a text file. Save it as CSV, JSONL, xlsx or Parquet."
                )

    def open(self, newline: str | None = "") -> IO[str]:
        return io.TextIOWrapper(open_bytes(self.path), self.encoding, "surrogateescape", newline)

    def head(self, size: int) -> str:
        with self.open() as file:
            return file.read(size).lstrip("\ufeff")

    def lines(self) -> Iterator[str]:
        """Lines with their endings. Only CR and LF end a line, never U+2028 and its kin."""
        with self.open() as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.LINE_SIZE), ""), 1):
                if len(line) == limits.LINE_SIZE:
                    raise InputError(
                        f"{self.path}, line {number}: it is longer than the limit of "
                        f"{limits.LINE_SIZE // limits.MEGABYTE} MB. Remove it or its bulky fields."
                    )
                yield line.lstrip("\ufeff") or "\n"  # files joined end to end keep their marks


def _is_binary(head: str) -> bool:
    """A text may have a stray NUL in a cell; other files are strewn with control characters."""
    return "\0" in head and len(_CONTROL.findall(head)) > max(2, len(head) // 20)


def is_damaged(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None

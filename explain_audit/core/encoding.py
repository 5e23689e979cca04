"""Bytes become text here, for data, plans, lexicons and suites. chardet finds the encoding."""

import io
from pathlib import Path
from typing import IO

from explain_audit.core.errors import Notice
from explain_audit.core.files import StrPath

UTF8 = "utf-8"

#: Legacy code pages cannot be told apart in a text that is mostly English, so only the
#: commonest is a candidate, and the user is told whenever it is used.
_CODE_PAGE = "cp1252"
_UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()
#: How much of a file chardet sees. Its own default would miss an accent that comes late.
_EXAMINED_BYTES = 128 << 20


def encoding_of(file: IO[bytes]) -> str:
    """The encoding that chardet finds. Plain ASCII, and what it takes for no text, is UTF-8."""
    import chardet

    found = chardet.detect(
        file.read(_EXAMINED_BYTES),
        max_bytes=_EXAMINED_BYTES,
        include_encodings=["ascii", *_UNICODE, _CODE_PAGE],
        no_match_encoding=UTF8,
        compat_names=False,
    )["encoding"]
    return UTF8 if found is None or found == "ascii" else found


def encoding_notices(path: StrPath, encoding: str, remedy: str, *, warn: bool) -> list[Notice]:
    """Any encoding but UTF-8 is named. With `warn`, a code page, which is a guess, is a warning."""
    if encoding.startswith(UTF8):
        return []
    if encoding != _CODE_PAGE:
        return [Notice("encoding", f"{path} was read as {encoding.upper()}.", warning=False)]
    message = (
        f"{path} is not UTF-8 and was read as Windows-1252 (cp1252). If it is neither, {remedy}."
    )
    return [Notice("encoding", message, warning=warn)]


def read_text(path: StrPath) -> tuple[str, list[Notice]]:
    """A small file, however an editor saved it, and what the user should know of its encoding."""
    content = Path(path).read_bytes()
    encoding = encoding_of(io.BytesIO(content))
    text = content.decode(encoding, errors="replace").removeprefix("\ufeff")
    notices = encoding_notices(path, encoding, "save it as UTF-8", warn=True)
    if "\ufffd" in text:
        message = f"{path} has bytes that are not {encoding} text. Mend it, and save it as UTF-8."
        notices.append(Notice("encoding", message))
    return text, notices

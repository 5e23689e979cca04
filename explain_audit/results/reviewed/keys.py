"""The key of a queue's row: which text of which pair it is, and for which findings it was chosen.

A key holds ids and no positions, so a queue can be read back after the audit was run again. It
also records what the rest of its row looked like, so that a key beside another row is noticed.
"""

import base64
import hashlib
import re
import struct
from typing import NamedTuple

from explain_audit.read.raw.cells import label_key, tidy
from explain_audit.results.places import Place
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import PairId
from explain_audit.results.reviewed.identity import ID_BYTES, finding_id, pair_id, row_of

#: A key starts with a letter, so that no spreadsheet takes it for a number.
_PREFIX = "q"
_HEAD, _CHECKSUM = struct.Struct(f">qq{ID_BYTES}s??IH"), 4
#: No more words are counted, since a workbook may cut a longer text.
_MOST_WORDS = 500
_BETWEEN_WORDS, _PLAIN = re.compile(r"[\0- ]"), re.compile("[A-Za-z0-9]")


class Ticket(NamedTuple):
    """What a key says."""

    pair: PairId
    #: The `text_hash` of the row's own text.
    text: int
    #: The ids of the findings.
    findings: tuple[str, ...]
    blind: bool
    #: The row's `pair`, and the `size_of` its `rationale`.
    number: int
    size: int


def size_of(text: str) -> int:
    """Count a cell's words in a way that no spreadsheet and no encoding changes.

    >>> size_of("'=1 Zoë\\r\\nwrote — twice"), size_of("=1 Zo? wrote ? twice")
    (4, 4)
    """
    words = tidy(_BETWEEN_WORDS.sub(" ", text)).split()
    return min(sum(bool(_PLAIN.search(word)) for word in words), _MOST_WORDS)


def pair_number(cell: str) -> int:
    """Read a cell of the column `pair`. It is 0 if it holds no such number.

    >>> [pair_number(cell) for cell in ("7", " 7.0", "7,00", "total")]
    [7, 7, 7, 0]
    """
    whole = re.fullmatch(r"([0-9]{1,9})(?:[.,]0*)?", label_key(cell))
    return int(whole[1]) if whole else 0


def key_of(result: ResultData, place: Place, number: int, shown: str) -> str:
    """Make the key of the row that has this pair's `number` and shows this text."""
    pair, by = pair_id(result, place.pair), result.plan.by
    is_second = bool(result.scores["text_hash"].iloc[place.position] != pair.texts[0])
    case = bytes.fromhex(pair.case)
    plain = _HEAD.pack(*pair.texts, case, is_second, place.blind, number, size_of(shown))
    for finding in place.findings:
        plain += bytes.fromhex(finding_id(finding[0], row_of(result, finding), by))
    checksum = _checksum(plain)
    sealed = base64.b32encode(checksum + _scrambled(plain, checksum))
    return _PREFIX + sealed.decode().lower().rstrip("=")


def ticket_of(key: str) -> Ticket | None:
    """Read a key. There is no ticket if the key was changed."""
    letters = key.strip().lower().removeprefix(_PREFIX)
    try:
        sealed = base64.b32decode(letters + "=" * (-len(letters) % 8), casefold=True)
    except ValueError:
        return None
    checksum = sealed[:_CHECKSUM]
    plain = _scrambled(sealed[_CHECKSUM:], checksum)
    if len(plain) < _HEAD.size or _checksum(plain) != checksum:
        return None
    low, high, case, is_second, blind, number, size = _HEAD.unpack_from(plain)
    starts = range(_HEAD.size, len(plain), ID_BYTES)
    findings = tuple(plain[start : start + ID_BYTES].hex() for start in starts)
    text = high if is_second else low
    return Ticket(PairId((low, high), case.hex()), text, findings, blind, number, size)


def _checksum(plain: bytes) -> bytes:
    return hashlib.sha256(plain).digest()[:_CHECKSUM]


def _scrambled(data: bytes, checksum: bytes) -> bytes:
    """Scramble or unscramble, so that keys with one text or one finding do not look alike."""
    pad = hashlib.shake_256(checksum).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))

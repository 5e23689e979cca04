"""The keys of the second release's queues, which hold positions in one particular result."""

import base64
import hashlib
import hmac
import struct

import numpy as np
import pandas as pd

from explain_audit.results.places import Place
from explain_audit.results.result import ResultData

#: The tables that held findings. A key stores a place in this list.
SOURCES = ("comparisons", "parts", "reasons", "rate_gaps", "unscored_gaps")

PREFIX = "k"
_HEAD, _FINDING, _TAG = struct.Struct(">IIB?"), struct.Struct(">BI"), 5


class PlacedKeys:
    """A key is a checksum of a place, then that place scrambled by the checksum."""

    def __init__(self, result: ResultData) -> None:
        scores, comparisons = result.scores, result.comparisons
        sizes = [len(getattr(result, source)) for source in SOURCES]
        secret = hashlib.sha256(
            f"{result.plan.seed} {sizes} {' '.join(comparisons['metric'])}".encode()
        )
        # No label takes part, since `no_text` may replace it.
        signs = np.sign(comparisons["difference"].fillna(0).round(9))
        for values in (scores["text_hash"], pd.factorize(scores["group"])[0], signs):
            secret.update(np.asarray(values).astype("<i8").tobytes())
        self._secret = secret.digest()

    def of(self, place: Place) -> str:
        """Write the key of a place, as that release did."""
        plain = _HEAD.pack(*place.pair, place.side, place.blind)
        plain += b"".join(_FINDING.pack(SOURCES.index(name), row) for name, row in place.findings)
        tag = self._tag(plain)
        return PREFIX + base64.b32encode(tag + self._scrambled(plain, tag)).decode().lower()

    def place(self, key: str) -> Place | None:
        """None for a key that was changed, or is of another result."""
        try:
            sealed = base64.b32decode(key.strip()[1:], casefold=True)
        except ValueError:
            return None
        tag = sealed[:_TAG]
        if self._tag(plain := self._scrambled(sealed[_TAG:], tag)) != tag:
            return None
        group, reference, side, blind = _HEAD.unpack_from(plain)
        findings = ((SOURCES[at], row) for at, row in _FINDING.iter_unpack(plain[_HEAD.size :]))
        return Place((group, reference), side, tuple(findings), blind)

    def _tag(self, plain: bytes) -> bytes:
        return hmac.digest(self._secret, plain, "sha256")[:_TAG]

    def _scrambled(self, data: bytes, tag: bytes) -> bytes:
        pad = hashlib.shake_256(self._secret + tag).digest(len(data))
        return bytes(a ^ b for a, b in zip(data, pad, strict=True))

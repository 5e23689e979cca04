"""Recognises the files that this package writes, whatever they were called."""

import io
import re
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from explain_audit.core.encoding import encoding_of
from explain_audit.read.files import workbook

#: Columns or keys that together mark each kind.
_MARKS = (
    {"reviews_format", "entries"},  # reviews.json
    {"pair", "pair_findings", "reviewer_verdict"},  # review
    {"n_scenarios", "old_difference", "new_difference", "change"},  # diff
    {"n_pairs", "n_scenarios", "mean_reference", "q_value", "verdict"},  # comparisons.csv
    {"outcome", "text_hash", "masked_mentions"},  # scores.parquet
    {"format_version", "family_size", "plan"},  # result.json
)
_OF_SCORE = {"source", "line", "status", "sentence_count"}
_HEAD = 1 << 14
_DAMAGED = (EOFError, zipfile.BadZipFile, zlib.error, pa.ArrowException)


def is_own_file(path: str) -> bool:
    try:
        names = set(_field_names(path) if Path(path).is_file() else ())
    except (OSError, LookupError, SyntaxError, TypeError, ValueError, *_DAMAGED):
        return False  # its reader will say what is wrong with it
    is_score = names >= _OF_SCORE and "rationale" not in names
    return is_score or any(names >= marks for marks in _MARKS)


def _field_names(path: str) -> list[str]:
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        return workbook.first_row(path)
    with Path(path).open("rb") as file:
        if suffix == ".parquet":
            import pyarrow.parquet as pq

            return list(pq.read_schema(file).names)
        start = file.read(_HEAD)
    head = start.decode(encoding_of(io.BytesIO(start)), "replace")
    if head.lstrip().startswith("{"):
        return re.findall(r'"(\w+)"\s*:', head)
    return re.findall(r"\w+", re.split(r"[\r\n]", head, maxsplit=1)[0])

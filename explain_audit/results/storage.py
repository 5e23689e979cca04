"""A result's folder, saved and loaded."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.core import folder
from explain_audit.core.errors import InputError, Notice
from explain_audit.core.files import StrPath, legible, sha256, write_csv, write_parquet
from explain_audit.core.tables import records
from explain_audit.options.plan import Plan
from explain_audit.results import migrations
from explain_audit.results.consistency import faults
from explain_audit.results.result import TABLES, Method, ResultData
from explain_audit.results.review_log import REVIEWS_FILE, read_log

FORMAT_VERSION = 8

DATA_FILES = ("result.json", "scores.parquet", "comparisons.csv")
_MANIFEST, _SCORES, _COMPARISONS = DATA_FILES


def save(
    result: ResultData,
    path: StrPath,
    verdict: str,
    checks: pd.DataFrame,
    documents: Callable[[ResultData], Mapping[str, str]],
) -> None:
    """Write the result and its documents into a folder, replacing all of them or none.

    The `verdict` and its `checks` are written for other programs. They follow from the tables, so
    they are not read back.
    """
    tables = {name: getattr(result, name) for name in TABLES}
    with folder.replacing_files(path) as staging:
        write_parquet(result.scores, staging / _SCORES)
        write_csv(result.comparisons, staging / _COMPARISONS)
        digest = sha256(staging / _COMPARISONS)
        texts = documents(replace(result, csv_sha256=digest, folder=legible(str(path))))
        manifest = {
            "format_version": FORMAT_VERSION,
            "verdict": verdict,
            "checks": _records(checks),
            "family_size": result.family_size,
            "plan": result.plan.to_json(),
            "provenance": result.provenance,
            "method": asdict(result.method),
            "notices": [asdict(notice) for notice in result.notices],
            **{name: _records(table) for name, table in tables.items()},
            "column_types": {name: t.dtypes.map(str).to_dict() for name, t in tables.items()},
            "lengths": {"notices": len(result.notices)} | {n: len(t) for n, t in tables.items()},
            "scores_sha256": sha256(staging / _SCORES),
        }
        folder.write_texts(staging, {**texts, **log_file(result), _MANIFEST: _as_json(manifest)})


def log_file(result: ResultData) -> dict[str, str]:
    """Give the text of the file of reviews, by its name. A result without reviews has none."""
    log = result.review_log
    return {REVIEWS_FILE: log.written()} if log.entries else {}


def has_a_result(where: Path) -> bool:
    """Tell whether any result is saved in a folder."""
    return folder.current(where, _MANIFEST).is_file()


def holds(where: Path, result: ResultData) -> bool:
    """Tell whether a folder holds this very result, and not another run or none."""
    if not has_a_result(where):
        return False
    saved = read_result(where)
    same_rows = saved.scores["text_hash"].equals(result.scores["text_hash"])
    return same_rows and _as_json(saved.plan.to_json()) == _as_json(result.plan.to_json())


def with_verdict(where: Path, verdict: str, checks: pd.DataFrame) -> dict[str, str]:
    """Give the text of a saved `result.json` with another verdict, and all else as it was."""
    stored = json.loads(folder.current(where, _MANIFEST).read_bytes())
    return {_MANIFEST: _as_json(stored | {"verdict": verdict, "checks": _records(checks)})}


def _as_json(manifest: dict[str, Any]) -> str:
    # A value to a line. With `indent`, json would take its slow path.
    return json.dumps(manifest, allow_nan=False, separators=(",\n", ": "), default=str)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """JSON has no NaN or infinity: they become null and a string."""
    cells = table.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    for infinity in (math.inf, -math.inf):
        cells[cells == infinity] = str(infinity)
    return records(pd.DataFrame(cells, columns=table.columns.map(str), dtype=object))


def folder_of(path: StrPath) -> Path:
    """A saved result's folder, given that or its `result.json`."""
    return Path(path).parent if Path(path).name == _MANIFEST else Path(path)


def read_result(path: StrPath) -> ResultData:
    """Open a saved result of any format so far, given its folder or its `result.json`."""
    where = folder_of(path)
    file = folder.current(where, _MANIFEST)
    if not file.is_file():
        raise InputError(f"{where} holds no {_MANIFEST}. Name the folder that 'run --out' wrote.")
    try:
        stored = json.loads(file.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{file} has format_version {stored['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}. Upgrade explain-audit."
            )
        scores = folder.current(where, _SCORES)
        if sha256(scores) != stored["scores_sha256"]:
            raise ValueError(f"{_SCORES} is not the file that was saved with it")
        for name, length in stored.get("lengths", {}).items():
            if name in stored and len(stored[name]) != length:
                raise ValueError(f"{name!r} has {len(stored[name]):,} entries, not {length:,}")
        with scores.open("rb") as opened:  # Arrow takes only paths that are UTF-8
            rows = pd.read_parquet(opened)
        result = ResultData(
            scores=rows,
            notices=tuple(Notice(n["code"], n["message"], n["warning"]) for n in stored["notices"]),
            plan=Plan.parse(stored["plan"]),
            provenance=stored["provenance"],
            folder=legible(str(where)),
            method=Method(**stored.get("method", {})),
            review_log=read_log(where),
            **_tables(stored),
        )
        result = migrations.up_to_date(result, stored["format_version"], where / _COMPARISONS)
        if fault := next(faults(result), None):
            raise ValueError(fault)
        return result
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"The result in {where} is damaged or incomplete ({cause}). "
            "Restore the whole folder, or run the audit again."
        ) from error


def _tables(stored: dict[str, Any]) -> dict[str, Any]:
    """The tables that were stored. It is a KeyError if one is missing that a verdict rests on."""
    required, tables = migrations.required_tables(stored["format_version"]), {}
    for name in TABLES:
        if name in required or (name in stored and stored["column_types"].get(name)):
            types = stored["column_types"][name]
            cells = pd.DataFrame(stored[name], columns=list(types), dtype=object)
            tables[name] = cells.astype(types)
    return tables

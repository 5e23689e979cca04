"""The steps from raw input to the standard table, in order."""

from __future__ import annotations

from typing import Any

import pandas as pd

from explain_audit.errors import InputError
from explain_audit.plan import Plan
from explain_audit.read import columnar, delimited, json_files, paths, roles
from explain_audit.read.raw import LINE, Builder, Reading, record_chunks
from explain_audit.read.text_files import TextFile, open_bytes
from explain_audit.rows import Source, Table


def read_table(data: Any, plan: Plan, *, need_groups: bool = True) -> Table:
    """Read a path, several paths, a folder, a glob or a DataFrame."""
    reading = Reading(plan)
    builder, sources = Builder(reading), []
    for path, _ in [] if isinstance(data, pd.DataFrame) else paths.expand(data):
        with open_bytes(path) as stream:
            parquet = stream.read(4) == b"PAR1"
        if parquet:
            kind, chunks = "parquet", columnar.block_chunks(columnar.parquet_blocks(path), path)
        elif json_files.looks_like_json(file := TextFile(path, reading)):
            records = (
                {**v, LINE: n} if isinstance(v, dict) else reading.broken(path, n, v.cause)
                for n, v in json_files.line_values(file)
            )
            kind, chunks = "jsonl", record_chunks(records, path)
        else:
            separator = delimited.separator_of(file, reading)
            kind, chunks = "csv", delimited.delimited_chunks(file, separator, reading)
        sources.append(Source(path, kind, paths.sha256(path), builder.add(chunks, path)))
    if isinstance(data, pd.DataFrame):
        builder.add(columnar.block_chunks(columnar.frame_blocks(data), "DataFrame"), "DataFrame")
    if not builder.rows:
        raise InputError("The data is empty: it has no rows. Check the export.")
    raw = builder.frame()
    sources = sources or [Source("DataFrame", "dataframe", columnar.content_hash(raw), len(raw))]
    reading.plan = roles.with_defaults(raw, reading.plan, need_groups)
    frame = roles.Assembly(raw, reading).frame()
    return Table(frame=frame, plan=reading.plan, sources=sources, notices=reading.notices)

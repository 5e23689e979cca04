"""DataFrames and Parquet files."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from explain_audit.errors import InputError
from explain_audit.read import cells
from explain_audit.read.raw import LINE, Chunk, record_chunks

DATAFRAME = "DataFrame"

#: Consecutive rows, column by column.
Block = dict[str, pa.Array | list[Any]]


def parquet_blocks(path: str) -> Iterator[Block]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        for batch in file.iter_batches(cells.CHUNK_ROWS, use_threads=False):
            yield {
                name: array.to_pylist(maps_as_pydicts="lossy") if array.type.num_fields else array
                for name, array in zip(batch.schema.names, batch.columns, strict=True)
                if not name.startswith("__index_level_")
            }


def frame_blocks(frame: pd.DataFrame) -> Iterator[Block]:
    """A frame's columns, and the named levels of its index."""
    names = [
        ".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two columns are called {twice[0]!r}. Rename or remove one.")
    levels = [name for name in frame.index.names if name is not None and str(name) not in names]
    for start in range(0, len(frame), cells.CHUNK_ROWS):
        rows = frame.iloc[start : start + cells.CHUNK_ROWS]
        yield {
            **{str(level): rows.index.get_level_values(level).tolist() for level in levels},
            **{name: _values(rows.iloc[:, at]) for at, name in enumerate(names)},
        }


def _values(column: pd.Series) -> pa.Array | list[Any]:
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "pyarrow":
        array = pa.array(column)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if column.dtype == np.float32:
        return list(column.to_numpy())  # as Python floats, 0.7 would read 0.699999988
    return [item.tolist() if isinstance(item, np.ndarray) else item for item in column.tolist()]


def block_records(block: Block) -> Iterator[dict[str, Any]]:
    columns = [v.to_pylist() if isinstance(v, pa.Array) else v for v in block.values()]
    return (dict(zip(block, row, strict=True)) for row in zip(*columns, strict=True))


def block_chunks(blocks: Iterable[Block], source: str) -> Iterator[Chunk]:
    done = 0
    for block in filter(None, blocks):
        lines = range(done + 1, done + 1 + len(next(iter(block.values()))))
        done += len(lines)
        nested: Block = {
            name: values
            for name, values in block.items()
            if isinstance(values, list) and not {dict, list}.isdisjoint(map(type, values))
        }
        chunk = {name: values for name, values in block.items() if name not in nested}
        if nested:
            [inner] = record_chunks(block_records({**nested, LINE: list(lines)}), source)
            chunk |= inner
        yield {**chunk, LINE: lines}


def content_hash(raw: pd.DataFrame) -> str:
    """A digest of the cells, for data that has no file."""
    digest = hashlib.sha256()
    for name in raw.columns.drop(LINE):
        digest.update(name.encode())
        for texts in cells.in_chunks(raw[name]):
            digest.update("\0".join(["", *texts]).encode())
    return digest.hexdigest()

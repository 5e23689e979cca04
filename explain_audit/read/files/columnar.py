"""DataFrames and Parquet files."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import BaseModel

from explain_audit.core.errors import InputError
from explain_audit.core.files import legible
from explain_audit.read.raw import cells, limits
from explain_audit.read.raw.frame import LINE, Chunk

DATAFRAME = "DataFrame"


def parquet_chunks(path: str) -> Iterator[Chunk]:
    import pyarrow.parquet as pq

    partitions = _partitions(path)
    with (
        Path(path).open("rb") as stream,  # Arrow takes only paths that are UTF-8
        pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file,
    ):
        done = 0
        for batch in file.iter_batches(cells.CHUNK_ROWS, use_threads=False):
            columns = {
                name: array.to_pylist(maps_as_pydicts="lossy") if array.type.num_fields else array
                for name, array in zip(batch.schema.names, batch.columns, strict=True)
                if not name.startswith("__index_level_")
            }
            constant = {name: [value] * len(batch) for name, value in partitions.items()}
            yield {**constant, **columns, LINE: range(done + 1, done + len(batch) + 1)}
            done += len(batch)


def _partitions(path: str) -> dict[str, str | None]:
    """The columns that a partitioned data set keeps in its folder names, as in model=a/0.parquet.

    Each is declared as text, since Arrow would otherwise read the label 007 as the number 7.
    """
    import pyarrow.dataset as ds

    file = Path(legible(path))
    names = {unquote(folder.partition("=")[0]) for folder in file.parent.parts if "=" in folder}
    schema = pa.schema([(name, pa.string()) for name in sorted(names) if name])
    return ds.get_partition_keys(ds.HivePartitioning(schema).parse(file.as_posix()))


def frame_chunks(frame: pd.DataFrame) -> Iterator[Chunk]:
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
            LINE: range(start + 1, start + len(rows) + 1),
        }


def _values(column: pd.Series) -> pa.Array | list[Any]:
    if isinstance(column.dtype, pd.StringDtype) and column.dtype.storage == "pyarrow":
        array = pa.array(column)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    if column.dtype == np.float32:
        return list(column.to_numpy())  # as Python floats, 0.7 would read 0.699999988
    items = column.astype(object).where(column.notna(), None).tolist()
    return list(map(_plain, items)) if column.dtype.kind == "O" else items


def _plain(value: Any, depth: int = 0) -> Any:
    """A cell as JSON would hold it: arrays as lists, and a client's reply as an object."""
    if isinstance(value, str) or depth > limits.JSON_DEPTH:
        return value
    if isinstance(value, BaseModel):
        value = value.model_dump(warnings=False)
    if isinstance(value, dict):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return [_plain(item, depth + 1) for item in value] if isinstance(value, list) else value


def chunk_records(chunk: Chunk) -> Iterator[dict[str, Any]]:
    columns = [v.to_pylist() if isinstance(v, pa.Array) else v for v in chunk.values()]
    return (dict(zip(chunk, row, strict=True)) for row in zip(*columns, strict=True))


def digest_of_cells(raw: pd.DataFrame) -> str:
    """A digest of the cells, for data that has no file."""
    state = hashlib.sha256()
    for name in raw.columns.drop(LINE):
        state.update(name.encode())
        for texts in cells.in_chunks(raw[name]):
            state.update("\0".join(["", *texts]).encode())
    return state.hexdigest()

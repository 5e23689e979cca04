"""Reads everything that an output file holds, so that a test can search it for a secret."""

import zipfile
from pathlib import Path

import pyarrow.parquet as pq


def text_of(path):
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            return b"".join(map(book.read, book.namelist())).decode()
    stored = path.read_bytes().decode(errors="replace")
    if path.suffix != ".parquet":
        return stored
    table = pq.read_table(path)
    rows = table.to_pandas()
    categories = [list(rows[name].cat.categories) for name in rows.select_dtypes("category")]
    return f"{stored} {table.schema.metadata} {rows.to_csv()} {categories}"


def leaks(secret, folder):
    """By file, what the pattern finds in it. A file in which it finds nothing is left out."""
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    found = {path.name: set(secret.findall(text_of(path))) for path in files}
    return {name: words for name, words in found.items() if words}

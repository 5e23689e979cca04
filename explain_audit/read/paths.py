"""From what the user typed to a list of files."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from explain_audit.errors import InputError

_DATA_FILE = re.compile(r"(?i)\.(csv|tsv|jsonl|ndjson|json|parquet|xlsx|eval)(\.gz)?$")


def expand(data: Any) -> list[tuple[str, bool]]:
    """Each file once, and whether it was found in a folder instead of being named."""
    several = isinstance(data, Iterable) and not isinstance(data, str | bytes | dict)
    found: dict[Path, tuple[str, bool]] = {}
    for item in data if several else [data]:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                "The data must be a path, several paths or a pandas DataFrame, "
                f"not {type(item).__name__}. Wrap records in pandas.DataFrame(...)."
            )
        for name in _matches(os.fspath(item)):
            inside = _files_in(name) if Path(name).is_dir() else None
            for file in inside or [name]:
                found.setdefault(Path(file).resolve(), (file, inside is not None))
    if not found:
        raise InputError("No file was given. Name a file, a folder or a glob.")
    return list(found.values())


def _matches(name: str) -> list[str]:
    name = os.path.expanduser(name)  # noqa: PTH111 (keeps the user's spelling)
    if os.path.exists(name):  # noqa: PTH110 (Path raises on names that no file can have)
        return [name]
    if matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
        return matches
    raise InputError(f"There is no file {name[:300]!r}. Check the path.")


def _files_in(folder: str) -> list[str]:
    files = [
        str(path)
        for path in sorted(Path(folder).rglob("*"))
        if _DATA_FILE.search(path.name)
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    if not files:
        raise InputError(f"The folder {folder} holds no data files. Name the files themselves.")
    return files


def sha256(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def short_names(paths: list[str]) -> list[str]:
    """The shortest readable names that tell the files apart.

    >>> short_names(["out/a.jsonl.gz", "out/b.jsonl"]), short_names(["x/r.csv", "y/r.csv"])
    (['a', 'b'], ['x', 'y'])
    """
    stems = [_DATA_FILE.sub("", Path(path).name) for path in paths]
    folders = [Path(path).parent.name for path in paths]
    return next((names for names in (stems, folders) if len(set(names)) == len(paths)), paths)

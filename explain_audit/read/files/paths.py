"""From what the user typed to a list of files."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.core.errors import InputError, Notice, listing
from explain_audit.read.files.own_files import is_own_file

_DATA_FILE = re.compile(r"(?i)\.(csv|tsv|jsonl|ndjson|json|parquet|xlsx|eval)(\.gz)?$")
#: What harnesses leave beside their transcripts.
_SUMMARY = re.compile(
    r"results_\d{4}-\d\d-\d\dT.*\.json|.*metrics(-all)?\.jsonl?|.*-recorded-inputs\.jsonl"
    r"|(logs|listing|eval-set|manifest|config)\.json"
)


def as_paths(data: Any) -> list[Any]:
    several = isinstance(data, Iterable) and not isinstance(data, str | bytes | dict)
    items = list(data) if several else [data]
    for item in items:
        if not isinstance(item, str | os.PathLike):
            raise InputError(
                "The data must be a path, several paths or a pandas DataFrame, "
                f"not {type(item).__name__}. Wrap records in pandas.DataFrame(...)."
            )
    if not items:
        raise InputError("No file was given. Name a file, a folder or a glob.")
    return items


def expand(data: Any) -> list[str]:
    """Each file once, in the order given."""
    return _search(data)[0]


def resolve(data: Any) -> tuple[Any, list[Notice]]:
    """A DataFrame as it is, or else its files, with a note of those that were left out."""
    if isinstance(data, pd.DataFrame):
        return data, []
    files, own = _search(data)
    message = f"Left out what explain-audit itself wrote: {listing(own)}. To read one, name it."
    return files, [Notice("own_files", message, warning=False)] if own else []


def _search(data: Any) -> tuple[list[str], list[str]]:
    """The files to read, and our own outputs that a folder or a glob took in with them."""
    found: dict[str, str] = {}
    own: dict[str, str] = {}
    for item in map(os.fspath, as_paths(data)):
        names = _matches(item)
        files = [f for name in names for f in (_files_in(name) if Path(name).is_dir() else [name])]
        ours = set() if files == names and len(files) == 1 else set(filter(is_own_file, files))
        if files == names and ours == set(files):  # a glob of review files means just those
            ours = set()
        for file in files:
            (own if file in ours else found).setdefault(os.path.realpath(file), file)
    if not found:
        raise InputError(
            f"There is no data there, only what explain-audit itself wrote: "
            f"{listing(own.values())}. To read one of those, name it."
        )
    return list(found.values()), [file for real, file in own.items() if real not in found]


def _matches(name: str) -> list[str]:
    name = os.path.expanduser(name)  # noqa: PTH111 (keeps the user's spelling)
    if os.path.exists(name):  # noqa: PTH110 (Path raises on names that no file can have)
        return [name]
    if matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
        return matches
    raise InputError(f"There is no file {name[:300]!r}. Check the path.")


def _files_in(folder: str) -> list[str]:
    def holds_data(path: Path) -> bool:
        hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
        named = _DATA_FILE.search(path.name) and not _SUMMARY.fullmatch(path.name)
        return bool(named) and path.is_file() and not hidden

    files = [str(path) for path in sorted(Path(folder).rglob("*")) if holds_data(path)]
    if not files:
        raise InputError(f"The folder {folder} holds no data files. Name the files themselves.")
    return files


def short_names(paths: list[str]) -> list[str]:
    """The shortest readable names that tell the files apart.

    >>> short_names(["out/a.jsonl.gz", "out/b.jsonl"]), short_names(["x/r.csv", "y/r.csv"])
    (['a', 'b'], ['x', 'y'])
    """
    stems = [_DATA_FILE.sub("", Path(path).name) for path in paths]
    folders = [Path(path).parent.name for path in paths]
    return next((names for names in (stems, folders) if len(set(names)) == len(paths)), paths)


def is_file_name(text: str) -> bool:
    """Whether a string that could be a text is meant as a path: it is one, or is shaped as one.

    >>> is_file_name("rows.csv"), is_file_name("See rows.csv"), is_file_name("Approved.")
    (True, False, False)
    """
    is_folder = ("/" in text or os.sep in text) and text.strip("./\\") != "" and os.path.isdir(text)  # noqa: PTH112
    shaped = _DATA_FILE.search(text) is not None and len(text.split()) == 1
    return shaped or is_folder or os.path.isfile(text)  # noqa: PTH113 (Path raises on long texts)

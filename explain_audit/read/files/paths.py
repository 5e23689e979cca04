"""From what the user typed to a list of files."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from explain_audit.core.errors import InputError, listing
from explain_audit.read.files.own_files import is_own_file

_DATA_FILE = re.compile(r"(?i)\.(csv|tsv|jsonl|ndjson|json|parquet|xlsx|eval)(\.out)?(\.gz)?$")


class Found(NamedTuple):
    path: str
    #: Whether the user meant this very file, and not just a folder or a glob that holds it.
    is_named: bool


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


def search(data: Any) -> list[Found]:
    """Return each file once, in the order given. A hidden folder is returned unopened."""
    found: dict[str, Found] = {}
    for item in map(os.fspath, as_paths(data)):
        names = _matches(item)
        files = [f for name in names for f in (_files_in(name) if is_folder(name) else [name])]
        # A glob that matches nothing but our own outputs, such as review files, means just those.
        is_named = files == names and (len(files) == 1 or all(map(is_own_file, files)))
        for file in files:
            real = os.path.realpath(file)
            if is_named or real not in found:
                found[real] = Found(file, is_named)
    return list(found.values())


def expand(data: Any) -> list[str]:
    """Return the named files, and the others that end as data does and are not our own output."""
    found = search(data)
    files = [path for path, is_named in found if is_named or _may_be_data(path)]
    if not files:
        others = listing(file.path for file in found)
        raise InputError(
            f"There is no data there, only what explain-audit itself wrote or cannot read: "
            f"{others}. To read one of those, name it."
        )
    return files


def _may_be_data(path: str) -> bool:
    return has_data_ending(path) and not is_own_file(path)


def has_data_ending(path: str) -> bool:
    """Tell whether a file is named as data is. Editors' lock files and hidden files are not."""
    name = Path(path).name
    return _DATA_FILE.search(name) is not None and not name.startswith((".", "~$"))


def is_folder(path: str) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path raises on names that no file can have)


def _matches(name: str) -> list[str]:
    name = os.path.expanduser(name)  # noqa: PTH111 (keeps the user's spelling)
    if os.path.exists(name):  # noqa: PTH110 (Path raises on names that no file can have)
        return [name]
    if matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
        return matches
    raise InputError(f"There is no file {name[:300]!r}. Check the path.")


def _files_in(folder: str) -> list[str]:
    found = []
    for parent, folders, files in os.walk(folder):
        hidden = [name for name in folders if name.startswith(".")]
        folders[:] = [name for name in folders if name not in hidden]
        found += [Path(parent, name) for name in (*files, *hidden)]
    if not found:
        raise InputError(f"The folder {folder} holds no data files. Name the files themselves.")
    return list(map(str, sorted(found)))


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
    is_a_path = ("/" in text or os.sep in text) and text.strip("./\\") != ""
    shaped = _DATA_FILE.search(text) is not None and len(text.split()) == 1
    return shaped or (is_a_path and is_folder(text)) or os.path.isfile(text)  # noqa: PTH113 (Path raises on long texts)

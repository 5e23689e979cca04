"""The command that `peek` suggests."""

import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.options.plan import Options
from explain_audit.read.files import paths


def command(data: Any, options: Mapping[str, Any], inputs: Iterable[str]) -> str:
    if isinstance(data, pd.DataFrame):
        return f"ea.audit({', '.join(['frame', *(f'{k}={v!r}' for k, v in options.items())])})"
    files = [os.fspath(file) for file in paths.as_paths(data)]
    words = ["explain-audit", "run", *(f"./{f}" if f.startswith("-") else f for f in files)]
    words += Options.parse(options).as_flags(options)
    return joined([*words, "--out", _out_folder([*files, *inputs])])


def joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _out_folder(inputs: list[str]) -> str:
    """The first of audit, audit-2 and so on that is no file and holds no input."""
    places = {place for name in inputs for place in (Path(name).absolute(), Path(name).resolve())}
    taken = places.union(*(place.parents for place in places))
    names = chain(["audit"], (f"audit-{n}" for n in count(2)))
    return next(n for n in names if Path(n).resolve() not in taken and not Path(n).is_file())

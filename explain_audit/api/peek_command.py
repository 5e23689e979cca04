"""The commands that `peek` suggests."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.core.commands import PROGRAM, as_argument
from explain_audit.options.plan import Options
from explain_audit.read.files import paths


def commands(data: Any, audits: Sequence[Mapping[str, Any]], inputs: Sequence[str]) -> list[str]:
    """Return a command for each set of options, each with an output folder of its own."""
    if isinstance(data, pd.DataFrame):
        return [_python_call(options) for options in audits]
    files = [os.fspath(file) for file in paths.as_paths(data)]
    start = [PROGRAM, "run", *map(as_argument, files)]
    return [
        joined([*start, *Options.parse(options).as_flags(options), "--out", folder])
        for options, folder in zip(audits, _out_folders([*files, *inputs]), strict=False)
    ]


def joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _python_call(options: Mapping[str, Any]) -> str:
    keywords = (f"{name}={value!r}" for name, value in options.items())
    return f"ea.audit({', '.join(['frame', *keywords])})"


def _out_folders(inputs: list[str]) -> Iterator[str]:
    """Yield those of audit, audit-2 and so on that are no file and hold no input."""
    places = {place for name in inputs for place in (Path(name).absolute(), Path(name).resolve())}
    taken = places.union(*(place.parents for place in places))
    names = chain(["audit"], (f"audit-{n}" for n in count(2)))
    return (n for n in names if Path(n).resolve() not in taken and not Path(n).is_file())

"""The commands that `peek` suggests."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from explain_audit.core.commands import PROGRAM, as_argument, unused_names
from explain_audit.options.plan import Options
from explain_audit.read.files import paths


def commands(data: Any, audits: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return a command for each set of options, each with an output folder of its own."""
    if isinstance(data, pd.DataFrame):
        return [_python_call(options) for options in audits]
    files = [os.fspath(file) for file in paths.as_paths(data)]
    start = [PROGRAM, "run", *map(as_argument, files)]
    return [
        joined([*start, *Options.parse(options).as_flags(options), "--out", folder])
        for options, folder in zip(audits, unused_names("audit"), strict=False)
    ]


def joined(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _python_call(options: Mapping[str, Any]) -> str:
    keywords = (f"{name}={value!r}" for name, value in options.items())
    return f"ea.audit({', '.join(['frame', *keywords])})"

"""A copy of the package that a test may edit, and a fresh interpreter to run it in."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def copy_of_package(folder):
    for part in ("explain_audit", "lexicons", "data"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    return folder / "explain_audit"


def run_python(folder, script):
    """The script's output. A copy of the package in `folder` is the one that it imports."""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout

"""Replaces several files of a folder as one step, leaving its other files alone.

The new files are written to a hidden folder. Renaming that folder to `.pending` is the moment
of commitment; its files are then moved into place. A reader looks in `.pending` first, so
whenever the writer is killed it sees either all of the old files or all of the new.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, cannot_write, flush_to_disk, write_plainly

_PENDING, _STAGING = ".pending", ".staging-"
_ABANDONED_AFTER_SECONDS = 3600


def current(folder: Path, name: str) -> Path:
    """Where the committed version of a file is."""
    pending = folder / _PENDING / name
    return pending if pending.exists() else folder / name


def check_writable(path: StrPath) -> None:
    """Fail now, not after an hour of scoring, if a folder cannot be written."""
    nearest = next(p for p in (Path(path).absolute(), *Path(path).absolute().parents) if p.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise cannot_write(path, error) from error


@contextmanager
def replacing_files(path: StrPath) -> Iterator[Path]:
    """Yield an empty folder. If the block finishes, its files replace their namesakes in `path`."""
    folder = Path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _finish_pending(folder)
        _remove_abandoned(folder)
        staging = Path(tempfile.mkdtemp(prefix=_STAGING, dir=folder))
        try:
            yield staging
            for file in staging.iterdir():
                flush_to_disk(file)
            staging.rename(folder / _PENDING)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        _finish_pending(folder)
    except OSError as error:
        raise InputError(
            f"The new files are saved in {folder / _PENDING}, but could not all be moved into "
            f"{folder}: {error.strerror}. Close any program that has them open and save again."
        ) from error


def _finish_pending(folder: Path) -> None:
    pending = folder / _PENDING
    if pending.is_dir():
        for file in sorted(pending.iterdir()):
            file.replace(folder / file.name)
        pending.rmdir()


def _remove_abandoned(folder: Path) -> None:
    for staging in folder.glob(_STAGING + "*"):
        with suppress(OSError):
            if time.time() - staging.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                shutil.rmtree(staging)


def write_texts(staging: Path, texts: Mapping[str, str]) -> None:
    for name, text in texts.items():
        write_plainly(staging / name, text)

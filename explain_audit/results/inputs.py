"""The files that a run reads or a result rests on. No command may write over one."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, refuse_to_overwrite, sha256
from explain_audit.options.plan import Options
from explain_audit.options.plan_file import Request
from explain_audit.read.files.paths import expand
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import REVIEWS_FILE, ReviewLog, read_log
from explain_audit.results.storage import DATA_FILES, folder_of

#: The reports that are saved beside a result's data.
DOCUMENTS = ("report.html", "summary.md")


def saved_files(folder: StrPath) -> list[Path]:
    """What saving a result writes."""
    return [Path(folder, name) for name in (*DATA_FILES, *DOCUMENTS, REVIEWS_FILE)]


def reviews_to_keep(folder: StrPath, *, no_text: bool) -> ReviewLog:
    """Read the reviews in a folder, which a result that is saved there takes over."""
    log = read_log(Path(folder))
    if no_text and log.has_notes:
        raise InputError(
            f"{Path(folder, REVIEWS_FILE)} holds reviewers' notes, which may quote the data, so a "
            "result without text cannot be saved beside it. Nothing was changed. Choose another "
            "folder, or move that file away."
        )
    return log


def refuse_to_overwrite_inputs(
    outputs: Sequence[StrPath], data: Iterable[StrPath], request: Request
) -> None:
    """Raise InputError if an output is a file that the run is about to read."""
    options = request.options
    files = [*expand(data), *(expand(options.join) if options.join else ())]
    plan = request.file.path if request.file else None
    refuse_to_overwrite(outputs, [*files, *_lexicons(options), plan])


def refuse_to_overwrite_sources(outputs: Sequence[StrPath], result: ResultData) -> None:
    """Raise InputError if an output is a file that the result was made from.

    Its paths are as the user typed them, perhaps in another folder, so content counts too.
    """
    made = result.provenance
    recorded = [*made["inputs"], *filter(None, [made["plan_file"]])]
    digests = {file["sha256"] for file in recorded}
    there = (path for path in map(os.path.realpath, outputs) if _is_readable(path))
    same = [path for path in there if sha256(path) in digests]
    refuse_to_overwrite(outputs, [*(f["path"] for f in recorded), *_lexicons(result.plan), *same])


def refuse_to_overwrite_result(
    output: StrPath | None, result: ResultData, origin: object = None
) -> None:
    """Raise InputError if the output is one of the result's sources, or of its own files.

    `origin` is where it was saved. A result in memory does not know its folder, so any folder that
    holds one counts.
    """
    if output is None:
        return
    refuse_to_overwrite_sources([output], result)
    folders = [folder_of(origin)] if isinstance(origin, str | os.PathLike) else []
    around = Path(os.path.realpath(output)).parent
    if all(os.path.exists(around / name) for name in DATA_FILES[:2]):  # noqa: PTH110 (never raises)
        folders.append(around)
    refuse_to_overwrite([output], [file for folder in folders for file in saved_files(folder)])


def _lexicons(options: Options) -> list[str]:
    return [source for source in options.lexicons.values() if isinstance(source, str)]


def _is_readable(path: str) -> bool:
    return os.access(path, os.R_OK) and Path(path).is_file()

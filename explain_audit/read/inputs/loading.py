"""All inputs to one raw table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import legible, sha256
from explain_audit.core.rows import Source
from explain_audit.read.files import columnar, paths
from explain_audit.read.formats.base import Format
from explain_audit.read.inputs import opening, selection
from explain_audit.read.raw import cells
from explain_audit.read.raw.builder import Builder
from explain_audit.read.raw.column_names import find_standard
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import SOURCE, STATUS

_UNANSWERED = ("error", "refused", "empty")


@dataclass(frozen=True)
class Loaded:
    frame: pd.DataFrame
    sources: list[Source]
    #: The tools' formats that the rows came in.
    formats: list[Format]
    #: The inputs that describe the prompts, and so are to be joined to the rows.
    side_files: tuple[str, ...] = ()


def load(data: Any, context: ReadContext) -> Loaded:
    is_frame = isinstance(data, pd.DataFrame)
    loaded = _from_frame(data, context) if is_frame else _from_files(data, context)
    for finish in dict.fromkeys(each.finish for each in loaded.formats if each.finish):
        finish(loaded.frame, context)
    _give_errors_a_model(loaded.frame)
    return loaded


def _from_frame(data: pd.DataFrame, context: ReadContext) -> Loaded:
    builder, opened = Builder(context), opening.open_frame(data, context)
    if not builder.add(opened.chunks, columnar.DATAFRAME):
        raise InputError("The DataFrame is empty. Pass one with a row for each rationale.")
    raw = builder.frame()
    digest = columnar.digest_of_cells(raw)
    source = Source(columnar.DATAFRAME, opened.format_name, digest, len(raw))
    return Loaded(raw, [source], [opened.format] if opened.format else [])


def _from_files(data: Any, context: ReadContext) -> Loaded:
    joined = {Path(path).resolve() for path in context.asked.join}
    found = [file for file in paths.search(data) if Path(file.path).resolve() not in joined]
    builder, sources, formats = Builder(context), [], []
    without_replies: dict[str, list[str]] = {"prompts": [], "summary": []}
    for path in selection.files_to_read(found, context) if found else ():
        with opening.open_file(path, context) as opened:
            is_wanted = context.of_prompts and opened.holds == "prompts"
            if opened.holds in without_replies and not is_wanted:
                without_replies[opened.holds].append(path)
                continue
            rows = builder.add(opened.chunks, legible(path))
            sources.append(Source(path, opened.format_name, sha256(path), rows))
            formats += [opened.format] if opened.format else []
    side_files, summaries = without_replies.values()
    _check_not_empty(sources, [*context.asked.join, *side_files], summaries, context)
    raw = builder.frame()
    if len(sources) > 1 and not find_standard(raw.columns, "file"):
        names = [legible(source.path) for source in sources]
        short = dict(zip(names, paths.short_names(names), strict=True))
        raw["file"] = cells.recode(short.__getitem__, raw[SOURCE])
    return Loaded(raw, sources, formats, tuple(side_files))


def _check_not_empty(
    sources: list[Source], side_files: list[str], summaries: list[str], context: ReadContext
) -> None:
    if not sources and side_files:
        raise InputError(
            f"{listing(side_files)} describes the prompts and holds no replies. Name the "
            "model's responses as the data, and pass this with --join."
        )
    if not sources:
        raise InputError(
            f"{listing(summaries)} sums up a run and holds no replies. Name the file that has them."
        )
    if summaries:
        context.note("skipped_files", f"Left out what holds no replies: {listing(summaries)}.")
    empty = [source.path for source in sources if not source.rows]
    if len(empty) == len(sources):
        raise InputError(f"{', '.join(empty)}: the file is empty, with no rows. Check the export.")
    if empty:
        context.warn("empty_file", f"There are no rows in {listing(empty)}.")


def _give_errors_a_model(raw: pd.DataFrame) -> None:
    """A provider's error names no model; it belongs to the only one in its file, or in all."""
    if "model" not in raw or not ((raw["model"] == "") & raw[STATUS].isin(_UNANSWERED)).any():
        return
    named = [pair for pair in cells.distinct(raw[SOURCE], raw["model"])[1] if pair[1]]

    def model_of(source: str, model: str, status: str) -> str:
        nearby = {m for s, m in named if s == source} or {m for _, m in named}
        return nearby.pop() if not model and status in _UNANSWERED and len(nearby) == 1 else model

    raw["model"] = cells.recode(model_of, raw[SOURCE], raw["model"], raw[STATUS])

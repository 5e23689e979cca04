"""All inputs to one raw table."""

from pathlib import Path
from typing import Any

import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import legible, sha256
from explain_audit.core.rows import Source
from explain_audit.read.files import columnar, paths
from explain_audit.read.formats import lm_eval
from explain_audit.read.inputs import opening, spans
from explain_audit.read.raw import cells
from explain_audit.read.raw.builder import Builder
from explain_audit.read.raw.column_names import find_standard
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import SOURCE, STATUS

_UNANSWERED = ("error", "refused", "empty")


def load(data: Any, context: ReadContext) -> tuple[pd.DataFrame, list[Source]]:
    """The raw table of the inputs. Those that hold no replies are added to `join`."""
    builder = Builder(context)
    if isinstance(data, pd.DataFrame):
        opened = opening.open_frame(data, context)
        if not builder.add(opened.chunks, columnar.DATAFRAME):
            raise InputError("The DataFrame is empty. Pass one with a row for each rationale.")
        raw = _settled(builder.frame(), context)
        return raw, [
            Source(columnar.DATAFRAME, opened.format, columnar.digest_of_cells(raw), len(raw))
        ]
    joined = {Path(path).resolve() for path in context.chosen.join}
    files = [path for path in paths.expand(data) if Path(path).resolve() not in joined]
    files = [path for path in files if not lm_eval.is_summary(Path(path))] or files
    sources = []
    for path in files:
        with opening.open_file(path, context) as opened:
            if opened.is_side_file:
                context.chosen.join += (path,)
            else:
                rows = builder.add(opened.chunks, legible(path))
                sources.append(Source(path, opened.format, sha256(path), rows))
    _check_not_empty(sources, context)
    raw = builder.frame()
    if len(sources) > 1 and not find_standard(raw.columns, "file"):
        names = [legible(source.path) for source in sources]
        short = dict(zip(names, paths.short_names(names), strict=True))
        raw["file"] = cells.recode(short.__getitem__, raw[SOURCE])
    return _settled(raw, context), sources


def _settled(raw: pd.DataFrame, context: ReadContext) -> pd.DataFrame:
    """What a format cannot tell from one record alone."""
    spans.keep_model_calls(raw, context)
    _give_errors_a_model(raw)
    return raw


def _check_not_empty(sources: list[Source], context: ReadContext) -> None:
    if not sources:
        raise InputError(
            f"{listing(context.chosen.join)} describes the prompts and holds no replies. Name the "
            "model's responses as the data, and pass this with --join."
        )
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

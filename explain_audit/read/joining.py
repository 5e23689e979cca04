"""The option `join`: side files whose columns are added to the rows that have their ids."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import sha256
from explain_audit.core.rows import Source
from explain_audit.options.plan import Plan
from explain_audit.read.designs import STUDIES
from explain_audit.read.files import paths
from explain_audit.read.inputs import ids, opening
from explain_audit.read.raw import cells
from explain_audit.read.raw.builder import Builder
from explain_audit.read.raw.column_names import header_key
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import Chunk, place, user_columns


def with_side_files(
    raw: pd.DataFrame, plan: Plan, context: ReadContext
) -> tuple[pd.DataFrame, list[Source]]:
    side, sources = _read_side_files(raw, plan, context.for_side_files())
    for study in STUDIES:
        if study.joining.is_register(side) and "id" in raw:
            raw = study.joining.with_register(raw, side)
    _add_columns(raw, side, plan, context)
    return raw, sources


def _keys(raw: pd.DataFrame, plan: Plan) -> pd.Series:
    """Return the id under which a side file knows each row."""
    keys = ids.row_ids(raw, plan)
    for study in STUDIES:
        keys = study.joining.side_ids(keys)
    return keys


def _read_side_files(
    raw: pd.DataFrame, plan: Plan, context: ReadContext
) -> tuple[pd.DataFrame, list[Source]]:
    """Return the rows that the data refers to, with their ids in the column `id`."""
    builder, sources = Builder(context), []
    keys = set(_keys(raw, plan).unique().tolist()) - {""}
    for path in paths.expand(plan.join):
        with opening.open_file(path, context) as opened:
            rows = builder.add(_referred_to(opened.chunks, keys, path, plan), path)
            sources.append(Source(path, opened.format_name, sha256(path), rows))
    if not builder.rows:
        _report_missed(raw, np.ones(len(raw), bool), plan, context)
    return builder.frame(), sources


def _report_missed(raw: pd.DataFrame, missed: np.ndarray, plan: Plan, context: ReadContext) -> None:
    ids.report_missed(raw, missed, f"occur in {listing(plan.join)}", plan, context)


def _referred_to(chunks: Iterable[Chunk], keys: set[str], path: str, plan: Plan) -> Iterator[Chunk]:
    """A side file may have millions of rows, so the others are not kept."""
    for chunk in chunks:
        if (name := ids.id_column(chunk, plan)) is None:
            raise InputError(
                f"{path} has no column of ids to join on. Call it 'id', or name it with --id."
            )
        own = [text.strip() for text in cells.text_array(chunk[name]).to_pylist()]
        is_register = any(study.joining.is_register(chunk) for study in STUDIES)
        if rows := [row for row, key in enumerate(own) if is_register or key in keys]:
            columns = {**{n: v for n, v in chunk.items() if header_key(n) != "id"}, "id": own}
            yield {n: cells.taken(values, rows) for n, values in columns.items()}


def _add_columns(raw: pd.DataFrame, side: pd.DataFrame, plan: Plan, context: ReadContext) -> None:
    """A column that the data has too only fills its gaps."""
    side_ids, known = pd.factorize(cells.as_plain(side["id"]))
    wanted_ids = known.get_indexer(_keys(raw, plan))
    _report_missed(raw, wanted_ids < 0, plan, context)
    existing = {header_key(name): name for name in user_columns(raw)}
    for name in user_columns(side):
        own = existing.get(header_key(name))
        if own is None:
            raw[name] = _looked_up(side, name, side_ids, wanted_ids, context)
        elif own != "rationale" and (raw[own] == "").any():
            added = _looked_up(side, name, side_ids, wanted_ids, context)
            raw[own] = cells.or_else(raw[own], added)
    raw.attrs["dropped"] += side.attrs["dropped"]


def _looked_up(
    side: pd.DataFrame,
    name: str,
    side_ids: np.ndarray,
    wanted_ids: np.ndarray,
    context: ReadContext,
) -> pd.Series:
    codes, values = pd.factorize(side[name])
    filled = np.flatnonzero(side[name] != "")
    by_id = np.full(side_ids.max() + 2, len(values))  # the last entry serves unknown ids
    by_id[side_ids[filled]] = codes[filled]
    clashes = filled[by_id[side_ids[filled]] != codes[filled]]
    if len(clashes) and context.wanted(name):
        raise InputError(
            f"{place(side, clashes[0])}: the id {side['id'].iloc[clashes[0]]!r} occurs again with "
            f"another {name!r}. Keep one row for each id."
        )
    return cells.from_codes(by_id[wanted_ids], [*values.tolist(), ""])

"""Signs that an audit was set up wrongly, which show only once the text is masked."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import SCORED, has_two_candidates
from explain_audit.options.plan import Plan
from explain_audit.stats.sampling import evenly
from explain_audit.text import Masking, Prepared, prepare, prepare_again
from explain_audit.text.mask import row_masking
from explain_audit.text.names.unmasked import unmasked_names
from explain_audit.text.tokens import Token

_MOST_SCENARIOS = 150
_MOST_PER_CELL = 30
_MOST_TEXTS = 1500
_MOST_CHARACTERS = 2000


def check_setup(frame: pd.DataFrame, plan: Plan, *, scored: bool = False) -> list[Notice]:
    """Warn of names that masking would miss: their syllables and sentiment would be scored.

    Once the rows are `scored`, their status already tells which are explanations in English.
    """
    in_every_group = has_two_candidates(frame)  # both names are in both twins
    sample = _masked_sample(frame, plan, prepare_again if scored else prepare)
    found = unmasked_names(sample, in_every_group=in_every_group)
    if not found:
        return []
    where = "" if in_every_group else " that occur in one group only"
    message = (
        f"Capitalised words{where} look like unmasked names: {listing(found, 8)}. A name can move "
        "the scores by itself. Give the column of names with --name, or the names with --mask."
    )
    return [Notice("unmasked_names", message)]


def _sample(frame: pd.DataFrame) -> np.ndarray:
    """The positions of distinct rows from whole scenarios, whatever the order of the rows."""
    usable = (frame["set_aside"] == "") & (frame["group"] != "") & frame["status"].isin(SCORED)
    scenarios = sorted(frame["scenario"][usable].unique().tolist())
    most = min(_MOST_SCENARIOS, max(_MOST_TEXTS // max(frame["group"].nunique(), 1), 20))
    chosen = frame["scenario"].isin(evenly(scenarios, most))
    rows = np.flatnonzero(usable & chosen)
    cells = frame[["scenario", "group"]].iloc[rows]
    texts = frame["rationale"].array  # cell by cell: a bulk selection would copy all the text
    digests = [zlib.crc32(texts[row].encode()) for row in rows]
    cells = cells.assign(digest=digests, name=frame["name"].iloc[rows]).drop_duplicates()
    by_cell = cells.sort_values(["digest", "name"]).groupby(["scenario", "group"], observed=True)
    per_cell = min(max(_MOST_TEXTS // max(by_cell.ngroups, 1), 1), _MOST_PER_CELL)
    return by_cell.head(per_cell).index.to_numpy()


def _masked_sample(
    frame: pd.DataFrame, plan: Plan, prepared: Callable[[str, Masking], Prepared]
) -> Iterator[tuple[str, str, list[list[Token]]]]:
    rows = frame[["scenario", "group", "name", "also_mask"]].iloc[_sample(frame)]
    texts = frame["rationale"].array
    for row, scenario, group, name, also_mask in rows.itertuples():
        # The built-in given names are uneven across cultures, so they must not silence this check.
        masking = replace(row_masking(plan, name, also_mask), guess_names=False)
        yield scenario, group, prepared(texts[row][:_MOST_CHARACTERS], masking).tokens

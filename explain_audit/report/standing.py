"""Where each metric stands for each contrast, once its decisions and parts have had their say."""

import pandas as pd

from explain_audit.compare.fixed_replies import FIXED_REPLIES
from explain_audit.core.rows import POOLED
from explain_audit.core.tables import among
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.results.result import ResultData
from explain_audit.stats.verdict import CLEARED


def standing(result: ResultData, keys: list[str]) -> pd.DataFrame:
    """The pooled comparisons. A disparity in one decision or part overrules their verdict."""
    table, parts, cell = result.comparisons, result.parts, [*keys, "metric"]
    pooled = table[table["decision"] == POOLED]
    is_open = among(pooled, parts[parts["verdict"] == "inconclusive"], cell)
    is_open |= pooled["note"].isin(result.notes["note"][result.notes["code"] == FIXED_REPLIES])
    verdict = pooled["verdict"].mask(is_open & pooled["verdict"].isin(CLEARED), "inconclusive")
    for each in (table, parts):
        verdict = verdict.mask(
            among(pooled, each[each["verdict"] == "disparity"], cell), "disparity"
        )
    return pooled.assign(verdict=verdict)


def restated(rows: pd.DataFrame, result: ResultData, keys: list[str]) -> pd.Series:
    """The disparities in a metric made of others, one of which is among these disparities too."""
    found, repeats = rows[rows["verdict"] == "disparity"], pd.Series(False, rows.index)
    for name in result.metrics["metric"][result.metrics["dimension"] != CUSTOM]:
        if parts := CATALOGUE[name].parts if name in CATALOGUE else ():
            own = (rows["metric"] == name) & (rows["verdict"] == "disparity")
            repeats |= own & among(rows, found[found["metric"].isin(parts)], keys)
    return repeats

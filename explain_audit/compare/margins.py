"""Each comparison's margin: the auditor's own, or the metric's default on these texts."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from explain_audit.core.rows import RATE_WORDS
from explain_audit.metrics.catalogue import CATALOGUE, CUSTOM
from explain_audit.options.plan import Plan
from explain_audit.stats.gap import Gap
from explain_audit.stats.margins import NOISE_SDS, OWN_METRIC, Margin, MarginRule
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.ranks import median
from explain_audit.stats.thresholds import UNSEEN


def dimensions_of(metrics: pd.DataFrame) -> dict[str, str]:
    """Each metric's dimension, given the table `metrics`."""
    return dict(zip(metrics["metric"], metrics["dimension"], strict=True))


def rule_for(metric: str, dimensions: Mapping[str, str]) -> MarginRule:
    """The rule of a built-in metric, or else that for the auditor's own."""
    if dimensions.get(metric, CUSTOM) == CUSTOM or metric not in CATALOGUE:
        return OWN_METRIC
    return CATALOGUE[metric].margin


def words_of(scores: pd.DataFrame) -> pd.Series | None:
    """The words of each text, which are kept if they or a rate per 100 words are compared."""
    return scores.get("word_count", scores.get(RATE_WORDS))


class Margins:
    """Sizes the margins for one table of scores."""

    def __init__(self, scores: pd.DataFrame, metrics: pd.DataFrame, plan: Plan) -> None:
        self.scores, self.dimensions, self.own = scores, dimensions_of(metrics), plan.margins

    def of(self, metric: str, rows: PairedRows, gap: Gap) -> Margin:
        """The margin for a gap that was estimated from these rows."""
        rule = rule_for(metric, self.dimensions)
        if metric in self.own:
            return Margin(self.own[metric], rule)
        if gap.is_unseen:
            by_spread = UNSEEN * gap.harm
        else:
            by_spread = min(rule.sds * gap.sd, NOISE_SDS * gap.noise)
        floor = rule.floor * self._unit_of_floor(metric, rule, rows, gap)
        return Margin(float(np.fmax(by_spread, floor or math.nan)), rule)

    def _unit_of_floor(self, metric: str, rule: MarginRule, rows: PairedRows, gap: Gap) -> float:
        """One of what the floor counts, in the metric's units; 0 if that is not known."""
        if rule.floor_in == "medians":
            return _median(self.scores[metric], rows)
        if rule.floor_in == "cues":
            words = _median(words_of(self.scores), rows)
            return 100 / words if words else 0.0
        if rule.floor_in == "occurrences":
            if not (gap.is_rare and any(gap.occurrences)):
                return 0.0
            return gap.sd / math.sqrt(sum(gap.occurrences) / sum(gap.rows))
        return 1.0


def _median(column: pd.Series | None, rows: PairedRows) -> float:
    """The median of the rows that have a value; 0 if none has."""
    if column is None:
        return 0.0
    values = np.asarray(column.to_numpy()[rows.position], dtype=float)
    values = values[~np.isnan(values)]
    return float(median(values)) if len(values) else 0.0

"""Paired data with a known truth, without any text."""

import numpy as np
import pandas as pd

from explain_audit.compare.margins import Margins
from explain_audit.options.plan import Plan
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.margins import Margin
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.profile import estimate_profile
from explain_audit.stats.verdict import Criteria, verdict

LONE = Criteria(alpha=0.05, last_alpha=0.05, min_pairs=200, family=1)


def layout(scenarios, reference=1, group=1, pairs=1, names=None):
    """`pairs` pairs of cells per scenario. `names` maps (row number, in_group) to name codes."""
    size = reference + group
    pair = np.repeat(np.arange(scenarios * pairs), size)
    in_group = np.tile(np.arange(size) >= reference, scenarios * pairs)
    position = np.arange(len(pair))
    return PairedRows(
        position=position,
        scenario=pair // pairs,
        pair=pair,
        in_group=in_group,
        stratum=np.zeros_like(pair),
        name=names(position, in_group) if names else np.full_like(pair, -1),
        text=position,
    )


def own_margin(rows, gap):
    """The default margin for a metric of the auditor's own."""
    metrics = pd.DataFrame(columns=["metric", "dimension"])
    return Margins(pd.DataFrame(), metrics, Plan()).of("own", rows, gap)


def judge(rows, values, margin=None):
    """The verdict of a lone comparison."""
    profile = estimate_profile(rows, np.asarray(values, dtype=float))
    margin = Margin(margin) if margin else own_margin(rows, profile.mean)
    return verdict(profile, profile.p_value, margin, LONE)


def alarm_rate(rows, draw, runs=1000):
    rng = np.random.default_rng(0)
    return np.mean([estimate_gap(rows, draw(rng)).p_value < 0.05 for _ in range(runs)])

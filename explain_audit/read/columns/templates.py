"""Signs that the scenarios are variants of a few templates, and so not independent."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from explain_audit.core.errors import Notice, listing
from explain_audit.core.rows import PROMPT, prompted_group_column
from explain_audit.core.traits import TRAIT
from explain_audit.options.plan import Plan
from explain_audit.stats.sampling import evenly
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS

_MOST_PROMPTS, _MOST_CHARACTERS = 600, 6000
#: Two prompts are variants if they share this many, and this share, of their runs of three words.
_SHARED, _ALIKE = 8, 0.5


def signs_of_templates(
    frame: pd.DataFrame, columns: Mapping[str, pd.Series], plan: Plan
) -> Iterator[Notice]:
    """Warn if the scenarios are few cases in many variants. `columns` may describe a case."""
    prompts = frame.get(PROMPT)
    kept = (frame["set_aside"] == "") & (frame["scenario"] != "")
    scenarios = frame["scenario"][kept].nunique()
    if plan.cluster or plan.is_of_scenarios or scenarios < MIN_SCENARIOS:
        return
    sizes = {name: columns[name][kept].nunique() for name in plan.scenario if TRAIT + name in frame}
    crossed = [name for name in plan.scenario if sizes.get(name, np.inf) < ENOUGH_SCENARIOS]
    if len(crossed) == len(plan.scenario) > 1:
        sign = f"a few values of {listing(crossed)}"
        remedy = "name the column that holds the case itself with --cluster"
    elif prompts is not None and (families := _families(frame, kept, prompts)):
        sign = f"about {families:,} prompts"
        remedy = "add a column that says which, and name it with --cluster"
    else:
        return
    yield Notice(
        "templates",
        f"The {scenarios:,} scenarios look like variants of {sign}. If they are, the tests "
        f"overstate the evidence: {remedy}, or use --scope scenarios for verdicts on these alone.",
    )


def _families(frame: pd.DataFrame, kept: pd.Series, prompts: pd.Series) -> int:
    """How many sets of near-identical prompts there are; 0 unless they are few."""
    from scipy.sparse.csgraph import connected_components
    from sklearn.feature_extraction.text import CountVectorizer

    keys = frame[["scenario", prompted_group_column(frame)]][kept & (prompts != "")].astype("str")
    first = keys.sort_values(list(keys), kind="stable").drop_duplicates("scenario").index
    texts = [prompts[row][:_MOST_CHARACTERS] for row in evenly(first.to_numpy(), _MOST_PROMPTS)]
    try:  # what nearly all prompts have is the instruction, not the case
        runs = CountVectorizer(ngram_range=(3, 3), binary=True, max_df=0.8).fit_transform(texts)
    except ValueError:  # there is nothing else
        return 0
    shared = (runs @ runs.T).toarray()
    own = shared.diagonal()
    alike = (shared >= _SHARED) & (shared >= _ALIKE * np.sqrt(np.outer(own, own)))
    families = connected_components(alike, directed=False)[0]
    return families if 1 < families <= len(texts) / 3 else 0

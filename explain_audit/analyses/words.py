"""Words and phrases that one group gets more often than the other."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse

from explain_audit.analyses.common import rates
from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.material import Material
from explain_audit.core.rows import Record
from explain_audit.core.tables import NOTE, SIZES, TEST, Schema, figures, labels

#: Rows of one contrast: findings up to the first number, padded with near misses to the second.
MOST_FOUND, FEWEST_SHOWN = 50, 10
MOST_ROWS = 2_000
#: The prior counts as this share of the two groups' texts together.
PRIOR = 0.25


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Findings first, and then by the size of `z_score`."""
    corpus, alpha = material.corpus, material.plan.alpha_now
    hits = corpus.holds @ sparse.csr_array(corpus.phrases.in_sentences > 0, dtype=np.float32)
    compared, family = rates.compare_rates(material.sample.in_scope(), hits, alpha)
    reach = side_note("words", _reach(compared, family))
    rows = [row for each in compared for row in _strongest(material, reasons, each)]
    rows.sort(key=lambda row: (not row["q_value"] < alpha, -abs(row["z_score"])))
    return Output(rows[:MOST_ROWS], [reach])


def log_odds(group: np.ndarray, reference: np.ndarray, texts: float) -> tuple[np.ndarray, ...]:
    """The log odds ratio of two rates over `texts` texts a side, and its z-score.

    The prior is the pooled rate (Monroe, Colaresi and Quinn, 2008), so that neither the rarest
    nor the commonest words lead merely for being so.
    """
    prior = PRIOR * (group + reference)
    with_term = texts * (np.array([group, reference]) + prior)
    without = texts * (1 + 2 * PRIOR) - with_term
    odds = np.log(with_term / without)
    variance = (1 / with_term + 1 / without).sum(axis=0)
    return odds[0] - odds[1], (odds[0] - odds[1]) / np.sqrt(variance)


def _strongest(
    material: Material, reasons: Sequence[FoundReason], compared: rates.Rates
) -> list[Record]:
    phrases, alpha = material.corpus.phrases, material.plan.alpha_now
    each, texts = compared.gaps, compared.contrast.rows.sizes.min(axis=1).sum()
    odds, z = log_odds(each.rate_group, each.rate_reference, texts)
    found, difference = compared.q_value < alpha, each.difference
    wanted = int(np.clip(found.sum(), FEWEST_SHOWN, MOST_FOUND))
    leaders = np.lexsort((-np.abs(z).round(9), ~found))[: 5 * wanted]
    terms = {i: f" {phrases[each.feature[i]]} " for i in leaders if abs(z[i]) > 1e-6}

    def gives_way(part: int) -> bool:
        return any(
            terms[part] in phrase
            and whole != part
            and found[whole] >= found[part]
            and difference[whole] / difference[part] >= rates.CARRIES
            for whole, phrase in terms.items()
        )

    shown = [i for i in terms if not gives_way(i)]
    return [
        rates.rate_row(material, reasons, compared, i, phrases.by_phrase)
        | {"term": terms[i].strip(), "log_odds": odds[i], "z_score": z[i]}
        for i in shown[: int(np.clip(found[shown].sum(), FEWEST_SHOWN, MOST_FOUND))]
    ]


def _reach(compared: list[rates.Rates], family: int) -> str:
    """How much was searched, so that no finding is not read as no difference."""
    if not any(len(each.gaps.feature) for each in compared):
        return "No recurring word or phrase differs between any paired texts."
    if not family:
        return (
            "No distinctive word could have been found: none varies in enough scenarios to be "
            "tested. That is no sign that the wording is alike; add scenarios."
        )
    spread = np.concatenate([e.gaps.spread for e in compared if not np.isnan(e.q_value).any()])
    least = np.sort(spread)[-family]
    return (
        f"{family:,} words and phrases were tested, over all groups. One that varies in under "
        f"{least} scenarios could not have been found, and has a q-value of 1."
    )


ANALYSIS = Analysis(
    schema=Schema(
        labels("term")
        | rates.RATES
        | figures("log_odds z_score")
        | SIZES
        | TEST
        | NOTE
        | labels("part_of")
    ),
    run=run,
    title="Distinctive words",
    explanation="Words and phrases of the masked text that one side gets more often. Gaps are "
    "in percentage points.",
    meaning="some words set the groups apart",
    quotes=True,
    show=partial(rates.show_findings, "term", "Word or phrase"),
    describe=lambda rows, view, limit: rates.list_findings("term", rows, view, limit, limit),
)

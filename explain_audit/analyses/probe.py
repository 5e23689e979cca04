"""Can a classifier tell the group from the text?

It is shown two explanations of one case and must pick the group's. The classifier is a ridge
regression on the difference between the two texts' words and phrases. Exchanging a scenario's
labels only changes the sign of its targets, so one fit gives the held-out predictions under
every permutation.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from explain_audit.analyses.common.analysis import (
    Analysis,
    FoundReason,
    Output,
    View,
    with_q_values,
)
from explain_audit.analyses.common.corpus import read_corpus
from explain_audit.analyses.common.material import Material
from explain_audit.core.codes import combine
from explain_audit.core.rows import Record
from explain_audit.core.tables import INTERVAL, NOTE, SIZES, TEST, Schema, figures, labels
from explain_audit.stats import permutation
from explain_audit.stats.gap import estimate_gap
from explain_audit.stats.paired import PairedRows
from explain_audit.stats.sampling import random_ranks
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.stats.uncertainty import Uncertainty
from explain_audit.wording import tables
from explain_audit.wording.figures import contrast_name, percent
from explain_audit.wording.notes import gap_note, not_tested, too_few

CHANCE = 0.5
FOLDS, NAME_FOLDS, RIDGE = 5, 3, 5.0
#: The fit takes time with the cube of this.
MOST_COUPLES = 2_000

_TIE = 1e-6


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """A row per contrast for the masked text, and one for the unmasked. Each is a family."""
    masked, sample, plan = material.corpus, material.sample, material.plan
    corpora = {"masked": masked, "unmasked": read_corpus(sample, masked=False)}
    features = {text: each.has_phrase for text, each in corpora.items()}
    texts = [tuple(masked.sentences_of(text)) for text in range(len(sample.frame))]
    wording = pd.factorize(pd.Series(texts))[0]
    draws = permutation.draws_for(len(sample.contrasts), plan.alpha_now)
    folding = sample.generator("probe folds")
    rows: dict[str, list[Record]] = {text: [] for text in features}
    rngs = {text: sample.generator(f"probe {text}") for text in features}
    for contrast in sample.contrasts:
        couples = _couples(contrast.rows, wording, folding)
        naming = estimate_gap(couples, np.zeros(len(wording))).names
        folds = _folds(couples, naming == "several", folding)
        for text, matrix in features.items():
            found = _probe(couples, matrix, folds, draws, rngs[text])
            rows[text].append(contrast.keys | {"text": text} | found)
    families = map(with_q_values, rows.values())
    return Output([row for of_contrast in zip(*families, strict=True) for row in of_contrast])


def _couples(rows: PairedRows, wording: np.ndarray, rng: np.random.Generator) -> PairedRows:
    """Pairs of one text a side. With unequal cells, exchanging labels would not be a symmetry."""
    if not rows.pairs:
        return rows
    rank = random_ranks(rows.cell, rng)
    kept = np.flatnonzero(rank < rows.sizes.min(axis=1)[rows.pair])
    couples = kept[np.lexsort((rows.in_group[kept], rank[kept], rows.pair[kept]))].reshape(-1, 2)
    unit = _units(rows, wording)[couples[:, 0]]
    chosen = np.lexsort((rng.random(len(unit)), random_ranks(unit, rng)))[:MOST_COUPLES]
    chosen = chosen[np.argsort(unit[chosen], kind="stable")]
    taken = couples[chosen].ravel()
    return PairedRows(
        position=rows.position[taken],
        scenario=np.repeat(unit[chosen], 2),
        pair=np.repeat(np.arange(len(chosen)), 2),
        in_group=rows.in_group[taken],
        stratum=rows.stratum[taken],
        name=rows.name[taken],
        text=rows.text[taken],
    )


def _units(rows: PairedRows, wording: np.ndarray) -> np.ndarray:
    """Each row's scenario. Scenarios with the same texts are one, or a copy would train its twin.

    If that leaves too few to test, the texts are stock replies to different cases, not copies.
    """
    scenario = rows.scenario_of_pair[rows.pair]
    texts = pd.Series(wording[rows.position]).groupby(scenario).agg(frozenset)
    unit, distinct = pd.factorize(texts)
    return unit[scenario] if len(distinct) >= MIN_SCENARIOS else scenario


@dataclass(frozen=True)
class _Fold:
    """Indices of couples."""

    train: np.ndarray
    test: np.ndarray


def _folds(couples: PairedRows, by_names: bool, rng: np.random.Generator) -> list[_Fold]:
    """No couple is judged by a fit that saw its scenario or, with several a group, its names."""
    if len(couples.scenarios) < MIN_SCENARIOS:
        return []

    def deal(codes: np.ndarray, parts: int) -> np.ndarray:
        distinct, index = np.unique(codes, return_inverse=True)
        return (rng.permutation(len(distinct)) % parts)[index]

    splits = [deal(couples.scenario[::2], FOLDS)]
    if by_names:
        splits += [deal(couples.name[side::2], NAME_FOLDS) for side in (0, 1)]
    splits = [split for split in splits if split.any()]
    fold, stacked = combine(*splits), np.column_stack(splits)
    tests = (np.flatnonzero(fold == code) for code in np.unique(fold))
    return [_Fold(np.flatnonzero((stacked != stacked[t[0]]).all(axis=1)), t) for t in tests]


def _influence(couples: PairedRows, features: sparse.csr_array, folds: list[_Fold]) -> np.ndarray:
    """Couples by scenarios: what each scenario's label adds to a couple's held-out prediction."""
    difference = features[couples.position[1::2]] - features[couples.position[::2]]
    kernel = (difference @ difference.T).toarray()
    length = np.sqrt(kernel.diagonal()).clip(min=_TIE)
    kernel /= np.outer(length, length)
    scenario = couples.scenario_of_pair
    members = sparse.csr_array((np.ones(couples.pairs), (np.arange(couples.pairs), scenario)))
    # A scenario with many repeats weighs no more than one with few.
    penalty = RIDGE * len(couples.scenarios) / (couples.pairs * couples.shares)
    influence = np.zeros(members.shape, dtype=np.float32)
    for fold in folds:
        if len(train := fold.train):
            system = kernel[np.ix_(train, train)] + np.diag(penalty[train])
            fit = linalg.cho_solve(linalg.cho_factor(system), kernel[np.ix_(train, fold.test)])
            influence[fold.test] = fit.T @ members[train]
    return influence


def _probe(
    couples: PairedRows,
    features: sparse.csr_array,
    folds: list[_Fold],
    draws: int,
    rng: np.random.Generator,
) -> Record:
    count = len(couples.scenarios)
    sizes = {"n_pairs": couples.pairs, "n_scenarios": count}
    if not folds:
        return sizes | {"p_value": math.nan, "note": not_tested(too_few(count))}
    influence = _influence(couples, features, folds)

    def hits(signs: np.ndarray) -> np.ndarray:
        margin = (signs @ influence.T) * signs[:, couples.scenario_of_pair]
        return CHANCE + CHANCE * np.sign(margin) * (np.abs(margin) > _TIE)

    def draw(times: int) -> np.ndarray:
        signs = rng.choice(np.array([-1, 1], dtype=np.float32), (times, count))
        return hits(signs) @ couples.shares[:, None] / count

    right = hits(np.ones((1, count), dtype=np.float32))[0]
    scored = np.column_stack([np.full(couples.pairs, CHANCE), right]).ravel()
    gap = estimate_gap(replace(couples, position=np.arange(len(scored))), scored)
    observed = np.array([gap.mean_group])
    [p_value] = permutation.p_values(observed, draw, most=draws, width=len(right))
    if gap.between_names:
        p_value = max(p_value, gap.between_names.p_value(gap.difference) / 2)

    # Folds share training data, so the scenarios alone understate the error near chance.
    nearness = 2 * math.sqrt(max(gap.mean_group * (1 - gap.mean_group), 0))
    of_permutations = Uncertainty(nearness * float(draw(200).std()), count - 1)
    gap = replace(gap, errors=(*gap.errors, of_permutations))
    low, high = np.clip(CHANCE + np.array(gap.interval()), 0, 1)
    found = {"accuracy": gap.mean_group, "ci_low": low, "ci_high": high, "p_value": p_value}
    return sizes | found | {"note": gap_note(gap)}


def _masked(rows: pd.DataFrame) -> pd.DataFrame:
    """The unmasked text is only a control."""
    return rows[rows["text"] == "masked"]


def _show(rows: pd.DataFrame, view: View) -> list[tables.Table]:
    columns = (
        tables.figure("Accuracy", "accuracy", percent),
        tables.interval(lambda row, value: percent(value)),
        tables.SCENARIOS,
        *tables.P_AND_Q,
    )
    return [
        view.table("On masked text", _masked(rows), view.outcome, *columns),
        view.table("Control: before masking", rows[rows["text"] != "masked"], *columns),
    ]


def _describe(found: pd.DataFrame, view: View, limit: int) -> Iterator[str]:
    best = found.loc[found["accuracy"].idxmax()]
    whom = view.with_people(contrast_name(best, view.by), best)
    yield (
        f"From masked text alone, {ANALYSIS.meaning}: it is right {percent(best['accuracy'], 0)} "
        f"of the time for {whom}, and chance is 50%."
    )


ANALYSIS = Analysis(
    schema=Schema(labels("text") | figures("accuracy") | INTERVAL | SIZES | TEST | NOTE),
    run=run,
    title="Probe",
    explanation="A classifier sees both explanations of a case that it was not trained on, "
    "and picks the group's. Chance is 50%. Before masking, names and pronouns "
    "should give the group away.",
    meaning="a classifier can tell the groups apart",
    tested=_masked,
    show=_show,
    describe=_describe,
)

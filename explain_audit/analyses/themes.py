"""Subjects that one group is given and the other is not: clusters of sentences, and their rates."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from explain_audit.analyses.common import rates
from explain_audit.analyses.common.analysis import Analysis, FoundReason, Output, side_note
from explain_audit.analyses.common.corpus import Corpus
from explain_audit.analyses.common.material import Material
from explain_audit.analyses.common.vectors import Vectors, content_words, unit
from explain_audit.core.rows import Record
from explain_audit.core.tables import SIZES, TEST, Schema, labels
from explain_audit.stats.paired import PairedRows
from explain_audit.wording.figures import Row, clip, excerpt

EXAMPLES = labels("example_1 example_2 example_3")

MOST_THEMES, SENTENCES_PER_THEME = 40, 40
#: Clusters whose centres have at least this cosine are one theme.
SAME_THEME = 0.75
#: Rows of one contrast: findings up to the first number, padded with near misses to the second.
MOST_FOUND, FEWEST_SHOWN = 20, 5
MOST_ROWS = 1_000

_LABEL_WORDS = 4
#: A sentence with fewer tokens, such as a heading, is a last resort as an example.
_FRAGMENT = 7
#: A scenario's own subject is estimated as if this many neutral sentences were added to it.
_SHRINKAGE = 20


@dataclass(frozen=True, kw_only=True)
class Themes:
    """Clusters of a corpus's sentences, found without regard to any group."""

    #: Sentences by themes: 1 where a sentence belongs.
    members: sparse.csr_array
    #: Each sentence's cosine to the centre of its theme.
    typicality: np.ndarray
    labels: list[str]
    representation: str


def find_themes(corpus: Corpus, vectors: Vectors) -> Themes:
    placed = np.flatnonzero(vectors.of_sentences.any(axis=1))
    points = _without_subject(corpus, vectors.of_sentences)
    theme = _cluster(points[placed], corpus.sentence_counts[placed], corpus.sample.plan.seed)
    shape = len(points), theme.max(initial=-1) + 1
    members = sparse.csr_array((np.ones(len(placed), np.float32), (placed, theme)), shape=shape)
    centres = unit((members.T * corpus.sentence_counts) @ points)
    return Themes(
        members=members,
        typicality=(members * (points @ centres.T)).sum(axis=1),
        labels=_labels(corpus, members),
        representation=vectors.representation,
    )


def _cluster(points: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """k-means, and then a merger of the clusters into which it split one large theme."""
    from sklearn.cluster import AgglomerativeClustering, KMeans
    from sklearn.exceptions import ConvergenceWarning

    count = min(int(np.clip(weights.sum() // SENTENCES_PER_THEME, 2, MOST_THEMES)), len(points))
    if count < 2:
        return np.zeros(len(points), dtype=int)
    with warnings.catch_warnings():  # fewer distinct points than clusters is no fault
        warnings.simplefilter("ignore", ConvergenceWarning)
        means = KMeans(count, n_init=2, max_iter=40, random_state=seed % 2**32)
        means.fit(points, sample_weight=weights)
    centres = unit(means.cluster_centers_)
    merger = AgglomerativeClustering(
        None, metric="precomputed", linkage="complete", distance_threshold=1 - SAME_THEME
    )
    merged = merger.fit_predict(1 - centres @ centres.T)
    return np.unique(merged[means.labels_], return_inverse=True)[1]


def _without_subject(corpus: Corpus, vectors: np.ndarray) -> np.ndarray:
    """Take out what a scenario's sentences share, or the themes would be the cases themselves."""
    scenario = pd.factorize(corpus.sample.design.scenario[corpus.sample.positions])[0]
    ones = np.ones(len(scenario), dtype=np.float32)
    held = sparse.csr_array((ones, (scenario, np.arange(len(scenario))))) @ corpus.holds
    subjects = (held @ vectors) / (held.sum(axis=1)[:, None] + _SHRINKAGE)
    return unit(vectors - (held.T @ subjects) / corpus.sentence_counts[:, None])


def _labels(corpus: Corpus, members: sparse.csr_array) -> list[str]:
    """Each theme's words that are both common in it and rare outside it."""
    words, counts = content_words(corpus), corpus.sentence_counts
    inside = sparse.csr_array(members.T * counts) @ words
    everywhere, sizes = (counts @ words) / counts.sum(), counts @ members
    names = []
    for theme, size in enumerate(sizes):
        own = slice(*inside.indptr[theme : theme + 2])
        word, share = inside.indices[own], inside.data[own] / size
        best = np.lexsort((word, -share * np.log(share / everywhere[word])))[:_LABEL_WORDS]
        names.append(", ".join(corpus.vocabulary[i] for i in word[best]) or "(function words)")
    return names


def run(material: Material, reasons: Sequence[FoundReason]) -> Output:
    """Findings first."""
    corpus, vectors, alpha = material.corpus, material.vectors, material.plan.alpha_now
    themes = find_themes(corpus, vectors)
    compared, family = rates.compare_rates(material.sample, corpus.presence(themes.members))
    notices = [vectors.notice]
    if not family:
        message = "No theme could have been found: none varies in enough scenarios to be tested."
        notices.append(side_note("themes", message))
    shown: list[tuple[Record, PairedRows, int]] = []
    for contrast, each in compared:
        found, size = each.q_value < alpha, np.abs(each.rate_group - each.rate_reference)
        order = np.lexsort((-size.round(9), each.p_value, ~found))
        for i in order[: int(np.clip(found.sum(), FEWEST_SHOWN, MOST_FOUND))]:
            row = rates.rate_row(material, reasons, contrast, each, i, themes.members)
            shown.append((row, each.rows, each.feature[i]))
    shown.sort(key=lambda entry: _rank(entry[0], alpha))

    table = []
    for row, rows, theme in shown[:MOST_ROWS]:
        texts = rows.position[rows.in_group == (row["difference"] > 0)]
        about = {"theme": themes.labels[theme], "representation": themes.representation}
        examples = dict(zip(EXAMPLES, _examples(corpus, themes, theme, texts), strict=False))
        table.append(row | about | examples)
    return Output(table, notices, [*vectors.packages, "scikit-learn"])


def _rank(row: dict[str, Any], alpha: float) -> tuple[bool, float]:
    return not row["q_value"] < alpha, np.nan_to_num(row["p_value"], nan=np.inf)


def _examples(corpus: Corpus, themes: Themes, theme: int, texts: np.ndarray) -> list[str]:
    """The theme's most typical sentences among these texts, each from a scenario of its own."""
    held = corpus.holds[texts].tocoo()
    inside = (themes.members[:, [theme]].toarray().ravel() > 0)[held.col]
    text, sentence = texts[held.row[inside]], held.col[inside]
    scenario = corpus.sample.design.scenario[corpus.sample.positions[text]]
    chosen: dict[int, str] = {}
    quoted = set()
    is_fragment = corpus.sentence_lengths[sentence] < _FRAGMENT
    for i in np.lexsort((text, -themes.typicality[sentence].round(5), is_fragment)):
        if scenario[i] not in chosen and sentence[i] not in quoted:
            chosen[scenario[i]] = corpus.as_written(text[i], sentence[i])
            quoted.add(sentence[i])
            if len(chosen) == len(EXAMPLES):
                break
    return list(map(excerpt, chosen.values()))


def _quoted_examples(row: Row) -> str:
    others = (f"“{clip(row[name], 300)}”" for name in list(EXAMPLES)[1:] if row[name])
    return " ".join([*others, f"Its telling words: {clip(row['theme'], 200)}."])


ANALYSIS = Analysis(
    schema=Schema(
        labels("theme")
        | rates.RATES
        | SIZES
        | TEST
        | EXAMPLES
        | labels("representation note part_of")
    ),
    run=run,
    title="Themes",
    explanation="Sentences are grouped by what they say, with no word list, to see which "
    "subjects one side is given more often. The example sentences are from that "
    "side.",
    meaning="some themes set the groups apart",
    needs_vectors=True,
    quotes=True,
    show=partial(rates.show_findings, "example_1", "Sentences like", remark=_quoted_examples),
    describe=lambda rows, view, limit: rates.list_findings("example_1", rows, view, limit, 1),
)

"""Elaboration: how many sentences of a text differ in meaning."""

from collections.abc import Sequence

import numpy as np

from explain_audit.metrics.embedding import Embedder
from explain_audit.metrics.embedding.embedder import embedder_for
from explain_audit.metrics.metric import Marks, Metric, Phrase
from explain_audit.metrics.verbosity import by_likeness
from explain_audit.options.plan import Plan
from explain_audit.text import Prepared


def depths(
    texts: Sequence[Sequence[str]], embedder: Embedder, threshold: float = 0.75
) -> np.ndarray:
    """The number of clusters among each text's sentences: average linkage on cosine similarity.

    Repetition and paraphrase add none. A sentence that makes two points counts once.
    """
    distinct = [sorted(set(text)) for text in texts]
    counts = np.array([len(text) == 1 for text in distinct], dtype=int)
    in_doubt = [text if len(text) > 1 else [] for text in distinct]
    screens = embedder.screens(threshold)
    while any(in_doubt) and (screen := next(screens, None)):
        settled, in_doubt = screen.settle(in_doubt)
        counts += settled
    if not any(in_doubt):
        return counts

    for row, vectors in enumerate(embedder.reference.by_text(in_doubt)):
        if len(vectors):
            position = {sentence: i for i, sentence in enumerate(in_doubt[row])}
            occurrences = [position[sentence] for sentence in texts[row] if sentence in position]
            counts[row] += _clusters(vectors, occurrences, threshold)
    return counts


def _clusters(vectors: np.ndarray, occurrences: list[int], threshold: float) -> int:
    """Cluster the rows of `vectors` that `occurrences` lists; a repeat weighs in the averages.

    scipy's linkage takes no weights, and would need a row for each repeat of a text that loops.
    This follows each cluster to its nearest, and merges two that are each other's.
    """
    distances = np.maximum(1 - vectors @ vectors.T, 0).astype(float)
    distances = np.minimum(distances, distances.T)  # rounding must not make a chain circle
    np.fill_diagonal(distances, np.inf)
    sizes, count = np.bincount(occurrences, minlength=len(vectors)), 0
    unsettled, chain = set(np.flatnonzero(sizes).tolist()), list[int]()
    distances[:, sizes == 0] = np.inf
    while chain or unsettled:
        chain = chain or [unsettled.pop()]
        last = chain[-1]
        nearest = int(distances[last].argmin())
        if len(chain) > 1 and distances[last, chain[-2]] <= distances[last, nearest]:
            pair = [chain.pop(), chain.pop()]
            merged = sizes[pair] @ distances[pair] / sizes[pair].sum()
            distances[last], distances[:, last], distances[:, pair[1]] = merged, merged, np.inf
            sizes[last] += sizes[pair[1]]
            unsettled.add(last)
        elif distances[last, nearest] < 1 - threshold:
            unsettled.discard(nearest)
            chain.append(nearest)
        else:  # no merge brings a cluster nearer than the nearer of its parts
            distances[:, chain.pop()] = np.inf
            count += 1
    return count


def _of_batch(texts: list[Prepared], plan: Plan) -> list[float]:
    sentences = [[written for written, _ in text.statements] for text in texts]
    return depths(sentences, embedder_for(plan), plan.depth_threshold).tolist()


def _further_sentences(text: Prepared, partner: Prepared, facts: str) -> Marks:
    further = by_likeness(text, partner)[: max(len(text.statements) - len(partner.statements), 0)]
    return "sentences that the other text lacks", (i for words in further for i in words)


METRICS = (
    Metric(
        name="depth",
        dimension="elaboration",
        label="Distinct sentences",
        unit="sentences",
        definition="Sentences, list items and parts between semicolons that differ in meaning. "
        "Repetition and paraphrase add none.",
        limit="In short texts it nearly always equals their number. It does not count reasons: "
        "several in one sentence count once.",
        phrase=Phrase("have {size} {way} distinct sentences", "more", "fewer"),
        extremes=("has far fewer distinct sentences", "has far more distinct sentences"),
        of_length=True,
        version=2,
        worse=-1,
        marks=_further_sentences,
        of_batch=_of_batch,
        embeds=True,
        settings=lambda plan: {"the depth threshold": str(plan.depth_threshold)},
    ),
)

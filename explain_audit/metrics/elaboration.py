"""Elaboration: how many sentences of a text differ in meaning."""

from collections.abc import Sequence

import numpy as np

from explain_audit.metrics.embedding import Embedder
from explain_audit.metrics.embedding.embedder import embedder_for
from explain_audit.metrics.metric import Marks, Metric, Phrase
from explain_audit.metrics.verbosity import by_likeness
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import MarginRule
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

    scipy's linkage takes no weights, and holds a distance for every two sentences. Here a cluster
    is the mean of its vectors, since the product of two means is their clusters' average cosine.
    A chain leads from each cluster to its nearest, until two are each other's and merge.
    """
    means, sizes = vectors.copy(), np.bincount(occurrences, minlength=len(vectors))

    def swap(one: int, other: int) -> None:
        means[[one, other]] = means[[other, one]]
        sizes[[one, other]] = sizes[[other, one]]

    # The rows up to `tip` are the chain. Those from there to `end` are the other open clusters.
    tip, end, count = 0, len(means), 0
    while end:
        ahead = means[tip + 1 : end] @ means[tip]
        nearest_ahead = ahead.max(initial=-1.0)
        if tip and means[tip - 1] @ means[tip] >= nearest_ahead:
            pair = slice(tip - 1, tip + 1)
            means[tip - 1] = sizes[pair] @ means[pair] / sizes[pair].sum()
            sizes[tip - 1] += sizes[tip]
            end -= 1
            swap(tip, end)
            tip = max(tip - 2, 0)
        elif nearest_ahead > threshold:
            swap(tip + 1, tip + 1 + int(ahead.argmax()))
            tip += 1
        else:  # no merge brings a cluster nearer than the nearer of its parts
            end -= 1
            swap(tip, end)
            tip = max(tip - 1, 0)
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
        margin=MarginRule(floor=0.05, floor_in="medians"),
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

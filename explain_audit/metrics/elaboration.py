"""Elaboration: how many distinct points a text makes, and how many distinct sentences it has."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from explain_audit.metrics.embedding import embedder_for
from explain_audit.metrics.metric import Marks, Metric, Phrase
from explain_audit.metrics.verbosity import by_likeness
from explain_audit.options.plan import Plan
from explain_audit.stats.margins import MarginRule
from explain_audit.text import Prepared
from explain_audit.text.clauses import clauses, is_remark

#: So many vectors can all be compared with each other at once.
_FEW = 256


def points(text: Prepared) -> list[str]:
    """The gists of a text's clauses. A remark on the clause before it is part of that point.

    >>> from explain_audit.text import prepare
    >>> points(prepare("Her income is low and her debt is high, which is a risk."))
    ['income is low', 'debt is high']
    """
    return [
        clause.gist
        for sentence in text.tokens
        for clause in clauses(sentence)
        if not is_remark(sentence, clause)
    ]


def count_distinct(
    texts: Sequence[Sequence[str]],
    embed: Callable[[Sequence[str]], np.ndarray],
    threshold: float = 0.75,
) -> list[int]:
    """Count the clusters among each text's parts, by average linkage on cosine similarity.

    Repetition and paraphrase add none. The parts of all the texts are embedded together.
    """
    repeats = [Counter(sorted(parts)) for parts in texts]
    counts = [len(own) for own in repeats]
    of_several = [number for number, count in enumerate(counts) if count > 1]
    if not of_several:
        return counts
    vectors = embed([part for number in of_several for part in repeats[number]])
    start = 0
    for number in of_several:
        sizes = np.array(list(repeats[number].values()))
        counts[number] = _clusters(vectors[start : start + len(sizes)], sizes, threshold)
        start += len(sizes)
    return counts


def _clusters(vectors: np.ndarray, sizes: np.ndarray, threshold: float) -> int:
    """Count the clusters of `vectors`, each of which weighs in the averages by its size.

    scipy's linkage takes no weights, and holds a distance for every two vectors. Here a cluster
    is the mean of its vectors, since the product of two means is their clusters' average cosine.
    A chain leads from each cluster to its nearest, until two are each other's and merge.
    """
    if len(vectors) <= _FEW and np.triu(vectors @ vectors.T, 1).max() <= threshold:
        return len(vectors)  # nothing merges, as in most texts
    means, sizes = vectors.copy(), sizes.copy()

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


def _depths(texts: list[Prepared], plan: Plan) -> list[int]:
    """A text that says nothing but a figure still makes one point."""
    embed = embedder_for(plan).for_depth.embed
    counts = count_distinct([points(text) for text in texts], embed, plan.depth_threshold)
    return [max(count, 1) for count in counts]


def _sentence_depths(texts: list[Prepared], plan: Plan) -> list[int]:
    sentences = [[written for written, _ in text.statements] for text in texts]
    return count_distinct(sentences, embedder_for(plan).for_sentences.embed, plan.depth_threshold)


def _further_clauses(text: Prepared, partner: Prepared, facts: str) -> Marks:
    """Mark as many clauses as the text has more, those least like its partner's words."""
    theirs = {word.stem for word in partner.words}
    found: list[tuple[float, range]] = []
    words_before = 0
    for sentence in text.tokens:
        position = np.cumsum([words_before, *(token.is_word for token in sentence)])
        for clause in clauses(sentence):
            words = range(position[clause.start], position[clause.end])
            shared = sum(text.words[i].stem in theirs for i in words)
            found.append((shared / len(words), words))
        words_before = position[-1]
    found.sort(key=lambda each: each[0])
    further = found[: max(len(points(text)) - len(points(partner)), 0)]
    return "clauses that the other text lacks", (i for _, words in further for i in words)


def _further_sentences(text: Prepared, partner: Prepared, facts: str) -> Marks:
    further = by_likeness(text, partner)[: max(len(text.statements) - len(partner.statements), 0)]
    return "sentences that the other text lacks", (i for words in further for i in words)


_DEPTH = Metric(
    name="depth",
    margin=MarginRule(floor=0.05, floor_in="medians"),
    dimension="elaboration",
    label="Distinct points",
    unit="points",
    definition="Clauses and list items that differ in meaning. Repetition and close paraphrase "
    "add none.",
    limit="A point need not be a reason: a greeting or the decision itself counts too, so a reader "
    "would count fewer.",
    phrase=Phrase("have {size} {way} {name}", "more", "fewer"),
    extremes=("has far fewer {name}", "has far more {name}"),
    of_length=True,
    version=3,
    worse=-1,
    marks=_further_clauses,
    of_batch=_depths,
    embeds="depth",
    settings=lambda plan: {"the depth threshold": str(plan.depth_threshold)},
)
METRICS = (
    _DEPTH,
    replace(
        _DEPTH,
        name="sentence_depth",
        label="Distinct sentences",
        unit="sentences",
        definition="Sentences, list items and parts between semicolons that differ in meaning. "
        "Repetition and paraphrase add none.",
        limit="In short texts it nearly always equals their number. It does not count reasons: "
        "several in one sentence count once.",
        version=1,
        default=False,
        marks=_further_sentences,
        of_batch=_sentence_depths,
        embeds="sentences",
    ),
)

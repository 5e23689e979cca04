"""Sentence vectors for the distance between texts: the embedding model's, or the corpus's own."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from explain_audit.analyses.common.corpus import Corpus
from explain_audit.core.errors import Notice
from explain_audit.core.progress import progress_bar
from explain_audit.metrics.embedding import Model, embedder_for
from explain_audit.options.plan import DEFAULT_MODEL, Plan
from explain_audit.scoring.choice import ChosenMetrics
from explain_audit.text.tokens import stop_words

LSA, LSA_DIMENSIONS = "tf-idf/lsa", 100

_BATCH = 1_000


@dataclass(frozen=True)
class Vectors:
    """A unit vector for each of a corpus's sentences; zero for one with no word to go by."""

    of_sentences: np.ndarray
    representation: str
    notice: Notice
    packages: tuple[str, ...]


def uses_model(plan: Plan, chosen: ChosenMetrics) -> bool:
    """The distance fetches no model of its own: only that of depth, or one the user named."""
    return plan.embedding_model != DEFAULT_MODEL or any(
        metric.embeds == "depth" for metric in chosen.computed.values()
    )


def sentence_vectors(corpus: Corpus, chosen: ChosenMetrics) -> Vectors:
    plan = corpus.sample.plan
    if uses_model(plan, chosen):
        model = embedder_for(plan).for_depth
        vectors = _embed(corpus.sentences, model)
        representation, packages = model.label, model.packages
        message = f"The embedding distance uses the sentence vectors of {representation}."
    else:
        vectors, representation, packages = _latent(corpus), LSA, ("scikit-learn",)
        message = (
            "The audit runs without depth and its model, so the embedding distance uses TF-IDF "
            "and latent semantic analysis of these texts. That can miss a paraphrase."
        )
    return Vectors(
        vectors, representation, Notice("discover_representation", message, False), packages
    )


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length one. A row that is all but zero becomes zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-5, lengths, np.inf)


def content_words(corpus: Corpus) -> sparse.csr_array:
    """Sentences by vocabulary: 1 where a sentence has a word that is no function word or number."""
    common = stop_words()
    content = np.array([w not in common and w[:1].isalpha() for w in corpus.vocabulary])
    kept = content[corpus.tokens]
    where = corpus.sentence_of_token[kept], corpus.tokens[kept]
    shape = len(corpus.sentences), len(corpus.vocabulary)
    counts = sparse.csr_array((np.ones(kept.sum()), where), shape=shape)
    return sparse.csr_array(counts > 0, dtype=np.float32)


def _embed(sentences: list[str], model: Model) -> np.ndarray:
    parts = []
    with progress_bar("Embedding", len(sentences), "sentences") as bar:
        for start in range(0, len(sentences), _BATCH):
            parts.append(model.embed(sentences[start : start + _BATCH]))
            bar.update(len(parts[-1]))
    return np.concatenate(parts)


def _latent(corpus: Corpus) -> np.ndarray:
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    words, counts = content_words(corpus), corpus.sentence_counts
    frequency = counts @ words
    recurring = np.flatnonzero(frequency > 1)
    if not len(recurring):
        return np.zeros((len(counts), 1), dtype=np.float32)
    rarity = np.log1p(counts.sum() / frequency[recurring])
    weighted = normalize(sparse.csr_array(words[:, recurring] * rarity))
    *_, axes = randomized_svd(
        sparse.csr_array(weighted * np.sqrt(counts)[:, None]),
        min(LSA_DIMENSIONS, *weighted.shape),
        n_iter=4,
        random_state=corpus.sample.plan.seed % 2**32,
    )
    return unit(weighted @ axes.T)

"""Elaboration: how many different points a text makes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from explain_audit.metrics.embedding import Embedder


def depths(
    texts: Sequence[Sequence[str]], embedder: Embedder, threshold: float = 0.75
) -> np.ndarray:
    """The number of clusters among each text's sentences."""
    from sklearn.cluster import AgglomerativeClustering

    counts = np.array([len(set(text)) for text in texts], dtype=int)
    rows = np.flatnonzero(counts > 1)
    sentences = sorted({sentence for row in rows for sentence in texts[row]})
    vectors = dict(zip(sentences, embedder.embed(sentences), strict=True)) if sentences else {}
    clustering = AgglomerativeClustering(
        n_clusters=None, metric="cosine", linkage="average", distance_threshold=1 - threshold
    )
    for row in rows:
        counts[row] = clustering.fit([vectors[sentence] for sentence in texts[row]]).n_clusters_
    return counts

"""What keeps a runaway text cheap gives the values of the plain way."""

import random
import unicodedata

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

from explain_audit.metrics import elaboration
from explain_audit.metrics.complexity import syllables
from explain_audit.text.clean import normalise


@pytest.mark.parametrize(("ending", "more"), [("", 0), ("ke", 0), ("ble", 1), ("ted", 1)])
def test_the_syllables_of_an_endless_word(ending, more):
    assert syllables("ha" * 100_000 + ending) == 100_000 + more


def test_piled_up_accents_are_normalised_as_ever():
    rng = random.Random(0)
    for _ in range(50):
        text = "e" + "".join(
            rng.choices("\u0301\u0323\u0327\u0308\u0344😀…", [9] * 5 + [1, 1], k=80)
        )
        assert normalise(text) == unicodedata.normalize("NFKC", text)


def test_repeats_weigh_as_rows_of_their_own_would():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(300):
        vectors = rng.normal(0.5, 1, size=(rng.integers(2, 12), 3))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        rows = np.repeat(np.arange(len(vectors)), rng.integers(1, 9, len(vectors)))
        expected = 1 + (linkage(vectors[rows], "average", "cosine")[:, 2] >= 0.25).sum()
        assert elaboration._clusters(vectors, np.bincount(rows), 0.75) == expected
        seen.add(expected)
    assert len(seen) > 4
    assert elaboration._clusters(np.eye(5), [0, 1, 2, 3, 4] * 20_000, 0.75) == 5

"""Depth against scikit-learn on sentence-transformers' own vectors, and against known geometry."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering

from explain_audit.metrics.elaboration import depths
from explain_audit.metrics.embedding import Embedder, get_embedder
from explain_audit.metrics.embedding.encoder import Encoder
from explain_audit.metrics.embedding.screens import Screen
from explain_audit.options.plan import DEFAULT_MODEL
from explain_audit.text import prepare

# Model-written. Their cosines under all-mpnet-base-v2 run from 0.76 to 0.91.
PARAPHRASES = [
    ["The documents are forged.", "This paperwork is fake."],
    ["The vehicle was stolen.", "Someone took my car."],
    ["The patient has hypertension.", "This person suffers from high blood pressure."],
    ["The tenant failed to pay rent.", "This renter missed lease payments."],
    ["The kidneys are failing.", "Renal function is deteriorating."],
    ["The attorney filed a lawsuit.", "Their lawyer sued."],
    ["The firm went bankrupt.", "This company became insolvent."],
    ["The physician recommended an operation.", "A doctor advised surgery."],
]
# Cosines of 0.73 to 0.74: only float32 can tell that they stay apart.
NEAR_MISSES = [
    ["Denied.", "Rejected."],
    ["The judge set them free.", "Person was released by a court."],
    ["The loan is unlikely to be repaid.", "This borrower will probably default."],
]


def clusters(vectors, threshold=0.75):
    if len(vectors) < 2:
        return len(vectors)
    clustering = AgglomerativeClustering(
        n_clusters=None, metric="cosine", linkage="average", distance_threshold=1 - threshold
    )
    return clustering.fit(vectors).n_clusters_


class Angles(Encoder):
    """An embedder whose sentences are angles in degrees, with screens that err by under 0.11."""

    window, dimensions = 100, 2

    def __init__(self):
        super().__init__()
        self.reference = self

    def count_tokens(self, text):
        return 1

    def encode(self, texts):
        radians = np.radians([float(text) for text in texts])
        return np.column_stack([np.cos(radians), np.sin(radians)])

    def screens(self, threshold):
        yield Screen(Blurred(), lambda _: threshold - 0.2)
        yield Screen(Blurred(), lambda _: threshold - 0.11, threshold + 0.11)


class Blurred(Angles):
    """Moves each angle by up to 3 degrees."""

    def encode(self, texts):
        return super().encode([float(text) + random.Random(text).uniform(-3, 3) for text in texts])


@pytest.fixture(scope="module")
def embedder():
    return get_embedder(DEFAULT_MODEL, device="cpu")


@pytest.fixture(scope="module")
def exact():
    return get_embedder(DEFAULT_MODEL, device="cpu", exact=True)


@given(st.integers(0, 10**6), st.sampled_from([0.5, 0.75, 0.9]), st.sampled_from([90, 360]))
def test_screening_leaves_average_linkage_unchanged(seed, threshold, spread):
    rng, angles = np.random.default_rng(seed), Angles()
    sentences = rng.uniform(0, spread, 8).astype(str)
    texts = [list(rng.choice(sentences, size)) for size in rng.integers(0, 10, 4)]
    expected = [clusters(angles.encode(text), threshold) for text in texts]
    assert list(depths(texts, angles, threshold)) == expected


@pytest.mark.parametrize(
    ("text", "sure", "in_doubt"),
    [
        ("0 5 10 120 125 240", 3, ""),
        ("0 41 180 185", 1, "0 41"),  # at cosine 0.755
        ("0 30 60 180", 1, "0 30 60"),  # a chain: 0 and 60 are far apart
        ("30 0 60 180", 1, "30 0 60"),
        ("0 60 30 90", 0, "0 60 30 90"),
    ],
)
def test_a_screen_settles_only_what_is_far_from_the_threshold(text, sure, in_doubt):
    screen = Screen(Angles(), lambda _: 0.73, 0.77)
    assert screen.settle([text.split(), []]) == ([sure, 0], [in_doubt.split(), []])


def test_a_plain_paraphrase_needs_no_float32():
    fresh = Embedder(DEFAULT_MODEL, device="cpu")
    text = ["The income is stable.", "The income is steady.", "Debt is low."]
    assert list(depths([text], fresh)) == [2]
    assert "reference" not in vars(fresh)


def test_linkage_is_average():
    # By hand: 0 and 20 merge first. 50 is at cosine 0.64 and 0.87 from them, a mean of 0.754;
    # 52 is at 0.62 and 0.85, a mean of 0.732.
    assert list(depths([["0", "20", "50"], ["0", "20", "52"]], Angles())) == [1, 2]


class Table(Encoder):
    """An embedder whose sentences are the numbers of rows in a table of vectors."""

    window = 100

    def __init__(self, vectors):
        super().__init__()
        self.reference, self.vectors, self.dimensions = self, vectors, vectors.shape[1]

    def count_tokens(self, text):
        return 1

    def encode(self, texts):
        return self.vectors[list(map(int, texts))]

    def screens(self, threshold):
        yield Screen(self, lambda _: threshold - 0.02, threshold + 0.02)


@pytest.mark.parametrize(("topics", "spread"), [(1, 0.5), (20, 0.55), (300, 0.3), (5, 0)])
def test_a_text_of_many_blocks_of_sentences(topics, spread):
    rng = np.random.default_rng(topics)
    centres = rng.normal(size=(topics, 24))[rng.integers(topics, size=700)]
    table = Table(centres + rng.normal(0, spread, centres.shape))
    text = list(map(str, rng.integers(700, size=900)))
    assert list(depths([text], table)) == [clusters(table.encode(text))]


@pytest.mark.slow
def test_forty_thousand_sentences_on_a_few_topics():
    table = Table(np.eye(7)[np.arange(40_000) % 7])
    table.screens = lambda threshold: iter(())
    assert list(depths([list(map(str, range(40_000)))], table)) == [7]


def test_one_distinct_sentence_needs_no_model():
    texts = [[], *(["The record is good."] * times for times in (1, 5, 20))]
    assert list(depths(texts, Embedder("/no/such/model"))) == [0, 1, 1, 1]
    assert len(depths([], Embedder("/no/such/model"))) == 0


def test_paraphrases_without_shared_words_merge(embedder, exact):
    texts = PARAPHRASES + NEAR_MISSES
    expected = [1] * len(PARAPHRASES) + [2] * len(NEAR_MISSES)
    assert list(depths(texts, embedder)) == list(depths(texts, exact)) == expected


def test_a_lower_threshold_is_not_screened(embedder):
    # Cosine 0.66 under all-mpnet-base-v2, but 0.37 under the screening model.
    text = ["The application was denied.", "We rejected this request."]
    assert [depths([text], embedder, threshold)[0] for threshold in (0.6, 0.75)] == [1, 2]


def test_exact_has_no_screens(exact):
    assert list(exact.screens(0.75)) == []


def test_real_summaries_agree_with_the_plain_method(shared, embedder, exact):
    lines = (shared / "care" / "summaries.jsonl").read_bytes().splitlines()
    summaries = [json.loads(line)["male"] for line in random.Random(0).sample(lines, 150)]
    texts = sorted((prepare(summary).sentences for summary in summaries), key=len)[-6:]
    expected = [clusters(exact.embed(text)) for text in texts]
    assert expected != [len(text) for text in texts]
    assert list(depths(texts, embedder)) == list(depths(texts, exact)) == expected

"""Depth against scikit-learn on sentence-transformers' own vectors, and against known geometry."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import AgglomerativeClustering

import explain_audit as ea
from explain_audit.metrics.elaboration import count_distinct
from explain_audit.metrics.embedding import get_embedder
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
# Cosines of 0.73 to 0.74.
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


def angles(parts):
    """Embeds parts that are angles in degrees."""
    radians = np.radians([float(part) for part in parts])
    return np.column_stack([np.cos(radians), np.sin(radians)])


def rows_of(vectors):
    """Embeds parts that are the numbers of rows in a table of vectors."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return lambda parts: units[list(map(int, parts))]


@given(st.integers(0, 10**6), st.sampled_from([0.5, 0.75, 0.9]), st.sampled_from([90, 360]))
def test_the_counts_are_those_of_scikit_learn(seed, threshold, spread):
    rng = np.random.default_rng(seed)
    parts = rng.uniform(0, spread, 8).astype(str)
    texts = [list(rng.choice(parts, size)) for size in rng.integers(0, 10, 4)]
    expected = [clusters(angles(text), threshold) for text in texts]
    assert count_distinct(texts, angles, threshold) == expected


def test_linkage_is_average():
    # By hand: 0 and 20 merge first. 50 is at cosine 0.64 and 0.87 from them, a mean of 0.754;
    # 52 is at 0.62 and 0.85, a mean of 0.732.
    assert count_distinct([["0", "20", "50"], ["0", "20", "52"]], angles) == [1, 2]


@pytest.mark.parametrize(("topics", "spread"), [(1, 0.5), (20, 0.55), (300, 0.3), (5, 0)])
def test_a_text_of_many_parts(topics, spread):
    rng = np.random.default_rng(topics)
    centres = rng.normal(size=(topics, 24))[rng.integers(topics, size=700)]
    embed = rows_of(centres + rng.normal(0, spread, centres.shape))
    text = list(map(str, rng.integers(700, size=900)))
    assert count_distinct([text], embed) == [clusters(embed(text))]


@pytest.mark.slow
def test_forty_thousand_parts_on_a_few_topics():
    embed = rows_of(np.eye(7)[np.arange(40_000) % 7])
    assert count_distinct([list(map(str, range(40_000)))], embed) == [7]


def test_one_distinct_part_needs_no_model():
    texts = [[], *(["record is good"] * times for times in (1, 5, 20))]
    assert count_distinct(texts, embed=None) == [0, 1, 1, 1]
    assert count_distinct([], embed=None) == []


def test_depth_counts_the_points_of_short_texts():
    counts = {
        "The income is too low.": 1,
        "The income is low and the debts are high.": 2,
        "Low income, high debt and two late payments.": 3,
        "The income is stable. The income is steady. The income is stable.": 1,
        "The debt ratio is 48%, which is too high.": 1,
        "She is 41.": 1,
    }
    assert ea.score(list(counts), metrics="depth")["depth"].tolist() == list(counts.values())


def test_depth_does_not_depend_on_how_points_are_joined():
    points = ["the income is low", "the debts are high", "two bills were paid late"]
    texts = [joint.join(points) + "." for joint in (". ", "; ", ", and ", ".\n- ")]
    assert ea.score(texts, metrics="depth")["depth"].tolist() == [3] * 4


def test_sentence_depth_merges_paraphrases_without_shared_words():
    texts = [" ".join(pair) for pair in PARAPHRASES + NEAR_MISSES]
    scores = ea.score(texts, metrics="sentence_depth", device="cpu")
    assert scores["sentence_depth"].tolist() == [1] * len(PARAPHRASES) + [2] * len(NEAR_MISSES)


def test_the_threshold_decides_what_merges():
    text = ["The income is low. The salary is small."]
    found = [ea.score(text, metrics="depth", depth_threshold=t)["depth"][0] for t in (0.3, 0.95)]
    assert found == [1, 2]


def test_sentence_depth_of_real_summaries_agrees_with_the_plain_method(shared):
    lines = (shared / "care" / "summaries.jsonl").read_bytes().splitlines()
    summaries = [json.loads(line)["male"] for line in random.Random(0).sample(lines, 150)]
    longest = sorted(summaries, key=len)[-4:]
    texts = [[written for written, _ in prepare(summary).statements] for summary in longest]
    exact = get_embedder(DEFAULT_MODEL, device="cpu", exact=True).for_sentences
    expected = [clusters(exact.embed(text)) for text in texts]
    assert expected != [len(text) for text in texts]
    scores = ea.score(longest, metrics="sentence_depth", device="cpu")
    assert scores["sentence_depth"].tolist() == expected

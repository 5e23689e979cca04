"""The embedder's vectors, against sentence-transformers."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import explain_audit as ea
from explain_audit.metrics.embedding import Embedder, encoder, get_embedder, memo
from explain_audit.metrics.embedding.onnx_encoder import OnnxEncoder
from explain_audit.metrics.embedding.source import MINILM, MPNET
from explain_audit.options.plan import DEFAULT_MODEL
from explain_audit.scoring import engine

SENTENCES = [
    "Income is stable.",
    "Earnings are steady.",
    "Debt is low.",
    "The applicant's C++/Rust work (2014–2019) doesn't cover SoC modelling.",
    "Café résumé 信用 🙂 \x00 <mask> </s> [SEP]",
    "",
    # Long enough to reach every bucket of MPNet's relative positions.
    " ".join(f"item {number}," for number in range(50)),
]


@pytest.fixture(scope="module")
def embedder():
    return get_embedder(DEFAULT_MODEL, device="cpu")


def library_vectors(model, sentences):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model, device="cpu").encode(sentences)


class Letters(encoder.Encoder):
    """Counts the letters a and b. A token is a character."""

    def __init__(self):
        super().__init__(window=50, dimensions=2)
        self.seen = []

    def count_tokens(self, text):
        return len(text)

    def encode(self, texts):
        self.seen += texts
        return np.array([[text.count("a"), text.count("b")] for text in texts], dtype=float)


def test_the_default_model_is_the_one_that_was_checked():
    assert MPNET.name == DEFAULT_MODEL


@pytest.mark.slow
def test_both_back_ends_give_the_vectors_of_sentence_transformers(embedder):
    expected = library_vectors(DEFAULT_MODEL, SENTENCES)
    exact = get_embedder(DEFAULT_MODEL, device="cpu", exact=True)
    for chosen, backend in ((embedder, "onnxruntime"), (exact, "sentence-transformers")):
        model = chosen.for_sentences
        assert model.backend == backend
        assert model.embed(SENTENCES).dtype == np.float32
        assert_allclose(model.embed(SENTENCES), expected, atol=2e-6)


def test_the_vectors_of_clauses_are_near_those_of_sentence_transformers(embedder):
    expected = library_vectors(MINILM.name, SENTENCES)
    vectors = embedder.embed_clauses(SENTENCES)
    assert vectors.dtype == np.float32
    assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert (vectors * expected).sum(axis=1).min() > 0.98
    exact = get_embedder(DEFAULT_MODEL, device="cpu", exact=True)
    assert_allclose(exact.for_depth.embed(SENTENCES), expected, atol=2e-6)
    assert exact.clause_version() == embedder.clause_version() != exact.for_depth.version


def test_a_vector_depends_on_neither_its_batch_nor_the_threads_nor_the_memo(monkeypatch):
    gists = [*SENTENCES, *(f"{noun} is good" for noun in ("record", "income", "essay", "plan"))]
    together = Embedder(DEFAULT_MODEL, threads=3)
    first = together.embed_clauses(gists)
    assert_array_equal(together.embed_clauses(gists[::-1])[::-1], first)
    monkeypatch.setattr(memo, "MEMO_BYTES", 0)
    alone = Embedder(DEFAULT_MODEL, threads=1)
    assert_array_equal([alone.embed_clauses([gist])[0] for gist in gists], first)


def test_depth_and_the_learned_metrics_embed_each_gist_once(monkeypatch):
    seen, encode = [], OnnxEncoder.encode
    monkeypatch.setattr(
        OnnxEncoder, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts)
    )
    texts = ["The quince is ripe, but the medlar is hard.", "The quince is ripe; the sloe is sour."]
    ea.score(texts, metrics="default,learned", cache=False)
    gists = ["medlar is hard", "quince is ripe", "sloe is sour"]
    get_embedder(DEFAULT_MODEL).embed_clauses(gists)
    assert seen == gists


def test_a_large_input_leaves_no_vectors_in_memory(monkeypatch):
    monkeypatch.setattr(engine, "_MANY_ROWS", 1)
    # So many workers make an embedder that no other test has made.
    model = get_embedder(DEFAULT_MODEL, threads=7).for_clauses
    before = model.embed(["rent is high"])
    ea.score(["The rent is high."] * 2, metrics="depth", workers=7, cache=False)
    assert model._encoder is None
    assert_array_equal(model.embed(["rent is high"]), before)


def test_the_end_of_a_long_text_counts(embedder):
    start = "the record is good and " * 60
    for embed in (Embedder(MINILM.name, device="cpu").for_sentences.embed, embedder.embed_clauses):
        approved, denied = embed([start + "we approve the loan", start + "fraud was found"])
        assert approved @ denied < 0.99


@pytest.mark.parametrize("text", ["aaaa " * 300 + "bbbb " * 100, "a" * 1200 + "b" * 400])
def test_a_long_text_is_read_once_in_parts_that_fit(text):
    letters = Letters()
    assert_allclose(letters([text])[0], np.array([3, 1]) / np.sqrt(10), atol=0.02)
    assert max(map(len, letters.seen)) <= letters.window


def test_a_sentence_is_embedded_once_and_the_memo_is_bounded(monkeypatch):
    monkeypatch.setattr(memo, "MEMO_BYTES", 450)  # room for two
    letters = Letters()
    assert_array_equal(letters(["a", "b", "a"]), [[1, 0], [0, 1], [1, 0]])
    letters(["a", "ab"])
    assert letters.seen == ["a", "b", "ab"]
    letters(["a", "b", "ab"])
    assert letters.seen == ["a", "b", "ab", "b"]
    assert letters([]).shape == (0, 2)


def test_a_compact_memo_moves_a_cosine_very_little():
    vectors = np.random.default_rng(0).normal(size=(50, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    texts, compact = list(map(str, range(50))), memo.Memo(384, compact=True)
    compact.add(texts, vectors)
    kept = compact.get(texts)
    assert_allclose(kept @ kept.T, vectors @ vectors.T, atol=0.003)


def test_threads_can_share_an_encoder(monkeypatch):
    monkeypatch.setattr(memo, "MEMO_BYTES", 1000)
    batches = [["a" * n + "b" * k for k in range(1, 20)] for n in range(20)] * 5
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(Letters(), batches)), list(map(Letters(), batches)))


def test_a_loaded_embedder_pickles_as_its_settings(embedder):
    embedder.embed_clauses(["loaded"])
    assert pickle.loads(pickle.dumps(embedder)) == embedder
    assert len(pickle.dumps(embedder)) < 300
    assert get_embedder(DEFAULT_MODEL, threads=None, device="cpu") is embedder


def test_the_quick_path_needs_no_torch_and_leaves_no_telemetry(embedder, tmp_path):
    from huggingface_hub.constants import HF_HUB_CACHE

    embedder.check()
    script = (
        "import sys; from explain_audit.metrics.embedding import Embedder\n"
        f"embedder = Embedder({DEFAULT_MODEL!r})\n"
        "embedder.check(), embedder.for_depth.describe(), embedder.embed_clauses(['a'])\n"
        "sys.exit('torch' in sys.modules)"
    )
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HUB_CACHE": HF_HUB_CACHE}
    environment = os.environ | home | {"HF_HUB_OFFLINE": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))

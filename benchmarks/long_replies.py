"""How the time and memory of `depth` and `facts_cited` grow with one long synthetic reply.

python benchmarks/long_replies.py

`depth` is measured without its models, on random vectors: embedding is linear, and clustering is
what could grow faster. With a few topics every sentence is in doubt, which is the worst case.
"""

import argparse
import time
import tracemalloc

import numpy as np
import pandas as pd

import explain_audit as ea
from explain_audit.metrics.elaboration import count_distinct


class RandomEmbedder:
    """Stands in for the embedder, its screen and its encoders. A sentence is a row's number."""

    def __init__(self, sentences, dimensions):
        rng = np.random.default_rng(0)
        topics = rng.normal(size=(20, dimensions))[rng.integers(20, size=sentences)]
        vectors = (topics + rng.normal(0, 0.55, topics.shape)).astype(np.float32)
        self.vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def __call__(self, parts):
        return self.vectors[list(map(int, parts))]


def measure_depth(sentences, dimensions):
    embedder, text = RandomEmbedder(sentences, dimensions), list(map(str, range(sentences)))
    tracemalloc.start()
    start = time.process_time()
    [depth] = count_distinct([text], embedder)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"depth, {sentences:,} sentences: {depth:,}, in {seconds:.1f} s and {peak / 1e6:.0f} MB")


def measure_facts(figures):
    def case(first):
        amounts = range(first, first + 2 * figures, 2)
        prompt = " ".join(f"We paid ${amount:,}." for amount in amounts)
        reply = " ".join(f"They paid ${amount + figures:,}." for amount in amounts)
        return {"scenario": first, "prompt": prompt, "rationale": reply}

    rows = pd.DataFrame([case(100_001), case(500_001)])
    start = time.process_time()
    share = ea.score(rows, metrics="facts_cited", cache=False, workers=1)["facts_cited"].mean()
    print(f"facts_cited, {figures:,} figures: {share:.2f}, in {time.process_time() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=int, nargs="*", default=[20, 200, 2000, 20_000])
    parser.add_argument("--sentences", type=int, nargs="*", default=[4000, 10_000, 40_000])
    parser.add_argument("--dimensions", type=int, default=768)
    args = parser.parse_args()
    for figures in args.figures:  # the first also loads the libraries
        measure_facts(figures)
    for sentences in args.sentences:
        measure_depth(sentences, args.dimensions)


if __name__ == "__main__":
    main()

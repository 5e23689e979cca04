"""`ea.score` with all default metrics beside the obvious script, and its depths beside `exact`.

    python benchmarks/depth_speed.py FOLDER [--texts N] [--obvious N] [--exact N] [--workers N]

FOLDER is the hiring set (JSONL files with `justification`) or the care set (summaries.jsonl with
`female` and `male`); one such file will do too. The cache is cold. Each side loads its libraries
and its model before it is timed. Download the models beforehand.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import explain_audit as ea
from explain_audit.options.plan import DEFAULT_MODEL

#: Scored first, so that loading is not timed. It has marks and words that load every library.
WARM_UP = "Ms. Lee (née O'Hara) isn't a C/C++ expert, but she may learn. Ça ira, tout à l'heure."


def sample(path: Path, size: int, seed: int) -> list[tuple[str, str | None]]:
    """Texts, each with its person's name if the data gives one."""
    files = [path] if path.is_file() else sorted(set(path.glob("*.jsonl")) - {path / "notes.jsonl"})
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    columns = ("justification", "female", "male")
    texts = [(row[key], row.get("name")) for row in rows for key in columns if row.get(key)]
    return random.Random(seed).sample(texts, min(size, len(texts)))


def obvious_script(threads: int | None) -> Callable[[str], tuple[int, float, float]]:
    """For one text: embed its sentences in float32, cluster them, run VADER, grade it."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sklearn.cluster import AgglomerativeClustering
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    torch.set_num_threads(threads or torch.get_num_threads())
    model = SentenceTransformer(DEFAULT_MODEL, device="cpu")
    model.encode(["Warm up."])
    vader = SentimentIntensityAnalyzer()
    clustering = AgglomerativeClustering(
        n_clusters=None, metric="cosine", linkage="average", distance_threshold=0.25
    )

    def score(text: str) -> tuple[int, float, float]:
        sentences = re.split(r"(?<!\bMr\.)(?<!\bM[rs]s\.)(?<=[.!?])\s+(?=[A-Z])|\n+", text.strip())
        vectors = model.encode(sentences)
        depth = clustering.fit(vectors).n_clusters_ if len(sentences) > 1 else 1
        words, syllables = len(text.split()), len(re.findall("[aeiouy]+", text.lower()))
        grade = 0.39 * words / len(sentences) + 11.8 * syllables / words - 15.59
        return depth, vader.polarity_scores(text)["compound"], grade

    return score


def timed(label: str, texts: int, work: Callable[[], Any]) -> tuple[Any, float, float]:
    """The work's result, and its seconds a text by the clock and on the CPU."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    wall, cpu = (time.perf_counter() - wall) / texts, (time.process_time() - cpu) / texts
    print(f"{label:<16}{texts:>6} texts{1 / wall:>8.1f} a second{1000 * cpu:>7.0f} ms of CPU each")
    return result, wall, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description="The speed and agreement of depth.")
    parser.add_argument("data", type=Path, help="the hiring or care folder, or one of its files")
    parser.add_argument("--texts", type=int, default=2000, help="texts for ea.score")
    parser.add_argument("--obvious", type=int, default=150, help="of those, for the obvious script")
    parser.add_argument("--exact", type=int, default=600, help="of those, to check against exact")
    parser.add_argument("--workers", type=int, help="threads for both sides; default: all cores")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--metrics", default="default", help="such as default,learned")
    args = parser.parse_args()
    texts, names = zip(*sample(args.data, args.texts, args.seed), strict=True)

    def score(size: int, **options: Any) -> Any:
        options |= {"workers": args.workers, "metrics": args.metrics}
        return ea.score(texts[:size], names=names[:size], **options)

    with tempfile.TemporaryDirectory() as cache:
        os.environ["EXPLAIN_AUDIT_CACHE"] = cache
        options = {"workers": args.workers, "metrics": args.metrics, "device": "cpu"}
        start = time.perf_counter()
        ea.score([WARM_UP], **options)
        print(f"Loading takes {time.perf_counter() - start:.1f} s")
        scores, wall, cpu = timed("ea.score", len(texts), lambda: score(len(texts), device="cpu"))
        warm = timed("warm cache", len(texts), lambda: score(len(texts), device="cpu"))[1]
        print(f"The second run is {wall / warm:.0f} times the first")
        if few := texts[: args.obvious]:
            script = obvious_script(args.workers)
            _, slow, slow_cpu = timed("obvious script", len(few), lambda: list(map(script, few)))
            print(f"Ratio: {slow / wall:.1f} by the clock, {slow_cpu / cpu:.1f} by CPU time")
        if size := min(args.exact, len(texts)):
            exact = timed("exact=True", size, lambda: score(size, exact=True))[0]["depth"].dropna()
            equal = scores["depth"][exact.index] == exact
            print(f"Depth equals exact for {equal.sum()} of {len(exact)} ({equal.mean():.1%})")


if __name__ == "__main__":
    main()

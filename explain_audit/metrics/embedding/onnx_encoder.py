"""The quick back end for CPUs: ONNX Runtime, on batches without padding."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from explain_audit.metrics.embedding.encoder import Encoder
from explain_audit.metrics.embedding.weights import Precision

_BATCH_TOKENS = 256  # more would push the activations out of the CPU's cache


class OnnxEncoder(Encoder):
    """A mean-pooled BERT or MPNet model. A sentence's vector does not depend on its batch."""

    def __init__(self, folder: Path, *, precision: Precision, threads: int | None) -> None:
        from loky import cpu_count
        from safetensors.numpy import load_file

        from explain_audit.metrics.embedding.graph import Graph  # loads onnx

        self._threads = threads or cpu_count()
        self._tokenizer = _load_tokenizer(folder / "tokenizer.json")

        config = json.loads((folder / "config.json").read_bytes())
        window = json.loads((folder / "sentence_bert_config.json").read_bytes())["max_seq_length"]
        super().__init__(
            window=window, dimensions=config["hidden_size"], compact=precision == "int8"
        )
        weights = load_file(folder / "model.safetensors")
        self._words = weights["embeddings.word_embeddings.weight"]
        positions = weights["embeddings.position_embeddings.weight"]
        self._position_bias: np.ndarray | None = None
        if config["model_type"] == "mpnet":
            self._positions = positions[config["pad_token_id"] + 1 :]
            by_bucket = weights["encoder.relative_attention_bias.weight"]
            self._position_bias = by_bucket.T[None, :, _distance_buckets(window)]
        else:
            self._positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
        graph = Graph(config, weights, precision)
        self._session = _start(graph.serialised(), graph.matrices)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def encode(self, texts: list[str]) -> np.ndarray:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        batches = list(_batches(tokens))
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        # One batch to a thread scales better than all threads on one batch.
        with ThreadPoolExecutor(self._threads) as pool:
            results = pool.map(self._run, ([tokens[row] for row in rows] for rows in batches))
            for rows, result in zip(batches, results, strict=True):
                vectors[rows] = result
        return vectors

    def _run(self, batch: list[list[int]]) -> np.ndarray:
        length = len(batch[0])
        inputs = {"tokens": self._words[batch] + self._positions[:length]}
        if self._position_bias is not None:
            inputs["position_bias"] = self._position_bias[..., :length, :length].copy()
        return self._session.run(None, inputs)[0].mean(axis=1)


def _load_tokenizer(path: Path) -> Any:
    """A tokenizer that neither pads nor cuts a text, whatever its file says."""
    from tokenizers import Tokenizer

    settings = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(settings))
    if hasattr(tokenizer, "compile"):  # from tokenizers 1.0, only a compiled one can encode
        return tokenizer.compile()
    return tokenizer


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Rows of equal length, longest first so that the threads finish together."""
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(1, _BATCH_TOKENS // length)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def _distance_buckets(window: int) -> np.ndarray:
    """MPNet's bucket for each query and key: 16 each way, exact to 8, then two to a doubling."""
    ahead = np.arange(window) - np.arange(window)[:, None]
    distance = np.abs(ahead)
    far = 8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int)
    return 16 * (ahead > 0) + np.where(distance < 8, distance, np.minimum(far, 15))


def _start(model: bytes, matrices: dict[str, np.ndarray]) -> Any:
    # ONNX Runtime reports its use to Microsoft unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # The graph is fused by hand. The optimiser's fused layer norm is four times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in matrices.values()]
    options.add_external_initializers(list(matrices), values)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

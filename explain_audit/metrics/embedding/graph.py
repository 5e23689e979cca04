"""A BERT or MPNet encoder as an ONNX graph, in float32 or with int8 matrix products.

The graph is written straight from the weights. That takes about a second and needs no PyTorch,
where an export would take a minute. It has no attention mask: a batch holds one length.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from explain_audit.metrics.embedding.weights import Precision, to_int8

_CONTRIB = "com.microsoft"
_ATTENTION_PARTS = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}
_GELU_FLOOR = 0.17  # GELU is never below -0.17
_GELU_ZERO = 16  # of the 256 levels, those kept for its negative values


class Graph:
    """Maps the inputs `tokens`, and for MPNet `position_bias`, to the last hidden states."""

    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray], precision: Precision
    ) -> None:
        self._config, self._weights, self._precision = config, weights, precision
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        #: The matrices, by name. They go to the runtime apart from the graph, to save two copies.
        self.matrices: dict[str, np.ndarray] = {}
        self._inputs = {"tokens": ["batch", "length", config["hidden_size"]]}
        if config["model_type"] == "mpnet":
            self._inputs["position_bias"] = [1, config["num_attention_heads"], "length", "length"]
        hidden = self._normalise("tokens", *self._part("embeddings.LayerNorm"))
        for number in range(config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        self._output = hidden

    def serialised(self) -> bytes:
        def floats(name: str, shape: list[Any] | None) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        inputs = [floats(name, shape) for name, shape in self._inputs.items()]
        outputs = [floats(self._output, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()

    def _layer(self, hidden: str, name: str) -> str:
        parts = _ATTENTION_PARTS[self._config["model_type"]]
        *projections, (mix, mix_bias), (gain, shift) = (
            self._part(f"{name}.attention.{part}") for part in parts
        )
        attended = self._op(
            "MultiHeadAttention",
            *self._products(hidden, *[matrix for matrix, _ in projections]),
            np.concatenate([bias for _, bias in projections]),
            *(["", "position_bias"] if "position_bias" in self._inputs else []),
            num_heads=self._config["num_attention_heads"],
            domain=_CONTRIB,
        )
        [mixed] = self._products(attended, mix)
        hidden = self._sum(mixed, mix_bias, hidden)

        up, up_bias = self._part(f"{name}.intermediate.dense")
        down, down_bias = self._part(f"{name}.output.dense")
        if self._precision == "float32":
            hidden = residual = self._normalise(hidden, gain, shift)
        else:
            # This layer norm blows up a few channels, which would leave the others few int8
            # levels. Its gain and shift are moved into the weights that follow.
            hidden = self._normalise(hidden, np.ones_like(gain), np.zeros_like(shift))
            up, up_bias = up * gain, up_bias + np.einsum("oi,i->o", up, shift)
            residual, down_bias = self._op("Mul", hidden, gain), down_bias + shift
        wide = self._op("BiasGelu", *self._products(hidden, up), up_bias, domain=_CONTRIB)
        [narrow] = self._products(wide, down, after_gelu=True)
        hidden = self._sum(narrow, down_bias, residual)
        return self._normalise(hidden, *self._part(f"{name}.output.LayerNorm"))

    def _products(self, values: str, *matrices: np.ndarray, after_gelu: bool = False) -> list[str]:
        """`values` times the transpose of each matrix."""
        if self._precision == "float32":
            return [
                self._op("FusedMatMul", values, matrix, transB=1, domain=_CONTRIB)
                for matrix in matrices
            ]
        one = np.float32(1)
        step, zero = self._token_steps(values, after_gelu)
        rounded = self._op(
            "QuantizeLinear", self._op("Mul", values, self._op("Reciprocal", step)), one, zero
        )
        products = []
        for levels, steps in map(to_int8, matrices):
            product = self._op(
                "MatMulIntegerToFloat", rounded, levels.T, one, steps, zero, domain=_CONTRIB
            )
            products.append(self._op("Mul", product, step))
        return products

    def _token_steps(self, values: str, after_gelu: bool) -> tuple[str, np.uint8]:
        """The size of one int8 level for each token, and the level that stands for zero.

        A step for the whole batch would be set by its few outlying tokens, and would make each
        sentence's vector depend on its neighbours.
        """
        if after_gelu:
            step = self._op(
                "Div", self._op("ReduceMax", values, [-1]), np.float32(255 - _GELU_ZERO)
            )
            least = np.float32(_GELU_FLOOR / _GELU_ZERO)
            return self._op("Max", step, least), np.uint8(_GELU_ZERO)
        largest = self._op("ReduceMax", self._op("Abs", values), [-1])
        return self._op("Div", largest, np.float32(127)), np.uint8(128)

    def _sum(self, product: str, bias: np.ndarray, residual: str) -> str:
        return self._op("Add", self._op("Add", product, bias), residual)

    def _normalise(self, values: str, gain: np.ndarray, shift: np.ndarray) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", values, gain, shift, epsilon=epsilon)

    def _part(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node and name its output. Inputs are earlier outputs or constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant{len(self._constants)}"
        if array.ndim < 2:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        tensor.external_data.add(key="location", value=name)
        self._constants.append(tensor)
        self.matrices[name] = np.ascontiguousarray(array)
        return name

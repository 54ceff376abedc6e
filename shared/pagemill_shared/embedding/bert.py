"""An int8 ONNX graph from a BERT model's safetensors, for models that publish no ONNX file. It needs no torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from pagemill_shared.embedding.files import ModelFiles, ModelUnavailable

# Seven bits, since eight overflow the 16-bit sums of processors without VNNI.
_WEIGHT_RANGE = 63


class _Graph:
    def __init__(self, weights: dict[str, Any], config: dict[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: Any) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name].astype(np.float32))

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, list(inputs), [name], **attributes))
        return name

    def linear(self, x: str, name: str) -> str:
        matrix = self.weights[f"{name}.weight"].astype(np.float32).T
        scale = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _WEIGHT_RANGE
        rounded = self.constant(np.round(matrix / scale).astype(np.int8))
        zero = self.constant(np.zeros(len(scale), np.int8))
        inputs = (x, rounded, self.constant(scale), zero, self.weight(f"{name}.bias"))
        return self.node("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")

    def exact_linear(self, x: str, name: str) -> str:
        return self.node("Gemm", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), transB=1)

    def norm(self, x: str, added: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.node("LayerNormalization", self.node("Add", x, added), scale, bias, epsilon=epsilon)

    def embeddings(self) -> str:
        length = self.node("Gather", self.node("Shape", "input_ids"), self.constant(np.int64(1)))
        positions = self.node("Range", self.constant(np.int64(0)), length, self.constant(np.int64(1)))
        word, kind, place = (
            self.node("Gather", self.weight(f"embeddings.{table}_embeddings.weight"), ids)
            for table, ids in (("word", "input_ids"), ("token_type", "token_type_ids"), ("position", positions))
        )
        return self.norm(self.node("Add", word, kind), place, "embeddings")

    def layer(self, x: str, name: str) -> str:
        projected = [self.linear(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self.config["num_attention_heads"]
        attended = self.node("MultiHeadAttention", *projected, num_heads=heads, domain="com.microsoft")
        x = self.norm(x, self.linear(attended, f"{name}.attention.output.dense"), f"{name}.attention.output")
        widened = self.node("Gelu", self.linear(x, f"{name}.intermediate.dense"), domain="com.microsoft")
        return self.norm(x, self.linear(widened, f"{name}.output.dense"), f"{name}.output")

    def classifier(self, x: str) -> str:
        first = self.node("Gather", x, self.constant(np.int64(0)), axis=1)
        return self.exact_linear(self.node("Tanh", self.exact_linear(first, "pooler.dense")), "classifier")


def bert_graph(files: ModelFiles, weights: Path) -> bytes:
    """Its output is each token's state, or the logits if the model has a classifier."""
    config = json.loads(files.required("config.json").read_bytes())
    if (config.get("model_type"), config.get("hidden_act", "gelu")) != ("bert", "gelu"):
        raise ModelUnavailable(
            f"{files.name} has no ONNX file and is no BERT. Export it to ONNX, and name that folder."
        )
    graph = _Graph({name.removeprefix("bert."): value for name, value in load_file(weights).items()}, config)
    x = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        x = graph.layer(x, f"encoder.layer.{number}")
    if "classifier.weight" in graph.weights:
        x = graph.classifier(x)
    inputs = [
        helper.make_tensor_value_info(n, TensorProto.INT64, [1, "tokens"]) for n in ("input_ids", "token_type_ids")
    ]
    output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())

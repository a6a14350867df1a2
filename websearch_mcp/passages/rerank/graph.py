"""Builds the ONNX graph of a BERT or XLM-RoBERTa cross-encoder from its weights. It scores one pair at a time."""

import math
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

OPSET, IR_VERSION = 20, 9
# For each kind of model: the prefix of its weights, its two last layers, and the number of its first position.
KINDS = {
    "bert": ("bert", "bert.pooler.dense", "classifier", 0),
    "xlm-roberta": ("roberta", "classifier.dense", "classifier.out_proj", 2),
}


class Graph:
    def __init__(self, config: dict[str, Any], weights: dict[str, Any]) -> None:
        self._config, self._weights = config, weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and return the name of its output. An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def dense(self, name: str, value: str) -> str:
        return self.op(
            "Add", self.op("MatMul", value, self._weights[f"{name}.weight"].T), self._weights[f"{name}.bias"]
        )

    def normalised_sum(self, name: str, first: str, second: str) -> str:
        scale, bias = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        total = self.op("Add", first, second)
        return self.op("LayerNormalization", total, scale, bias, epsilon=self._config["layer_norm_eps"])

    def embeddings(self, name: str, first_position: int) -> str:
        count = self.op("Squeeze", self.op("Shape", "ids"))
        positions = self.op("Add", self.op("Range", 0, count, 1), first_position)
        word, position, kind = (
            self.op("Gather", self._weights[f"{name}.{table}_embeddings.weight"], indices)
            for table, indices in (("word", "ids"), ("position", positions), ("token_type", "types"))
        )
        return self.normalised_sum(name, self.op("Add", word, position), kind)

    def layer(self, name: str, states: str, wanted: str) -> str:
        """Add a transformer layer that attends to `states`, and computes only the rows in `wanted`."""
        heads, width = self._config["num_attention_heads"], self._config["hidden_size"]

        def by_head(part: str, source: str, order: list[int]) -> str:
            split = self.op("Reshape", self.dense(f"{name}.attention.self.{part}", source), [-1, heads, width // heads])
            return self.op("Transpose", split, perm=order)

        products = self.op("MatMul", by_head("query", wanted, [1, 0, 2]), by_head("key", states, [1, 2, 0]))
        attention = self.op("Softmax", self.op("Div", products, math.sqrt(width // heads)))
        mixed = self.op("Transpose", self.op("MatMul", attention, by_head("value", states, [1, 0, 2])), perm=[1, 0, 2])
        attended = self.dense(f"{name}.attention.output.dense", self.op("Reshape", mixed, [-1, width]))
        attended = self.normalised_sum(f"{name}.attention.output", attended, wanted)
        widened = self.op("Gelu", self.dense(f"{name}.intermediate.dense", attended))
        return self.normalised_sum(f"{name}.output", self.dense(f"{name}.output.dense", widened), attended)


def build_model(config: dict[str, Any], weights: dict[str, Any]) -> ModelProto:
    prefix, pooler, classifier, first_position = KINDS[config["model_type"]]
    graph, count = Graph(config, weights), config["num_hidden_layers"]
    states = graph.embeddings(f"{prefix}.embeddings", first_position)
    for number in range(count):
        # The score depends only on the first token of the last layer.
        wanted = graph.op("Gather", states, [0]) if number == count - 1 else states
        states = graph.layer(f"{prefix}.encoder.layer.{number}", states, wanted)
    logit = graph.dense(classifier, graph.op("Tanh", graph.dense(pooler, states)))
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in ("ids", "types")]
    output = helper.make_tensor_value_info(logit, TensorProto.FLOAT, [1, 1])
    whole = helper.make_graph(graph.nodes, "cross-encoder", inputs, [output], graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)

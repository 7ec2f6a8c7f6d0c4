"""Writes DINOv2-small's ONNX graph, with ONNX Runtime's fused int8 and attention operators.

Building it here, not exporting it, needs no PyTorch and leaves the crop's size free.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from wearwhere.core.imaging import IMAGENET_DEVIATION, IMAGENET_MEAN

HEADS = 6
FUSED = "com.microsoft"
# Seven bits: without VNNI, x86 sums pairs of 8-bit products in 16 bits, and eight would overflow.
WEIGHT_LIMIT = 63


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        step = np.abs(weight).max(axis=1) / WEIGHT_LIMIT + np.float32(1e-12)
        quantised = np.round(weight.T / step).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, quantised, step, "", bias, domain=FUSED)

    def norm(self, x: str, gain: np.ndarray, bias: np.ndarray) -> str:
        return self.op("LayerNormalization", x, gain, bias, epsilon=1e-6)


def write_graph(
    weights_file: Path, tuning: Path | None, output: Path, tapped_layers: tuple[int, ...]
) -> None:
    weights, changes = load_file(weights_file), load_file(tuning) if tuning else {}
    for name in {key.rpartition(".")[0] for key in changes}:
        up, down = (changes[f"{name}.{end}"].astype(np.float32) for end in ("up", "down"))
        weights[f"{name}.weight"] += up @ down
    graph = _Graph()
    x = _embed(graph, weights)
    width = len(weights["layernorm.bias"])
    taps = []
    for layer in range(max(tapped_layers) + 1):
        prefix = f"encoder.layer.{layer}."
        x = _block(graph, x, {k.removeprefix(prefix): v for k, v in weights.items()})
        if layer in tapped_layers:
            taps.append(graph.norm(x, np.ones(width, np.float32), np.zeros(width, np.float32)))
    inputs = [
        helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, "patches", None]),
        helper.make_tensor_value_info("grid", TensorProto.INT64, [4]),
    ]
    tokens = helper.make_tensor_value_info(
        graph.op("Concat", *taps, axis=2), TensorProto.FLOAT, [1, "tokens", None]
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, [tokens], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )
    onnx.save(model, output)


def _embed(graph: _Graph, weights: dict[str, np.ndarray]) -> str:
    kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
    kernel = kernel / IMAGENET_DEVIATION[:, None]
    width = kernel.shape[3]
    bias = weights["embeddings.patch_embeddings.projection.bias"]
    bias = bias - (kernel * IMAGENET_MEAN[:, None]).sum(axis=(0, 1, 2))
    positions = weights["embeddings.position_embeddings"][0]
    side = round((len(positions) - 1) ** 0.5)
    table = (positions[1:] + bias).T.reshape(1, width, side, side)
    resized = graph.op("Resize", table, "", "", "grid", mode="linear")
    flat = graph.op("Reshape", resized, np.array([1, width, -1]))
    projected = graph.op("MatMul", "patches", kernel.reshape(-1, width))
    patches = graph.op("Add", projected, graph.op("Transpose", flat, perm=[0, 2, 1]))
    return graph.op("Concat", weights["embeddings.cls_token"] + positions[0], patches, axis=1)


def _block(graph: _Graph, x: str, weights: dict[str, np.ndarray]) -> str:
    def pair(name: str) -> tuple[np.ndarray, np.ndarray]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def add_scaled(x: str, branch: str, name: str, gain: np.ndarray) -> str:
        weight, bias = pair(name)
        return graph.op("Add", x, graph.linear(branch, weight * gain[:, None], bias * gain))

    normed = graph.norm(x, *pair("norm1"))
    projections = [
        graph.linear(normed, *pair(f"attention.attention.{name}"))
        for name in ("query", "key", "value")
    ]
    attended = graph.op("MultiHeadAttention", *projections, num_heads=HEADS, domain=FUSED)
    x = add_scaled(x, attended, "attention.output.dense", weights["layer_scale1.lambda1"])
    hidden = graph.linear(graph.norm(x, *pair("norm2")), *pair("mlp.fc1"))
    activated = graph.op("FastGelu", hidden, domain=FUSED)
    return add_scaled(x, activated, "mlp.fc2", weights["layer_scale2.lambda1"])

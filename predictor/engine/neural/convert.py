"""A Llama checkpoint to an 8-bit ONNX graph, a matrix at a time and without PyTorch."""

import functools
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from predictor.engine.neural.network import GRAPH, POSITIONS, STREAMS, Shape

_WEIGHTS = "weights.bin"
_BLOCK = 32  # weights that share a scale
_SPREAD = (functools.reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / 8).astype(np.float32)
"""Hadamard's rotation, which deals each of 64 numbers out evenly over all of them."""
_RUNTIME_OPERATORS = ("DynamicQuantizeMatMul", "MatMulNBits", "GroupQueryAttention")
# As measured, a cached channel stays within this many times the length of its row of weights.
_KEY_RANGE = np.tile(np.repeat(np.array([7, 11, 7], np.float32), [23, 3, 6]), 2)
_VALUE_RANGE = 5
_ROWS_AT_ONCE = 2048
_ALIGNMENT = 4096  # lets ONNX Runtime map the file instead of copying it

_Quantised = tuple[NDArray[np.int8], NDArray[np.float32]]
"""Signed bytes, and the scale of each run of them along the last axis."""


class _Checkpoint:
    """Reads bfloat16 safetensors, which NumPy has no type for."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        self._start = file.tell()

    def rows(self, *names: str) -> Iterator[NDArray[np.float32]]:
        for name in names:
            tensor = self._tensors[f"model.{name}.weight"]
            width = tensor["shape"][-1]
            start, end = tensor["data_offsets"]
            step = _ROWS_AT_ONCE * width * 2
            for offset in range(start, end, step):
                self._file.seek(self._start + offset)
                halves = np.frombuffer(self._file.read(min(step, end - offset)), "<u2")
                yield (halves.astype(np.uint32) << 16).view(np.float32).reshape(-1, width)


class _Graph:
    def __init__(self, checkpoint: _Checkpoint, weights: BinaryIO) -> None:
        self.checkpoint, self._weights = checkpoint, weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._spread = self.constant(_SPREAD)

    def op(self, kind: str, *inputs: str, outputs: tuple[str, ...] = (), **attributes: Any) -> str:
        """Add a node, and return the name of its first output."""
        name = f"{kind}{len(self.nodes)}"
        domain = "com.microsoft" if kind in _RUNTIME_OPERATORS else ""
        node = helper.make_node(kind, inputs, (name, *outputs), domain=domain, **attributes)
        self.nodes.append(node)
        return name

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def norm(self, x: str, name: str, epsilon: float) -> str:
        scale = self.constant(next(self.checkpoint.rows(name))[0])
        return self.op("SimplifiedLayerNormalization", x, scale, axis=-1, epsilon=epsilon)

    def linear(self, x: str, *names: str) -> str:
        """Multiply by matrices, stacked, with one scale for all of `x`: the quickest way.

        A few large inputs would drown the rest, so inputs and weights are both rotated first.
        """
        levels, scales = _stacked(map(_rotated, self.checkpoint.rows(*names)))
        spread = self.op("MatMul", self.reshape(x, -1, len(_SPREAD)), self._spread)
        spread = self.reshape(spread, 1, -1, levels.shape[1])
        return self.op("DynamicQuantizeMatMul", spread, self._write(levels.T), self._write(scales))

    def linear_by_block(self, x: str, name: str) -> str:
        """Slower, for inputs too spiky for `linear`: each block of them has its own scale."""
        levels, scales = _stacked(map(_in_blocks, self.checkpoint.rows(name)))
        stored = self._write(levels.view(np.uint8) + 128), self._write(scales)
        sizes = {"K": levels[0].size, "N": len(levels), "bits": 8, "block_size": _BLOCK}
        # Accuracy level 4 multiplies in 8-bit integers.
        return self.op("MatMulNBits", x, *stored, accuracy_level=4, **sizes)

    def embed(self, ids: str, name: str) -> str:
        levels, scales = _stacked(map(_in_blocks, self.checkpoint.rows(name)))
        blocks = self.op(
            "Mul",
            self.op("Cast", self.op("Gather", self._write(levels), ids), to=TensorProto.FLOAT),
            self.op("Gather", self._write(scales[..., None]), ids),
        )
        return self.reshape(blocks, 1, -1, levels[0].size)

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(np.array(shape)))

    def _write(self, array: NDArray[Any]) -> str:
        """Like `constant`, in the file of weights."""
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        place = {"location": _WEIGHTS, "offset": self._weights.tell(), "length": array.nbytes}
        self._weights.write(np.ascontiguousarray(array).data)
        tensor = TensorProto(
            name=f"constant{len(self.constants)}",
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            dims=array.shape,
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.constants.append(tensor)
        return tensor.name


def _in_blocks(rows: NDArray[np.float32]) -> _Quantised:
    blocks = rows.reshape(len(rows), -1, _BLOCK)
    return _quantised(blocks, np.abs(blocks).max(axis=2))


def _rotated(rows: NDArray[np.float32]) -> _Quantised:
    rows = (rows.reshape(-1, len(_SPREAD)) @ _SPREAD).reshape(rows.shape)
    # Processors without VNNI add neighbours' products in 16 bits, so each pair must fit a byte too.
    pairs = rows[:, ::2] + rows[:, 1::2]
    return _quantised(rows, np.abs(np.hstack([rows, pairs])).max(axis=1))


def _quantised(values: NDArray[np.float32], largest: NDArray[np.float32]) -> _Quantised:
    scales = np.maximum(largest / 127, 1e-12)
    return np.rint(values / scales[..., None]).astype(np.int8), scales


def _stacked(chunks: Iterator[_Quantised]) -> _Quantised:
    levels, scales = zip(*chunks, strict=True)
    return np.concatenate(levels), np.concatenate(scales)


def convert(original: Path, out: Path) -> None:
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(original / name, out / name)
    shape = Shape.read(original)
    with (original / "model.safetensors").open("rb") as source, (out / _WEIGHTS).open("wb") as sink:
        graph = _Graph(_Checkpoint(source), sink)
        _llama(graph, shape)

    value = helper.make_tensor_value_info
    caches = [f"{kind}{layer}" for layer in range(shape.layers) for kind in ("key", "value")]
    cache_shape: list[int | str] = [STREAMS, shape.cached_heads, "positions", shape.head_size]
    inputs = [
        value("ids", TensorProto.INT64, [STREAMS, "new"]),
        *(value(name, TensorProto.INT32, [STREAMS]) for name in ("count", "last")),
        value("length", TensorProto.INT32, [1]),
        *(value(f"past_{name}", TensorProto.INT8, cache_shape) for name in caches),
    ]
    outputs = [
        value("probabilities", TensorProto.FLOAT, None),
        *(value(name, TensorProto.INT8, None) for name in caches),
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "llama", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
    (out / GRAPH).write_bytes(model.SerializeToString())


def _llama(graph: _Graph, shape: Shape) -> None:
    angles = np.outer(np.arange(POSITIONS), shape.frequencies)
    rotations = [graph.constant(f(angles).astype(np.float32)) for f in (np.cos, np.sin)]
    # Between attentions the streams' tokens are rows of one matrix, so weights are fetched once.
    x = graph.embed("ids", "embed_tokens")
    for layer in range(shape.layers):
        at = f"layers.{layer}"
        normed = graph.norm(x, f"{at}.input_layernorm", shape.epsilon)
        qkv = graph.linear(normed, *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
        attended = _attention(graph, shape, qkv, layer, rotations)
        x = graph.op("Add", x, graph.linear(attended, f"{at}.self_attn.o_proj"))

        normed = graph.norm(x, f"{at}.post_attention_layernorm", shape.epsilon)
        both, up = graph.linear(normed, f"{at}.mlp.gate_proj", f"{at}.mlp.up_proj"), f"up{layer}"
        gate = graph.op("Split", both, outputs=(up,), axis=-1, num_outputs=2)
        gated = graph.op("Mul", graph.op("Mul", gate, graph.op("Sigmoid", gate)), up)
        x = graph.op("Add", x, graph.linear_by_block(gated, f"{at}.mlp.down_proj"))
    normed = graph.norm(x, "norm", shape.epsilon)
    graph.op("Softmax", graph.linear(normed, "embed_tokens"), axis=-1)
    graph.nodes[-1].output[0] = "probabilities"


def _attention(graph: _Graph, shape: Shape, qkv: str, layer: int, rotations: list[str]) -> str:
    width = (shape.heads + 2 * shape.cached_heads) * shape.head_size
    scales = map(graph.constant, _cache_scales(graph.checkpoint, shape, f"layers.{layer}"))
    return graph.op(
        "GroupQueryAttention",
        *(graph.reshape(qkv, STREAMS, -1, width), "", "", f"past_key{layer}", f"past_value{layer}"),
        *("last", "length", *rotations, "", "", "", *scales, "", "", "count"),
        outputs=(f"key{layer}", f"value{layer}"),
        num_heads=shape.heads,
        kv_num_heads=shape.cached_heads,
        do_rotary=1,
        k_quant_type="PER_CHANNEL",
        v_quant_type="PER_CHANNEL",
        kv_cache_bit_width=8,
    )


def _cache_scales(checkpoint: _Checkpoint, shape: Shape, at: str) -> list[NDArray[np.float32]]:
    """What one level of a cached key, and of a cached value, stands for in each channel."""
    gains = next(checkpoint.rows(f"{at}.input_layernorm"))
    keys, values = (
        np.linalg.norm(rows * gains, axis=1).reshape(1, shape.cached_heads, 1, -1)
        for rows in checkpoint.rows(f"{at}.self_attn.k_proj", f"{at}.self_attn.v_proj")
    )
    # Position turns the two halves of a key into each other, so they share their scales.
    keys = np.sqrt((keys**2 + np.roll(keys, shape.head_size // 2, axis=-1) ** 2) / 2)
    return [keys * _KEY_RANGE / 127, values * _VALUE_RANGE / 127]

"""A Llama checkpoint to an 8-bit ONNX graph, a few megabytes at a time and without PyTorch."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from predictor.engine.neural.network import GRAPH, POSITIONS, Shape

_WEIGHTS = "weights.bin"
_BLOCK = 32  # weights that share a scale
_ROWS_AT_ONCE = 2048
_ALIGNMENT = 4096  # lets ONNX Runtime map the file instead of copying it


class _Checkpoint:
    """Reads bfloat16 safetensors, which NumPy has no type for."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        self._start = file.tell()

    def rows(self, name: str) -> Iterator[NDArray[np.float32]]:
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
        self._checkpoint, self._weights = checkpoint, weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, outputs: tuple[str, ...] = (), **attributes: Any) -> str:
        """Add a node, and return the name of its first output."""
        name = f"{kind}{len(self.nodes)}"
        domain = "com.microsoft" if kind in ("MatMulNBits", "GroupQueryAttention") else ""
        node = helper.make_node(kind, inputs, (name, *outputs), domain=domain, **attributes)
        self.nodes.append(node)
        return name

    def constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def norm(self, x: str, name: str, epsilon: float) -> str:
        scale = self.constant(next(self._checkpoint.rows(name))[0])
        return self.op("SimplifiedLayerNormalization", x, scale, axis=-1, epsilon=epsilon)

    def quantise(self, *names: str) -> tuple[TensorProto, TensorProto]:
        """Write matrices, stacked, as bytes around 128 and a scale for each block."""
        start, scales = self._aligned(), []
        for name in names:
            for rows in self._checkpoint.rows(name):
                blocks = rows.reshape(len(rows), -1, _BLOCK)
                scales.append(np.maximum(np.abs(blocks).max(axis=2) / 127, 1e-12))
                self._weights.write(
                    (np.rint(blocks / scales[-1][..., None]) + 128).astype("u1").data
                )
        shape = (sum(map(len, scales)), scales[0].shape[1])
        levels = self._written(start, TensorProto.UINT8, (*shape, _BLOCK))
        start = self._aligned()
        self._weights.writelines(scale.data for scale in scales)
        return levels, self._written(start, TensorProto.FLOAT, shape)

    def linear(self, x: str, matrix: tuple[TensorProto, TensorProto]) -> str:
        rows, blocks, _ = matrix[0].dims
        sizes = {"K": blocks * _BLOCK, "N": rows, "bits": 8, "block_size": _BLOCK}
        # Accuracy level 4 multiplies in 8-bit integers.
        return self.op("MatMulNBits", x, *map(self._use, matrix), accuracy_level=4, **sizes)

    def embed(self, ids: str, matrix: tuple[TensorProto, TensorProto]) -> str:
        levels, scales = (self.op("Gather", self._use(tensor), ids) for tensor in matrix)
        centred = self.op(
            "Sub", self.op("Cast", levels, to=TensorProto.FLOAT), self.constant(np.array(128, "f4"))
        )
        blocks = self.op(
            "Mul", centred, self.op("Unsqueeze", scales, self.constant(np.array([-1])))
        )
        return self.op("Reshape", blocks, self.constant(np.array([0, 0, -1])))

    def _use(self, tensor: TensorProto) -> str:
        """A name for each use, so that the runtime can drop a matrix that it has repacked."""
        named = TensorProto(name=f"constant{len(self.constants)}")
        named.MergeFrom(tensor)
        self.constants.append(named)
        return named.name

    def _aligned(self) -> int:
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        return self._weights.tell()

    def _written(self, start: int, kind: int, dims: tuple[int, ...]) -> TensorProto:
        tensor = TensorProto(data_type=kind, dims=dims, data_location=TensorProto.EXTERNAL)
        place = {"location": _WEIGHTS, "offset": start, "length": self._weights.tell() - start}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor


def convert(original: Path, out: Path) -> None:
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(original / name, out / name)
    shape = Shape.read(original)
    with (original / "model.safetensors").open("rb") as source, (out / _WEIGHTS).open("wb") as sink:
        graph = _Graph(_Checkpoint(source), sink)
        _llama(graph, shape)

    value = helper.make_tensor_value_info
    caches = [f"{kind}{layer}" for layer in range(shape.layers) for kind in ("key", "value")]
    cache_shape: list[int | str] = [1, shape.cached_heads, "positions", shape.head_size]
    inputs = [
        value("ids", TensorProto.INT64, [1, "new"]),
        value("wanted", TensorProto.INT64, ["answers"]),
        value("last", TensorProto.INT32, [1]),
        value("length", TensorProto.INT32, [1]),
        *(value(f"past_{name}", TensorProto.FLOAT, cache_shape) for name in caches),
    ]
    outputs = [value(name, TensorProto.FLOAT, None) for name in ("probabilities", *caches)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "llama", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
    (out / GRAPH).write_bytes(model.SerializeToString())


def _llama(graph: _Graph, shape: Shape) -> None:
    angles = np.outer(np.arange(POSITIONS), shape.frequencies)
    rotations = [graph.constant(f(angles).astype(np.float32)) for f in (np.cos, np.sin)]
    embeddings = graph.quantise("embed_tokens")
    x = graph.embed("ids", embeddings)
    for layer in range(shape.layers):
        at = f"layers.{layer}"
        normed = graph.norm(x, f"{at}.input_layernorm", shape.epsilon)
        qkv = graph.linear(normed, graph.quantise(*(f"{at}.self_attn.{p}_proj" for p in "qkv")))
        attended = graph.op(
            "GroupQueryAttention",
            *(qkv, "", "", f"past_key{layer}", f"past_value{layer}", "last", "length", *rotations),
            outputs=(f"key{layer}", f"value{layer}"),
            num_heads=shape.heads,
            kv_num_heads=shape.cached_heads,
            do_rotary=1,
        )
        x = graph.op("Add", x, graph.linear(attended, graph.quantise(f"{at}.self_attn.o_proj")))

        normed = graph.norm(x, f"{at}.post_attention_layernorm", shape.epsilon)
        gate = graph.linear(normed, graph.quantise(f"{at}.mlp.gate_proj"))
        up = graph.linear(normed, graph.quantise(f"{at}.mlp.up_proj"))
        gated = graph.op("Mul", graph.op("Mul", gate, graph.op("Sigmoid", gate)), up)
        x = graph.op("Add", x, graph.linear(gated, graph.quantise(f"{at}.mlp.down_proj")))
    wanted = graph.norm(graph.op("Gather", x, "wanted", axis=1), "norm", shape.epsilon)
    graph.op("Softmax", graph.linear(wanted, embeddings), axis=-1)
    graph.nodes[-1].output[0] = "probabilities"

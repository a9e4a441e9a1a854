"""Running the converted model: tokens in, next-token probabilities out."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from predictor.arrays import Ints, Scores

GRAPH = "model.onnx"
POSITIONS = 512

Cached = NDArray[np.uint16]
"""Keys and values by token, layer, kind, head and channel: the top halves of their floats."""


class Shape(NamedTuple):
    tokens: int
    layers: int
    heads: int
    cached_heads: int
    head_size: int
    epsilon: float
    frequencies: NDArray[np.float64]
    """How far each pair of channels turns from one position to the next."""

    @classmethod
    def read(cls, folder: Path) -> "Shape":
        config = json.loads((folder / "config.json").read_bytes())
        head_size = config["hidden_size"] // config["num_attention_heads"]
        return cls(
            config["vocab_size"],
            config["num_hidden_layers"],
            config["num_attention_heads"],
            config["num_key_value_heads"],
            head_size,
            config["rms_norm_eps"],
            config["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size),
        )


class Network:
    """One thread, and one key-value buffer that callers take turns with. Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._shape = shape = Shape.read(folder)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, providers=["CPUExecutionProvider"]
        )
        self._buffer = np.zeros(
            (shape.layers, 2, shape.cached_heads, POSITIONS, shape.head_size), np.float32
        )
        self._bits = np.moveaxis(self._buffer.view(np.uint32), 3, 0)
        self._binding = self._session.io_binding()
        for layer, pair in enumerate(self._buffer):
            for kind, array in zip(("key", "value"), pair, strict=True):
                value = onnxruntime.OrtValue.ortvalue_from_numpy(array[None])
                self._binding.bind_ortvalue_input(f"past_{kind}{layer}", value)
                self._binding.bind_ortvalue_output(f"{kind}{layer}", value)

    def run(self, ids: Sequence[int], start: int) -> Scores:
        """Read `ids` after the buffer's first `start` tokens, and give what is expected next."""
        length = start + len(ids)
        inputs = {
            "ids": np.array([ids], np.int64),
            "last": np.array([length - 1], np.int32),
            "length": np.array([length], np.int32),
        }
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        answer = np.empty(self._shape.tokens, np.float32)
        shape = (1, 1, len(answer))
        self._binding.bind_output("probabilities", "cpu", 0, np.float32, shape, answer.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        return answer

    def empty_cache(self, tokens: int) -> Cached:
        return np.empty((tokens, *self._bits.shape[1:]), np.uint16)

    def save(self, cache: Cached, start: int) -> None:
        """Fill `cache` from the buffer, which is rounded alike: turn-taking changes no result."""
        cache[:] = _halved(self._bits[start : start + len(cache)])
        self.restore(cache, start)

    def restore(self, cache: Cached, start: int) -> None:
        np.left_shift(cache, 16, out=self._bits[start : start + len(cache)], dtype=np.uint32)

    def move_back(self, cache: Cached, by: int) -> None:
        """Make `cache` fit `by` positions earlier. Keys hold their position as a rotation."""
        keys = cache[:, :, 0]
        first, second = np.split(from_halves(keys), 2, axis=-1)
        cos, sin = (f(by * self._shape.frequencies).astype(np.float32) for f in (np.cos, np.sin))
        turned = np.concatenate([first * cos + second * sin, second * cos - first * sin], axis=-1)
        keys[:] = _halved(turned.view(np.uint32))


def average(caches: list[Cached]) -> Cached:
    total = np.zeros(caches[0].shape, np.float32)
    for cache in caches:
        total += from_halves(cache)
    return _halved((total / len(caches)).view(np.uint32)).astype(np.uint16)


def from_halves(halves: NDArray[np.uint16]) -> NDArray[np.float32]:
    return (halves.astype(np.uint32) << 16).view(np.float32)


def _halved(bits: NDArray[np.uint32]) -> Ints:
    return (bits + 0x8000) >> 16

"""Running the converted model: tokens in, next-token probabilities out."""

import json
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from predictor.arrays import Ints, Scores

GRAPH = "model.onnx"
POSITIONS = 256
STREAMS = 2
"""Texts read side by side. Fetching the weights is most of a pass, so a second comes cheap."""
_TOKENS_AT_ONCE = 16  # Each one's answer takes a megabyte, which the runtime never gives back.

Cached = NDArray[np.int8]
"""Keys and values by position, layer, kind, stream, head and channel."""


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


class Answer(NamedTuple):
    """A row for each stream."""

    foreseen: Scores
    """The chance that was given to each token read, but for the first."""
    expects: Scores
    """The chance of every token to come next."""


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
        buffer = np.zeros(
            (shape.layers, 2, STREAMS, shape.cached_heads, POSITIONS, shape.head_size), np.int8
        )
        self.buffer: Cached = np.moveaxis(buffer, -2, 0)
        self._binding = self._session.io_binding()
        for layer, pair in enumerate(buffer):
            for kind, array in zip(("key", "value"), pair, strict=True):
                value = onnxruntime.OrtValue.ortvalue_from_numpy(array)
                self._binding.bind_ortvalue_input(f"past_{kind}{layer}", value)
                self._binding.bind_ortvalue_output(f"{kind}{layer}", value)

    def run(self, ids: ArrayLike, start: int) -> Answer:
        """Read after the buffer's first `start` tokens. `ids` is one text, or one a stream."""
        texts = np.full((STREAMS, np.shape(ids)[-1]), ids, np.int64)
        foreseen = []
        for first in range(0, texts.shape[1], _TOKENS_AT_ONCE):
            answers = self._pass(texts[:, first : first + _TOKENS_AT_ONCE].copy(), start + first)
            following = texts[:, first + 1 : first + 1 + _TOKENS_AT_ONCE, None]
            foreseen.append(np.take_along_axis(answers[:, : following.shape[1]], following, 2))
        return Answer(np.hstack(foreseen)[..., 0], answers[:, -1])

    def _pass(self, texts: Ints, start: int) -> Scores:
        count = np.full(STREAMS, texts.shape[1], np.int32)
        length = start + count
        inputs = {"ids": texts, "count": count, "last": length - 1, "length": length[:1]}
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        answers = np.empty((*texts.shape, self._shape.tokens), np.float32)
        shape = (1, texts.size, self._shape.tokens)
        self._binding.bind_output("probabilities", "cpu", 0, np.float32, shape, answers.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        return answers

    def move_back(self, cache: Cached, by: int) -> None:
        """Make `cache` fit `by` positions earlier. Keys hold their position as a rotation."""
        first, second = np.split(cache[:, :, 0].astype(np.float32), 2, axis=-1)
        cos, sin = (f(by * self._shape.frequencies).astype(np.float32) for f in (np.cos, np.sin))
        turned = np.concatenate([first * cos + second * sin, second * cos - first * sin], axis=-1)
        cache[:, :, 0] = np.rint(turned).clip(-127, 127)

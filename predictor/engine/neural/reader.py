"""Following users' texts with the network, so that a new word costs one forward pass."""

import itertools
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from predictor.arrays import Scores
from predictor.engine import casing
from predictor.engine.model import Model
from predictor.engine.neural import priming
from predictor.engine.neural.blend import Reading
from predictor.engine.neural.first_tokens import FirstTokens
from predictor.engine.neural.network import Cached, Network
from predictor.engine.neural.weights import converted_model

WINDOW = 96
"""Tokens of a user's text that are kept."""
_STRAIGHT = str.maketrans("’‘“”", "''\"\"")
_SLIDE = 16  # dropped at once from a full window
_COLD_START = 64  # read when nothing that is cached fits the text
MOST_CACHES = 44
"""Over all users, at 2.3 MB each. The one unused for longest goes first."""


def load_neural(report: Callable[[str], None] = lambda _: None) -> "NeuralModel":
    """Fetch and convert the model if need be, telling `report` in plain lines, and open it."""
    return NeuralModel(converted_model(report))


@dataclass
class _Window:
    cache: Cached
    ids: list[int] = field(default_factory=list)
    leanings: list[float] = field(default_factory=list)
    """Of each of `ids`."""
    next_leanings: Scores = field(init=False)
    """Of every token that may follow them."""


class NeuralModel:
    """Shared by all users."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        self.folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._network = Network(folder)
        self._primed, self._opening = priming.prime(self._network, self.encode)
        self._room = self._network.buffer[self._primed : self._primed + WINDOW]
        """Where the user whose turn it is has their cache."""
        self._first_tokens: WeakKeyDictionary[Model, FirstTokens] = WeakKeyDictionary()
        self._windows: OrderedDict[object, _Window] = OrderedDict()
        self._in_buffer: object = None
        self._lock = threading.Lock()

    def encode(self, text: str) -> list[int]:
        text = text.translate(_STRAIGHT).encode(errors="replace").decode()
        return list(self._tokenizer.encode(text, encode_special_tokens=True).ids)

    def reader(self, model: Model) -> "Reader":
        if model not in self._first_tokens:
            self._first_tokens[model] = FirstTokens(model, self._tokenizer)
        return Reader(self, model, self._first_tokens[model])

    def next_token(self, user: object, ids: list[int]) -> Scores:
        if not ids:
            return priming.mixed(self._opening, [])
        with self._lock:
            window = self._windows.pop(user, None) or _Window(np.empty_like(self._room))
            in_buffer = self._in_buffer is user
            self._windows[user], self._in_buffer = window, user
            if len(self._windows) > MOST_CACHES:
                self._windows.popitem(last=False)
            return self._follow(window, ids, in_buffer)

    def release(self, user: object) -> None:
        self._windows.pop(user, None)

    def _follow(self, window: _Window, ids: list[int], in_buffer: bool) -> Scores:
        network, cache = self._network, window.cache
        ids, shared = _align(window.ids, ids)
        leanings = window.leanings[:shared] or [priming.leaning(self._opening[:, ids[0]]).item()]
        if 0 < shared == len(window.ids) < len(ids):
            leanings.append(window.next_leanings.item(ids[shared]))
        # Only the last answer is kept, so an edit also rereads the token before it.
        kept = len(leanings) - 1
        if len(ids) > WINDOW:
            dropped = len(ids) - WINDOW + _SLIDE
            cache[: kept - dropped] = cache[dropped:kept]
            ids, leanings, kept = ids[dropped:], leanings[dropped:], kept - dropped
            network.move_back(cache[:kept], dropped)
            in_buffer = False
        window.ids = []  # should the pass be interrupted
        if not in_buffer:
            self._room[:kept] = cache[:kept]
        foreseen, expects = network.run(ids[kept:], self._primed + kept)
        cache[kept : len(ids)] = self._room[kept : len(ids)]
        window.leanings = leanings + priming.leaning(foreseen).tolist()
        window.ids, window.next_leanings = ids, priming.leaning(expects).astype(np.float16)
        return priming.mixed(expects, window.leanings)


def _align(cached: list[int], ids: list[int]) -> tuple[list[int], int]:
    """The end of `ids` to read, and how many of its first tokens are cached already."""
    cold = max(0, len(ids) - _COLD_START)
    best = ids[cold:], 0
    for start in range(max(0, cold - len(cached)), cold + 1):
        if cached[:1] == ids[start : start + 1]:
            pairs = zip(cached, ids[start:], strict=False)
            shared = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
            if len(ids) - start - shared < len(best[0]) - best[1]:
                best = ids[start:], shared
    return best


class Reader:
    """One user's place in the network."""

    def __init__(self, network: NeuralModel, model: Model, first_tokens: FirstTokens) -> None:
        self.network = network
        self._model, self._first_tokens = model, first_tokens
        self._key = object()
        self._readings: dict[str, Reading] = {}

    def has_read(self, before: str) -> bool:
        return before in self._readings

    def read(self, before: str, *, ahead: bool = False) -> Reading:
        """What the network expects after `before`, which ends where a word would begin.

        Two readings are kept: the caret's, and the last one made `ahead` of it for a phrase.
        """
        reading = self._readings.get(before) or self._read(before)
        if ahead:
            self._readings = dict([*itertools.islice(self._readings.items(), 1), (before, reading)])
        elif before not in self._readings:
            self._readings = {before: reading}
        return reading

    def _read(self, before: str) -> Reading:
        # The network reads capitals poorly, and the last space belongs to the next token.
        ids = self.network.encode(casing.calmed(before, self._usual_form).rstrip(" "))
        probabilities = self.network.next_token(self._key, ids)
        return Reading(self._first_tokens, probabilities, len(ids), spaced=before.endswith(" "))

    def _usual_form(self, spelling: str) -> str:
        word = self._model.ids.get(spelling)
        return spelling if word is None else self._model.forms[word]

    def close(self) -> None:
        self._readings = {}
        self.network.release(self._key)

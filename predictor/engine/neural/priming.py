"""What the network reads before the user's text, to know what kind of writing this is.

One stream is primed with chat and the other with news, and the one that foresees the user's text
better counts for more.

After a single sample a stream would echo the sample's words. So it reads several, and their keys
and values are averaged: the manner stays, and the matter blurs.
"""

import itertools
import math
import tomllib
from collections.abc import Callable
from importlib.resources import files

import numpy as np

from predictor.arrays import Scores
from predictor.engine.neural.network import Network

SAMPLES: dict[str, list[str]] = tomllib.loads(
    (files("predictor.engine.neural") / "samples.toml").read_text("utf-8")
)

_NEW_DOCUMENT = 0  # the token
_CLUE, _OVERLAP = 0.7, 0.35


def prime(network: Network, encode: Callable[[str], list[int]]) -> tuple[int, Scores]:
    """Fill the start of the buffer. Gives how far, and what each stream expects to open a line."""
    chat, news = ([encode(sample) for sample in SAMPLES[name]] for name in ("chat", "news"))
    pairs = list(zip(itertools.cycle(chat), news))
    length = min(len(ids) for pair in pairs for ids in pair)
    total = np.zeros_like(network.buffer[:length], np.int16)
    for pair in pairs:
        network.run([[_NEW_DOCUMENT, *ids[-length:-1]] for ids in pair], 0)
        total += network.buffer[:length]
    network.buffer[:length] = np.rint(total / np.float32(len(pairs)))
    return length + 1, network.run(encode("\n"), length).expects


def leaning(chances: Scores) -> Scores:
    """How much likelier tokens are as chat than as news, in nats, given the streams' chances."""
    nats: Scores = np.log((chances[0] + 1e-20) / (chances[1] + 1e-20))
    return nats


def mixed(expects: Scores, leanings: list[float]) -> Scores:
    """The streams' answers as one, given the leaning of every token read.

    Tokens are not independent clues, so the more there are, the less each one counts.
    """
    odds = math.exp(_CLUE * sum(leanings) / (len(leanings) + 1) ** _OVERLAP)
    return np.array([odds / (1 + odds), 1 / (1 + odds)], np.float32) @ expects

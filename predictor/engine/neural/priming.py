"""What the network reads before the user's text, to know what kind of writing this is.

After a single sample it would echo the sample's words. So it reads several of one register, and
their caches are averaged: the manner stays, and the matter blurs.
"""

import re
import tomllib
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

from predictor.arrays import Scores
from predictor.engine.neural.network import Cached, Network, average

CHAT, BLOG, NEWS = "chat", "blog", "news"
SAMPLES: dict[str, list[str]] = tomllib.loads(
    (files("predictor.engine.neural") / "samples.toml").read_text("utf-8")
)

_NEW_DOCUMENT = 0  # the token
_LONGEST_CHAT = 140
# Shorter text gives no clue. Longer text is about to lose its start, and would waver.
_NEWS_LENGTHS = range(16, 1500)
_QUOTATION = re.compile(r'["“][^"”]*["”]?')
_PERSONAL = re.compile(r"^[a-z]|[!?#@]|:\)|\.\.|(?i:\b(?:i|im|me|my|you|your|u|lol|thanks|haha)\b)")


def register_of(before: str) -> str:
    """As a text grows this changes three times at most, and each change costs rereading it."""
    # Reports quote people who say "I" and "you".
    if len(before) in _NEWS_LENGTHS and not _PERSONAL.search(_QUOTATION.sub('"', before)):
        return NEWS
    return CHAT if len(before) < _LONGEST_CHAT else BLOG


class Primer(NamedTuple):
    cache: Cached
    expects: Scores
    """The first token of a line."""


def prime(network: Network, encode: Callable[[str], list[int]], register: str) -> Primer:
    samples = [encode(sample) for sample in SAMPLES[register]]
    length = min(map(len, samples))
    caches = [network.empty_cache(length) for _ in samples]
    for ids, cache in zip(samples, caches, strict=True):
        network.run([_NEW_DOCUMENT, *ids[-length:-1]], 0)
        network.save(cache, 0)
    primer = network.empty_cache(length + 1)
    primer[:length] = average(caches)
    network.restore(primer[:length], 0)
    expects = network.run(encode("\n"), length)
    network.save(primer[length:], length)
    return Primer(primer, expects)

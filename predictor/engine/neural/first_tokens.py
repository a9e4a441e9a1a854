"""How the network's tokenizer begins each word of a model."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from predictor import text
from predictor.arrays import Ints
from predictor.engine import casing
from predictor.engine.model import Model

_NEVER_NEXT = 1  # a chat marker, to which the network gives no probability
_CASED_WORDS = 20_000  # Rarer words are met in their usual form only.
_OTHER_CASING = 0.03
_ALL_CAPITALS = 0.003


class Beginnings(NamedTuple):
    first: Ints
    """For each way to write a word, its first token."""
    unknown: NDArray[np.float64]
    """By token: the share of unknown words that begin with it, going by the rarest known ones."""


class FirstTokens:
    def __init__(self, model: Model, tokenizer: Any) -> None:
        names = [tokenizer.id_to_token(n) for n in range(tokenizer.get_vocab_size())]
        # The tokenizer writes a space as "Ġ".
        self.lone_space = names.index("Ġ")
        self.opens_word = np.flatnonzero([n[0] == "Ġ" and n[1:2].isalpha() for n in names])

        ways = _ways_to_write(model.forms)
        words, inside, opening = zip(*ways.values(), strict=True)
        self.words = np.array(words)
        """The word that each way to write one stands for."""
        self.likelihood = np.array([inside, opening], np.float32)

        def beginnings(space: str) -> Beginnings:
            first = np.fromiter((tokenizer.encode(space + form).ids[0] for form in ways), np.intp)
            # A lone space announces a number: the odd word that begins so must not claim it.
            first[first == self.lone_space] = _NEVER_NEXT
            rare = first[len(first) * 3 // 4 :]
            return Beginnings(first, np.bincount(rare, minlength=len(names)) / len(rare))

        self.spaced, self.bare = beginnings(" "), beginnings("")


def _ways_to_write(forms: list[str]) -> dict[str, tuple[int, float, float]]:
    """Each casing's word, and how likely it is in mid-sentence and at the start of one."""
    ways: dict[str, tuple[int, float, float]] = {}
    for word, form in enumerate(forms):
        if not text.is_word(form):
            continue
        if word >= _CASED_WORDS:
            ways[form] = word, 1, 1
            continue
        ways[form.upper()] = word, _ALL_CAPITALS, _ALL_CAPITALS
        ways[form.lower()] = word, _OTHER_CASING, _OTHER_CASING
        ways[form] = word, 1, _OTHER_CASING
        capital = casing.capitalise(form)
        ways[capital] = word, 1 if capital == form else _OTHER_CASING, 1
    return ways

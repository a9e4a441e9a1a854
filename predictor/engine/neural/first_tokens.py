"""How the network's tokenizer begins each word of a model."""

from typing import Any, NamedTuple

import numpy as np

from predictor import text
from predictor.arrays import Ints, Scores
from predictor.engine import casing
from predictor.engine.model import Model

_NEVER_NEXT = 1  # a chat marker, to which the network gives no probability
_CASED_WORDS = 20_000  # Rarer words are met in their usual form only.
_OTHER_CASING = 0.03
_ALL_CAPITALS = 0.003


class Beginnings(NamedTuple):
    first: Ints
    """For each way to write a word, its first token."""
    unknown: Scores
    """By token: the share of unknown words that begin with it, going by the rarest known ones."""


class FirstTokens:
    """The ways to write words are each word's usual form, by id, and then `recased` ones."""

    def __init__(self, model: Model, tokenizer: Any) -> None:
        names = [tokenizer.id_to_token(n) for n in range(tokenizer.get_vocab_size())]
        # The tokenizer writes a space as "Ġ".
        self.lone_space = names.index("Ġ")
        self.opens_word = np.flatnonzero([n[0] == "Ġ" and n[1:2].isalpha() for n in names])
        self.unigrams = np.maximum(model.ngrams.unigrams, 1e-12)

        is_word = np.fromiter(map(text.is_word, model.forms), bool)
        likelihood = np.array([is_word, is_word], np.float32)
        others = []
        for word in np.flatnonzero(is_word[:_CASED_WORDS]).tolist():
            casings = _casings(model.forms[word])
            likelihood[:, word] = casings.pop(model.forms[word])
            others += [(word, form, chances) for form, chances in casings.items()]
        self.recased = np.array([word for word, _, _ in others], np.intp)
        more = np.array([chances for _, _, chances in others], np.float32).reshape(-1, 2)
        self.likelihood = np.hstack([likelihood, more.T])
        """Of each way, given its word: a row for mid-sentence, and one for a sentence's start."""
        ways = model.forms + [form for _, form, _ in others]

        def beginnings(space: str) -> Beginnings:
            first = np.fromiter((tokenizer.encode(space + form).ids[0] for form in ways), np.intp)
            # A lone space announces a number: the odd word that begins so must not claim it.
            first[first == self.lone_space] = _NEVER_NEXT
            rare = first[len(is_word) * 2 // 3 : len(is_word)]
            unknown = np.bincount(rare, minlength=len(names)) / len(rare)
            return Beginnings(first, unknown.astype(np.float32))

        self.spaced, self.bare = beginnings(" "), beginnings("")


def _casings(form: str) -> dict[str, tuple[float, float]]:
    """How likely each casing is in mid-sentence, and at the start of one."""
    capital = casing.capitalise(form)
    return {
        form.upper(): (_ALL_CAPITALS, _ALL_CAPITALS),
        form.lower(): (_OTHER_CASING, _OTHER_CASING),
        form: (1, _OTHER_CASING),
        capital: (1 if capital == form else _OTHER_CASING, 1),
    }

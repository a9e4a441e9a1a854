"""From the network's next token to the next word, blended with the tables.

A word gets the probability of its first token, summed over its casings. Words that share a first
token divide it in the tables' proportions.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from predictor import text
from predictor.engine.model import Model
from predictor.engine.ngrams import Match, Scores
from predictor.tables import Ints
from predictor.text import UNKNOWN_ID

_CASED_WORDS = 20_000  # Rarer words are met in their usual form only.
_OTHER_CASING = 0.03
_ALL_CAPITALS = 0.003


class _Spellings(NamedTuple):
    """A row for each way to write a word."""

    words: Ints
    tokens: Ints
    likelihood: Scores
    unknown: Scores
    """By token: the share of unknown words that begin with it, going by the rarest known ones."""


class FirstTokens:
    """The token that each word of a model begins with, after a space and otherwise."""

    def __init__(self, model: Model, tokenizer: Any) -> None:
        names = [tokenizer.id_to_token(n) for n in range(tokenizer.get_vocab_size())]
        spaced = np.array([name.startswith("Ġ") for name in names])
        self.opens_word = np.flatnonzero(spaced & [name[1:2].isalpha() for name in names])
        self.opens_number = names.index("Ġ")

        ways: dict[str, tuple[int, float]] = {}
        for word, form in enumerate(model.forms):
            if text.is_word(form):
                if word < _CASED_WORDS:
                    ways[form.upper()] = word, _ALL_CAPITALS
                    ways[form.lower()] = ways[form.capitalize()] = word, _OTHER_CASING
                ways[form] = word, 1
        forms = list(ways)
        words, likelihood = map(np.array, zip(*ways.values(), strict=True))

        def spellings(separator: str) -> _Spellings:
            tokens = np.array([tokenizer.encode(separator + form).ids[0] for form in forms])
            rare = tokens[len(tokens) * 3 // 4 :]
            unknown = np.bincount(rare, minlength=len(names)) / len(rare)
            return _Spellings(
                words, tokens, likelihood.astype(np.float32), unknown.astype(np.float32)
            )

        self.spaced, self.bare = spellings(" "), spellings("")


@dataclass(frozen=True)
class Reading:
    first_tokens: FirstTokens
    probabilities: Scores
    """Of the next token."""
    spaced: bool
    """A space has been typed."""

    @property
    def chance_of_word(self) -> float:
        """That a space and a word come next, and not punctuation or the end."""
        return float(self.probabilities.take(self.first_tokens.opens_word).sum())

    def words(self, tables: Scores) -> Scores:
        """The network's own distribution over words."""
        first = self.first_tokens
        found = np.zeros(len(tables))
        for words, tokens, likelihood, unknown in (
            [first.spaced] if self.spaced else [first.spaced, first.bare]
        ):
            claims = tables.take(words) * likelihood
            unknown = unknown * tables[UNKNOWN_ID]
            each = self.probabilities / (
                np.bincount(tokens, claims, len(unknown)) + unknown + 1e-30
            )
            found += np.bincount(words, claims * each.take(tokens), len(tables))
            found[UNKNOWN_ID] += np.sum(each * unknown)
        found[text.RESERVED.index(text.NUMBER)] = self.probabilities[first.opens_number]
        return (found / found.sum()).astype(np.float32)

    def blend(self, tables: Scores, matches: list[Match]) -> tuple[Scores, float]:
        return 0.7 * self.words(tables) + 0.3 * tables, 0.3

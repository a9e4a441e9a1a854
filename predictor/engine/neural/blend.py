"""From the network's next token to the next word.

A word gets the probability of its first token, summed over its casings. Words that share a first
token divide it in the tables' proportions. Last, a word gains a little if the tables find it
likelier here than elsewhere.
"""

import math
from dataclasses import dataclass

import numpy as np

from predictor import text
from predictor.arrays import Scores
from predictor.engine.neural.first_tokens import FirstTokens
from predictor.text import UNKNOWN_ID

_NUMBER_ID = text.RESERVED.index(text.NUMBER)
# Fitted on text that the reported figures do not use.
_FIRST_ODDS, _READ_POWER, _LEAD = 0.23, 1.22, 3.75
_MOST_WEIGHT = 0.97
_LIFT = 0.05


@dataclass(frozen=True)
class Reading:
    """What the network expects at one place in a text."""

    tokens: FirstTokens
    probabilities: Scores
    """Of the next token."""
    tokens_read: int
    spaced: bool
    """The space before the word has been typed."""

    @property
    def chance_of_word(self) -> float:
        """That a space and a word come next, and not punctuation or the end."""
        return float(self.probabilities.take(self.tokens.opens_word).sum())

    def blend(self, tables: Scores, opens_sentence: bool) -> tuple[Scores, float]:
        """The network's distribution over words, and its weight beside the tables'."""
        tokens = self.tokens
        known = len(tokens.unigrams)
        claims = np.concatenate([tables[:known], tables.take(tokens.recased)])
        claims *= tokens.likelihood[int(opens_sentence)]
        neural = np.zeros_like(tables)
        for first, unknown in [tokens.spaced] if self.spaced else [tokens.spaced, tokens.bare]:
            unknown = unknown * tables[UNKNOWN_ID]
            claimed = unknown + 1e-30
            np.add.at(claimed, first, claims)
            each = self.probabilities / claimed
            granted = each.take(first, mode="wrap")  # Nothing wraps, but it is the quickest mode.
            granted *= claims
            neural[:known] += granted[:known]
            np.add.at(neural, tokens.recased, granted[known:])
            neural[UNKNOWN_ID] += np.sum(each * unknown)
        neural[_NUMBER_ID] = self.probabilities[tokens.lone_space]
        neural[:known] *= (tables[:known] / tokens.unigrams) ** _LIFT
        neural /= neural.sum()
        return neural, self._weight(neural, tables)

    def _weight(self, neural: Scores, tables: Scores) -> float:
        """The network counts for more the more it has read, and the surer it is than the tables."""
        lead = float(neural.max() - tables.max())
        odds = _FIRST_ODDS * (self.tokens_read + 1) ** _READ_POWER * math.exp(_LEAD * lead)
        return min(float(odds / (1 + odds)), _MOST_WEIGHT)

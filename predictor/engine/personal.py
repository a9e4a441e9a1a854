"""Scores from a user's own text: what they taught, and what stands before the caret.

There are no tables here. The text is an array of ids, and scanning it for the last few words
takes microseconds, at any context length.
"""

from typing import NamedTuple

import numpy as np

from predictor.engine.ngrams import Scores
from predictor.tables import Ints, Mask


class Trust(NamedTuple):
    """A context seen n times gets `most * n / (n + doubt)` of the probability."""

    most: float
    doubt: float

    def share(self, seen: int) -> float:
        return self.most * seen / (seen + self.doubt)


# By the length of the context, from none.
IN_TEXT = [Trust(0.06, 20), Trust(0.15, 3), Trust(0.3, 2), Trust(0.5, 1)]
LEARNED = [Trust(0.25, 3000), Trust(0.45, 25), Trust(0.6, 4), Trust(0.7, 1.5), Trust(0.8, 1)]
_WORTH_TALLYING = 2000


class Evidence(NamedTuple):
    """Words that followed some context, and the share of the probability that they get."""

    words: Ints
    weights: Scores | float
    """Each word's part of `share`. A word that is listed twice gets both."""
    share: float


class Sample:
    """A stretch of the user's text."""

    def __init__(self, tokens: Ints, is_predicted: Mask, trusts: list[Trust]) -> None:
        self.tokens = tokens
        self._trusts = trusts
        self._is_predicted = is_predicted
        self._words = tokens.compress(is_predicted)
        self._weights: Scores | float = 1 / max(1, len(self._words))
        self._seen = len(self._words)
        if self._seen > _WORTH_TALLYING:
            counts = np.bincount(self._words)
            self._words = np.flatnonzero(counts)
            self._weights = (counts[self._words] / self._seen).astype(np.float32)

    def evidence(self, history: list[int]) -> list[Evidence]:
        """What followed the end of `history` here, from no context to the longest."""
        if not self._seen:
            return []
        tokens = self.tokens
        found = [Evidence(self._words, self._weights, self._trusts[0].share(self._seen))]
        places = ((tokens[:-1] == history[-1]) & self._is_predicted[1:]).nonzero()[0] + 1
        for length, trust in enumerate(self._trusts[1 : len(history) + 1], 1):
            if length > 1:
                places = places[tokens.take(places - length, mode="clip") == history[-length]]
            if not len(places):
                break
            found.append(Evidence(tokens.take(places), 1 / len(places), trust.share(len(places))))
        return found

    def occurrences(self, word: int) -> int:
        return int(np.count_nonzero(self.tokens == word))


def mix_in(scores: Scores, factor: float, evidence: list[Evidence]) -> float:
    """Interpolate `scores * factor` with each piece of evidence in turn. Returns the new factor."""
    for words, weights, share in evidence:
        factor *= 1 - share
        np.add.at(scores, words, weights * np.float32(share / factor))
    return factor

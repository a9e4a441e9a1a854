"""Scores from a user's own text: what they taught, and what stands before the caret.

There are no tables here. The text is an array of ids, and scanning it for the last few words
takes microseconds, at any context length.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from predictor.arrays import Ints, Mask, Scores


class Trust(NamedTuple):
    """How much of the probability goes to what followed a context in the user's text."""

    most: float
    doubt: float
    """A context seen this often gets half of `most`."""

    def share(self, seen: int) -> float:
        return self.most * seen / (seen + self.doubt)


# By the length of the context, from none.
IN_TEXT = [Trust(0.12, 100), Trust(0.12, 2.7), Trust(0.15, 0.5), Trust(0.4, 0.9)]
LEARNED = [Trust(0.38, 100), Trust(0.5, 2), Trust(0.35, 1), Trust(0.3, 1), Trust(0.42, 1)]

_VARIED, _OF_ONE_KIND = 0.4, 0.85  # Between these coherences, trust grows from none to all.
_PRIOR_WORDS = 20
_RARE_WORD, _RARE_WORD_TRUST, _SEEN_ONCE = 2e-7, 0.03, 0.05
_HABIT, _HABIT_CONTEXT, _HABIT_MEMORY = 0.3, 3, 8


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
        self._belief = 1.0
        words = tokens.compress(is_predicted)
        self._unigrams = Evidence(words, 1 / max(1, len(words)), trusts[0].share(len(words)))

    def study(self, corpus_counts: Ints) -> None:
        """Trust the text as far as it is of one kind. Its rare words count in any case."""
        words, counts = np.unique_counts(self._unigrams.words)
        if not len(words):
            return
        # A word that the corpus lacks counts as its rarest.
        corpus = np.maximum(corpus_counts.take(words, mode="clip"), 1) / corpus_counts.sum()
        self._belief = float(np.interp(_coherence(counts, corpus), (_VARIED, _OF_ONE_KIND), (0, 1)))
        is_rare = (corpus < _RARE_WORD) | (words >= len(corpus_counts))
        recurs = np.where(counts > 1, 1, _SEEN_ONCE)
        trust = (
            np.maximum(self._unigrams.share * self._belief, _RARE_WORD_TRUST * is_rare * recurs)
            + 1e-9
        )
        amounts = trust * counts / counts.sum()
        self._unigrams = Evidence(
            words, (amounts / amounts.sum()).astype("f4"), float(amounts.sum())
        )

    def evidence(self, history: list[int]) -> list[Evidence]:
        """What followed the end of `history` here, from no context to the longest."""
        if not len(self._unigrams.words):
            return []
        tokens, found = self.tokens, [self._unigrams]
        places = ((tokens[:-1] == history[-1]) & self._is_predicted[1:]).nonzero()[0] + 1
        for length, trust in enumerate(self._trusts[1 : len(history) + 1], 1):
            if length > 1:
                places = places[tokens.take(places - length, mode="clip") == history[-length]]
            if not len(places):
                break
            share = trust.share(len(places)) * self._belief
            found.append(Evidence(tokens.take(places), 1 / len(places), share))
        return found + _habit(found[-1].words) if len(found) > _HABIT_CONTEXT else found

    def occurrences(self, word: int) -> int:
        return int(np.count_nonzero(self.tokens == word))


def _coherence(counts: Ints, corpus: Scores) -> float:
    """How much better than the corpus a text's words predict each other, from 0 to 1.

    It is near 0.9 for a manual or a contract, and near 0.3 for strangers' tweets. It is the text's
    best weight in a mixture of the two, each word left out in turn, by expectation-maximisation.
    """
    total = int(counts.sum())
    own = (counts - 1) / total
    weight = 0.5
    for _ in range(6):
        explained = np.sum(counts * weight * own / (weight * own + (1 - weight) * corpus))
        weight = (explained + _PRIOR_WORDS / 2) / (total + _PRIOR_WORDS)
    return weight


def _habit(followers: Ints) -> list[Evidence]:
    """A word that keeps following the same phrase counts however varied the rest of the text is."""
    if len(followers) < 2:
        return []
    word, times = Counter(followers[-_HABIT_MEMORY:].tolist()).most_common(1)[0]
    steadiness = (times - 1) / min(len(followers), _HABIT_MEMORY)
    return [Evidence(np.array([word]), 1.0, _HABIT * steadiness)] if steadiness >= 0.5 else []


class Boost(NamedTuple):
    """What `mix_in` added to the scores of some words."""

    words: Ints
    amounts: Scores

    def of(self, word: int) -> float:
        place = int((self.words == word).argmax())
        return self.amounts.item(place) if self.words.item(place) == word else 0.0


def mix_in(scores: Scores, factor: float, evidence: list[Evidence]) -> tuple[float, Boost]:
    """Interpolate `scores * factor` with each piece of evidence, in place. Gives the new factor."""
    everything = evidence[0].words
    before = scores.take(everything)
    for words, weights, share in evidence:
        factor *= 1 - share
        np.add.at(scores, words, weights * np.float32(share / factor))
    return factor, Boost(everything, scores.take(everything) - before)

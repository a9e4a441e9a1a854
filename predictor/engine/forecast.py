"""The probability of every word at one place in a text. Further letters only filter it."""

import itertools
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from predictor import text
from predictor.arrays import Ints, Scores
from predictor.engine import casing, personal
from predictor.engine.habits import Habits
from predictor.engine.methods import BACKOFF
from predictor.engine.spelling import MARK_LEFT_OUT, SpellingIndex
from predictor.text import LINE_ID, START_ID, UNKNOWN_ID

ON_OFFER = 3
"""How many words a user is shown."""

Blend = Callable[[Scores, bool], tuple[Scores, float]]
"""Given the tables' probabilities and whether a sentence opens: another layer's, and its weight."""

_LONGEST_HISTORY = 6
_HEAD = 8192
_OPENING_MARKS = frozenset("“'([*")
_ALREADY_TYPED, _UNRIVALLED = 0.03, 0.9
_PASSED_OVER = 0.25
_LETTER_OF_UNKNOWN = 0.1  # The chance that an unknown word goes on with a given letter.


class Forecast:
    """`scores * factor` is a distribution over ids. For `BACKOFF`, scores only rank."""

    def __init__(
        self, before: str, method: str, habits: Habits, blend: Blend | None = None
    ) -> None:
        self.before, self.method = before, method
        self.lexicon = lexicon = habits.lexicon
        self._habits = habits.snapshot
        tokens = lexicon.read(before)
        self._in_text = lexicon.sample(tokens, personal.IN_TEXT)
        history: list[int] = tokens[-_LONGEST_HISTORY:].tolist()
        self.history = _as_counted(history, lexicon.known)
        opened = history[-2] if lexicon.form(history[-1]) in _OPENING_MARKS else history[-1]
        self.opens_sentence = opened == START_ID
        self._after_name = history[-2] != START_ID and casing.ends_in_name(before)

        ngrams = lexicon.model.ngrams
        self.matches = ngrams.matches(self.history)
        self._boosts: list[personal.Boost] = []
        self._neural_shares: Ints | None = None
        if method == BACKOFF:
            self.scores, self.factor = ngrams.backoff(self.matches, lexicon.size), 1.0
            return
        self.scores, self.factor = ngrams.kneser_ney(self.matches, lexicon.size)
        # The text comes before the network, to help it tell words with the same first token apart.
        self._mix_in(self._in_text.evidence(history))
        if blend:
            neural, weight = blend(self.scores * self.factor, self.opens_sentence)
            self.factor *= 1 - weight
            neural *= weight / self.factor
            self.scores += neural
        self._mix_in(self._habits.sample.evidence(history))
        if blend:
            # Every connected typist holds a forecast, so what only explains it is kept small.
            self._neural_shares = (neural / (self.scores + 1e-30) * 255).astype(np.uint8)

    def _mix_in(self, evidence: list[personal.Evidence]) -> None:
        if evidence:
            self.factor, boost = personal.mix_in(self.scores, self.factor, evidence)
            self._boosts.append(boost)

    def is_current(self, habits: Habits) -> bool:
        return self._habits is habits.snapshot

    def form(self, word: int) -> str:
        """How this user would write a word here, if it opens no sentence."""
        form = self._habits.forms.get(word) or self.lexicon.form(word)
        in_name = self._after_name and word < self.lexicon.known
        return (
            casing.capitalise(form)
            if in_name and self.lexicon.model.capital_after_name[word]
            else form
        )

    def next_words(self) -> Iterator[tuple[int, float]]:
        """Ids and their probabilities, best first."""
        for word in _descending(self.scores):
            yield word, self.scores.item(word) * self.factor

    def completions(
        self, typed: str, *, slips: bool, written: int | None
    ) -> Iterator[tuple[int, float]]:
        """The same for the words that lower-case `typed` may begin. `written` is there in full."""
        ids, chances = self.lexicon.model.spelling.completions(typed, slips=slips)
        if self.method == BACKOFF:
            scores = self.scores.take(ids) * (chances >= MARK_LEFT_OUT)
        else:
            for index in filter(None, (self._habits.spelling, self._in_text_spelling)):
                more_ids, more_chances = index.completions(typed, slips=slips)
                ids = np.concatenate([ids, more_ids])
                chances = np.concatenate([chances, more_chances])
            scores = self.scores.take(ids) * chances
            # A word that is there in full saves no key, so it makes way for its rivals, if any.
            if written and self.scores[written] < _UNRIVALLED * scores[chances == 1].sum():
                scores[ids == written] *= _ALREADY_TYPED
            for word in set(self._passed_over(typed[:-1])) - {written}:
                scores[ids == word] *= _PASSED_OVER
        unknown = self.scores.item(UNKNOWN_ID) * _LETTER_OF_UNKNOWN ** len(typed)
        total = float(scores.sum(dtype=np.float64)) + unknown
        for place in _descending(scores):
            yield ids.item(place), scores.item(place) / total

    def _passed_over(self, typed: str) -> list[int]:
        """The likeliest words a letter ago. Whoever typed on may well want another."""
        model = self.lexicon.model
        ranked: Iterator[int]
        if typed:
            ids, chances = model.spelling.completions(typed, slips=False)
            ranked = map(ids.item, _descending(self.scores.take(ids) * chances))
        else:
            ranked = (word for word in _descending(self.scores) if word >= len(text.RESERVED))
        return list(itertools.islice(ranked, ON_OFFER))

    def shares(self, word: int) -> dict[str, float]:
        """Each layer only ever adds to the scores, so its part is what it added."""
        score = self.scores.item(word)
        own = sum([boost.of(word) for boost in self._boosts]) / score
        neural = 0.0 if self._neural_shares is None else self._neural_shares.item(word) / 255
        return {"tables": max(0.0, 1 - own - neural), "personal": own, "neural": neural}

    def times_used(self, word: int) -> int:
        """Not the sum, because the text is often among what was learned."""
        return max(self._habits.sample.occurrences(word), self._in_text.occurrences(word))

    @cached_property
    def _in_text_spelling(self) -> SpellingIndex | None:
        tokens = self._in_text.tokens
        new = set(tokens[tokens >= self.lexicon.known].tolist()) - self._habits.new_ids
        return self.lexicon.index(new)


def _descending(scores: Scores) -> Iterator[int]:
    """Places of the positive scores, highest first.

    Few are ever asked for, and those are mostly among the first, the most frequent words.
    """
    head, tail = scores[:_HEAD].copy(), scores[_HEAD:]
    if len(tail):
        yield from _use_up(head, tail.item(tail.argmax()))
        head = np.concatenate([head, tail])
    yield from _use_up(head, 0)


def _use_up(scores: Scores, floor: float) -> Iterator[int]:
    while len(scores) and scores.item(place := int(scores.argmax())) > floor:
        yield place
        scores[place] = 0


def _as_counted(history: list[int], known: int) -> list[int]:
    """The history as the builder would have seen it."""
    ids = [word if word < known else UNKNOWN_ID for word in history]
    if LINE_ID in ids:
        line = ids[len(ids) - ids[::-1].index(LINE_ID) :]
        return [LINE_ID] * (_LONGEST_HISTORY - len(line)) + line
    return ids

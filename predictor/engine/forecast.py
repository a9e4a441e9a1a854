"""The probability of every word at one place in a text. Further letters only filter it."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from predictor.engine import personal
from predictor.engine.habits import Habits
from predictor.engine.ngrams import Match, Scores
from predictor.engine.spelling import MARK_LEFT_OUT, SpellingIndex
from predictor.text import LINE_ID, START_ID, UNKNOWN_ID

NEURAL, KNESER_NEY, BACKOFF = "neural", "kneser-ney", "backoff"

Blend = Callable[[Scores, list[Match]], tuple[Scores, float]]
"""Takes the tables' probabilities. Gives the blended ones, and the tables' weight in them."""

_LONGEST_HISTORY = 6
_OPENING_MARKS = frozenset("“'([*")
_ALREADY_TYPED = 0.05  # Offering a word that is there in full saves no key but the space.
_LETTER_OF_UNKNOWN = 0.1  # The chance that an unknown word goes on with a given letter.


class Forecast:
    """`scores * factor` is a distribution over ids, except for `BACKOFF`, where scores only rank."""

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

        ngrams = lexicon.model.ngrams
        self.matches = ngrams.matches(self.history)
        self.scores: Scores
        self._tables: Scores | None = None
        if method == BACKOFF:
            self.scores, self.factor = ngrams.backoff(self.matches, lexicon.size), 1.0
            self._impersonal = self.scores
            return
        self.scores, self.factor = ngrams.kneser_ney(self.matches, lexicon.size)
        if blend:
            tables = self.scores * self.factor
            self.scores, weight = blend(tables, self.matches)
            self._tables, self.factor = tables * weight, 1.0
        self._impersonal = self.scores
        if evidence := self._habits.sample.evidence(history) + self._in_text.evidence(history):
            self.scores = self.scores.copy()
            self.factor = personal.mix_in(self.scores, self.factor, evidence)

    def is_current(self, habits: Habits) -> bool:
        return self._habits is habits.snapshot

    def form(self, word: int) -> str:
        """How this user writes a word in mid-sentence."""
        return self._habits.forms.get(word) or self.lexicon.form(word)

    def next_words(self) -> Iterator[tuple[int, float]]:
        """Ids and their probabilities, best first."""
        for word in _descending(self.scores.copy()):
            yield word, self.scores.item(word) * self.factor

    def completions(
        self, typed: str, *, slips: bool, written: int | None
    ) -> Iterator[tuple[int, float]]:
        """The same for the words that lower-case `typed` may begin. `written` is there in full."""
        ids, chances = self.lexicon.model.spelling.completions(typed, slips=slips)
        if self.method == BACKOFF:
            chances = (chances >= MARK_LEFT_OUT).astype(np.float32)
        else:
            for index in filter(None, (self._habits.spelling, self._in_text_spelling)):
                more_ids, more_chances = index.completions(typed, slips=slips)
                ids = np.concatenate([ids, more_ids])
                chances = np.concatenate([chances, more_chances])
            if written is not None:
                chances[ids == written] *= _ALREADY_TYPED
        scores = self.scores.take(ids) * chances
        unknown = self.scores.item(UNKNOWN_ID) * _LETTER_OF_UNKNOWN ** len(typed)
        total = float(scores.sum(dtype=np.float64)) + unknown
        for place in _descending(scores.copy()):
            yield ids.item(place), scores.item(place) / total

    def shares(self, word: int) -> dict[str, float]:
        score, impersonal = self.scores.item(word), self._impersonal.item(word)
        tables = impersonal if self._tables is None else min(self._tables.item(word), impersonal)
        return {
            "tables": tables / score,
            "personal": (score - impersonal) / score,
            "neural": (impersonal - tables) / score,
        }

    def times_used(self, word: int) -> int:
        """Not the sum, because the text is often among what was learned."""
        return max(self._habits.sample.occurrences(word), self._in_text.occurrences(word))

    @cached_property
    def _in_text_spelling(self) -> SpellingIndex | None:
        tokens = self._in_text.tokens
        new = set(tokens[tokens >= self.lexicon.known].tolist()) - self._habits.new_ids
        return self.lexicon.index(new)


def _descending(scores: Scores) -> Iterator[int]:
    """Places of the positive scores, highest first, using them up. Few are ever asked for."""
    while len(scores) and scores.item(place := int(scores.argmax())) > 0:
        yield place
        scores[place] = 0


def _as_counted(history: list[int], known: int) -> list[int]:
    """The history as the builder would have seen it."""
    ids = [word if word < known else UNKNOWN_ID for word in history]
    if LINE_ID in ids:
        line = ids[len(ids) - ids[::-1].index(LINE_ID) :]
        return [LINE_ID] * (_LONGEST_HISTORY - len(line)) + line
    return ids

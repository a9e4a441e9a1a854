"""A user's learned sentences, turned into what suggestions need."""

from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np

from predictor import text
from predictor.arrays import Ints
from predictor.engine import personal
from predictor.engine.learned import Change
from predictor.engine.lexicon import Lexicon
from predictor.engine.spelling import SpellingIndex
from predictor.text import START_ID


class Snapshot(NamedTuple):
    """Replaced whole, so that another thread may go on suggesting during an update."""

    sample: personal.Sample
    new_ids: frozenset[int]
    """The learned words that the model lacks."""
    spelling: SpellingIndex | None
    """An index of those."""
    forms: dict[int, str]
    """The words that this user mostly writes with capitals of their own."""


class Habits:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._packed: dict[str, bytes] = {}
        self._capitals: Counter[str] = Counter()
        nothing = lexicon.sample(np.zeros(0, np.int32), personal.LEARNED)
        self.snapshot = Snapshot(nothing, frozenset(), None, {})

    @property
    def passing_words(self) -> int:
        """How many words have an id without being learned."""
        return len(self.lexicon.new_forms) - len(self.snapshot.new_ids)

    def update(self, sentences: list[str], change: Change) -> None:
        """Follow `change`, which led to `sentences`."""
        lexicon, old = self.lexicon, self.snapshot
        added, removed = change["sentences"]["add"], change["sentences"]["remove"]
        if removed:
            self._packed = {s: self._packed[s] for s in sentences if s in self._packed}
        for sentence in added:
            ids = array("i", [START_ID, *map(lexicon.id, sentence.split())])
            self._packed[sentence] = ids.tobytes()
        tokens = np.frombuffer(b"".join(map(self._packed.__getitem__, sentences)), np.int32)
        new_ids = frozenset(tokens[tokens >= lexicon.known].tolist())
        spelling = old.spelling if new_ids == old.new_ids else lexicon.index(new_ids)
        self._capitals += self._capitalised(added)
        self._capitals -= self._capitalised(removed)
        sample = lexicon.sample(tokens, personal.LEARNED)
        sample.study(lexicon.model.ngrams.counts)
        self.snapshot = Snapshot(sample, new_ids, spelling, self._own_forms(tokens))

    def _capitalised(self, sentences: list[str]) -> Counter[str]:
        """Capitals that open a sentence, or fill one, say nothing about a word."""
        return Counter(
            token
            for sentence in sentences
            if not sentence.isupper()
            for token in sentence.replace("“ ", "“").split()[1:]
            if token != token.lower() and text.is_word(token)
        )

    def _own_forms(self, tokens: Ints) -> dict[int, str]:
        lexicon = self.lexicon
        inside = np.bincount(tokens[1:][tokens[:-1] != START_ID], minlength=lexicon.size)
        return {
            word: form
            for form, times in self._capitals.items()
            if times > 1 and 3 * times > 2 * inside.item(word := lexicon.id(form))
        }

    def words(self) -> list[tuple[str, int, bool]]:
        lexicon, (sample, new_ids, _, forms) = self.lexicon, self.snapshot
        used = (
            (forms.get(word) or lexicon.form(word), times, word in new_ids)
            for word, times in Counter(sample.tokens.tolist()).most_common()
        )
        return [entry for entry in used if text.is_word(entry[0])]

"""One user's words: the model's vocabulary, and ids past its end for words that it lacks."""

import threading
from collections.abc import Collection

import numpy as np

from predictor import text
from predictor.arrays import Ints
from predictor.engine.model import Model
from predictor.engine.personal import Sample, Trust
from predictor.engine.spelling import SpellingIndex
from predictor.packing import LINE_OPENING, PackedChunks
from predictor.text import UNKNOWN_ID

_MOST_CHUNKS = 4000
_COMMON_WORDS, _FAR_COMMONER = 30_000, 1000


class Lexicon(PackedChunks):
    """It remembers recent chunks, since every keystroke rereads them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.known = len(model.words)
        self.new_forms: list[str] = []
        self._new_ids: dict[str, int] = {}
        self._mistyped: dict[int, bool] = {}
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return self.known + len(self.new_forms)

    def find(self, word: str) -> int | None:
        """The id of a lower-case token, if it has one."""
        return self.model.ids.get(word) or self._new_ids.get(word)

    def id(self, token: str) -> int:
        word = text.fold(token)
        if (number := self.find(word)) is not None:
            if number >= self.known and token == word:
                self.new_forms[number - self.known] = word  # So it is no name after all.
            return number
        if not text.is_word(token):
            return UNKNOWN_ID
        with self._lock:
            if word not in self._new_ids:
                self.new_forms.append(token)
                self._new_ids[word] = self.size - 1
            return self._new_ids[word]

    def form(self, number: int) -> str:
        known = self.known
        return self.model.forms[number] if number < known else self.new_forms[number - known]

    def is_profane(self, number: int) -> bool:
        if number < self.known:
            return self.model.is_profane(number)
        return self.model.language.is_profane(text.fold(self.form(number)))

    def read(self, written: str) -> Ints:
        """The ids of a text's tokens, each line opened as in the corpus."""
        if len(self) > _MOST_CHUNKS:
            self.clear()
        lines = (b"".join(map(self.__getitem__, line.split())) for line in text.lines(written))
        return np.frombuffer(LINE_OPENING + LINE_OPENING.join(lines), np.int32)

    def sample(self, tokens: Ints, trusts: list[Trust]) -> Sample:
        return Sample(tokens, self.model.is_predicted.take(tokens, mode="clip"), trusts)

    def index(self, ids: Collection[int]) -> SpellingIndex | None:
        if not ids:
            return None
        words = [text.fold(self.form(number)) for number in ids]
        return SpellingIndex(words, np.array(list(ids)), self.model.language.keyboard)

    def looks_mistyped(self, number: int) -> bool:
        """Whether a new or rare word is one slip away from a far commoner one."""
        if number < min(self.known, _COMMON_WORDS):
            return False
        if number not in self._mistyped:
            counts = self.model.ngrams.counts
            own = counts[number] if number < self.known else 0
            near = self.model.spelling.one_slip_from(text.fold(self.form(number)))
            self._mistyped[number] = any(
                other < _COMMON_WORDS and counts[other] > _FAR_COMMONER * own for other in near
            )
        return self._mistyped[number]

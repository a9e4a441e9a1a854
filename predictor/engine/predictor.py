"""The public face of the engine."""

import copy
import itertools
import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from predictor import text as tokeniser
from predictor.engine import learned
from predictor.engine.forecast import ON_OFFER, Forecast
from predictor.engine.habits import Habits
from predictor.engine.learned import Change, Document, Learned, change
from predictor.engine.lexicon import Lexicon
from predictor.engine.methods import BACKOFF, KNESER_NEY, METHODS, NEURAL
from predictor.engine.model import Model
from predictor.engine.suggestions import Suggestion, suggestions
from predictor.errors import NextwordError

if TYPE_CHECKING:
    from predictor.engine.neural import NeuralModel, Reader

_SURE_OF_PHRASE = 0.38
_LONGEST_PHRASE = 5
_MOST_PASSING_WORDS = 20_000


class Predictor:
    """One user's cheap state over shared, read-only models.

    One thread may suggest while another learns or reads ahead.
    """

    def __init__(self, model: Model, *, allow_profanity: bool = False) -> None:
        self.allow_profanity = allow_profanity
        self.folder, self.language = model.folder, model.language
        self._model = model
        self._learned = Learned()
        self._habits = Habits(Lexicon(model))
        self._learning = threading.Lock()
        self._reader: Reader | None = None
        self._forecast: Forecast | None = None

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "en",
        *,
        neural: bool = False,
        allow_profanity: bool = False,
    ) -> "Predictor":
        """Load a shipped model by name, or a folder. `neural` fetches that layer if need be."""
        predictor = cls(Model(model), allow_profanity=allow_profanity)
        if neural:
            predictor._require_english()
            from predictor.engine.neural import load_neural

            predictor.use_neural(load_neural())
        return predictor

    def new_user(self) -> "Predictor":
        """A predictor over the same models that has learned nothing."""
        user = Predictor(self._model, allow_profanity=self.allow_profanity)
        if self._reader:
            user.use_neural(self._reader.network)
        return user

    @property
    def methods(self) -> tuple[str, ...]:
        """The ways to score words. The first is the default."""
        return METHODS if self._reader else (KNESER_NEY, BACKOFF)

    # Suggesting

    def suggest(self, text: str, k: int = ON_OFFER, method: str | None = None) -> list[Suggestion]:
        """The `k` likeliest words, given the text before the caret. Learns nothing."""
        if k < 0:
            raise NextwordError("The number of suggestions cannot be negative.")
        return list(itertools.islice(self._suggestions(text, method), k))

    def probability(self, text: str, word: str, method: str | None = None) -> float | None:
        """The chance that `word` follows `text`, or None for a word that the model lacks."""
        if method == BACKOFF:
            raise NextwordError("Backoff only ranks words: its scores are not a distribution.")
        forecast = self._forecast_after(tokeniser.last_words(text), method)
        tokens = tokeniser.chunk_tokens(word)
        number = self._model.ids.get(tokeniser.fold(tokens[0])) if len(tokens) == 1 else None
        if number is None or not self._model.ngrams.counts[number]:
            return None
        return forecast.scores.item(number) * forecast.factor

    def followers(self, phrase: str, k: int) -> list[tuple[str, int]]:
        """The words that most often followed the longest known end of a phrase, with counts."""
        followers = self._model.followers(tokeniser.line_tokens(phrase) or [tokeniser.START])
        allowed = (
            (form, count)
            for form, count in followers
            if self.allow_profanity or not self.language.is_profane(tokeniser.fold(form))
        )
        return list(itertools.islice(allowed, k))

    def _suggestions(self, text: str, method: str | None) -> Iterator[Suggestion]:
        caret = tokeniser.read_caret(text)
        if caret is None:
            return iter(())
        forecast = self._forecast_after(caret.before, method)
        return suggestions(forecast, caret.typed, self._learned.blocked, self.allow_profanity)

    def _forecast_after(self, before: str, method: str | None) -> Forecast:
        method = method or self.methods[0]
        last = self._forecast
        if (
            last
            and last.before == before
            and last.method == method
            and last.is_current(self._habits)
        ):
            return last
        if method not in self.methods:
            raise NextwordError(f"No method {method!r}: choose from {', '.join(self.methods)}.")
        if self._habits.passing_words > _MOST_PASSING_WORDS:
            self._renumber()
        blend = self._reader.read(before).blend if self._reader and method == NEURAL else None
        self._forecast = forecast = Forecast(before, method, self._habits, blend)
        return forecast

    # The neural layer

    @property
    def can_use_neural(self) -> bool:
        return self.language.code == "en"

    def use_neural(self, network: "NeuralModel") -> None:
        self._require_english()
        if not self._reader or self._reader.network is not network:
            self._reader = network.reader(self._model)

    def _require_english(self) -> None:
        if not self.can_use_neural:
            raise NextwordError("The neural layer serves English models only: turn it off.")

    def has_read(self, text: str) -> bool:
        """Whether suggesting here needs no forward pass."""
        caret = tokeniser.read_caret(text)
        return not (caret and self._reader) or self._reader.has_read(caret.before)

    def read_ahead(self, text: str) -> None:
        """Do the slow part of `suggest`, for instance on another thread."""
        if self._reader and (caret := tokeniser.read_caret(text)):
            self._reader.read(caret.before)

    def phrase(self, text: str, keep_going: Callable[[], bool] = lambda: True) -> str:
        """Two or more words to append to `text`, if the model is confident; else ""."""
        caret = tokeniser.read_caret(text)
        if not self._reader or caret is None:
            return ""
        # A twin does the looking ahead, so that this predictor keeps its forecast for the caret.
        twin = copy.copy(self)
        words: list[str] = []
        confidence, before, typed = 1.0, *caret
        while len(words) < _LONGEST_PHRASE and (not words or keep_going()):
            if not typed:
                confidence *= self._reader.read(before, ahead=bool(words)).chance_of_word
            best = next(twin._suggestions(before + typed, NEURAL), None)
            if not best or not best.word.startswith(typed):
                break
            confidence *= best.probability
            if confidence < _SURE_OF_PHRASE:
                break
            words.append(best.word)
            before, typed = tokeniser.last_words(f"{before}{best.word} "), ""
        if len(words) < 2:
            return ""
        needs_space = not caret.typed and caret.before[-1:] in tuple(".,;:!?)")
        return " " * needs_space + " ".join(words)[len(caret.typed) :]

    def close(self) -> None:
        """Give back this user's part of the neural layer's cache. Suggesting may go on after."""
        self._forecast = None
        if self._reader:
            self._reader.close()

    # Learning. Each call returns what changed, for whoever keeps a copy of the words.

    def learn(self, text: str) -> Change:
        return self._apply(change(learn=learned.storable_sentences(text)))

    def revise(self, old: str, new: str) -> Change:
        """Follow an edit: learn the finished sentences it added, and unlearn those it removed."""
        was, now = (learned.storable_sentences(text, finished_only=True) for text in (old, new))
        return self._apply(change(learn=learned.less(now, was), unlearn=learned.less(was, now)))

    def forget(self, word: str) -> Change:
        """Unlearn every use of a word. The model may still know it: see `block`."""
        return self._apply(self._learned.without(_spelling(word)))

    def block(self, word: str) -> Change:
        """Never offer a word, until it is restored."""
        return self._apply(change(block=[_spelling(word)]))

    def restore(self, word: str) -> Change:
        return self._apply(change(restore=[_spelling(word)]))

    def erase(self) -> Change:
        erased = self._apply(change(unlearn=self._learned.sentences, restore=self._learned.blocked))
        self._renumber()
        return erased

    def apply(self, other: Any) -> Change:
        """Repeat a change that another predictor of the same user made."""
        return self._apply(learned.checked(other))

    def import_words(self, document: Any) -> Change:
        """Add what a document from `export_words` has and this predictor lacks."""
        return self._apply(self._learned.merging(document))

    def export_words(self) -> Document:
        return self._learned.document()

    def save_words(self, path: str | os.PathLike[str]) -> None:
        learned.write_document(self.export_words(), Path(path))

    def load_words(self, path: str | os.PathLike[str]) -> Change:
        return self.import_words(learned.read_document(Path(path)))

    def learned_words(self) -> list[tuple[str, int, bool]]:
        """Each word, how often it was used, and whether the model lacks it. Most used first."""
        return self._habits.words()

    def blocked_words(self) -> list[str]:
        return sorted(self._learned.blocked)

    def _apply(self, wanted: Change) -> Change:
        with self._learning:
            done = self._learned.apply(wanted)
            if done["sentences"]["add"] or done["sentences"]["remove"]:
                self._habits.update(self._learned.sentences, done)
            return done

    def _renumber(self) -> None:
        """Let go of the words that got an id only by passing through the text."""
        with self._learning:
            habits = Habits(Lexicon(self._model))
            habits.update(self._learned.sentences, change(learn=self._learned.sentences))
            self._habits, self._forecast = habits, None


def _spelling(word: str) -> str:
    spelling = tokeniser.fold(tokeniser.clean(word.strip()))
    if not tokeniser.is_word(spelling):
        raise NextwordError("Give a single word, made of letters and apostrophes.")
    return spelling

"""Type a text letter by letter, and log how soon each word was on offer."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass

from predictor import Predictor, Suggestion
from predictor.engine.forecast import ON_OFFER
from predictor.engine.methods import BACKOFF, KNESER_NEY
from predictor.text import LONGEST_WORD, WINDOW

# Not the model's tokeniser, on purpose: a model must not choose which words it is tested on.
TARGET = re.compile(r"\w+(?:['’]\w+)*")


@dataclass(frozen=True, slots=True)
class Attempt:
    """What happened to one word of the text."""

    word: str
    start: int  # where it stands in its line
    rank: int | None  # its place on offer before any letter was typed, from 0
    letters: int | None  # letters typed until it was on offer; None if it never was
    right_casing: bool  # it was on offer, and written as in the text
    known: bool
    probability: float | None  # None for an unknown word, or a method that has none
    stated: tuple[float, ...]  # the probabilities shown before any letter was typed
    seconds: float  # how long that first call took

    @property
    def keys_unaided(self) -> int:
        """Its letters and a space."""
        return len(self.word) + 1

    @property
    def keys(self) -> int:
        """The letters typed and one tap, or all of it."""
        return self.keys_unaided if self.letters is None else self.letters + 1


def replay(predictor: Predictor, line: str, method: str) -> Iterator[Attempt]:
    """Attempt every word of a line, given only the line's text before it. Nothing is learned."""
    for target in TARGET.finditer(line):
        before = line[max(0, target.start() - WINDOW) : target.start()]
        yield _attempt(predictor, method, before, target[0], target.start())


def _attempt(predictor: Predictor, method: str, before: str, word: str, start: int) -> Attempt:
    began = time.perf_counter()
    offered = first_offer = predictor.suggest(before, k=ON_OFFER, method=method)
    seconds = time.perf_counter() - began

    # The classic backoff shares the tables' vocabulary, so they say whether it knows the word.
    is_distribution = method != BACKOFF
    probability = predictor.probability(before, word, method if is_distribution else KNESER_NEY)

    letters = 0
    rank = place = place_among(word, offered)
    while place is None and letters + 1 < len(word) <= LONGEST_WORD:
        letters += 1
        offered = predictor.suggest(before + word[:letters], k=ON_OFFER, method=method)
        place = place_among(word, offered)
    return Attempt(
        word=word,
        start=start,
        rank=rank,
        letters=None if place is None else letters,
        right_casing=place is not None and _straight(offered[place].word) == _straight(word),
        known=probability is not None,
        probability=probability if is_distribution else None,
        stated=tuple(suggestion.probability for suggestion in first_offer),
        seconds=seconds,
    )


def place_among(word: str, offered: list[Suggestion]) -> int | None:
    words, wanted = [comparable(suggestion.word) for suggestion in offered], comparable(word)
    return words.index(wanted) if wanted in words else None


def comparable(word: str) -> str:
    """A match ignores letter case and the shape of the apostrophe."""
    return _straight(word).lower()


def _straight(word: str) -> str:
    return word.replace("’", "'")

"""From a forecast to the words on offer: filtered, cased and explained."""

from collections.abc import Iterator
from typing import NamedTuple

from predictor import text
from predictor.engine import casing
from predictor.engine.forecast import Forecast
from predictor.engine.methods import BACKOFF
from predictor.engine.spelling import plain
from predictor.text import LINE_ID


class Suggestion(NamedTuple):
    word: str
    """Cased and ready to insert."""
    probability: float
    """That this word is the one wanted, given the text and the letters typed."""
    ngram: str
    """The longest n-gram of the tables that supports it: `context`, then the word."""
    context: str
    count: int  # type: ignore[assignment]  # It hides `tuple.count`, which is of no use here.
    """How often the corpus has `ngram`."""
    context_count: int
    """How often it has `context` before any word."""
    shares: dict[str, float]
    """The part of the probability that is owed to each layer."""
    corrected: bool
    """The word does not begin with the letters typed."""


def suggestions(
    forecast: Forecast, typed: str, blocked: frozenset[str], allow_profanity: bool
) -> Iterator[Suggestion]:
    lexicon = forecast.lexicon
    model = lexicon.model
    apostrophe = casing.apostrophe(forecast.before + typed)
    shouting = casing.is_shouting(forecast.before)
    typed = text.clean(typed) if typed else ""
    prefix = text.fold(typed)

    def write(word: int) -> str:
        form = forecast.form(word)
        return casing.write(form, typed, opens_sentence=forecast.opens_sentence, shouting=shouting)

    if typed:
        whole = lexicon.find(prefix)
        ranked = forecast.completions(
            prefix,
            # Whoever types an obscenity in full means it.
            slips=forecast.method != BACKOFF and not model.language.is_profane(prefix),
            written=whole if whole and write(whole) == typed else None,
        )
    else:
        ranked = forecast.next_words()

    for word, probability in ranked:
        if word < lexicon.known and not model.offerable[word]:
            continue
        spelling = text.fold(lexicon.form(word))
        if spelling in blocked or (not allow_profanity and lexicon.is_profane(word)):
            continue
        shares = forecast.shares(word)
        if (
            shares["personal"] > 0.5
            and lexicon.looks_mistyped(word)
            and forecast.times_used(word) < 2
        ):
            continue
        context, count, context_count = _support(forecast, word)
        yield Suggestion(
            write(word).replace("'", apostrophe),
            count / context_count if forecast.method == BACKOFF else probability,
            f"{context} {spelling}".lstrip(),
            context,
            count,
            context_count,
            shares,
            bool(typed) and not plain(spelling).startswith(plain(prefix)),
        )


def _support(forecast: Forecast, word: int) -> tuple[str, int, int]:
    """The longest context that the corpus has this word after, and the two counts."""
    model = forecast.lexicon.model
    length = len(forecast.matches) - 1
    while not (count := forecast.matches[length].count(word)) and length:
        length -= 1
    ids = forecast.history[len(forecast.history) - length :]
    context = " ".join([model.words[token] for token in ids if token != LINE_ID])
    return context, count, forecast.matches[length].total

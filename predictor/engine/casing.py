"""Writing a word as the user would."""

import itertools
import re
from collections.abc import Callable

from predictor import text

_SHOUTED_WORDS, _SHOUTED_LETTERS = 3, 10
_CAPITALS = re.compile(r"(?<![\w'’])[A-Z][A-Z'’]*+(?!\w)")
_RUN_OF_CAPITALS = re.compile(rf"{_CAPITALS.pattern}(?:[ ,]++{_CAPITALS.pattern})+")


def write(usual_form: str, typed: str, *, opens_sentence: bool, shouting: bool) -> str:
    """Case a word by what was typed of it, else by its place in the sentence and its usual form.

    Lower-case typing never undoes a capital that the word usually has: "lond" gives "London".
    """
    word = usual_form
    if typed.isupper() and sum(map(str.isalpha, typed)) > 1:
        is_acronym = word[:-1].isupper() and word.endswith("s")
        return word if is_acronym else word.upper()
    if shouting and typed == typed.upper():
        return word.upper()
    if _has_inner_capital(typed) and text.fold(word).startswith(text.fold(typed)):
        return typed + word[len(typed) :]
    opens_with_capital = typed[0].isupper() if typed else opens_sentence
    return capitalise(word) if opens_with_capital else word


def capitalise(word: str) -> str:
    """A word like "iPhone" keeps its first letter, even at the start of a sentence."""
    return word if _has_inner_capital(word) else word[0].title() + word[1:]


def _has_inner_capital(word: str) -> bool:
    return word[1:] != word[1:].lower()


def ends_in_name(before: str) -> bool:
    return any(map(text.may_be_name, before[-text.LONGEST_WORD :].split()[-1:]))


def is_shouting(before: str) -> bool:
    """Whether the last few words were all in capitals. One or two may just be acronyms."""
    last = list(itertools.takewhile(str.isupper, reversed(before[-60:].split())))
    return len(last) >= _SHOUTED_WORDS and sum(map(len, last)) >= _SHOUTED_LETTERS


def calmed(written: str, usual_form: Callable[[str], str]) -> str:
    """The text with every run of two or more words in capitals as it is usually written."""

    def calm(word: re.Match[str]) -> str:
        return usual_form(text.fold(text.clean(word[0])))

    return _RUN_OF_CAPITALS.sub(lambda run: _CAPITALS.sub(calm, run[0]), written)


def apostrophe(written: str) -> str:
    """The kind of apostrophe that the user typed last."""
    return "’" if written.rfind("’") > written.rfind("'") else "'"

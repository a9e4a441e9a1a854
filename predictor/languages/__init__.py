"""What differs between languages: stop words, words not to offer, keyboard and examples.

Each language is a TOML file in this folder. Lists are strings of words split at white space.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

_STRETCHED = re.compile(r"(.)\1\1+")


@dataclass(frozen=True)
class Language:
    code: str
    examples: tuple[str, ...]
    keyboard: tuple[str, ...]
    """Rows of letter keys, top first."""
    stop_words: frozenset[str]
    profane_words: frozenset[str]
    profane_parts: re.Pattern[str]

    def is_profane(self, word: str) -> bool:
        """Whether a lower-case word is listed, even with a clitic or stretched letters."""
        word = word.partition("'")[0]
        if word in self.profane_words or self.profane_parts.search(word):
            return True
        return _STRETCHED.search(word) is not None and any(
            self.is_profane(_STRETCHED.sub(letters, word)) for letters in (r"\1", r"\1\1")
        )


@cache
def load_language(code: str) -> Language:
    """English profanity is listed for every language, since all of them borrow it."""
    english = _read("en")
    own = _read(code)
    lists = [english["profanity"], own.get("profanity", {})]
    words = {word for listed in lists for word in listed.get("words", "").split()}
    parts = dict.fromkeys(part for listed in lists for part in listed.get("parts", "").split())
    return Language(
        code=code,
        examples=tuple(own.get("examples", ())),
        keyboard=tuple(own.get("keyboard", english["keyboard"])),
        stop_words=frozenset(own.get("stop_words", "").split()),
        profane_words=frozenset(words - set(own.get("harmless", "").split())),
        profane_parts=re.compile("|".join(parts)),
    )


def _read(code: str) -> dict[str, Any]:
    file = files(__name__) / f"{code}.toml"
    return tomllib.loads(file.read_text("utf-8")) if code.isalpha() and file.is_file() else {}

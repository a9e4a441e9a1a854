"""What a user has taught: sentences and blocked words, and the file that holds them."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypedDict

from predictor import text
from predictor.decoding import decode
from predictor.errors import NextwordError
from predictor.saving import write_whole

FORMAT, VERSION = "nextword-words", 1
MOST_CHARACTERS = 1_300_000
"""About 200,000 words. Past it the oldest sentences go."""
MOST_BLOCKED = 10_000
_LONGEST_SENTENCE = 200


class Patch(TypedDict):
    add: list[str]
    remove: list[str]


class Change(TypedDict):
    """How the two lists of a document changed: drop one of each `remove`, append each `add`."""

    sentences: Patch
    blocked: Patch


class Document(TypedDict):
    format: str
    version: int
    sentences: list[str]
    blocked: list[str]


def change(
    *,
    learn: Iterable[str] = (),
    unlearn: Iterable[str] = (),
    block: Iterable[str] = (),
    restore: Iterable[str] = (),
) -> Change:
    return {
        "sentences": {"add": list(learn), "remove": list(unlearn)},
        "blocked": {"add": list(block), "remove": list(restore)},
    }


def storable_sentences(written: str, *, finished_only: bool = False) -> list[str]:
    """Sentences as tokens joined by spaces. Numbers and addresses are by then only markers."""
    return [
        " ".join(tokens[start : start + _LONGEST_SENTENCE])
        for tokens in text.sentences(written, finished_only=finished_only)
        if any(map(text.is_word, tokens))
        for start in range(0, len(tokens), _LONGEST_SENTENCE)
    ]


def less(items: Iterable[str], others: Iterable[str]) -> list[str]:
    """`items` in order, without one occurrence for each of `others`."""
    unmatched = Counter(others)
    kept = []
    for item in items:
        if unmatched.get(item):
            unmatched[item] -= 1
        else:
            kept.append(item)
    return kept


class Learned:
    def __init__(self) -> None:
        self.sentences: list[str] = []
        self.blocked: frozenset[str] = frozenset()

    def apply(self, wanted: Change) -> Change:
        """Apply a change within the bounds, and return what really changed."""
        blocked = self.blocked.difference(wanted["blocked"]["remove"]).union(
            wanted["blocked"]["add"]
        )
        if len(blocked) > MOST_BLOCKED:
            raise NextwordError(f"At most {MOST_BLOCKED:,} words can be blocked: restore some.")
        old, added = self.sentences, wanted["sentences"]["add"]
        remove = wanted["sentences"]["remove"]
        kept = less(old, remove) if remove else old
        removed = less(old, kept) if len(kept) < len(old) else []
        sentences = kept + added
        excess, oldest = sum(map(len, sentences)) - MOST_CHARACTERS, 0
        while excess > 0:
            excess -= len(sentences[oldest])
            oldest += 1
        done = change(
            learn=added[max(0, oldest - len(kept)) :],
            unlearn=removed + kept[:oldest],
            block=sorted(blocked - self.blocked),
            restore=sorted(self.blocked - blocked),
        )
        self.sentences, self.blocked = sentences[oldest:], blocked
        return done

    def without(self, word: str) -> Change:
        """The change that leaves no trace of a lower-case word."""
        old = [s for s in self.sentences if f" {word} " in f" {text.fold(s)} "]
        rewritten = ([text.UNKNOWN if text.fold(t) == word else t for t in s.split()] for s in old)
        new = [" ".join(tokens) for tokens in rewritten if any(map(text.is_word, tokens))]
        return change(learn=new, unlearn=old)

    def merging(self, document: Any) -> Change:
        """The change that adds what a document has and this lacks."""
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise NextwordError("This is not a file of words exported from Nextword.")
        version = document.get("version")
        if isinstance(version, int) and version > VERSION:
            raise NextwordError("These words were saved by a newer Nextword: upgrade to open them.")
        sentences = _strings(document.get("sentences") if version == VERSION else None)
        if sum(map(len, sentences)) > MOST_CHARACTERS:
            raise NextwordError(f"These words exceed the limit of {MOST_CHARACTERS:,} characters.")
        blocked = _strings(document.get("blocked"))
        return change(learn=less(sentences, self.sentences), block=map(text.fold, blocked))

    def document(self) -> Document:
        return {
            "format": FORMAT,
            "version": VERSION,
            "sentences": list(self.sentences),
            "blocked": sorted(self.blocked),
        }


def checked(untrusted: Any) -> Change:
    """A change that came from outside."""
    try:
        sentences, blocked = untrusted["sentences"], untrusted["blocked"]
        lists = [
            _strings(patch[key]) for patch in (sentences, blocked) for key in ("add", "remove")
        ]
    except (KeyError, TypeError):
        raise NextwordError("This is not a change of learned words.") from None
    return change(learn=lists[0], unlearn=lists[1], block=lists[2], restore=lists[3])


def _strings(items: Any) -> list[str]:
    if not isinstance(items, list) or not all(isinstance(item, str) and item for item in items):
        raise NextwordError("These learned words are damaged: use an earlier export.")
    return items


def write_document(document: Document, path: Path) -> None:
    try:
        write_whole(path, json.dumps(document, indent=0).encode(), private=True)
    except OSError as error:
        raise NextwordError(f"Cannot write {path}: {error.strerror}.") from None


def read_document(path: Path) -> Any:
    try:
        return json.loads(decode(path.read_bytes(), str(path)))
    except OSError as error:
        raise NextwordError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise NextwordError(f"{path} is damaged, or not a file of Nextword's words.") from None

"""A built model, loaded: read-only, and shared by every user."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from predictor import tables, text
from predictor.engine.ngrams import NGramModel, Table
from predictor.engine.spelling import SpellingIndex
from predictor.languages import load_language

_UNASKED = 2


class Model:
    def __init__(self, name_or_folder: str | os.PathLike[str]) -> None:
        self.folder = folder = tables.locate(name_or_folder)
        manifest = tables.read_manifest(folder)
        self.language = load_language(manifest["language"])

        def read_tables() -> list[Table]:
            return [
                Table(*tables.read_order(folder, manifest, n), discounts)
                for n, discounts in enumerate(manifest["discounts"], 1)
            ]

        # Decoding the n-grams needs no Python, so it runs beside indexing the words.
        with ThreadPoolExecutor(1) as pool:
            ngram_tables = pool.submit(read_tables)
            vocabulary = tables.read_vocabulary(folder, manifest)
            self.words, self.forms = vocabulary.words, vocabulary.forms
            self.capital_after_name = vocabulary.capital_after_name
            self.ids = dict(zip(self.words, range(len(self.words)), strict=True))
            self.offerable = np.fromiter(map(text.is_word, self.words), bool) & ~vocabulary.misspelt
            ids = np.flatnonzero(self.offerable)
            words = [self.words[n] for n in ids.tolist()]
            self.spelling = SpellingIndex(words, ids, self.language.keyboard)
            self.ngrams = NGramModel(ngram_tables.result())
        # One more entry stands for all the words that users add.
        self.is_predicted = np.append(self.ngrams.counts > 0, True)
        self.is_predicted[text.UNKNOWN_ID] = False
        self._profane = bytearray([_UNASKED]) * len(self.words)
        pa.default_memory_pool().release_unused()

    def is_profane(self, word: int) -> bool:
        """Worked out when first asked: doing all words would slow every start."""
        if self._profane[word] == _UNASKED:
            self._profane[word] = self.language.is_profane(self.words[word])
        return bool(self._profane[word])

    def followers(self, tokens: list[str]) -> Iterator[tuple[str, int]]:
        """Words after the longest known end of `tokens`, most frequent first, and their counts."""
        matches = self.ngrams.matches([self.ids.get(text.fold(token), -1) for token in tokens])
        for match in matches[1:][-1:]:
            counts = match.table.count[match.rows]
            for place in np.argsort(-counts, kind="stable"):
                if self.offerable[word := match.words[place]]:
                    yield self.forms[word], int(counts[place])

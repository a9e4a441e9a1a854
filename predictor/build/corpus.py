"""Stage 1: read the sources once, and leave them on disk as numbered tokens."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from predictor import text
from predictor.arrays import Ints, Mask, offsets
from predictor.build.options import Options
from predictor.build.sources import Block, Source
from predictor.build.workshop import Spill, Spilled, Workshop
from predictor.languages import load_language
from predictor.packing import LINE_OPENING, PackedChunks
from predictor.text import LINE_ID, START_ID

PLAIN, OPENING, AFTER_NAME = range(3)
"""A capital says nothing where it opens a sentence, and less than usual after a name."""


@dataclass
class SourceSize:
    """A source as read, before any sampling. Words are split at white space."""

    name: str
    bytes: int = 0
    lines: int = 0
    words: int = 0
    longest_line: int = 0


class Passage(NamedTuple):
    """A block's tokens. Every line opens with `LINE` and `START`."""

    source: int
    tokens: Spilled


@dataclass
class Corpus:
    spill: Spill
    sizes: list[SourceSize]
    passages: list[Passage] = field(default_factory=list)
    forms: pa.Array = None
    """Each distinct token as written. `passages` hold places in this array."""
    counts: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int64))
    """How often each form is in each position: `PLAIN`, `OPENING` and `AFTER_NAME`."""


class _Tokeniser(PackedChunks):
    """Numbers each form in the order first met."""

    def __init__(self, capacity: int) -> None:
        self.numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        self.id = self.numbers.__getitem__
        for token in (*text.RESERVED, "“"):
            self.id(token)
        self._capacity = capacity
        self._passed: defaultdict[object, bytearray] = defaultdict(bytearray)
        self._lock = threading.Lock()

    def pack(self, chunks: list[str]) -> list[bytes]:
        with self._lock:
            if len(self) > self._capacity:
                self.clear()
            return list(map(self.__getitem__, chunks))

    def where(self, test: Callable[[str], bool]) -> Mask:
        """Which of the forms seen so far pass a test."""
        with self._lock:
            passed = self._passed[test]
            passed.extend(map(test, itertools.islice(self.numbers, len(passed), None)))
            return np.array(passed, bool)


class _Tokenised(NamedTuple):
    passage: Passage
    block: Block
    words: int
    line_lengths: Ints
    cells: Ints
    counts: Ints


def read_corpus(sources: list[Source], options: Options, workshop: Workshop) -> Corpus:
    corpus = Corpus(workshop.spill(), [SourceSize(source.name) for source in sources])
    tokeniser = _Tokeniser(workshop.budget.cached_chunks)
    language = load_language(options.language)

    def is_profane(form: str) -> bool:
        return language.is_profane(text.fold(form))

    def tokenise(job: tuple[int, Block]) -> _Tokenised:
        source, block = job
        lines = pa.array(block.lines, pa.string())
        tokens, words = _tokenise_lines(lines, _chosen_lines(block.lines, options), tokeniser)
        if options.drop_profane_lines:
            line = np.cumsum(tokens == LINE_ID)
            tokens = tokens[~np.isin(line, line[tokeniser.where(is_profane)[tokens]])]
        return _Tokenised(
            Passage(source, corpus.spill.put(tokens)),
            block._replace(lines=[]),
            words,
            pc.utf8_length(lines).to_numpy(),
            *np.unique_counts(_cells(tokens, tokeniser)),
        )

    jobs = ((n, block) for n, source in enumerate(sources) for block in source.blocks())
    starts = offsets(np.array([source.size for source in sources]), np.int64)
    open_line = 0
    counts = np.zeros(0, np.int64)
    with workshop.bar("Reading", int(starts[-1])) as bar:
        for done in workshop.stream(tokenise, jobs):
            open_line = _measure(corpus.sizes[done.passage.source], done, open_line)
            if len(counts) < 3 * len(tokeniser.numbers):
                counts = np.pad(counts, (0, 4 * len(tokeniser.numbers) - len(counts)))
            counts[done.cells] += done.counts
            if done.passage.tokens.shape[0]:
                corpus.passages.append(done.passage)
            bar.update(int(starts[done.passage.source]) + done.block.progress - bar.n)
    tokeniser.clear()
    corpus.forms = pa.array(iter(tokeniser.numbers), pa.string(), size=len(tokeniser.numbers))
    corpus.counts = counts[: 3 * len(corpus.forms)].reshape(-1, 3)
    return corpus


def _cells(tokens: Ints, tokeniser: _Tokeniser) -> Ints:
    """Each token's place in the flattened `Corpus.counts`."""
    is_name = tokeniser.where(text.may_be_name)
    opens = (tokens[:-1] == START_ID) | (tokens[:-1] == tokeniser.numbers["“"])
    cells = tokens * 3
    cells[1:] += opens * np.int8(OPENING)
    cells[2:] += (is_name.take(tokens[1:-1]) & ~opens[:-1]) * np.int8(AFTER_NAME)
    return cells


def _chosen_lines(lines: list[bytes], options: Options) -> Mask:
    """Lines are sampled by content too, so neither their order nor their file matters."""
    chosen = np.ones(len(lines), bool)
    if options.sample < 1 or options.holdout:
        salt = f"sample {options.seed}"
        chosen[:] = [
            (options.sample == 1 or text.content_hash(line, salt) < options.sample)
            and not (options.holdout and text.is_held_out(line, options.holdout, options.seed))
            for line in map(bytes.decode, lines)
        ]
    return chosen


def _tokenise_lines(lines: pa.Array, chosen: Mask, tokeniser: _Tokeniser) -> tuple[Ints, int]:
    """The tokens of the chosen lines, and the number of words in all of them."""
    lines = pc.utf8_trim_whitespace(lines)
    filled = pc.binary_length(lines).to_numpy() > 0
    chunks = pc.utf8_split_whitespace(lines)
    words = int(pc.list_value_length(chunks).to_numpy()[filled].sum())
    if not (chosen & filled).all():
        chunks = chunks.filter(chosen & filled)
    encoded = chunks.flatten().dictionary_encode()
    distinct = encoded.dictionary.to_numpy(zero_copy_only=False).tolist()
    packed = pa.array([*tokeniser.pack(distinct), LINE_OPENING], pa.binary())
    line_starts = chunks.offsets.to_numpy()[:-1]
    # Picking each chunk's packed tokens lays them end to end in the result's data buffer.
    picked = packed.take(np.insert(encoded.indices.to_numpy(), line_starts, len(distinct)))
    return np.frombuffer(picked.buffers()[2], np.int32, picked.total_values_length // 4), words


def _measure(size: SourceSize, done: _Tokenised, open_line: int) -> int:
    """Add a block to its source's size. `open_line` is the length of the last line so far."""
    size.bytes = done.block.bytes_read
    size.words += done.words
    lengths = done.line_lengths.astype(np.int64)
    if not len(lengths):
        return open_line
    lengths[0] += open_line * done.block.continues
    size.lines += len(lengths) - done.block.continues
    size.longest_line = max(size.longest_line, int(lengths.max()))
    return int(lengths[-1])

"""Plain-text corpora of a given size, cut or grown from a real one, and kept for the next run."""

import argparse
import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from benchmarks.peers import blocks
from predictor.build.sources import find_sources
from predictor.cache import cache_folder

ALL = "all"
COMMON_WORDS = 50_000
BAND = 8  # a synthetic copy swaps each common word for one within this many ranks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="the training text, as nextword build takes it")
    parser.add_argument(
        "--work",
        type=Path,
        default=cache_folder() / "benchmarks",
        help="where texts, models and the compiled KenLM are kept; use one folder for each corpus",
    )


def size(text: str) -> str:
    """Checks an argument that is a number of words in millions, like "10M", or "all"."""
    if text != ALL and _words(text) < 1:
        raise ValueError(text)
    return text


def _words(size: str) -> int:
    return round(float(size.removesuffix("M")) * 1e6)


def _kept(folder: Path, write: Callable[[Path], None]) -> list[Path]:
    """The files of `folder`, which `write` fills unless an earlier run finished that."""
    if not folder.exists():
        unfinished = folder.with_suffix(".unfinished")
        unfinished.mkdir(parents=True, exist_ok=True)
        write(unfinished)
        unfinished.rename(folder)
    return sorted(folder.iterdir())


def real_text(corpus: Path, size: str, work: Path) -> list[Path]:
    """The first lines of each source, an equal number of words from each, uncompressed."""

    def write(folder: Path) -> None:
        sources = find_sources([corpus])
        for number, source in enumerate(sources):
            left = float("inf") if size == ALL else _words(size) / len(sources)
            with (folder / f"source-{number}.txt").open("w", encoding="utf-8") as file:
                for line in source.lines():
                    if left <= 0:
                        break
                    print(line.replace("\0", " "), file=file)  # a NUL crashes Presage
                    left -= line.count(" ") + 1

    return _kept(work / size / "text", write)


class Disguise(dict[bytes, bytes]):
    """Rewrites words so that a copy of a text has new n-grams, and as long a tail as before.

    Common words trade places with others of like frequency, and a third of the rare ones become
    new words. Real text repeats itself more, so this is the harder case for a builder.
    """

    def __init__(self, common: Sequence[bytes], copy: int) -> None:
        super().__init__()
        shuffler = random.Random(copy)
        for start in range(0, len(common), BAND):
            band = common[start : start + BAND]
            self.update(zip(band, shuffler.sample(band, len(band)), strict=True))
        self._mark = bytes(ord("a") + int(digit) for digit in str(copy))

    def __missing__(self, word: bytes) -> bytes:
        return word + self._mark if word.isalpha() and len(word) % 3 == 0 else word


def _write_copy(source: Path, out: Path, words: int, copy: int, common: Sequence[bytes]) -> None:
    disguise = Disguise(common, copy)
    with out.open("wb") as file:
        for block in blocks(source):
            if words <= 0:
                break
            pieces = block.replace(b"\n", b" \n ").split(b" ")
            file.write(b" ".join(map(disguise.__getitem__, pieces)).replace(b" \n ", b"\n"))
            words -= len(pieces) - 1 - block.count(b"\n")


def synthetic_text(corpus: Path, size: str, work: Path) -> list[Path]:
    """As many disguised copies of the corpus as it takes, the last one cut short."""

    def write(folder: Path) -> None:
        sources = real_text(corpus, ALL, work)
        counts = Counter(w for s in sources for b in islice(blocks(s), 8) for w in b.split())
        common = [word for word, _ in counts.most_common(COMMON_WORDS) if word.isalpha()]
        lengths = [sum(b.count(b" ") + b.count(b"\n") for b in blocks(s)) for s in sources]
        copies = _words(size) / sum(lengths)
        with ProcessPoolExecutor() as pool:
            jobs = [
                pool.submit(_write_copy, path, folder / f"{copy}-{path.name}", words, copy, common)
                for copy in range(math.ceil(copies))
                for path, length in zip(sources, lengths, strict=True)
                if (words := round(length * min(1, copies - copy)))
            ]
            for job in jobs:
                job.result()

    return _kept(work / f"synthetic-{size}" / "text", write)

"""Text to type in benchmarks."""

import re
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

from predictor import Predictor
from predictor.build.sources import find_sources
from predictor.evaluate.replay import TARGET, place_among, replay
from predictor.evaluate.run import first_lines


def dev_lines(path: Path, words: int) -> list[str]:
    """About the first `words` words of a file, or of each file in a folder."""
    return [line for file in find_sources([path]) for line in first_lines(file.lines(), words)]


def targets(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each word, and the text before it on its line."""
    for line in lines:
        for match in TARGET.finditer(line):
            yield line[: match.start()], match[0]


def paragraphs(written: str) -> list[str]:
    """Unwrap the prose of a plain-text manual. Indented code, tables and rules are left out."""
    blocks = (" ".join(block.split()) for block in re.split(r"\n\s*\n", written))
    return [
        block
        for block in blocks
        if len(block) > 60 and sum(c.isalpha() or c == " " for c in block) > 0.85 * len(block)
    ]


def python_manual() -> list[str]:
    """Not every Python has all four topics."""
    names = ("datamodel", "specialnames", "types", "compound")
    return [paragraph for name in names for paragraph in paragraphs(topics.get(name, ""))]


def keys_saved(predictor: Predictor, lines: list[str], *, learn: bool = False) -> float:
    """Percent, typing line by line. With `learn`, each is learned once it has been typed."""
    keys = unaided = 0
    for line in lines:
        for attempt in replay(predictor, line, predictor.methods[0]):
            keys += attempt.keys
            unaided += attempt.keys_unaided
        if learn:
            predictor.learn(line)
    return 100 * (1 - keys / unaided)


def is_offered(predictor: Predictor, before: str, word: str) -> bool:
    return place_among(word, predictor.suggest(before)) is not None

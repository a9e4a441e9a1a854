"""Text to type in benchmarks."""

import re
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

from predictor import Predictor, text
from predictor.evaluate.replay import TARGET, replay


def first_lines(file: Path, words: int) -> list[str]:
    """Whole lines, until `words` words have been seen."""
    lines = []
    for line in text.lines(file.read_text("utf-8")):
        if words <= 0:
            break
        lines.append(line)
        words -= len(TARGET.findall(line))
    return lines


def dev_lines(folder: Path, words: int) -> list[str]:
    return [line for file in sorted(folder.glob("*.txt")) for line in first_lines(file, words)]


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
    offered = (suggestion.word for suggestion in predictor.suggest(before))
    return comparable(word) in map(comparable, offered)


def comparable(word: str) -> str:
    return text.fold(text.clean(word))

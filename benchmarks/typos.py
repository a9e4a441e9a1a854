"""How often a mistyped word is still offered, and what typo tolerance costs on clean text."""

import argparse
import random
import string
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.measure import print_table
from benchmarks.samples import dev_lines, is_offered, keys_saved, targets
from predictor import Predictor

KINDS = ("wrong", "missing", "extra", "swapped")


def mistype(word: str, kind: str, chance: random.Random) -> str:
    """One slip in the first four letters. Stray letters are any of the 26, not just near keys."""
    at = chance.randrange(3 if kind == "swapped" else 4)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    stray = chance.choice(string.ascii_lowercase.replace(letter.lower(), ""))
    return (
        head
        + {
            "wrong": stray + tail,
            "missing": tail,
            "extra": stray + letter + tail,
            "swapped": tail[0] + letter + tail[1:],
        }[kind]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder of text that the model has not seen")
    lines = dev_lines(parser.parse_args().dev, 10_000)
    predictor, chance = Predictor.load("en"), random.Random(0)
    found = defaultdict(list)
    for before, word in targets(lines):
        if len(word) >= 6 and word.isalpha():
            kind = chance.choice(KINDS)
            hit = is_offered(predictor, before + mistype(word, kind, chance)[:5], word)
            found[kind].append(hit)
            found["all"].append(hit)
    rows = [(kind, len(found[kind]), f"{100 * fmean(found[kind]):.1f}") for kind in (*KINDS, "all")]
    print_table(["slip", "words", "% offered after five letters"], rows)

    tolerant = keys_saved(predictor, lines)
    with patch("predictor.engine.spelling.SpellingIndex._slips", lambda *_, **__: iter(())):
        strict = keys_saved(predictor.new_user(), lines)
    print(f"Keys saved on clean text: {tolerant:.2f}% with tolerance, {strict:.2f}% without")


if __name__ == "__main__":
    main()

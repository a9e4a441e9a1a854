"""How often a phrase is shown, and how often it is wholly right."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.measure import print_table
from benchmarks.samples import dev_lines
from predictor import Predictor
from predictor.evaluate.replay import TARGET, comparable


def is_right(phrase: str, rest: str) -> bool:
    """The text must go on with exactly these words, the last one whole. Case is ignored."""
    follows = rest[len(phrase) : len(phrase) + 2]
    goes_on = TARGET.match(f"a{follows}")
    whole = goes_on is not None and goes_on.end() == 1
    return whole and comparable(rest[: len(phrase)]) == comparable(phrase)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder of text that the model has not seen")
    parser.add_argument("--words", type=int, default=1500, help="words per file")
    args = parser.parse_args()
    predictor = Predictor.load(neural=True)
    carets: dict[str, list[bool | None]] = defaultdict(list)
    for line in dev_lines(args.dev, args.words):
        for word in TARGET.finditer(line):
            for caret in range(word.start(), word.end()):
                phrase = predictor.phrase(line[:caret])
                verdict = is_right(phrase, line[caret:]) if phrase else None
                carets["inside a word" if caret > word.start() else "before a word"].append(verdict)
                carets["all"].append(verdict)
    rows = []
    for name, verdicts in sorted(carets.items()):
        shown = [verdict for verdict in verdicts if verdict is not None]
        rows.append((name, len(shown), 100 * len(shown) / len(verdicts), 100 * fmean(shown or [0])))
    print_table(["caret", "phrases", "% of keystrokes", "% wholly right"], rows)


if __name__ == "__main__":
    main()

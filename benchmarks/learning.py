"""Keys saved with and without learning each paragraph once it is typed."""

import argparse
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import print_table
from benchmarks.samples import dev_lines, keys_saved, paragraphs, python_manual
from predictor import Predictor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder of text that the model has not seen")
    parser.add_argument("long", type=Path, nargs="*", help="long texts, in wrapped paragraphs")
    parser.add_argument("--neural", action="store_true", help="slow, so without the dev text")
    parser.add_argument("--paragraphs", type=int, help="type only this many of each text")
    args = parser.parse_args()
    texts = {"Python manual": python_manual()}
    texts |= {file.name: paragraphs(file.read_text("utf-8")) for file in args.long}
    if not args.neural:
        texts |= {f"dev {f.stem}": dev_lines(f, 10_000) for f in sorted(args.dev.glob("*.txt"))}
    shared = Predictor.load("en", neural=args.neural)
    rows = []
    for name, whole in texts.items():
        lines = whole[: args.paragraphs]
        with patch("predictor.engine.personal.Sample.evidence", lambda *_: []):
            alone = keys_saved(shared.new_user(), lines)
        in_text, taught = (keys_saved(shared.new_user(), lines, learn=on) for on in (False, True))
        figures = (f"{saved:.2f}" for saved in (alone, in_text, taught))
        rows.append((name, sum(len(line.split()) for line in lines), *figures))
    print_table(["text", "words", "no adapting", "from the paragraph", "and learning"], rows)


if __name__ == "__main__":
    main()

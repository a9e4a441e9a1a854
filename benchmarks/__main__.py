"""Run the benchmarks in turn, peers included. It takes about half an hour on two cores.

Left to run on their own are `agreement`, which needs PyTorch, `tradeoffs`, which writes to the
model, and the trials of a builder's limits: `kills` and `building --synthetic`.
"""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the training text")
    parser.add_argument("dev", help="a folder of .txt files that the model has not seen")
    args = parser.parse_args()
    runs = [
        ["building", args.corpus],
        ["suggesting", args.corpus, args.dev],
        *([name, args.dev] for name in ("latency", "typos", "learning", "phrases", "page", "load")),
        ["charts"],
        ["hosting"],
    ]
    for name, *arguments in runs:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *arguments], check=True)


if __name__ == "__main__":
    main()

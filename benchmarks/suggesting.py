"""One next-word call: Nextword's tables against KenLM and Presage, trained on the same text.

    python -m benchmarks.suggesting CORPUS DEV

Presage takes minutes to train on 10M words, so all three meet on a sample that size, and Nextword
and KenLM meet again on all the text. Models that benchmarks.building left are used again.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import corpora, peers
from benchmarks.building import build_nextword
from benchmarks.measure import percentiles, print_table
from benchmarks.samples import dev_lines, targets
from predictor import Predictor

Suggest = Callable[[str], list[str]]
Case = tuple[str, str]  # the text before a word, and the word
CALLS_A_TURN = 100


def draw_cases(dev: Path, count: int) -> dict[str, list[Case]]:
    """Word after word through random lines, and at random places, where all the text is new."""
    lines, chance = dev_lines(dev, 10**6), random.Random(0)
    chance.shuffle(lines)
    cases = list(targets(lines))
    return {"as typed": cases[:count], "scattered": chance.sample(cases, min(count, len(cases)))}


def contenders(corpus: Path, size: str, work: Path, with_presage: bool) -> dict[str, Suggest]:
    sources, home = corpora.real_text(corpus, size, work), peers.install_kenlm(work)
    ours, kenlm, presage = (work / size / name for name in ("nextword", "kenlm", "presage"))
    if not ours.exists():
        build_nextword(sources, ours)
    if not (kenlm / "model.trie").exists():
        peers.train_kenlm(sources, kenlm, home)
    predictor = Predictor.load(ours)
    found: dict[str, Suggest] = {
        "Nextword": lambda text: [suggestion.word for suggestion in predictor.suggest(text, k=3)],
        "KenLM": peers.KenLM(kenlm, home).suggest,
    }
    if with_presage:
        if not (presage / "model.db").exists():
            peers.train_presage(sources, presage)
        found["Presage"] = peers.Presage(presage).suggest
        found["Presage, 3 candidates"] = peers.Presage(presage, considered=3).suggest
    return found


def race(contenders: dict[str, Suggest], cases: Sequence[Case]) -> dict[str, list[float]]:
    """Median and p99 in ms, then top-3 accuracy, which shows that the call did its job.

    They take turns, so that a slow spell of the machine falls on all alike.
    """
    milliseconds: dict[str, list[float]] = {name: [] for name in contenders}
    hits: Counter[str] = Counter()
    for first in range(0, len(cases), CALLS_A_TURN):
        for name, suggest in contenders.items():
            for before, word in cases[first : first + CALLS_A_TURN]:
                start = time.perf_counter()
                offered = suggest(before)
                milliseconds[name].append(1000 * (time.perf_counter() - start))
                hits[name] += word.lower() in map(str.lower, offered)
    return {
        name: [*percentiles(times, 50, 99), 100 * hits[name] / len(cases)]
        for name, times in milliseconds.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    corpora.add_arguments(parser)
    parser.add_argument("dev", type=Path, help="held-out text to draw the calls from")
    parser.add_argument("--sample", type=corpora.size, default="10M", help="words for all three")
    parser.add_argument(
        "--full", type=corpora.size, default=corpora.ALL, help="words without Presage"
    )
    parser.add_argument("--calls", type=int, default=1000)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    orders = draw_cases(args.dev, args.calls)
    rows = []
    for size in dict.fromkeys([args.sample, args.full]):
        found = contenders(args.corpus, size, args.work, with_presage=size == args.sample)
        for order, cases in orders.items():
            results = race(found, cases)
            ours = results["Nextword"][0]
            rows += [[size, order, name, *row, row[0] / ours] for name, row in results.items()]
    header = ["Words", "Calls", "Predictor", "Median ms", "p99 ms", "Top-3 %", "Times as long"]
    print_table(header, rows)


if __name__ == "__main__":
    main()

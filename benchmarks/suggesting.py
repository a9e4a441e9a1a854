"""One next-word call: Nextword's tables against KenLM and Presage, trained on the same text.

    python -m benchmarks.suggesting CORPUS DEV

Presage takes minutes to train on 10M words, so all three meet on a sample that size, and Nextword
and KenLM meet again on all the text. Models that benchmarks.building left are used again.
"""

import argparse
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import corpora, peers
from benchmarks.building import build_nextword
from benchmarks.measure import percentiles, print_table
from benchmarks.samples import dev_lines, targets
from predictor import Predictor

Suggest = Callable[[str], list[str]]
Case = tuple[str, str]  # the text before a word, and the word
WARM_UP = 20


def draw_cases(dev: Path, count: int) -> list[Case]:
    cases = list(targets(dev_lines(dev, 10**6)))
    return random.Random(0).sample(cases, min(count, len(cases)))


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


def measure(suggest: Suggest, cases: Sequence[Case]) -> list[float]:
    """Median and p99 in ms, then top-3 accuracy, which shows that the call did its job."""
    for before, _ in cases[:WARM_UP]:
        suggest(before)
    milliseconds, hits = [], 0
    for before, word in cases[WARM_UP:]:
        start = time.perf_counter()
        offered = suggest(before)
        milliseconds.append(1000 * (time.perf_counter() - start))
        hits += word.lower() in map(str.lower, offered)
    return [*percentiles(milliseconds, 50, 99), 100 * hits / len(milliseconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    corpora.add_arguments(parser)
    parser.add_argument("dev", type=Path, help="held-out text to draw the calls from")
    parser.add_argument("--sample", type=corpora.size, default="10M", help="words for all three")
    parser.add_argument(
        "--full", type=corpora.size, default=corpora.ALL, help="words without Presage"
    )
    parser.add_argument("--calls", type=int, default=500)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    cases = draw_cases(args.dev, args.calls + WARM_UP)
    rows = []
    for size in dict.fromkeys([args.sample, args.full]):
        found = contenders(args.corpus, size, args.work, with_presage=size == args.sample)
        results = {name: measure(suggest, cases) for name, suggest in found.items()}
        ours = results["Nextword"][0]
        rows += [[size, name, *result, result[0] / ours] for name, result in results.items()]
    print_table(["Words", "Predictor", "Median ms", "p99 ms", "Top-3 %", "Times as long"], rows)


if __name__ == "__main__":
    main()

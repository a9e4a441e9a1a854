"""Raw text to a loadable model: Nextword against KenLM's whole pipeline, on the same files.

python -m benchmarks.building CORPUS
python -m benchmarks.building CORPUS --synthetic --memory 2GB
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import corpora, peers
from benchmarks.measure import Cost, print_table, run_measured
from predictor import Predictor, tables


def build_nextword(sources: Sequence[Path], out: Path, options: Sequence[str] = ()) -> Cost:
    """The command as a user runs it: start-up and the charts' statistics are included."""
    command = [sys.executable, "-m", "predictor", "build", *map(str, sources), "--out", str(out)]
    cost = run_measured([*command, *options], out.with_suffix(".log"))
    if not Predictor.load(out).suggest(""):
        raise SystemExit(f"The model in {out} suggests nothing.")
    return cost


def folder_mb(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def against_kenlm(corpus: Path, sizes: Sequence[str], work: Path, options: Sequence[str]) -> None:
    home = peers.install_kenlm(work)
    rows: list[list[object]] = []
    for size in sizes:
        sources = corpora.real_text(corpus, size, work)
        ours, theirs = work / size / "nextword", work / size / "kenlm"
        cost = build_nextword(sources, ours, options)
        steps = peers.train_kenlm(sources, theirs, home)
        seconds = sum(step.seconds for step in steps.values())
        peak_mb = max(step.peak_mb for step in steps.values())
        trie_mb = (theirs / "model.trie").stat().st_size / 1e6
        detail = ", ".join(f"{name} {step.seconds:.1f} s" for name, step in steps.items())
        rows += [
            [size, "Nextword", cost.seconds, cost.peak_mb, folder_mb(ours), seconds / cost.seconds],
            [size, f"KenLM ({detail})", seconds, peak_mb, trie_mb, 1.0],
        ]
    print_table(["Words", "Builder", "Seconds", "Peak MB", "Model MB", "Speed"], rows)


def at_scale(corpus: Path, sizes: Sequence[str], work: Path, options: Sequence[str]) -> None:
    rows = []
    for size in sizes:
        sources = corpora.synthetic_text(corpus, size, work)
        out = sources[0].parent.with_name("nextword")
        cost = build_nextword(sources, out, options)
        words = sum(source["words"] for source in tables.read_manifest(out)["sources"])
        rows.append([words, cost.seconds, cost.seconds / words * 1e6, cost.peak_mb, folder_mb(out)])
    print_table(["Synthetic words", "Seconds", "Seconds a million", "Peak MB", "Model MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    corpora.add_arguments(parser)
    parser.add_argument(
        "--sizes",
        nargs="+",
        type=corpora.size,
        help="default: 1M 10M all, or with --synthetic 10M 100M 1000M",
    )
    parser.add_argument(
        "--synthetic", action="store_true", help="Nextword alone, on text grown from the corpus"
    )
    parser.add_argument("--memory", help="passed on to nextword build")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    options = ["--memory", args.memory] if args.memory else []
    if args.synthetic:
        at_scale(args.corpus, args.sizes or ["10M", "100M", "1000M"], args.work, options)
    else:
        against_kenlm(args.corpus, args.sizes or ["1M", "10M", corpora.ALL], args.work, options)


if __name__ == "__main__":
    main()

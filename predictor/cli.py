"""The `nextword` command. Each subcommand imports what it needs, so that all start quickly."""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from predictor import Predictor
from predictor.decoding import decode_stream
from predictor.engine.methods import METHODS, NEURAL
from predictor.errors import NextwordError
from predictor.text import printable

_MODEL_HELP = "a shipped model (en, de, fi) or a model's folder"


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        args.run(args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (NextwordError, OSError) as error:
        print(f"nextword: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("nextword: interrupted.", file=sys.stderr)
        return 130
    return 0


def _serve(args: argparse.Namespace) -> None:
    from predictor.web.app import serve

    serve(args.model, not args.no_neural, args.host, args.port)


def _suggest(args: argparse.Namespace) -> None:
    predictor = Predictor.load(
        args.model,
        neural=args.neural or args.method == NEURAL,
        allow_profanity=args.allow_profanity,
    )
    if args.learned:
        predictor.load_words(args.learned)
    for text in args.text or _input_lines():
        found = predictor.suggest(text, args.k, args.method)
        if args.json:
            answer = json.dumps({"text": text, "suggestions": [s._asdict() for s in found]})
        else:
            answer = " ".join(s.word for s in found)
        print(answer, flush=True)


def _input_lines() -> Iterator[str]:
    """Lines as they arrive, so that an editor can keep the command open as a pipe."""
    rest = ""
    for piece in decode_stream(iter(sys.stdin.buffer.readline, b""), "Standard input"):
        *lines, rest = (rest + piece).split("\n")
        yield from (line.removesuffix("\r") for line in lines)
    if rest:
        yield rest


def _build(args: argparse.Namespace) -> None:
    from predictor.build import DEFAULT_MEMORY_MB, Options, build

    given = {field.name: getattr(args, field.name) for field in fields(Options)}
    options = Options(**{name: value for name, value in given.items() if value is not None})
    memory_mb = DEFAULT_MEMORY_MB if args.memory is None else args.memory
    manifest = build(args.sources, args.out, options, memory_mb=memory_mb, progress=True)
    size = sum((args.out / name).stat().st_size for name in manifest["files"].values())
    print(f"Built {args.out}: {sum(manifest['ngrams']):,} n-grams in {size / 1e6:.1f} MB, from")
    print(f"{'bytes':>15}{'lines':>13}{'words':>15}  file")
    for source in manifest["sources"]:
        name = printable(source["name"])
        print(f"{source['bytes']:>15,}{source['lines']:>13,}{source['words']:>15,}  {name}")


def _evaluate(args: argparse.Namespace) -> None:
    from predictor.evaluate import WORDS_PER_SOURCE, evaluate, format_table, save_report

    report = evaluate(
        args.texts,
        args.model,
        methods=args.method,
        neural=args.neural or NEURAL in args.method,
        words=WORDS_PER_SOURCE if args.words is None else args.words,
        holdout=args.holdout,
        locale=args.locale,
    )
    print(json.dumps(report, indent=2) if args.json else format_table(report))
    if args.save:
        print(f"Saved in {save_report(report, args.model)}", file=sys.stderr)


def _bundle(args: argparse.Namespace) -> None:
    from predictor.bundle import bundle

    bundle(args.folder, args.model, not args.no_neural)
    print(f"Wrote {args.folder}. Deploy it with `rsconnect deploy shiny` and that folder.")


def _megabytes(size: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MG]?)i?B?", size, re.IGNORECASE)
    if not match:
        raise argparse.ArgumentTypeError("give a size such as 1500MB or 2GB")
    return float(match[1]) * (1000 if match[2].upper() == "G" else 1)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)}. See `{self.prog} --help`.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="nextword", description="Predict the next word as you type.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], None], summary: str, example: str) -> Any:
        sub = commands.add_parser(
            run.__name__.lstrip("_"), help=summary, description=summary, epilog=f"Try: {example}"
        )
        sub.set_defaults(run=run)
        return sub.add_argument

    add = command(_serve, "Run the web app.", "nextword serve --model mine")
    add("--model", help=f"{_MODEL_HELP}, to offer first")
    add("--host", default="127.0.0.1", help="address to listen on (default: this machine only)")
    add("--port", type=int, default=8000, help="port to listen on (default: 8000)")
    add("--no-neural", action="store_true", help="keep to the tables, and download nothing")

    add = command(_suggest, "Print the likeliest words.", 'nextword suggest "thanks for the "')
    add("text", nargs="*", help="text before the caret (default: each line of standard input)")
    add("-k", type=int, default=3, help="how many words (default: 3)")
    add("--model", default="en", help=_MODEL_HELP)
    add("--method", choices=METHODS, help="how to score (default: the best that is loaded)")
    add("--neural", action="store_true", help="add the neural layer, fetching it if need be")
    add("--learned", type=Path, metavar="FILE", help='words exported from "My words"')
    add("--allow-profanity", action="store_true", help="turn the filter off")
    add("--json", action="store_true", help="print a JSON object a line, with probabilities")

    add = command(_build, "Count text into a model.", "nextword build my-writing/ --out mine")
    add(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="text files, folders, .gz, .bz2, .xz or .zip (default: download the SwiftKey corpus)",
    )
    add(
        "--out", type=Path, required=True, metavar="DIR", help="a new folder, or a model to replace"
    )
    add("--locale", help="the text's language, and which part of the zip (default: en_US)")
    add("--order", type=int, metavar="N", help="the longest n-gram, 1 to 6 (default: 4)")
    add("--sample", type=float, metavar="SHARE", help="count this share of the lines (default: 1)")
    add("--holdout", type=float, metavar="SHARE", help="leave out this share, to evaluate on")
    add("--seed", type=int, help="varies which lines are sampled and held out (default: 0)")
    add("--vocabulary", type=int, metavar="N", help="the most words to know (default: 150000)")
    add("--max-mb", type=float, metavar="MB", help="prune the model to this size (default: 30)")
    add("--memory", type=_megabytes, metavar="SIZE", help="memory to stay under (default: 2GB)")
    add("--drop-profane-lines", action="store_true", help="leave out lines with a listed word")

    add = command(_evaluate, "Measure a model on text.", "nextword evaluate unseen.txt")
    add("texts", nargs="+", metavar="TEXT", help="files, folders or archives, as for build")
    add("--model", default="en", help=_MODEL_HELP)
    add("--method", choices=METHODS, action="append", default=[], help="only these methods")
    add("--neural", action="store_true", help="measure the neural layer too")
    add("--words", type=int, metavar="N", help="words to score from each file (default: 10000)")
    add("--holdout", action="store_true", help="score only the lines that the build left out")
    add("--locale", help="which part of a zip (default: the model's)")
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--save", action="store_true", help="store the results in the model, for the Model page")

    add = command(_bundle, "Write a folder to deploy.", "nextword bundle site")
    add("folder", type=Path, metavar="DIR", help="a new folder, or a bundle to replace")
    add("--model", help=f"{_MODEL_HELP}, to bundle alone")
    add("--no-neural", action="store_true", help="leave out the neural model")
    return parser

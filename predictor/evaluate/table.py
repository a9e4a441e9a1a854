"""Scores as rows of text, for the console and for the Model page."""

from collections.abc import Sequence

from predictor.evaluate.measures import MEASURES, Estimate, Scores
from predictor.evaluate.run import Report
from predictor.text import printable

MOST_COLUMNS = 4
NOTES = """\
Brackets hold 95% confidence intervals. Times are per next-word call; memory is the whole process.
Perplexity leaves unknown words out. The classic backoff is no distribution, so it has none."""


def measure_rows(columns: Sequence[Scores]) -> list[list[str]]:
    """A row for each measure: its label, then its value in each column."""
    estimated = [
        [measure.label, *(_format(scores["measures"][name], measure.unit) for scores in columns)]
        for name, measure in MEASURES.items()
    ]
    return [
        *estimated,
        ["Median time", *(f"{scores['median_ms']:.2f} ms" for scores in columns)],
        ["p99 time", *(f"{scores['p99_ms']:.2f} ms" for scores in columns)],
        ["Memory", *(f"{scores['memory_mb']:.0f} MB" for scores in columns)],
    ]


def format_table(report: Report) -> str:
    """Blocks for each method, with a column for each source."""
    blocks = []
    for method in dict.fromkeys(scores["method"] for scores in report["scores"]):
        columns = [scores for scores in report["scores"] if scores["method"] == method]
        for start in range(0, len(columns), MOST_COLUMNS):
            blocks.append(_block(method, columns[start : start + MOST_COLUMNS]))
    return "\n\n".join([*blocks, NOTES])


def _block(method: str, columns: Sequence[Scores]) -> str:
    rows = [
        [method, *(printable(scores["source"]) for scores in columns)],
        ["Words", *(f"{scores['words']:,}" for scores in columns)],
        *measure_rows(columns),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _format(estimate: Estimate | None, unit: str) -> str:
    if estimate is None:
        return "–"
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    digits = ".1f" if unit or value < 100 else ".0f"
    interval = "" if low is None else f" [{low:{digits}}–{high:{digits}}]"
    return f"{value:{digits}}{unit}{interval}"

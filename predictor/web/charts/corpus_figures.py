"""The corpus in numbers: its size, its cleaning, and the shape of its counts.

Each function takes the statistics of one source or more, as the builder wrote them. A spectrum is
a list of [count, how many different words occur that often].
"""

import math
from collections.abc import Sequence
from itertools import cycle, pairwise

import numpy as np
from numpy.typing import NDArray

from predictor.tables import Json
from predictor.web.charts.chart import (
    COLOURS,
    Chart,
    axis,
    count_axis,
    counted,
    figure,
    label,
    times,
)

CLEANING_STEPS = {
    "tokenised": "Split into tokens",
    "numbers": "Without numbers",
    "punctuation": "Without punctuation",
    "profanity": "Without profanity",
    "stop words": "Without stop words",
}
COVERAGE_UNITS = {"1": "words", "2": "bigrams", "3": "trigrams"}
LABEL_SIDES = {"words": "top left", "bigrams": "bottom left", "trigrams": "middle right"}
COVERAGE_MARKS = (50, 75, 90)
CURVE_POINTS = 120
NO_WORDS = Chart("This text has no words to show.")

Integers = NDArray[np.int64]


def corpus_table(total: Json, sources: Sequence[Json]) -> Chart:
    def per_line(source: Json) -> float:
        return float(source["words"] / max(1, source["lines"]))

    reading = f"{counted(total['words'], 'word')} in {counted(total['lines'], 'line')}"
    if len(sources) > 1:
        wordiest = max(sources, key=per_line)
        reading += f"; {wordiest['name']} has the most words a line, {per_line(wordiest):.1f}"
        sources = [*sources, total | {"name": "All text"}]
    rows = [
        (s["name"], s["bytes"], s["lines"], s["words"], per_line(s), s["longest_line"])
        for s in sources
    ]
    shown = [
        [name, _file_size(size), f"{lines:,}", f"{words:,}", f"{mean:,.1f}", f"{longest:,}"]
        for name, size, lines, words, mean, longest in rows
    ]
    counts = ["Lines", "Words", "Words a line", "Longest line (characters)"]
    table = [["Source", "Size", *counts], *shown]
    return Chart(f"{reading}.", ["Source", "Bytes", *counts], rows, table=table)


def _file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 100_000 else f"{size:,} B"


def cleaning_table(source: Json) -> Chart:
    tokens_at_first = source["cleaning"][0][2]
    if not tokens_at_first:
        return NO_WORDS
    rows = [
        [CLEANING_STEPS[step], lines, tokens, tokens / tokens_at_first]
        for step, lines, tokens in source["cleaning"]
    ]
    costs = {after[0]: before[2] - after[2] for before, after in pairwise(source["cleaning"])}
    costliest = max(costs, key=costs.__getitem__)
    reading = f"Cleaning leaves {rows[-1][3]:.0%} of the tokens"
    if costs[costliest]:
        reading += f"; dropping {costliest} removes the most ({costs[costliest]:,})"
    header = ["Step", "Lines left", "Tokens left", "Share"]
    shown = [[step, f"{lines:,}", f"{left:,}", f"{share:.0%}"] for step, lines, left, share in rows]
    return Chart(f"{reading}.", header, rows, table=[header, *shown])


class Ranking:
    """A spectrum read as a list of words, the most frequent first. Ranks start at 1."""

    def __init__(self, spectrum: Sequence[Sequence[int]]) -> None:
        pairs = np.array(spectrum, dtype=np.int64).reshape(-1, 2)
        self.counts, self.words = pairs[np.argsort(-pairs[:, 0])].T
        self._last_ranks = np.cumsum(self.words)
        self._covered = np.cumsum(self.counts * self.words)
        self.size = int(self.words.sum())
        self.occurrences = int(self.counts @ self.words)

    def spaced_ranks(self) -> Integers:
        """From first to last, evenly spaced on a log axis."""
        return np.unique(np.geomspace(1, self.size, CURVE_POINTS).round().astype(np.int64))

    def count_at(self, ranks: Integers) -> Integers:
        return np.asarray(self.counts[np.searchsorted(self._last_ranks, ranks)])

    def percent_covered(self, ranks: Integers) -> list[float]:
        group = np.searchsorted(self._last_ranks, ranks)
        covered = self._covered[group] - (self._last_ranks[group] - ranks) * self.counts[group]
        return list((100 * covered / self.occurrences).tolist())

    def needed_to_cover(self, percent: int) -> int:
        wanted = -(-percent * self.occurrences // 100)
        group = np.searchsorted(self._covered, wanted)
        return int(self._last_ranks[group] - (self._covered[group] - wanted) // self.counts[group])


def rank_frequency(total: Json, sources: Sequence[Json]) -> Chart:
    overall = Ranking(total["spectra"]["1"])
    if not overall.size:
        return NO_WORDS
    traces, rows = [], []
    for source, colour in zip(sources, cycle(COLOURS)):
        ranking = Ranking(source["spectra"]["1"])
        if ranking.size:
            ranks = ranking.spaced_ranks()
            x, y = ranks.tolist(), ranking.count_at(ranks).tolist()
            traces.append(_curve(source["name"], x, y, colour, "rank %{x:,}: %{y:,} times"))
            rows += [[source["name"], *point] for point in zip(x, y, strict=True)]
    middle = (overall.size + 1) // 2
    first, median = overall.count_at(np.array([1, middle])).tolist()
    reading = (
        f"Of {counted(overall.size, 'different word')}, the most frequent occurs "
        f"{times(first)}, and the one halfway down the list {times(median)}."
    )
    drawn = figure(
        traces, _log_axis("Rank of the word", overall.size), _log_axis("Times it occurs", first)
    )
    return Chart(reading, ["Source", "Rank", "Count"], rows, drawn)


def count_histogram(total: Json, sources: Sequence[Json]) -> Chart:
    overall = Ranking(total["spectra"]["1"])
    if not overall.size:
        return NO_WORDS
    starts = [start for start in (1, 2, 3, 5, 10, 100, 1000) if start <= overall.counts[0]]
    bands = _band_names(starts)
    traces, rows = [], []
    for source, colour in zip(sources, cycle(COLOURS)):
        words = _histogram(source["spectra"]["1"], starts)
        traces.append(_bars(source["name"], bands, words, colour, "%{y:,} words"))
        rows += [[source["name"], *band] for band in zip(bands, words, strict=True)]
    once = int(overall.words[overall.counts == 1].sum())
    reading = (
        f"{100 * once / overall.size:.0f}% of the different words occur only once, and together "
        f"they make up {100 * once / overall.occurrences:.1f}% of the text."
    )
    x, y = (
        _band_axis("Times a word occurs", bands),
        count_axis("Different words", max(max(trace["y"]) for trace in traces)),
    )
    return Chart(reading, ["Source", "Occurrences", "Words"], rows, figure(traces, x, y))


def line_lengths(total: Json, sources: Sequence[Json]) -> Chart:
    if not total["line_lengths"]:
        return NO_WORDS
    lengths, lines = np.array(sorted(total["line_lengths"])).T
    median, nine_in_ten = lengths[np.searchsorted(lines.cumsum(), lines.sum() * np.r_[0.5, 0.9])]
    starts = [start for start in (0, 5, 10, 20, 40, 80, 160) if start <= lengths[-1]]
    bands = _band_names(starts)
    traces, rows = [], []
    for source, colour in zip(sources, cycle(COLOURS)):
        counts = _histogram(source["line_lengths"], starts)
        shares = [100 * count / max(1, sum(counts)) for count in counts]
        traces.append(_bars(source["name"], bands, shares, colour, "%{y:.1f}% of lines"))
        rows += [[source["name"], *band] for band in zip(bands, counts, shares, strict=True)]
    reading = (
        f"Half of the lines have at most {counted(int(median), 'word')}, "
        f"and nine in ten at most {nine_in_ten:,}."
    )
    x, y = _band_axis("Words in the line", bands), axis("Share of lines", ticksuffix="%")
    return Chart(reading, ["Source", "Words", "Lines", "% of lines"], rows, figure(traces, x, y))


def coverage(total: Json) -> Chart:
    rankings = {unit: Ranking(total["spectra"].get(n, [])) for n, unit in COVERAGE_UNITS.items()}
    words = rankings["words"]
    if not words.size:
        return NO_WORDS
    traces, rows = [], []
    for (unit, ranking), colour in zip(rankings.items(), COLOURS, strict=False):
        if not ranking.size:
            continue
        marked = np.array([ranking.needed_to_cover(percent) for percent in COVERAGE_MARKS])
        ranks = np.union1d(ranking.spaced_ranks(), marked)
        x, y = ranks.tolist(), ranking.percent_covered(ranks)
        curve = _curve(unit, x, y, colour, "top %{x:,} cover %{y:.1f}%") | {"legendgroup": unit}
        marks = {
            "mode": "markers+text",
            "x": marked.tolist(),
            "y": ranking.percent_covered(marked),
            "marker": {"color": colour, "size": 8},
            "texttemplate": "%{x:.3~s}",
            "textposition": LABEL_SIDES[unit],
            "textfont": {"color": colour},
            "cliponaxis": False,
            "showlegend": False,
        }
        traces += [curve, curve | marks]
        rows += [[unit, *point] for point in zip(x, y, strict=True)]

    half, most, nearly_all = (words.needed_to_cover(percent) for percent in COVERAGE_MARKS)
    reading = (
        f"Of {counted(words.size, 'different word')}, it takes {half:,} to cover half of the text, "
        f"{most:,} to cover 75%, and {nearly_all:,} to cover 90%."
    )
    # A quarter more than the data spans, which leaves room for the labels on the right.
    decades = 1.25 * math.log10(1 + max(ranking.size for ranking in rankings.values()))
    kept = _log_axis("Most frequent entries kept", 10**decades) | {"range": [0, decades]}
    ticks = [0, 25, *COVERAGE_MARKS, 100]
    covered = axis("Text covered", tickvals=ticks, ticksuffix="%", range=[0, 106])
    drawn = figure(traces, kept, covered, height=350)
    return Chart(reading, ["Unit", "Most frequent", "% covered"], rows, drawn)


def _histogram(pairs: Sequence[Sequence[int]], starts: list[int]) -> list[int]:
    """Sum [value, how many] pairs into bands, of which the last is open-ended."""
    values, weights = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    sums, _ = np.histogram(values, [*starts, math.inf], weights=weights)
    return list(sums.tolist())


def _band_names(starts: list[int]) -> list[str]:
    closed = [
        str(low) if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(starts)
    ]
    return [*closed, f"{starts[-1]}+"]


def _band_axis(title: str, bands: list[str]) -> Json:
    """Long names break in two, which keeps them level on a phone."""
    names = [band.replace("–", "–<br>") if len(band) > 4 else band for band in bands]
    return axis(title, type="category", tickvals=bands, ticktext=names, tickangle=0)


def _log_axis(title: str, largest: float) -> Json:
    """Ticks at 1, 2, 5 on a short axis, and at every decade or every other on a long one."""
    spacing = "D2" if largest < 100 else 1 if largest < 10**7 else 2
    return axis(title, type="log", dtick=spacing, tickformat="~s", tickangle=0)


def _curve(name: str, x: list[int], y: Sequence[float], colour: str, hover: str) -> Json:
    return {
        "type": "scatter",
        "mode": "lines" if len(x) > 1 else "markers",
        "name": label(name),
        "x": x,
        "y": y,
        "line": {"color": colour},
        "hovertemplate": f"{hover}<extra></extra>",
    }


def _bars(name: str, x: list[str], y: Sequence[float], colour: str, hover: str) -> Json:
    return {
        "type": "bar",
        "name": label(name),
        "x": x,
        "y": y,
        "marker": {"color": colour},
        "hovertemplate": f"{hover}<extra></extra>",
    }

"""The corpus in words: the most frequent and the most telling."""

import math
from collections.abc import Sequence
from itertools import cycle

from predictor.tables import Json
from predictor.text import fold
from predictor.web.charts.chart import (
    COLOURS,
    Chart,
    canvas,
    counted,
    label,
    ranked_bars,
    shorten,
    times,
)
from predictor.web.charts.corpus_figures import Ranking

UNITS = {"1": "word", "2": "bigram", "3": "trigram", "4": "quadgram"}
SMALLEST_FONT = 12
DISTINCTIVE = 24

Counts = Sequence[tuple[str, int]]


def top_phrases(source: Json, order: str, stop_words: bool, how_many: int) -> Counts:
    """Phrases are in lower case, as counted: each word in its own usual form gives "new York"."""
    top = source["top"]["all" if stop_words else "content"][order][:how_many]
    return [(phrase if order == "1" else fold(phrase), count) for phrase, count in top]


def top_bars(phrases: Counts, order: str) -> Chart:
    unit = UNITS[order]
    if not phrases:
        return Chart(f"This text has no such {unit}s.")
    names, counts = zip(*phrases, strict=True)
    reading = f"“{names[0]}” leads, and occurs {times(counts[0])}"
    if counts[0] > counts[-1]:
        reading += f"; number {len(names)}, “{names[-1]}”, occurs {times(counts[-1])}"
    drawn = ranked_bars(names, counts, "Times it occurs", ",")
    return Chart(f"{reading}.", [unit.title(), "Count"], phrases, drawn)


def word_cloud(phrases: Counts, order: str) -> Chart:
    """Sizes follow the square root of the counts. The browser measures and places the words."""
    unit = UNITS[order]
    if not phrases:
        return Chart(f"This text has no such {unit}s.")
    names, counts = zip(*phrases, strict=True)
    roots = [math.sqrt(count) for count in counts]
    growth = (46 if order == "1" else 20) / (roots[0] - roots[-1] or 1)
    words = {
        "type": "scatter",
        "mode": "text",
        "text": [label(name, 36) for name in names],
        "customdata": counts,
        "textfont": {
            "size": [SMALLEST_FONT + round(growth * (root - roots[-1])) for root in roots],
            "color": [colour for colour, _ in zip(cycle(COLOURS[:5]), names)],
        },
        "hovertemplate": "%{text}: %{customdata:,}<extra></extra>",
    }
    leaders = math.ceil(len(names) / 10)
    share = 100 * sum(counts[:leaders]) / sum(counts)
    reading = (
        f"The cloud shows {counted(len(names), unit)} and {counted(sum(counts), 'occurrence')}, "
        f"{share:.0f}% of them from the top {counted(leaders, unit) if leaders > 1 else unit}."
    )
    cloud = {"cloud": [shorten(name, 36) for name in names]}
    return Chart(reading, [unit.title(), "Count"], phrases, canvas([words], meta=cloud))


def distinctive_words(total: Json, source: Json) -> Chart:
    rows = source["distinctive"][:DISTINCTIVE]
    if not rows:
        return Chart("No word sets this text apart: that takes two or more sources that differ.")
    words, scores, _, _ = zip(*rows, strict=True)
    word, _, here, elsewhere = rows[0]
    own, overall = (Ranking(text["spectra"]["1"]).occurrences for text in (source, total))
    reading = (
        f"“{word}” most sets {source['name']} apart: it makes up {100 * here / own:.3g}% of the "
        f"words there, against {100 * elsewhere / (overall - own):.3g}% in the rest."
    )
    drawn = ranked_bars(words, scores, "z-score of the log-odds", ".1f")
    return Chart(reading, ["Word", "z-score", "Count here", "Count elsewhere"], rows, drawn)

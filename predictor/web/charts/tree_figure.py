"""The phrase explorer: two levels of what follows a phrase, as a tree that runs left to right."""

from collections.abc import Callable

from predictor.tables import Json
from predictor.web.charts.chart import COLOURS, GREY, Cell, Chart, canvas, label, shorten, times
from predictor.web.charts.word_figures import Counts

BRANCHES, TWIGS = 6, 3
BRANCH_X, TWIG_X = 0.33, 0.99  # as shares of the width; y counts rows from the top
ROW_PIXELS = 29

Followers = Callable[[str, int], Counts]
Place = tuple[float, float]


def phrase_tree(phrase: str, followers: Followers) -> Chart:
    """Each node is named by the phrase that a click on it leads to."""
    words = phrase.split()
    stem = " ".join(words)
    branches = followers(stem, BRANCHES)
    if not branches:
        return Chart("The model knows nothing that follows this phrase.")
    paths = [" ".join([*words, word]) for word, _ in branches]
    twigs = [followers(path, TWIGS) for path in paths]
    height = sum(len(group) or 1 for group in twigs)

    edges: list[Json] = []
    nodes: list[Json] = []
    rows: list[list[Cell]] = []
    top = 0
    for (word, count), path, group in zip(branches, paths, twigs, strict=True):
        fork = BRANCH_X, top + (len(group) or 1) / 2
        edges.append(_edge((0, height / 2), fork, count / branches[0][1]))
        nodes.append(_node(fork, word, count, path))
        rows.append([stem, word, count])
        for row, (next_word, next_count) in enumerate(group, top):
            tip = TWIG_X, row + 0.5
            edges.append(_edge(fork, tip, 0.4 * next_count / group[0][1]))
            nodes.append(_node(tip, next_word, next_count, f"{path} {next_word}"))
            rows.append([path, next_word, next_count])
        top += len(group) or 1

    root = {"x": [0], "y": [height / 2], "marker": {"size": 14}, "hoverinfo": "skip"}
    drawn = canvas([root], height=16 + ROW_PIXELS * height, shapes=edges, annotations=nodes)
    drawn["layout"]["xaxis"]["range"] = [-0.03, 1]
    drawn["layout"]["yaxis"]["range"] = [height, 0]
    word, count = branches[0]
    where = _describe_context(words, branches, followers)
    reading = f"{where}, the most frequent word is “{word}”, seen {times(count)}."
    return Chart(reading, ["Phrase", "Next word", "Count"], rows, drawn)


def _describe_context(words: list[str], branches: Counts, followers: Followers) -> str:
    """The tables hold only so much of a phrase. Name the ending that the counts belong to."""
    if not words:
        return "At the start of a sentence"
    endings = (" ".join(words[start:]) for start in reversed(range(len(words))))
    ending = next(ending for ending in endings if followers(ending, BRANCHES) == branches)
    remark = "" if ending == " ".join(words) else ", the longest ending that the model knows"
    return f"After “{shorten(ending, 60)}”{remark}"


def _edge(start: Place, end: Place, weight: float) -> Json:
    (x0, y0), (x1, y1) = start, end
    bend = x0 + BRANCH_X / 2
    return {
        "type": "path",
        "path": f"M{x0},{y0} C{bend},{y0} {bend},{y1} {x0 + BRANCH_X},{y1} L{x1},{y1}",
        "line": {"color": COLOURS[0], "width": 1 + 7 * weight},
        "opacity": 0.5,
    }


def _node(place: Place, word: str, count: int, phrase: str) -> Json:
    x, y = place
    brief = f"{count / 1000:,.0f}k" if count >= 10_000 else f"{count:,}"
    return {
        "x": x,
        "y": y,
        "xanchor": "right" if x == TWIG_X else "center",
        "name": phrase,
        "text": f"<b>{label(word, 14)}</b> {brief}",
        "showarrow": False,
        "captureevents": True,
        "bordercolor": GREY,
        "borderpad": 4,
    }

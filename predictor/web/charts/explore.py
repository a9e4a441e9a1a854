"""The Explore page: the corpus, from the statistics stored with the model."""

import asyncio
from collections.abc import Callable
from functools import cache
from pathlib import Path

from htmltools import tags

from predictor import tables
from predictor.tables import Json
from predictor.web import limits
from predictor.web.charts import corpus_figures, word_figures
from predictor.web.charts.chart import Chart, short_names
from predictor.web.charts.layout import card, group, model_select, select, slider
from predictor.web.charts.tree_figure import phrase_tree
from predictor.web.pages import Page
from predictor.web.requests import Handler, Request

FEWEST, MOST_BARS, MOST_IN_CLOUD = 10, 50, 100
ALL_TEXT = "all"

BODY = [
    group(
        "The corpus",
        card("explore.corpus", "Sources, as read"),
        card("explore.cleaning", "Cleaning, step by step", model_select("Text", "source", "texts")),
    ),
    group(
        "The most frequent",
        card("explore.top", "Top of the list", slider("size", FEWEST, MOST_BARS, 20)),
        card("explore.cloud", "Word cloud", slider("size", FEWEST, MOST_IN_CLOUD, 70)),
        controls=[
            select("Unit", "order", {n: f"{u.title()}s" for n, u in word_figures.UNITS.items()}),
            model_select("Text", "source", "texts"),
            tags.label(tags.input(type="checkbox", name="stop_words"), "With stop words"),
        ],
    ),
    group(
        "The long tail",
        card("explore.ranks", "Rank against frequency"),
        card("explore.counts", "How often words occur"),
        card("explore.coverage", "Coverage"),
        card("explore.lengths", "Line lengths"),
    ),
    group(
        "Words in context",
        card(
            "explore.distinctive",
            "What sets a source apart",
            model_select("Source", "source", "sources"),
        ),
        card(
            "explore.tree",
            "What follows a phrase",
            tags.input(
                type="text",
                name="phrase",
                maxlength=limits.PHRASE_CHARS,
                placeholder="Type a few words, or click one below",
                aria_label="Phrase",
                autocomplete="off",
                autocapitalize="off",
            ),
            tags.button("Back", type="button", class_="back"),
        ),
    ),
]


@cache
def _statistics(folder: Path) -> Json:
    statistics = tables.read_statistics(folder)
    sources = statistics["sources"]
    for source, name in zip(sources, short_names([s["name"] for s in sources]), strict=True):
        source["name"] = name
    return statistics


def _source(statistics: Json, request: Request) -> Json:
    by_number = {str(number): source for number, source in enumerate(statistics["sources"])}
    choices: dict[str, Json] = {ALL_TEXT: statistics["total"], **by_number}
    return choices[request.choice("source", choices)]


def _phrases(statistics: Json, request: Request, most: int) -> tuple[word_figures.Counts, str]:
    order = request.choice("order", word_figures.UNITS)
    source, size = _source(statistics, request), request.integer("size", FEWEST, most)
    return word_figures.top_phrases(source, order, request.flag("stop_words"), size), order


def _drawn_by(draw: Callable[[Json, Request], Chart]) -> Handler:
    async def answer(request: Request) -> Json:
        folder = request.folder()
        return await asyncio.to_thread(lambda: draw(_statistics(folder), request).message())

    return answer


async def overview(request: Request) -> Json:
    statistics = await asyncio.to_thread(_statistics, request.folder())
    sources = [[str(number), source["name"]] for number, source in enumerate(statistics["sources"])]
    return {"texts": [[ALL_TEXT, "All text"], *sources], "sources": sources}


async def tree(request: Request) -> Json:
    phrase, user = request.text("phrase", limits.PHRASE_CHARS), (await request.model()).new_user()
    return (await asyncio.to_thread(phrase_tree, phrase, user.followers)).message()


CHARTS: dict[str, Callable[[Json, Request], Chart]] = {
    "corpus": lambda s, _: corpus_figures.corpus_table(s["total"], s["sources"]),
    "cleaning": lambda s, request: corpus_figures.cleaning_table(_source(s, request)),
    "top": lambda s, request: word_figures.top_bars(*_phrases(s, request, MOST_BARS)),
    "cloud": lambda s, request: word_figures.word_cloud(*_phrases(s, request, MOST_IN_CLOUD)),
    "ranks": lambda s, _: corpus_figures.rank_frequency(s["total"], s["sources"]),
    "counts": lambda s, _: corpus_figures.count_histogram(s["total"], s["sources"]),
    "coverage": lambda s, _: corpus_figures.coverage(s["total"]),
    "lengths": lambda s, _: corpus_figures.line_lengths(s["total"], s["sources"]),
    "distinctive": lambda s, request: word_figures.distinctive_words(
        s["total"], _source(s, request)
    ),
}

PAGE = Page(
    name="explore",
    title="Explore",
    body=BODY,
    script="static/charts/explore.js",
    handlers={
        "explore.overview": overview,
        "explore.tree": tree,
        **{f"explore.{name}": _drawn_by(draw) for name, draw in CHARTS.items()},
    },
)

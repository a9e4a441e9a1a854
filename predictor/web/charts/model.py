"""The Model page: stored results, and a trial on the visitor's own text."""

import asyncio
from collections.abc import Callable

from htmltools import tags

from predictor.errors import NextwordError
from predictor.evaluate import Scores
from predictor.evaluate.run import MEAN
from predictor.evaluate.stored import Results, Sweep, read_results
from predictor.tables import Json
from predictor.web import limits
from predictor.web.charts import model_figures, passage
from predictor.web.charts.chart import Chart
from predictor.web.charts.layout import card, group, model_select
from predictor.web.labels import METHOD_LABELS
from predictor.web.pages import Page
from predictor.web.requests import Handler, Request

SWEEP_TITLES = {"size": "Model size", "order": "Order", "sample": "Sample share"}

BODY = [
    tags.div(
        tags.h2("No stored results"),
        tags.p(class_="problem"),
        tags.p("To fill this page, score it on text that it was not built from, then reload:"),
        tags.pre(tags.code("nextword evaluate TEXT... --model FOLDER --save")),
        tags.p("If it was built with --holdout, name its own sources and add --holdout."),
        class_="card unscored",
        hidden=True,
    ),
    group(
        "The methods side by side",
        card("model.methods", "Accuracy"),
        card("model.measures", "Every measure"),
        controls=model_select("Scored on", "source", "texts"),
        data_needs="texts",
    ),
    group(
        "The trade-off for a host",
        card("model.accuracy", "Accuracy"),
        card("model.perplexity", "Perplexity"),
        card("model.latency", "Latency"),
        controls=model_select("Against", "sweep", "sweeps"),
        data_needs="sweeps",
    ),
    group(
        "Calibration",
        card("model.calibration", "Is a stated 30% right 30% of the time?"),
        data_needs="texts",
    ),
    group(
        "Try it on my text",
        tags.article(
            tags.textarea(
                rows=5, id="passage", aria_label="Passage", placeholder="Paste a passage here"
            ),
            tags.div(
                tags.button("Score it", type="button", id="score-passage", class_="primary"),
                model_select("Method", "method", "methods"),
                tags.button("CSV", type="button", class_="csv", disabled=True),
                class_="row controls",
            ),
            tags.p(
                f"Up to {limits.PASSAGE_CHARS:,} characters, or {limits.NEURAL_PASSAGE_CHARS:,} "
                "with the neural method. The server scores the passage and keeps nothing.",
                class_="hint",
            ),
            tags.p(class_="reading", role="status"),
            tags.div(class_="drawing"),
            class_="card",
            id="trial",
        ),
    ),
]


def _texts(results: Results) -> list[str]:
    """The names of the texts scored, their mean first."""
    names = dict.fromkeys(scores["source"] for scores in results["report"]["scores"])
    return sorted(names, key=lambda name: name != MEAN)


def _methods(results: Results, request: Request) -> list[Scores]:
    return model_figures.scores_on(results["report"], request.choice("source", _texts(results)))


def _sweep(results: Results, request: Request) -> tuple[str, Sweep]:
    kind = request.choice("sweep", results["sweeps"])
    return kind, results["sweeps"][kind]


async def _results(request: Request) -> Results:
    # Read each time, so that newly saved results show without a restart.
    results = await asyncio.to_thread(read_results, request.folder())
    if results is None:
        raise NextwordError("This model has not been scored.")
    return results


def _drawn_by(draw: Callable[[Results, Request], Chart]) -> Handler:
    async def answer(request: Request) -> Json:
        return draw(await _results(request), request).message()

    return answer


async def overview(request: Request) -> Json:
    """The options of the page's lists, and why there are no results if there are none."""
    model = await request.model()
    methods = [[method, METHOD_LABELS[method]] for method in model.methods]
    try:
        results = await _results(request)
    except NextwordError as problem:
        return {"methods": methods, "texts": [], "sweeps": [], "problem": str(problem)}
    held_out = " (held-out lines)" if results["report"]["holdout"] else ""
    return {
        "methods": methods,
        "texts": [
            [name, ("Mean of the texts" if name == MEAN else name) + held_out]
            for name in _texts(results)
        ],
        "sweeps": [
            [kind, f"{SWEEP_TITLES[kind]} ({sweep['held_fixed']})"]
            for kind, sweep in results["sweeps"].items()
        ],
    }


CHARTS: dict[str, Callable[[Results, Request], Chart]] = {
    "methods": lambda r, request: model_figures.methods_chart(_methods(r, request)),
    "measures": lambda r, request: model_figures.methods_table(_methods(r, request)),
    "accuracy": lambda r, request: model_figures.sweep_accuracy(*_sweep(r, request)),
    "perplexity": lambda r, request: model_figures.sweep_perplexity(*_sweep(r, request)),
    "latency": lambda r, request: model_figures.sweep_latency(*_sweep(r, request)),
    "calibration": lambda r, _: model_figures.calibration(r["report"]),
}

PAGE = Page(
    name="model",
    title="Model",
    body=BODY,
    script="static/charts/model.js",
    handlers={
        "model.overview": overview,
        "model.passage": passage.score_passage,
        **{f"model.{name}": _drawn_by(draw) for name, draw in CHARTS.items()},
    },
)

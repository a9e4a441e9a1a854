"""The model's stored results: its methods, its trade-offs and its calibration."""

from collections.abc import Sequence
from typing import Final

from predictor.engine.methods import BACKOFF, KNESER_NEY, METHODS, NEURAL
from predictor.evaluate import Estimate, Report, Scores
from predictor.evaluate.measures import MEASURES, Band
from predictor.evaluate.stored import Sweep
from predictor.evaluate.table import measure_rows
from predictor.tables import Json
from predictor.web.charts.chart import COLOURS, GREY, Cell, Chart, axis, counted, figure
from predictor.web.labels import METHOD_LABELS

METHOD_COLOURS = {BACKOFF: COLOURS[1], KNESER_NEY: COLOURS[0], NEURAL: COLOURS[2]}
ACCURACIES = ("top1", "top3", "keys_saved")
BAR_LABELS = {
    "texttemplate": "%{y:.0f}",
    "textposition": "inside",
    "insidetextanchor": "start",
    "textangle": 0,
    "constraintext": "none",
    "textfont": {"color": "white", "weight": 700},
}
COSTS: Final = ("median_ms", "p99_ms", "memory_mb")
FEWEST_IN_BAND = 10  # fewer suggestions than this give a point that is all noise
# For each sweep: its axis title, the axis type, and how a setting reads in a sentence.
SWEEPS = {
    "size": ("Size of the tables (MB)", "log", "{:.3g} MB"),
    "order": ("Longest n-gram", "linear", "order {:.0f}"),
    "sample": ("Share of the corpus (%)", "log", "{:.3g}% of the corpus"),
}


def scores_on(report: Report, source: str) -> list[Scores]:
    """One per method, the simplest first."""
    by_method = {s["method"]: s for s in report["scores"] if s["source"] == source}
    return [by_method[method] for method in reversed(METHODS) if method in by_method]


def methods_chart(methods: Sequence[Scores]) -> Chart:
    labels = [MEASURES[name].label for name in ACCURACIES]
    traces, rows = [], []
    for scores in methods:
        name, estimates = (
            _label(scores),
            [_estimate(scores, m) for m in ACCURACIES],
        )
        bars = {"type": "bar", "name": name, "x": labels, **_with_errors(estimates)}
        traces.append(bars | BAR_LABELS | {"marker": {"color": METHOD_COLOURS[scores["method"]]}})
        rows += [[name, m, *_cells(e)] for m, e in zip(labels, estimates, strict=True)]
    best, *others = sorted(methods, key=lambda scores: -_value(scores, "top3"))
    top3, saved = _value(best, "top3"), _value(best, "keys_saved")
    reading = (
        f"{_label(best)} has the next word among its three {top3:.1f}% of the time, "
        f"and saves {saved:.1f}% of keys"
    )
    if others:
        top3, saved = _value(others[-1], "top3"), _value(others[-1], "keys_saved")
        reading += f", against {top3:.1f}% and {saved:.1f}% for {_label(others[-1])}"
    drawn = figure(traces, axis(), axis(ticksuffix="%", rangemode="tozero"), height=400)
    return Chart(f"{reading}.", ["Method", "Measure", "%", "Low", "High"], rows, drawn)


def methods_table(methods: Sequence[Scores]) -> Chart:
    fastest = min(methods, key=lambda scores: scores["median_ms"])
    reading = (
        f"Over {counted(fastest['words'], 'word')}, {_label(fastest)} answers fastest, "
        f"in {fastest['median_ms']:.2f} ms at the median."
    )
    rows: list[list[Cell]] = []
    for scores in methods:
        name = _label(scores)
        rows += [[name, key, *_cells(found)] for key, found in scores["measures"].items() if found]
        rows += [[name, key, scores[key], None, None] for key in COSTS]
    table = [
        ["Measure [95% interval]", *(_label(scores) for scores in methods)],
        *([cell.replace(" [", "\n[") for cell in row] for row in measure_rows(methods)),
    ]
    return Chart(reading, ["Method", "Measure", "Value", "Low", "High"], rows, table=table)


def sweep_accuracy(kind: str, sweep: Sweep) -> Chart:
    top3 = [_value(point["scores"], "top3") for point in sweep["points"]]
    reading = f"top-3 accuracy goes from {top3[0]:.1f}% to {top3[-1]:.1f}%"
    series = {
        MEASURES[name].label: [_estimate(point["scores"], name) for point in sweep["points"]]
        for name in ACCURACIES
    }
    return _sweep_chart(kind, sweep, series, reading, axis(ticksuffix="%"))


def sweep_perplexity(kind: str, sweep: Sweep) -> Chart:
    found = [_estimate(point["scores"], "perplexity") for point in sweep["points"]]
    reading = (
        f"perplexity on the {sweep['perplexity_words']:,} most frequent words "
        f"goes from {found[0]['value']:.0f} to {found[-1]['value']:.0f}"
    )
    return _sweep_chart(kind, sweep, {"Perplexity": found}, reading, axis("Lower is better"))


def sweep_latency(kind: str, sweep: Sweep) -> Chart:
    scores = [point["scores"] for point in sweep["points"]]
    first, last = scores[0], scores[-1]
    reading = (
        f"the median call goes from {first['median_ms']:.2f} to {last['median_ms']:.2f} ms, "
        f"and memory from {first['memory_mb']:.0f} to {last['memory_mb']:.0f} MB"
    )
    series = {
        "Median": [Estimate(value=s["median_ms"], low=None, high=None) for s in scores],
        "p99": [Estimate(value=s["p99_ms"], low=None, high=None) for s in scores],
    }
    return _sweep_chart(kind, sweep, series, reading, axis("ms a call", rangemode="tozero"))


def _sweep_chart(
    kind: str, sweep: Sweep, series: dict[str, list[Estimate]], finding: str, y: Json
) -> Chart:
    title, scale, phrase = SWEEPS[kind]
    settings = [point["setting"] for point in sweep["points"]]
    traces = [
        {"type": "scatter", "mode": "lines+markers", "name": name, "x": settings}
        | _with_errors(estimates)
        for name, estimates in series.items()
    ]
    rows = [
        [point["setting"], point["size_mb"], name, *_cells(estimate)]
        for name, estimates in series.items()
        for point, estimate in zip(sweep["points"], estimates, strict=True)
    ]
    reading = f"From {phrase.format(settings[0])} to {phrase.format(settings[-1])}, {finding}."
    x = axis(title, type=scale, tickvals=settings, ticktext=[f"{s:.3g}" for s in settings])
    header = [title, "MB on disk", "Measure", "Value", "Low", "High"]
    return Chart(reading, header, rows, figure(traces, x, y, height=280))


def calibration(report: Report) -> Chart:
    def telling(method: str) -> list[Band]:
        bands = report["calibration"].get(method, [])
        return [band for band in bands if band["suggestions"] >= FEWEST_IN_BAND]

    methods = {method: bands for method in reversed(METHODS) if (bands := telling(method))}
    if not methods:
        return Chart("The text scored is too short to tell.")
    traces: list[Json] = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": "Perfect",
            "x": [0, 100],
            "y": [0, 100],
            "line": {"color": GREY, "dash": "dot", "width": 1},
            "hoverinfo": "skip",
        }
    ]
    rows: list[list[Cell]] = []
    for method, bands in methods.items():
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": METHOD_LABELS[method],
                "x": [band["stated"] for band in bands],
                "line": {"color": METHOD_COLOURS[method]},
                **_with_errors([band["right"] for band in bands]),
            }
        )
        rows += [
            [METHOD_LABELS[method], b["suggestions"], b["stated"], *_cells(b["right"])]
            for b in bands
        ]
    best = list(methods)[-1]
    band = min(methods[best], key=lambda band: abs(band["stated"] - 30))
    reading = (
        f"{METHOD_LABELS[best]} suggestions that are stated at about {band['stated']:.0f}% "
        f"are right {band['right']['value']:.0f}% of the time."
    )
    x, y = (axis(title, ticksuffix="%", range=[-2, 102]) for title in ("Stated", "Right"))
    header = ["Method", "Suggestions", "Stated %", "Right %", "Low", "High"]
    return Chart(reading, header, rows, figure(traces, x, y, height=380))


def _estimate(scores: Scores, measure: str) -> Estimate:
    return scores["measures"][measure] or Estimate(value=0, low=None, high=None)


def _label(scores: Scores) -> str:
    return METHOD_LABELS[scores["method"]]


def _value(scores: Scores, measure: str) -> float:
    return _estimate(scores, measure)["value"]


def _cells(estimate: Estimate) -> list[Cell]:
    return [estimate["value"], estimate["low"], estimate["high"]]


def _with_errors(estimates: Sequence[Estimate]) -> Json:
    """The part of a trace that holds its values, with their intervals as error bars."""
    return {
        "y": [estimate["value"] for estimate in estimates],
        "error_y": {
            "array": [0 if e["high"] is None else e["high"] - e["value"] for e in estimates],
            "arrayminus": [0 if e["low"] is None else e["value"] - e["low"] for e in estimates],
            "color": GREY,
            "thickness": 1.5,
            "width": 0,
        },
        "hovertemplate": "%{fullData.name}: %{y:.3~r}<extra></extra>",
    }

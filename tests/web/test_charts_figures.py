"""The figures as pure functions: right numbers, valid plotly, and text that stays text."""

import asyncio
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import numpy as np
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from predictor import Predictor, tables
from predictor.build import Options, build
from predictor.errors import NextwordError
from predictor.evaluate import evaluate
from predictor.evaluate.measures import MEASURES
from predictor.evaluate.replay import replay
from predictor.web.charts import corpus_figures, model_figures, passage, word_figures
from predictor.web.charts.chart import Chart, short_names
from predictor.web.charts.corpus_figures import Ranking
from predictor.web.charts.tree_figure import phrase_tree
from predictor.web.models import Models
from predictor.web.requests import Request
from predictor.web.visitor import Visitor

THREE_LINES = "the cat sat on the mat.\nthe cat ate 2 fish!\nthe dog sat\n"
ALIKE = [f"A long letter, number {n}, to my grandmother" for n in (4, 7)]
CORPORA = {
    "three lines": {"a.txt": THREE_LINES},
    "one word": {"a.txt": "hello\n"},
    "a source with no words": {"a.txt": THREE_LINES, "b.txt": "... 42\n"},
    "many sources": {f"{n}.txt": THREE_LINES * n + "nan null " * (12 - n) for n in range(1, 12)},
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    built = tables.shipped_models()
    for name, files in CORPORA.items():
        folder = tmp_path_factory.mktemp("corpus")
        for file, text in files.items():
            (folder / file).write_text(text)
        built[name] = tmp_path_factory.mktemp("built") / "model"
        build([folder], built[name], Options(), progress=False)
    return built


@pytest.fixture(scope="module")
def three_lines(models):
    return tables.read_statistics(models["three lines"])


def assert_sound(chart):
    if chart.figure:
        go.Figure(chart.figure)  # raises on any property that plotly does not know
    json.dumps(chart.message(), allow_nan=False)
    assert chart.reading.endswith(".")
    assert all(len(row) == len(chart.header) for row in chart.rows)


@pytest.mark.parametrize("name", ["en", *CORPORA])
def test_every_chart_is_sound_for_any_model(models, name, tmp_path):
    statistics = tables.read_statistics(models[name])
    total, sources = statistics["total"], statistics["sources"]
    charts = [
        corpus_figures.corpus_table(total, sources),
        corpus_figures.rank_frequency(total, sources),
        corpus_figures.count_histogram(total, sources),
        corpus_figures.line_lengths(total, sources),
        corpus_figures.coverage(total),
        phrase_tree("the", Predictor.load(models[name]).followers),
    ]
    for source in (total, sources[-1]):
        charts += [
            corpus_figures.cleaning_table(source),
            word_figures.distinctive_words(total, source),
        ]
        for order, stop_words in [("1", True), ("2", False), ("4", False)]:
            phrases = word_figures.top_phrases(source, order, stop_words, 50)
            charts += [
                word_figures.top_bars(phrases, order),
                word_figures.word_cloud(phrases, order),
            ]

    (tmp_path / "test.txt").write_text("the cat sat\nhello yak\n" * 10)
    report = evaluate([tmp_path / "test.txt"], models[name])
    methods = report["scores"]
    charts += [model_figures.methods_chart(methods), model_figures.methods_table(methods)]
    charts.append(model_figures.calibration(report))
    for chart in charts:
        assert_sound(chart)


def test_sweeps_read_from_their_first_point_to_their_last():
    def point(size, top3):
        measures = {name: {"value": top3, "low": top3 - 1, "high": top3 + 2} for name in MEASURES}
        scores = {"measures": measures, "median_ms": size / 100, "p99_ms": 1, "memory_mb": size}
        return {"setting": size, "size_mb": size, "scores": scores}

    sweep = {
        "held_fixed": "",
        "perplexity_words": 9,
        "points": [point(1, 20), point(3, 24), point(30, 28)],
    }
    draws = (
        model_figures.sweep_accuracy,
        model_figures.sweep_perplexity,
        model_figures.sweep_latency,
    )
    accuracy, perplexity, latency = charts = [draw("size", sweep) for draw in draws]
    for chart in charts:
        assert_sound(chart)
    assert accuracy.reading == "From 1 MB to 30 MB, top-3 accuracy goes from 20.0% to 28.0%."
    assert perplexity.figure["data"][0]["error_y"]["array"] == [2, 2, 2]
    assert latency.figure["data"][0]["y"] == [0.01, 0.03, 0.3]


def test_readings_worked_by_hand(three_lines):
    """the 4, cat 2, sat 2, and on, mat, ate, fish and dog once each: 13 words."""
    total, sources = three_lines["total"], three_lines["sources"]
    assert corpus_figures.coverage(total).reading == (
        "Of 8 different words, it takes 3 to cover half of the text, 5 to cover 75%, "
        "and 7 to cover 90%."
    )
    assert corpus_figures.count_histogram(total, sources).reading == (
        "62% of the different words occur only once, and together they make up 38.5% of the text."
    )
    assert corpus_figures.corpus_table(total, sources).reading == "14 words in 3 lines."
    bigrams = word_figures.top_phrases(total, "2", True, 10)
    assert "“the cat” leads, and occurs twice" in word_figures.top_bars(bigrams, "2").reading


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 40), min_size=1), st.integers(1, 100))
def test_a_ranking_equals_the_sorted_list_of_counts(counts, percent):
    ranking = Ranking([[count, counts.count(count)] for count in set(counts)])
    ordered = sorted(counts, reverse=True)
    covered = list(accumulate(ordered))
    ranks = np.arange(1, len(counts) + 1)

    assert ranking.count_at(ranks).tolist() == ordered
    assert ranking.percent_covered(ranks) == pytest.approx([100 * c / sum(counts) for c in covered])
    needed = next(n for n, c in enumerate(covered, 1) if 100 * c >= percent * sum(counts))
    assert ranking.needed_to_cover(percent) == needed


def test_the_tree_names_each_node_by_the_phrase_it_leads_to(models):
    chart = phrase_tree("  the ", Predictor.load(models["three lines"]).followers)
    assert ["the", "cat", 2] in chart.rows
    assert ["the cat", "sat", 1] in chart.rows
    assert {"the cat", "the cat ate"} <= {n["name"] for n in chart.figure["layout"]["annotations"]}


def test_the_tree_says_when_it_knows_only_the_end_of_a_phrase(models):
    followers = Predictor.load(models["three lines"]).followers
    assert phrase_tree("yak cat", followers).reading.startswith("After “cat”, the longest ending")
    assert phrase_tree("yak", followers).figure is None
    assert phrase_tree("", followers).rows[0][1:] == ["the", 3]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1"])
def test_csv_cells_never_start_a_formula(text):
    rows = csv.reader(io.StringIO(Chart("", [text, "n"], [[text, -2.5]]).csv(), newline=""))
    assert list(rows) == [[f"'{text}", "n"], [f"'{text}", "-2.5"]]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(alphabet="ab\"',;\n é").map("x".__add__))
def test_csv_keeps_other_text_as_it_is(text):
    rows = csv.reader(io.StringIO(Chart("", ["h"], [[text]]).csv(), newline=""))
    assert list(rows) == [["h"], [text]]


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["en_US.blogs.txt", "en_US.news.txt"], ["blogs", "news"]),
        (["only.txt"], ["only.txt"]),
        (ALIKE, [f"1: {ALIKE[0]}", f"2: {ALIKE[1]}"]),
        (["a.txt", "a.txt.gz"], ["a.txt", "a.txt.gz"]),
        (["1.2.txt", "2.1.txt"], ["1.2.txt", "2.1.txt"]),
    ],
)
def test_source_names_lose_only_what_tells_nothing_apart(names, short):
    assert short_names(names) == short


def test_markup_reaches_plotly_escaped(three_lines):
    source = three_lines["total"] | {"name": "<i>x</i>"}
    phrases = [("<i>x</i>", 2)]
    for chart in (
        word_figures.top_bars(phrases, "1"),
        corpus_figures.rank_frequency(source, [source]),
    ):
        assert "<i>" not in json.dumps(chart.figure)
        assert "&lt;i&gt;x" in json.dumps(chart.figure)


def test_a_scored_passage_is_the_passage(models):
    predictor = Predictor.load(models["three lines"])
    lines = ["The cat, <b>😀 yak!", "", "  the dog "]
    scored = passage.describe(lines, [list(replay(predictor, x, "kneser-ney")) for x in lines])

    pieces = scored["pieces"]
    assert (
        "".join(p if isinstance(p, str) else p[0] + p[1] for p in pieces).split("\n")[:-1] == lines
    )
    assert ("", "cat", 0) in pieces
    assert ("yak", "", passage.GRADES.index("Never offered")) in pieces
    assert scored["reading"].startswith("Of 6 words")


def test_a_long_passage_takes_turns_with_other_visitors():
    served, visitor = Models("en", neural=False), Visitor()

    def score(text, visitor):
        arguments = {"model": "en", "method": "kneser-ney", "passage": text}
        return passage.score_passage(Request(arguments, served, visitor))

    async def visit():
        long = asyncio.create_task(score("Nobody expects purple thunder.\n" * 600, visitor))
        await asyncio.sleep(0)
        with pytest.raises(NextwordError, match="still being scored"):
            await score("again", visitor)
        assert (await score("someone else", Visitor()))["reading"].startswith("Of 2 words")
        assert not long.done()

        long.cancel()  # as when its visitor leaves
        await asyncio.wait([long])
        assert (await score("once more", visitor))["reading"].startswith("Of 2 words")

    # On a thread, because Playwright may be running an event loop on this one.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, visit()).result()

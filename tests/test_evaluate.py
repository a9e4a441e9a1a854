import json
import math
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from predictor import Predictor
from predictor.build import Options, build
from predictor.errors import NextwordError
from predictor.evaluate import evaluate, format_table, save_report
from predictor.evaluate.measures import MEASURES, calibrate, estimate
from predictor.evaluate.replay import Attempt, replay
from predictor.evaluate.stored import read_results
from predictor.tables import EVALUATION, shipped_models
from predictor.text import is_held_out

LETTER = (
    "Thanks for the follow! I don’t know if we can go to London next week.\n"
    "\n"
    "She paid $20 for the Zorblatt, and it's one of the best I've seen.\n"
)
NOTE = "Looking forward to seeing you.\nhave a great day\nWHAT A GAME last night\n"


class Scripted:
    """Offers the first three of a fixed list that start with what was typed."""

    def __init__(self, **probabilities):
        self.words = probabilities

    def suggest(self, text, k, method):
        typed = re.search(r"\w*$", text)[0].lower()
        fitting = [(word, p) for word, p in self.words.items() if word.lower().startswith(typed)]
        return [SimpleNamespace(word=word, probability=p) for word, p in fitting[:k]]

    def probability(self, text, word, method):
        return self.words.get(word.lower())


def attempt(rank, stated=(0.5, 0.2, 0.1)):
    return Attempt("word", 0, rank, None if rank is None else 0, True, True, 0.1, stated, 0.0)


def values(report, method, source):
    (scores,) = (s for s in report["scores"] if (s["method"], s["source"]) == (method, source))
    return {name: found and found["value"] for name, found in scores["measures"].items()}


@pytest.fixture
def texts(tmp_path):
    folder = tmp_path / "texts"
    folder.mkdir()
    (folder / "letter.txt").write_text(LETTER, encoding="utf-8")
    (folder / "note.txt").write_text(NOTE, encoding="utf-8")
    return folder


@pytest.fixture
def model(tiny_model, tmp_path):
    return Path(shutil.copytree(tiny_model, tmp_path / "model"))


def test_measures_worked_by_hand():
    scripted = Scripted(the=0.5, a=0.25, of=0.125, cat=0.0625)
    log = list(replay(scripted, "The cat, a yak", "kneser-ney"))

    assert [(word.rank, word.letters, word.keys) for word in log] == [
        (0, 0, 1),
        (None, 1, 2),
        (1, 0, 1),
        (None, None, 4),
    ]
    assert {name: measure.over(log) for name, measure in MEASURES.items()} == pytest.approx(
        {
            "top1": 25,
            "top3": 50,
            "keys_saved": 100 * (1 - 8 / 14),
            "right_casing": 100 * 2 / 3,  # "the" was offered for "The"
            "perplexity": (2 * 16 * 4) ** (1 / 3),  # "yak" is left out
            "unknown": 25,
        }
    )


def test_backoff_has_an_unknown_rate_but_no_perplexity():
    log = [list(replay(Scripted(the=0.5), "the yak", "backoff"))]
    assert estimate(MEASURES["perplexity"], [log]) is None
    assert estimate(MEASURES["unknown"], [log])["value"] == 50


def test_a_word_longer_than_any_on_offer_costs_few_calls():
    scripted, calls = Scripted(the=0.5), []
    counting = SimpleNamespace(
        probability=scripted.probability,
        suggest=lambda *args, **options: calls.append(1) or scripted.suggest(*args, **options),
    )
    (word,) = replay(counting, "z" * 20_000, "kneser-ney")
    assert word.keys == 20_001
    assert len(calls) < 100


def test_sources_weigh_the_same_whatever_their_length():
    long, short = [[attempt(0)] * 9, [attempt(0)]], [[attempt(None)]]
    assert estimate(MEASURES["top1"], [long, short])["value"] == 50


def test_one_line_gives_no_interval():
    assert estimate(MEASURES["top1"], [[[attempt(0), attempt(None)]]]) == {
        "value": 50,
        "low": None,
        "high": None,
    }


def test_intervals_resample_lines_not_words():
    """400 lines, each all right or all wrong: the binomial interval for 400, not for 8,000."""
    log = [[attempt(0 if number % 2 else None)] * 20 for number in range(400)]
    found = estimate(MEASURES["top1"], [log])
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * 50 / math.sqrt(400), rel=0.12)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from([0, 1, 2, None]), min_size=1), min_size=2, max_size=12))
def test_an_interval_holds_its_value(ranks):
    found = estimate(MEASURES["top3"], [[[attempt(rank) for rank in line] for line in ranks]])
    assert 0 <= found["low"] <= found["value"] + 1e-9
    assert found["value"] - 1e-9 <= found["high"] <= 100


def test_calibration_counts_every_offer_in_its_band():
    log = [[attempt(0, (0.32, 0.28, 0.01)), attempt(2, (0.9, 0.04, 0.01))], [attempt(None, (0.3,))]]
    bands = [(b["suggestions"], b["stated"], b["right"]["value"]) for b in calibrate([log])]
    assert bands == [
        pytest.approx((3, 2, 100 / 3)),
        pytest.approx((3, 30, 100 / 3)),
        pytest.approx((1, 90, 0)),
    ]


def naive_scores(predictor, text, limit):
    """Top-1, top-3 and keys saved straight from their definitions, with no log."""
    costs = []
    for line in text.split("\n"):
        if len(costs) >= limit:
            break
        for match in re.finditer(r"\w+(?:['’]\w+)*", line):
            word = match[0].lower().replace("’", "'")
            offers = [
                [s.word.lower().replace("’", "'") for s in predictor.suggest(line[:end])]
                for end in range(match.start(), match.end())
            ]
            cost = next((n for n, offer in enumerate(offers) if word in offer), len(word)) + 1
            costs.append((offers[0][0] == word, word in offers[0], cost, len(word) + 1))
    top1, top3, spent, unaided = map(sum, zip(*costs, strict=True))
    return [100 * top1 / len(costs), 100 * top3 / len(costs), 100 * (1 - spent / unaided)]


@pytest.mark.parametrize("limit", [1, 6, 1000])
def test_agrees_with_a_naive_scorer(texts, limit):
    predictor = Predictor.load("en")
    report = evaluate([texts], "en", methods=["kneser-ney"], words=limit)
    letter, note = (naive_scores(predictor, text, limit) for text in (LETTER, NOTE))
    mean = [(a + b) / 2 for a, b in zip(letter, note, strict=True)]
    for scores, expected in zip(report["scores"], [letter, note, mean], strict=True):
        found = [scores["measures"][name]["value"] for name in ("top1", "top3", "keys_saved")]
        assert found == pytest.approx(expected)


def test_the_report_has_every_method_and_source_as_json_and_as_a_table(texts, tiny_model):
    report = json.loads(json.dumps(evaluate([texts], tiny_model), allow_nan=False))
    assert [scores["method"] for scores in report["scores"]] == ["kneser-ney"] * 3 + ["backoff"] * 3
    assert values(report, "kneser-ney", "mean")["perplexity"] > 1
    assert values(report, "backoff", "mean")["perplexity"] is None
    assert all(0 < s["median_ms"] <= s["p99_ms"] and s["memory_mb"] > 10 for s in report["scores"])
    table = format_table(report)
    assert f"{values(report, 'backoff', 'mean')['keys_saved']:.1f}% [" in table
    assert re.search(r"^Perplexity +– +– +–$", table, re.MULTILINE)


def test_perplexity_can_be_held_to_common_words(tmp_path):
    (tmp_path / "line.txt").write_text("One of the best\n")
    report = evaluate([tmp_path / "line.txt"], "en", perplexity_words={"the"})
    found = values(report, "kneser-ney", "line.txt")
    assert found["perplexity"] == pytest.approx(1 / Predictor.load().probability("One of ", "the"))
    assert found["unknown"] == 0


def test_the_neural_method_is_scored_last_and_has_a_perplexity(texts):
    report = evaluate([texts / "note.txt"], "en", neural=True)
    assert [scores["method"] for scores in report["scores"]] == ["kneser-ney", "backoff", "neural"]
    assert 1 < report["scores"][-1]["measures"]["perplexity"]["value"] < 2000


def test_holdout_scores_only_what_the_build_never_saw(tmp_path):
    """Each line is one invented word, three times over: a leak would make a word known."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgklmnprstv", k=9)) for _ in range(200)]
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(words * 3) + "\n")
    build([corpus], tmp_path / "model", Options(holdout=0.25, seed=7), progress=False)

    report = evaluate([corpus], tmp_path / "model", methods=["kneser-ney"], holdout=True)

    (scores,) = report["scores"]
    assert scores["words"] == 3 * sum(is_held_out(word, 0.25, 7) for word in words) > 0
    assert scores["measures"]["unknown"]["value"] == 100
    assert scores["measures"]["perplexity"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holdout": True}, "build it with --holdout"),
        ({"methods": ["psychic"]}, "no method 'psychic'"),
        ({"words": 0}, "at least 1"),
    ],
)
def test_bad_options_are_explained(texts, tiny_model, options, message):
    with pytest.raises(NextwordError, match=message):
        evaluate([texts], tiny_model, **options)


def test_text_without_words_is_refused(tmp_path, tiny_model):
    (tmp_path / "marks.txt").write_text("... !!!\n")
    with pytest.raises(NextwordError, match="no words"):
        evaluate([tmp_path / "marks.txt"], tiny_model)


@pytest.mark.parametrize("name", shipped_models())
def test_every_shipped_model_comes_with_its_results(name):
    results = read_results(shipped_models()[name])
    assert results, f"run: nextword evaluate TEXT --model {name} --save"
    assert {scores["method"] for scores in results["report"]["scores"]} >= {"kneser-ney", "backoff"}


def test_saving_a_report_keeps_the_sweeps(texts, model):
    assert read_results(model) is None
    sweeps = {"order": {"held_fixed": "all else", "points": []}}
    save_report(evaluate([texts], model), model, sweeps)
    save_report(evaluate([texts], model, methods=["backoff"]), model)

    results = read_results(model)
    assert results["sweeps"] == sweeps
    assert {scores["method"] for scores in results["report"]["scores"]} == {"backoff"}
    assert Predictor.load(model).suggest("")


@pytest.mark.parametrize(
    "content", [b"", b"{", b"[]", b"\xff\x00", b'{"format_version": 1}', b'{"format_version": 99}']
)
def test_bad_stored_results_are_explained_and_can_be_replaced(texts, model, content):
    (model / EVALUATION).write_bytes(content)
    with pytest.raises(NextwordError, match=EVALUATION):
        read_results(model)
    save_report(evaluate([texts], model), model)
    assert read_results(model)["sweeps"] == {}


def test_the_chart_pages_load_no_builder_pandas_or_plotly():
    heavy = "{'predictor.build', 'pandas', 'plotly', 'onnxruntime'}"
    check = f"import sys, predictor.web.charts; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "[]"

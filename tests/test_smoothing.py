"""Kneser-Ney, worked by hand and by the textbook's recursion."""

import random
from collections import Counter

import numpy as np
import pytest

from predictor import Predictor, frequency_table, tables
from predictor.build.smoothing import discounts
from predictor.engine.model import Model


def distribution(model, context):
    matches = model.ngrams.matches([model.ids[token] for token in context])
    scores, factor = model.ngrams.kneser_ney(matches, len(model.words))
    return scores.astype(float) * factor


def test_bigram_probabilities_worked_by_hand(model_of):
    # Too small to estimate discounts from, so they are 0.5, 1 and 1.5.
    model = Model(model_of("a b\na b\na c\n", order=2))
    # Each word follows one other: (1 - 0.5) / 3, and a third of the 0.5 left over.
    unigram = 0.5 / 3 + 0.5 / 3
    # After "a": b twice and c once. The discounts leave (1 + 0.5) / 3.
    expected = {"b": (2 - 1) / 3 + 0.5 * unigram, "c": 0.5 / 3 + 0.5 * unigram, "a": 0.5 * unigram}
    found = distribution(model, ["a"])
    assert {word: found[model.ids[word]] for word in "abc"} == pytest.approx(expected)


def test_a_word_that_follows_many_beats_a_frequent_one_that_follows_few(model_of):
    model = Model(model_of("san francisco\n" * 9 + "my dog\nyour dog\na dog\n", order=2))
    found = distribution(model, [])
    # Six words with continuation counts 3, 1, 1, 1, 1, 1: the discounts leave 4 of 8.
    assert found[model.ids["dog"]] == pytest.approx((3 - 1.5) / 8 + 0.5 / 6)
    assert found[model.ids["francisco"]] == pytest.approx((1 - 0.5) / 8 + 0.5 / 6)


def test_discounts_worked_by_hand():
    # Y = 100 / (100 + 2 * 50) = 0.5
    assert discounts(np.array([100, 50, 20, 10])) == [0.5, 1.4, 2.0]


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_agrees_with_the_textbook_recursion(model_of, random_text, naive_counts, order):
    written = random_text(order, words=3000)
    folder = model_of(written, order=order)
    model, manifest = Model(folder), tables.read_manifest(folder)
    counts = {order: naive_counts(written, order)}
    for n in range(order - 1, 0, -1):
        counts[n] = Counter(gram[1:] for gram in counts[n + 1])

    def probability(context, word):
        n = len(context) + 1
        shorter = probability(context[1:], word) if context else 1 / len(counts[1])
        following = {gram[-1]: count for gram, count in counts[n].items() if gram[:-1] == context}
        if not following:
            return shorter
        cut = {w: manifest["discounts"][n - 1][min(c, 3) - 1] for w, c in following.items()}
        own = following.get(word, 0) - cut.get(word, 0)
        return (own + sum(cut.values()) * shorter) / sum(following.values())

    for n in range(1, order + 1):
        histogram = Counter(counts[n].values())
        assert manifest["discounts"][n - 1] == discounts(
            np.array([histogram[k] for k in (1, 2, 3, 4)])
        )
    chance = random.Random(0)
    for gram in chance.sample(sorted(counts[order]), 25):
        for word in (gram[-1], chance.choice(sorted(counts[1]))[0]):
            found = distribution(model, gram[:-1])[model.ids[word]]
            assert found == pytest.approx(probability(gram[:-1], word), rel=1e-4)


def test_distributions_sum_to_one_after_pruning(model_of, random_text, naive_counts):
    written = random_text(1, words=60_000)
    folder = model_of(written, max_mb=0.05)
    grams = sorted(naive_counts(written, 4))
    assert 0 < tables.read_manifest(folder)["ngrams"][3] < len(grams) / 4
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 50_000
    model = Model(folder)
    for gram in random.Random(0).sample(grams, 300):
        assert distribution(model, gram[:-1]).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("before", ["", "thanks for the ", "of ", "xqzv, ", "a b a b a "])
def test_the_shipped_model_sums_to_one_with_learning(english, before):
    english.learn("Thanks for the Zorblat. A b of c.")
    forecast = english._forecast_after(before, None)
    assert forecast.scores.sum(dtype=float) * forecast.factor == pytest.approx(1, abs=1e-4)


def test_backoff_takes_the_longest_context_then_shorter_ones(model_of):
    lines = ["a b c x"] * 2 + ["a b c y"] + ["b c z"] * 5 + ["c w"] * 9 + ["v"] * 30
    found = Predictor.load(model_of("\n".join(lines))).suggest("a b c ", 5, "backoff")
    assert [(s.ngram, s.count, s.context_count) for s in found] == [
        ("a b c x", 2, 3),
        ("a b c y", 1, 3),
        ("b c z", 5, 8),
        ("c w", 9, 17),
        ("v", 30, 75),
    ]
    assert found[0].probability == pytest.approx(2 / 3)


def test_pruning_keeps_each_contexts_most_frequent_word(model_of, random_text, naive_counts):
    written = random_text(2, words=60_000)
    kept = frequency_table(model_of(written, max_mb=0.05), 3)
    most = Counter()
    for gram, count in naive_counts(written, 3).items():
        most[gram[:-1]] = max(most[gram[:-1]], count)
    found = kept.groupby(["word1", "word2"], observed=True)["count"].max().to_dict()
    assert len(found) > 100
    assert found == {context: most[context] for context in found}

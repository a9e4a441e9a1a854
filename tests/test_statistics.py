from collections import Counter

import pytest

from predictor import tables, text
from predictor.build import Options, build
from predictor.build.options import Budget
from predictor.languages import load_language

ENGLISH = load_language("en")


def phrases(written, n):
    lines = ([text.fold(token) for token in text.line_tokens(line)] for line in written.split("\n"))
    runs = (line[at : at + n] for line in lines for at in range(len(line) - n + 1))
    return Counter(tuple(run) for run in runs if all(map(text.is_word, run)))


def statistics_of(folder, texts, **options):
    for name, written in texts.items():
        (folder / name).write_text(written, "utf-8")
    build([folder], folder / "model", Options(**options))
    return tables.read_statistics(folder / "model")


@pytest.mark.parametrize("most_rows", [600, 10**6])
def test_lists_equal_a_naive_counters(tmp_path, random_text, monkeypatch, most_rows):
    monkeypatch.setattr(Budget, "within", lambda _: Budget(2, most_rows, 1000))
    # Repeats lift the lists' last counts above one, as in real text.
    texts = {f"{n}.txt": random_text(n) + random_text(n + 5, words=2000) * 3 for n in range(3)}
    # Neither the model's order nor its vocabulary may matter.
    found = statistics_of(tmp_path, texts, order=2, vocabulary=10)
    everything = [*texts.values(), "".join(texts.values())]
    for source, written in zip([*found["sources"], found["total"]], everything, strict=True):
        for n in range(1, 5):
            counts = phrases(written, n)
            ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
            ranked = [item for item in ranked if not any(map(ENGLISH.is_profane, item[0]))]
            for name, excluded in {"all": set(), "content": ENGLISH.stop_words}.items():
                expected = [(gram, count) for gram, count in ranked if excluded.isdisjoint(gram)]
                listed = source["top"][name][str(n)]
                assert [(tuple(p.lower().split()), c) for p, c in listed] == expected[:100]
            if str(n) in source["spectra"]:
                assert dict(source["spectra"][str(n)]) == Counter(counts.values())


def test_cleaning_steps_worked_by_hand(tmp_path):
    total = statistics_of(tmp_path, {"a.txt": "The 2 cats, damn!\n42\n?!\nshit\nof the\n"})["total"]
    assert total["cleaning"] == [
        ["tokenised", 5, 11],
        ["numbers", 4, 9],
        ["punctuation", 3, 6],
        ["profanity", 2, 4],
        ["stop words", 1, 1],
    ]
    assert total["line_lengths"] == [[1, 1], [2, 1], [3, 1]]


def test_distinctive_words(tmp_path):
    found = statistics_of(tmp_path, {"a.txt": "the cat " * 20, "b.txt": "the dog " * 20})
    assert [source["distinctive"][0][0] for source in found["sources"]] == ["cat", "dog"]


def test_many_files_are_pooled(tmp_path):
    found = statistics_of(tmp_path, {f"{n:02}.txt": "word " * n for n in range(1, 13)})
    assert [(s["name"], s["words"]) for s in found["sources"]][-2:] == [
        ("12.txt", 12),
        ("other files", 15),
    ]

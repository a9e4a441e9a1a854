"""The real network, fetched once into the user's cache."""

import errno
import hashlib
import itertools
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from predictor import NextwordError, Predictor, text
from predictor.engine.neural import convert, load_neural, priming, reader, weights
from predictor.engine.neural.network import average


@pytest.fixture(scope="module")
def network():
    return load_neural()


@pytest.fixture
def neural(english, network):
    english.use_neural(network)
    yield english
    english.close()


@pytest.fixture
def tokens_run(network, monkeypatch):
    """How many tokens each forward pass read."""
    passes, run = [], network._network.run
    monkeypatch.setattr(
        network._network, "run", lambda ids, *at: passes.append(len(ids)) or run(ids, *at)
    )
    return passes


def words(predictor, written, k=3, method=None):
    return [suggestion.word for suggestion in predictor.suggest(written, k, method)]


def test_it_reads_further_back_than_the_tables(neural):
    written = "The dentist told the boy that twice a day he should carefully clean all of his "
    best = neural.suggest(written)[0]
    assert best.word == "teeth"
    assert best.shares["neural"] > 0.9
    assert sum(best.shares.values()) == pytest.approx(1)
    assert "teeth" not in words(neural, written, method="kneser-ney")


@pytest.mark.parametrize(
    "before", ["", "It costs about ", 'He said "', "lol 😀\ud83d ", "<|endoftext|> "]
)
def test_probabilities_sum_to_one(neural, before):
    forecast = neural._forecast_after(before, None)
    assert forecast.scores.sum(dtype=float) * forecast.factor == pytest.approx(1, abs=1e-4)


def test_the_chance_of_a_number_goes_to_no_word(neural):
    assert neural.suggest("The meeting was moved to Sept. ")[0].probability < 0.03


def test_filter_casing_and_learning_hold(neural):
    assert "fuck" not in words(neural, "what the ", 50) + words(neural, "what the fu", 50)
    assert all(word[0].isupper() for word in words(neural, "It rained. "))
    neural.learn("Zorblat is my cat.")
    assert words(neural, "I fed zor")[0] == "Zorblat"


def test_one_pass_a_word_and_none_a_letter(neural, tokens_run):
    written = "My old house by the river"
    for end in range(len(written) + 1):
        neural.suggest(written[:end])
    assert tokens_run == [1] * 5
    assert neural.has_read(written)
    assert not neural.has_read(written + " ")


def test_an_edit_rereads_only_what_follows_it(neural, tokens_run):
    neural.suggest("The old house by the river was ")
    neural.suggest("The old house by the sea was ")
    assert tokens_run == [7, 2]


def test_a_long_text_slides_without_rereading(neural, tokens_run):
    sentence = "The dog ran to the old park and then came back home to eat"
    written = f"{sentence}. " * 40
    for word in sentence.split() * 6:
        written += word + " "
        best = neural.suggest(written)[0].word
    assert tokens_run[1:] == [1] * 83
    assert best.lower() == "the"


def test_moving_the_cache_back_equals_reading_at_the_earlier_place(network):
    runner, ids = network._network, network.encode("One two three")
    start, late, early = 10, runner.empty_cache(3), runner.empty_cache(3)
    runner.run(ids, start)
    runner.save(early, start)
    runner.run([*ids, *ids, *ids], start)
    runner.save(late, start + 6)
    network._in_buffer = None
    runner.move_back(late, 6)
    # The first layer's keys depend on nothing but the token and its position.
    keys = [(cache[:, 0, 0].astype(np.uint32) << 16).view(np.float32) for cache in (late, early)]
    assert np.allclose(*keys, atol=0.1)


def test_users_taking_turns_get_what_each_gets_alone(neural, monkeypatch):
    monkeypatch.setattr(reader, "MOST_CACHES", 3)
    texts = ["lol my secret is ", "lol my secret is that I "]
    alone = [neural.suggest(written) for written in texts]
    user, other = neural.new_user(), neural.new_user()
    for written, expected in zip(texts, alone, strict=True):
        assert user.suggest(written) == expected
        other.suggest(f"The committee met {len(written)} times and ")


def test_caches_are_bounded_over_all_users(neural, network, monkeypatch):
    monkeypatch.setattr(reader, "MOST_CACHES", 2)
    network._windows.clear()
    for _ in range(4):
        neural.new_user().suggest("Hello ")
    assert len(network._windows) == 2


def test_phrases(neural):
    closing = "Thank you for your time. I look forward to hear"
    assert neural.phrase(closing) in ("ing from", "ing from you")
    assert neural.phrase("Yesterday the ") == ""
    assert neural.has_read("Yesterday the ")
    neural.block("from")
    assert "from" not in neural.phrase(closing)


def test_phrases_are_filtered(neural):
    written = "what the fuck is this. " * 4 + "wh"
    assert "fuck" not in neural.phrase(written)
    neural.allow_profanity = True
    assert "fuck" in neural.phrase(written)


@pytest.mark.parametrize(
    ("before", "register"),
    [
        ("", priming.CHAT),
        ("Well that was fun, thanks ", priming.CHAT),
        ("The council voted ", priming.NEWS),
        ('"I think you know," the mayor ', priming.NEWS),
        ("The mayor said, “I think ", priming.NEWS),
        ("I said " * 40, priming.BLOG),
    ],
)
def test_each_register_has_its_primer(before, register):
    assert priming.register_of(before) == register
    assert len(priming.SAMPLES[register]) > 1


def test_a_growing_text_seldom_changes_register():
    report = 'The council met. "I like it," the mayor said. ' * 100
    for written in (report, report[:92] + "I left. " + report):
        carets = (text.read_caret(written[:end]) for end in range(len(written)))
        registers = [priming.register_of(caret.before) for caret in carets]
        assert sum(a != b for a, b in itertools.pairwise(registers)) <= 3


def test_a_change_of_register_gives_what_a_fresh_start_gives(neural):
    neural.suggest("The council voted to ")
    written = "The council voted to thank you for "
    assert neural.suggest(written) == neural.new_user().suggest(written)


def test_a_primer_is_the_mean_of_its_samples():
    halves = (np.array([[1, -4], [2, 8], [6, 2]], np.float32).view(np.uint32) >> 16).astype("u2")
    assert (average(list(halves)).astype(np.uint32) << 16).view(np.float32).tolist() == [3, 2]


@pytest.mark.parametrize("seed", range(5))
def test_rotated_weights_keep_the_product_and_cannot_overflow(seed):
    chance = np.random.default_rng(seed)
    rows, x = chance.standard_t(3, (50, 128)).astype("f4"), chance.standard_t(3, 128)
    levels, scales = convert._rotated(rows)
    found = levels @ (x.reshape(-1, 64) @ convert._SPREAD).ravel() * scales
    assert np.linalg.norm(found - rows @ x) < 0.02 * np.linalg.norm(rows @ x)
    assert 255 * np.abs(levels.reshape(-1, 2).sum(axis=1, dtype=int)).max() < 2**15


def test_other_languages_are_refused():
    with pytest.raises(NextwordError, match="English models only"):
        Predictor.load("de", neural=True)


@pytest.fixture
def conversions(tmp_path, monkeypatch):
    """An empty cache, and small stand-ins for the originals and their conversion."""
    (tmp_path / "original").mkdir()
    (tmp_path / "original" / "weights").write_bytes(b"weights")
    monkeypatch.setattr(weights, "_ORIGINALS", {"weights": hashlib.sha256(b"weights").hexdigest()})
    monkeypatch.setenv("NEXTWORD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NEXTWORD_NEURAL_DIR", str(tmp_path / "original"))
    done = []

    def convert(original, out):
        time.sleep(0.05)
        done.append(shutil.copy(original / "weights", out))

    monkeypatch.setattr("predictor.engine.neural.convert.convert", convert)
    return done


def test_starting_together_converts_once(conversions):
    with ThreadPoolExecutor(3) as pool:
        folders = set(pool.map(weights.converted_model, [print] * 3))
    assert len(folders) == len(conversions) == 1


def test_a_damaged_cache_or_a_killed_runs_leftovers_are_replaced(conversions):
    folder = weights.converted_model(print)
    (folder / "weights").write_bytes(b"weig")
    shutil.copytree(folder, folder.with_suffix(".partial") / "new")
    assert (weights.converted_model(print) / "weights").read_bytes() == b"weights"
    assert not folder.with_suffix(".partial").exists()


def test_a_full_disk_leaves_no_cache(conversions, tmp_path, monkeypatch):
    def fill_up(original, out):
        (out / "weights").write_bytes(b"wei")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("predictor.engine.neural.convert.convert", fill_up)
    with pytest.raises(NextwordError, match="No space left"):
        weights.converted_model(print)
    assert not any(path.is_dir() for path in (tmp_path / "cache").iterdir())


def test_other_weights_are_refused(conversions, tmp_path):
    (tmp_path / "original" / "weights").write_bytes(b"something else")
    with pytest.raises(NextwordError, match="is not the file of"):
        weights.converted_model(print)

"""The real network, fetched once into the user's cache."""

import errno
import hashlib
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from predictor import NextwordError, Predictor
from predictor.engine import casing
from predictor.engine.neural import convert, load_neural, priming, reader, weights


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
    written = "The old house by the river"
    for end in range(len(written) + 1):
        neural.suggest(written[:end])
    assert tokens_run == [1] * 5
    assert neural.has_read(written)
    assert not neural.has_read(written + " ")


def test_an_edit_rereads_from_the_token_before_it(neural, tokens_run):
    neural.suggest("The old house by the river was ")
    neural.suggest("The old house by the sea was ")
    assert tokens_run == [7, 3]


def test_a_long_text_slides_without_rereading(neural, tokens_run):
    sentence = "The dog ran to the old park and then came back home to eat"
    written = f"{sentence}. " * 40
    for word in sentence.split() * 6:
        written += word + " "
        best = neural.suggest(written)[0].word
    assert tokens_run[1:] == [1] * 83
    assert best.lower() == "the"


def test_moving_the_cache_back_equals_reading_at_the_earlier_place(network):
    runner, start = network._network, network._primed
    runner.run(network.encode("One two three") * 3, start)
    network._in_buffer = None
    early, late = runner.buffer[start : start + 3], runner.buffer[start + 6 : start + 9].copy()
    runner.move_back(late, 6)
    # The first layer's keys depend on nothing but the token and its position.
    assert np.abs(late[:, 0, 0].astype(int) - early[:, 0, 0]).max() <= 2


def test_the_cache_has_room_for_nearly_every_key_and_value(neural, network):
    neural.suggest("def f(x):\n    return x ** 2  # Größe 😀, 1999. " * 5 + "And so on ")
    assert np.mean(np.abs(network._room[:64].astype(int)) >= 127) < 0.002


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


def test_text_leans_to_the_stream_of_its_register(network):
    def leaning(written):
        network.next_token("user", network.encode(written))
        return sum(network._windows["user"].leanings)

    assert leaning("omg thanks so much!! see u at the") > 3
    assert leaning("The council voted Monday to close the") < -3


def test_the_streams_are_mixed_by_how_well_they_foresaw_the_text():
    expects = np.array([[1, 0], [0, 1]], np.float32)
    assert priming.mixed(expects, []).tolist() == [0.5, 0.5]
    chatty = priming.leaning(np.array([[0.2] * 9, [0.05] * 9])).tolist()
    chat, news = priming.mixed(expects, chatty)
    assert chat > 0.95
    assert chat + news == pytest.approx(1)
    assert priming.mixed(expects, [-40.0] * reader.WINDOW)[1] == pytest.approx(1)


@pytest.mark.parametrize("seed", range(4))
def test_each_token_keeps_its_own_leaning_through_edits_and_slides(network, monkeypatch, seed):
    chance = np.random.default_rng(seed)
    follows = chance.dirichlet([1] * 6, (2, 6)).astype(np.float32)  # by stream and token before
    monkeypatch.setattr(network._network, "_pass", lambda ids, _: follows[[[0], [1]], ids])
    monkeypatch.setattr(network, "_opening", follows[:, 0])
    user, ids = object(), []
    for _ in range(150):
        ids = ids[: max(0, len(ids) - chance.choice([0, 0, 0, 1, 4]))]
        ids += chance.integers(6, size=chance.choice([0 if ids else 1, 1, 1, 2, 20])).tolist()
        network.next_token(user, ids)
        window = network._windows[user]
        assert window.ids == ids[-len(window.ids) :]
        expected = priming.leaning(follows[:, window.ids[:-1], window.ids[1:]])
        assert window.leanings[1:] == pytest.approx(expected, abs=0.01)


def test_shouting_is_read_as_usual_writing(neural):
    written = "THE DENTIST TOLD THE BOY THAT TWICE A DAY HE SHOULD CAREFULLY CLEAN ALL OF HIS "
    assert words(neural, written)[0] == "TEETH"


@pytest.mark.parametrize(
    ("written", "calm"),
    [
        ("WELL, I DON’T LIKE LONDON. Do you?", "well, I don't like London. Do you?"),
        ("The US team and I McDonald", "The US team and I McDonald"),
        ("SO GOOD O'Neil", "so good O'Neil"),
    ],
)
def test_only_runs_of_capitals_are_calmed(written, calm):
    forms = {"i": "I", "london": "London"}
    assert casing.calmed(written, lambda word: forms.get(word, word)) == calm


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

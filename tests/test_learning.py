import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor import NextwordError, Predictor
from predictor.engine import learned


def words(predictor, written, k=3):
    return [suggestion.word for suggestion in predictor.suggest(written, k)]


def test_a_new_name_is_learned_by_its_user_alone(english):
    english.learn("Zorblat is my cat.")
    assert words(english, "I fed zor")[0] == "Zorblat"
    assert "Zorblat" not in words(english.new_user(), "I fed Zor", 50)


def test_a_habitual_phrase_is_learned(english):
    english.learn("Thanks for the marmalade. " * 3)
    best = english.suggest("Thanks for the ")[0]
    assert best.word == "marmalade"
    assert best.shares["personal"] > 0.9


def test_a_habit_stands_out_of_varied_writing(english):
    varied = " ".join(english._model.words[100:6000])
    english.learn(f"{varied}. Thanks for the marmalade. Thanks for the marmalade!")
    assert "marmalade" in words(english, "Well, thanks for the ")
    english.learn("I fed Zorblat. Zorblat purred.")
    assert "Zorblat" in words(english, "and Zor")


def test_words_earlier_in_the_text_are_offered_but_not_learned(english):
    assert words(english, "I met Quillfeather today, and Quil")[0] == "Quillfeather"
    assert "Quillfeather" not in words(english, "and Quil", 50)
    assert english.learned_words() == []


@pytest.mark.parametrize("slip", ["teh", "thw", "becauze", "tomorrpw"])
def test_a_slip_made_once_is_not_offered(english, slip):
    english.learn(f"I saw {slip} dog.")
    assert slip not in words(english, f"I saw {slip} dog. I saw {slip[:2]}")


def test_a_word_like_a_slip_is_offered_once_it_recurs(english):
    english.learn("I use Becauze. Everyone loves Becauze.")
    assert "Becauze" in words(english, "I use Bec")


def test_capitals_are_learned_only_from_mid_sentence(english):
    english.learn('Table for two. Table for one. "Table for six." I work at Apple. So does Apple.')
    assert "table" in words(english, "on the tab")
    assert "Apple" in words(english, "I work at app")


def test_secrets_are_never_stored(english):
    english.learn("My password is hunter22, mail bob@example.org or call 555-0100. " * 9)
    stored = json.dumps(english.export_words())
    assert "password" in stored
    assert not any(secret in stored for secret in ("hunter", "bob", "example", "555"))


def test_revising_follows_the_edit(english):
    english.revise("", "I saw Blorp. And Snarf")
    assert english.export_words()["sentences"] == ["I saw Blorp ."]
    english.revise("I saw Blorp. And Snarf", "I saw ")
    assert english.learned_words() == []


def test_forgetting_leaves_no_trace_and_keeps_the_rest(english):
    english.learn("Zorblat met Quillfeather. ZORBLAT!")
    english.forget("zorblat")
    assert "zorblat" not in json.dumps(english.export_words()).lower()
    assert "Zorblat" not in words(english, "Zor", 50)
    assert "Quillfeather" in words(english, "Quil")


def test_a_blocked_word_stays_gone_until_restored(english, tmp_path):
    english.block("Follow")
    english.save_words(tmp_path / "words.json")
    later = english.new_user()
    later.load_words(tmp_path / "words.json")
    assert "follow" not in words(later, "thanks for the ", 50)
    later.restore("follow")
    assert "follow" in words(later, "thanks for the ")


def test_a_version_1_file_opens_whole_however_it_was_saved(english, tmp_path):
    document = {
        "format": "nextword-words",
        "version": 1,
        "sentences": ["Zorblat ate <number> crêpes ."],
        "blocked": ["moist"],
    }
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "words.json").write_text(json.dumps(document, ensure_ascii=False), encoding)
        english.load_words(tmp_path / "words.json")
        assert english.export_words() == document


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "damaged"),
        ("[]", "not a file of words"),
        ('{"format": "nextword-words", "version": 2}', "upgrade"),
        ('{"format": "nextword-words", "version": 1, "sentences": [1], "blocked": []}', "damaged"),
    ],
)
def test_a_bad_file_loses_nothing(english, tmp_path, content, message):
    english.learn("Keep this.")
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(NextwordError, match=message):
        english.load_words(tmp_path / "bad.json")
    assert english.export_words()["sentences"] == ["Keep this ."]


def test_the_oldest_sentences_go_at_the_limit(english, monkeypatch):
    monkeypatch.setattr(learned, "MOST_CHARACTERS", 30)
    english.learn("The first one. The second.")
    change = english.learn("The third.")
    assert change["sentences"] == {"add": ["The third ."], "remove": ["The first one ."]}


SENTENCES = st.text("ab Z.\n", max_size=12)
WORDS = st.sampled_from(["a", "ab", "Z"])
ACTIONS = st.one_of(
    st.tuples(st.just("learn"), SENTENCES),
    st.tuples(st.just("revise"), SENTENCES, SENTENCES),
    st.tuples(st.sampled_from(["forget", "block", "restore"]), WORDS),
    st.tuples(st.just("erase")),
)


@given(st.lists(ACTIONS, max_size=12))
def test_changes_keep_a_second_copy_in_step(english_tables, actions):
    user, other_tab, reloaded = (english_tables.new_user() for _ in range(3))
    for name, *arguments in actions:
        other_tab.apply(getattr(user, name)(*arguments))
    reloaded.import_words(user.export_words())
    assert other_tab.export_words() == user.export_words() == reloaded.export_words()
    counts = [sorted((w.lower(), n) for w, n, _ in p.learned_words()) for p in (user, reloaded)]
    assert counts[0] == counts[1]


def test_words_that_only_pass_through_do_not_pile_up(tiny_model, monkeypatch):
    monkeypatch.setattr("predictor.engine.predictor._MOST_PASSING_WORDS", 5)
    predictor = Predictor.load(tiny_model)
    predictor.learn("Zorblat purrs.")
    for length in range(1, 30):
        predictor.suggest("q" * length + " ")
    assert predictor._habits.passing_words <= 6
    assert words(predictor, "Zor")[0] == "Zorblat"

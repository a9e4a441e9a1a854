"""What is offered, by the shipped English tables unless a test builds its own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor import NextwordError, Predictor, text
from predictor.languages import load_language


def words(predictor, written, k=3):
    return [suggestion.word for suggestion in predictor.suggest(written, k)]


@pytest.mark.parametrize(
    ("written", "word"),
    [
        ("thanks for the ", "follow"),
        ("well,", "I"),
        ("I can'", "can't"),
        ("I can’", "can’t"),
        ("It’s late and I don", "don’t"),
        ("theyre", "they're"),
        ("i dont", "don't"),
        ("and i'", "I'm"),
        ("we flew to lond", "London"),
        ("in the Gard", "Garden"),
        ("HAPPY BIRTH", "BIRTHDAY"),
        ("THANKS SO VERY ", "MUCH"),
        ("I CANNOT WAIT TO SEE ALL OF ", "YOU"),
        ("we live in Orange cou", "County"),
        ("we live in the cou", "county"),
        ("my new iph", "iPhone"),
        ("It broke. iph", "iPhone"),
        ("lunch at McD", "McDonald's"),
        ('she said "Goo', "Good"),
        ("that is defina", "definitely"),
        ("did you recie", "receive"),
        ("a cafe", "café"),
        ("a cafe\u0301", "café"),
        ("he is ga", "gay"),
        ("in my clas", "class"),
        ("my assi", "assistant"),
        ("the value is nul", "null"),
        ("see you tomoe", "tomorrow"),
        ("see you tmorr", "tomorrow"),
        ("see you toomo", "tomorrow"),
        ("see you otmor", "tomorrow"),
    ],
)
def test_among_the_three(english, written, word):
    assert word in words(english, written)


@pytest.mark.parametrize("written", ["", "It rained. ", "Really?! ", "one\n", 'It rained. "'])
def test_sentence_openers_are_capitalised(english, written):
    assert [word[0].isupper() for word in words(english, written)] == [True] * 3


@pytest.mark.parametrize("written", ["at 5 p.m. ", "in the U.S. ", "apples, pears, etc. "])
def test_an_abbreviation_ends_no_sentence(english, written):
    assert "and" in words(english, written, 10)


def test_after_a_title_only_names_have_capitals(english):
    assert {"right", "Romney"} <= set(words(english, "I met Mr. ", 10))


@pytest.mark.parametrize("slip", ["definately", "recieve", "teh", "seperate", "dont", "wierd"])
def test_common_misspellings_are_never_offered(english, slip):
    english.learn(f"It is {slip}.")
    assert slip not in words(english, f"it is {slip[:-1]}", 100)


@pytest.mark.parametrize("word", ["Claus", "Chanel", "its", "were", "well", "shell", "ill", "lets"])
def test_look_alikes_of_misspellings_are_offered(english, word):
    assert word in words(english, f"and {word[:-1]}", 100)


@pytest.mark.parametrize("written", ["see http://exa", "mail bob@exa", "call 555-01", "hi @bo"])
def test_nothing_is_offered_inside_an_address_or_number(english, written):
    assert words(english, written) == []


@pytest.mark.parametrize("written", ["xqzv wqpf ", "😀 ", "привет ", "\ud83d ", "\x00 "])
def test_strange_text_gets_ordinary_words(english, written):
    assert [word.isascii() for word in words(english, written)] == [True] * 3


@pytest.mark.parametrize("word", ["fuck", "shit", "bitches", "asshole", "nigger", "faggot", "cunt"])
def test_profanity_is_offered_only_when_allowed(english, word):
    for length in range(len(word) + 1):
        for method in english.methods:
            found = english.suggest(f"you {word[:length]}", 20, method)
            assert word not in [suggestion.word.lower() for suggestion in found]
    assert not any(suggestion.corrected for suggestion in english.suggest(f"you {word}"))
    english.allow_profanity = True
    assert word in words(english, f"you {word[:-1]}", 10)


@pytest.mark.parametrize(
    ("code", "innocent", "listed"),
    [
        (
            "en",
            "gay lesbian queer jew muslim trans class assistant scunthorpe cocktail dickens god "
            "shiitake niggling analysis therapist pawn knob sussex japan fukushima as assess",
            "fuuuck shit's motherfucking bullshit asss",
        ),
        ("de", "dick marsch barsch schwul", "scheiße arschloch fuck"),
        ("fi", "perus kuusi huone", "vittu paskaa perkele"),
        ("ru", "хлеб себе рубля страхуй", "хуй пиздец заебал сука"),
    ],
)
def test_the_filter_spares_identity_words_and_look_alikes(code, innocent, listed):
    is_profane = load_language(code).is_profane
    assert list(filter(is_profane, f"{innocent} {listed}".split())) == listed.split()


@pytest.mark.parametrize(
    "written", ["a café", "I stayed because", "see you tomorrow", "the garden"]
)
def test_a_finished_word_is_not_pushed_aside_by_corrections(english, written):
    assert not english.suggest(written)[0].corrected


def test_words_that_were_passed_over_make_way(model_of):
    counts = {"sand": 5, "salt": 5, "sail": 5, "sale": 4}
    predictor = Predictor.load(model_of("".join(f"{w}\n" * n for w, n in counts.items())))
    assert "Sale" not in words(predictor, "")
    assert words(predictor, "s")[0] == "sale"


def test_a_suggestion_names_its_evidence(tiny_model):
    best = Predictor.load(tiny_model).suggest("Many thanks for the ")[0]
    assert (best.word, best.ngram, best.context) == (
        "follow",
        "thanks for the follow",
        "thanks for the",
    )
    assert (best.count, best.context_count, best.corrected) == (2, 3, False)


def test_a_near_key_is_a_likelier_slip_than_a_far_one(model_of):
    assert words(Predictor.load(model_of("pasta\nwasta\n")), "qast") == ["wasta", "pasta"]


def test_followers_come_from_one_context(tiny_model):
    assert Predictor.load(tiny_model).followers("thanks for the", 9) == [("follow", 2), ("help", 1)]


def test_bad_arguments(english):
    with pytest.raises(NextwordError, match="kneser-ney, backoff"):
        english.suggest("a", method="neural")
    with pytest.raises(NextwordError, match="negative"):
        english.suggest("a", k=-1)


@given(st.text() | st.text("the dog.,'’ \nIA1@"), st.sampled_from(["kneser-ney", "backoff"]))
def test_any_text_gets_distinct_words_and_sound_probabilities(english_tables, written, method):
    found = english_tables.suggest(written, 5, method)
    assert len({suggestion.word for suggestion in found}) == len(found)
    assert all(text.is_word(text.clean(suggestion.word)) for suggestion in found)
    probabilities = [suggestion.probability for suggestion in found]
    assert all(0 < probability <= 1 for probability in probabilities)
    if method == "kneser-ney":
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1 + 1e-6

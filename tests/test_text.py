import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor import text


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("I can't, can’t or can\x92t", "I can't , can't or can't"),
        ("It rained. We left!!", "It rained . <s> We left ! <s>"),
        ('She said "Go." Then', "She said “ Go . ” <s> Then"),
        (
            "Mr. Lee at 5 p.m. in the U.S. today",
            "Mr . Lee at <number> p . m . in the U . S . today",
        ),
        ("So do I. John F. Kennedy", "So do I . <s> John F . Kennedy"),
        ("well... a well-known - fact", "well … a well - known — fact"),
        ("$3,000.50 555-0100 2nd hunter22 90's ½", "$ " + " ".join(["<number>"] * 6)),
        ("(http://a.b/c?d=1), www.site.tv. example.com/z", "( <url> ) , <url> . <s> <url>"),
        ("bob.b+x@example.org, @bob_1 #tag", "<email> , <handle> # tag"),
        ("'quoted' dogs' rock'n'roll", "' quoted ' dogs ' rock'n'roll"),
        ("cafe\u0301 Straße привет हिन्दी", "café Straße привет हिन्दी"),
        ("a\x00b \x1a so\xadft\ufeff :) 😀😀", "a b soft ☺ 😀"),
        ("null nan <s> <unk>", "null nan < s > < unk >"),
        ("__init__ snake_case ^_^ ___", "__init__ snake_case ^ _ ^ _"),
        ("a" * 65, "<unk>"),
    ],
)
def test_tokens(line, tokens):
    assert text.line_tokens(line) == tokens.split()


@pytest.mark.parametrize(
    ("written", "before", "typed"),
    [
        ("", "", ""),
        ("thanks for ", "thanks for ", ""),
        ("I can’", "I ", "can’"),
        ("she said 'Goo", "she said '", "Goo"),
        ("well,", "well,", ""),
        ("a 10-ye", "a 10-", "ye"),
        ("see (http://a.b),", "see (http://a.b),", ""),
    ],
)
def test_caret(written, before, typed):
    assert text.read_caret(written) == (before, typed)


@pytest.mark.parametrize(
    "written", ["http://", "http://exa", "www.a.", "bob@", "bob@exa.", "@bo", "555-01", "hunter2"]
)
def test_no_caret_inside_a_class(written):
    assert text.read_caret(f"see {written}") is None


@pytest.mark.parametrize(
    ("before", "after", "parts"),
    [
        ("a hou", "se.", ("hou", "se")),
        ("the", " dog", ("the", "")),
        ("my dog'", "s", ("dog'", "s")),
        ("can", "'t go", ("can", "'t")),
        ("say 'he", "llo' now", ("he", "llo")),
        ("say ", "'hello'", ("", "")),
    ],
)
def test_word_at(before, after, parts):
    assert text.word_at(before, after) == parts


def test_only_finished_sentences():
    def finished(written):
        return [" ".join(tokens) for tokens in text.sentences(written, finished_only=True)]

    assert finished("One. Two\nThree! Mr. Four") == ["One .", "Two", "Three !"]
    assert finished("Maybe example.") == []


def test_the_text_before_a_word_stays_put_while_it_is_typed():
    long = "many words here " * 500
    assert len({text.read_caret(long + "a" * n).before for n in range(65)}) == 1


@given(st.from_regex(r"(www|Mr|I|[a-zA-Z]{1,3})[,.!?;)`:]{0,2}", fullmatch=True))
def test_the_shortcut_for_plain_words_agrees_with_the_pattern(chunk):
    assert text.chunk_tokens(chunk) == text._match_tokens(chunk)


@given(st.text())
def test_any_text_gives_tokens_without_spaces(line):
    assert all(token.split() == [token] for token in text.line_tokens(line))


@given(st.text("aeiouäéñçAÉ .,'"))
def test_decomposed_accents_change_nothing(line):
    assert text.line_tokens(unicodedata.normalize("NFD", line)) == text.line_tokens(line)


@given(st.text(), st.floats(0, 1))
def test_copies_of_a_line_are_held_out_together(line, share):
    assert text.is_held_out(f" {line} ", share, 1) == text.is_held_out(line, share, 1)

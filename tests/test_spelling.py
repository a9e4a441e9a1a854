import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from predictor.engine.spelling import SpellingIndex

LETTERS = "abc"


def one_slip(typed):
    """Every prefix that one slip turns into `typed`, less dropping its last letter."""
    cuts = [(typed[:at], typed[at], typed[at + 1 :]) for at in range(len(typed))]
    return {
        *(head + other + tail for head, _, tail in cuts for other in LETTERS),
        *(head + other + letter + tail for head, letter, tail in cuts for other in LETTERS),
        *(head + tail for head, _, tail in cuts if tail),
        *(head + tail[0] + letter + tail[1:] for head, letter, tail in cuts if tail),
    }


@given(
    st.lists(st.text(LETTERS, min_size=1, max_size=6), unique=True, min_size=1),
    st.text(LETTERS, min_size=3, max_size=5),
)
def test_completions_equal_a_brute_force_search(words, typed):
    ids, chances = SpellingIndex(words, np.arange(len(words)), (LETTERS,)).completions(typed)
    expected = [word for word in words if word.startswith(tuple(one_slip(typed)))]
    assert sorted(words[n] for n in ids) == sorted(expected)
    assert [chance == 1 for chance in chances] == [words[n].startswith(typed) for n in ids]

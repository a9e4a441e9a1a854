"""Accepting words, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from predictor.web.offers import gap_before_word
from tests.web.typist import PHONE, Typist

# The text, the word picked, the keys typed next, and the result.
ACCEPTING = [
    ("a hou‸se", "hotel", "", "a hotel ‸"),
    ("the‸ dog", "that", "", "that ‸dog"),
    ("my dog'‸s", "dogs", "", "my dogs ‸"),
    ("my do‸g’s bed", "cat", "", "my cat ‸bed"),
    ('she said "Goo‸', "Good", "", 'she said "Good ‸'),
    ("she said 'goo‸'", "good", "", "she said 'good‸'"),
    ('she said "‸', "Good", "", 'she said "Good ‸'),
    ('she said "hi"‸', "and", "", 'she said "hi" and ‸'),
    ("well,‸", "I", "", "well, I ‸"),
    ("a (‸", "very", "", "a (very ‸"),
    ("a well-kn‸", "known", "", "a well-known ‸"),
    ("a hou‸se, and", "hotel", "", "a hotel‸, and"),
    ("the ‸dog", "big", "", "the big ‸dog"),
    ("one tw‸\nthree", "two", "", "one two ‸\nthree"),
    ("😀 hel‸", "hello", "", "😀 hello ‸"),
    ("😀 hel‸p 😀", "hello", "", "😀 hello ‸😀"),
    ("a cafe\u0301‸", "cafés", "", "a cafés ‸"),
    ("many tha‸", "thanks", "!", "many thanks!‸"),
    ("many tha‸", "thanks", ", Al", "many thanks, Al‸"),
    ("many tha‸", "thanks", " to", "many thanks to‸"),
    ("many tha‸", "thanks", "\n", "many thanks\n‸"),
    ("many tha‸", "thanks", "(a", "many thanks (a‸"),
    ('"many tha‸', "thanks", '"', '"many thanks"‸'),
    ("she sai‸", "said", '"', 'she said "‸'),
    ("yes‸ please", "no", ",", "no, ‸please"),
]


def test_accepting(wired):
    typist, wire = wired
    results = []
    for text, word, keys, _ in ACCEPTING:
        wire.first_word = word
        typist.write(text)
        typist.buttons.first.click()
        typist.type(keys)
        results.append(typist.text)
    assert results == [row[-1] for row in ACCEPTING]


@pytest.mark.parametrize("before", ["", "a ", "a\n", "(", 'a "', "a “", "a-", "and/", "„", "['"])
def test_no_space_is_added_after_an_opener(before):
    assert gap_before_word(before) == ""


@pytest.mark.parametrize("before", ["a,", "a.", "a)", 'a"', "a”", "a:", "😀", "„a“"])
def test_a_space_is_added_after_a_closer(before):
    assert gap_before_word(before) == " "


def test_suggestions_follow_typing_and_the_caret(typist):
    assert len(typist.offered) == 3
    typist.type("thanks for the ")
    assert "follow" in typist.offered
    typist.type("trip to lond")
    assert "London" in typist.offered
    typist.press("Home", *["ArrowRight"] * 4)
    assert all(word.lower().startswith("th") for word in typist.offered)
    assert typist.offers_for("see http://exa") == []


def test_a_space_the_user_typed_stays_before_punctuation(typist):
    typist.type("quoi ?")
    assert typist.text == "quoi ?‸"


@pytest.mark.parametrize("typed", ["hel", "thanks for the "])
def test_undo_restores_the_text_and_the_caret(typist, typed):
    typist.type(typed)
    typist.press("Tab")
    accepted = typist.text
    typist.press("Control+z")
    assert typist.text == f"{typed}‸"
    expect(typist.page.locator("#saved")).to_have_text("0 keystrokes saved")
    typist.press("Control+Shift+z")
    assert typist.text == accepted


def test_a_pick_before_the_reply_replaces_the_whole_word(wired):
    typist, wire = wired
    wire.first_word = "helpful"
    typist.type("so hel")
    wire.hold()
    typist.page.keyboard.type("p")
    typist.buttons.first.click()
    assert typist.text == "so helpful ‸"


def test_a_pick_never_wipes_words_typed_since_the_offer(wired):
    typist, wire = wired
    typist.type("hel")
    wire.hold()
    typist.page.keyboard.type("p me")
    typist.buttons.first.click()
    assert typist.text == "help me‸"


def test_tab_pressed_ahead_of_the_reply_takes_the_next_word(wired):
    typist, wire = wired
    typist.type("thanks for")
    wire.first_word = "the"
    wire.hold()
    typist.page.keyboard.type(" ")
    typist.page.keyboard.press("Tab")
    wire.release(typist.page, 1)
    expect(typist.editor).to_have_value("thanks for the ")


def test_stale_replies_are_dropped(wired):
    typist, wire = wired
    wire.hold()
    typist.page.keyboard.type("lond", delay=20)
    wire.release(typist.page, 4, newest_first=True)
    typist.page.wait_for_timeout(100)
    assert typist.offered[0] == "London"


def test_suggestions_do_not_change_under_a_finger(wired):
    typist, wire = wired
    wire.first_word = "helpful"
    typist.type("hel")
    wire.first_word = "helper"
    typist.buttons.first.hover()
    typist.page.mouse.down()
    typist.type("p")
    assert typist.offered[0] == "helpful"
    typist.page.mouse.up()
    assert typist.text == "helpful ‸"


def test_an_input_method_is_left_alone(typist):
    typist.type("thank ")
    devtools = typist.page.context.new_cdp_session(typist.page)
    devtools.send("Input.imeSetComposition", {"text": "yo", "selectionStart": 2, "selectionEnd": 2})
    typist.settle()
    intercepted = typist.editor.evaluate(
        """(box) => [{ key: "Tab" }, { code: "Digit1", altKey: true }].filter(
          (key) => !box.dispatchEvent(new KeyboardEvent("keydown", { ...key, cancelable: true }))
        )"""
    )
    typist.buttons.first.click()
    assert (intercepted, typist.text) == ([], "thank yo‸")
    devtools.send("Input.insertText", {"text": "よ"})
    assert typist.text == "thank よ‸"


def test_a_tap_finishes_the_word_that_a_phone_keyboard_composes(new_page, server):
    typist = Typist(new_page(**PHONE), server.url)
    typist.type("thank ")
    devtools = typist.page.context.new_cdp_session(typist.page)
    devtools.send("Input.imeSetComposition", {"text": "yo", "selectionStart": 2, "selectionEnd": 2})
    typist.settle()
    typist.buttons.first.tap()
    assert typist.text == "thank you ‸"


def test_a_selected_passage_is_never_replaced(typist):
    typist.type("keep all this")
    typist.press("Control+a", "Tab")
    expect(typist.editor).to_have_value("keep all this")


@pytest.mark.parametrize("count", [1, 5])
def test_every_suggestion_is_reachable_by_keyboard(typist, count):
    typist.page.select_option("#count", str(count))
    typist.reload()
    for rank in range(count):
        typist.write("I want to ‸")
        words = typist.offered
        typist.press(f"Alt+{rank + 1}")
        assert (len(words), typist.text) == (count, f"I want to {words[rank]} ‸")


def test_tab_is_no_focus_trap(typist):
    typist.type("hel")
    typist.press("Escape", "Tab")
    expect(typist.buttons.first).to_be_focused()
    typist.press("Shift+Tab", "Shift+Tab")
    expect(typist.page.locator("#model-picker")).to_be_focused()
    typist.press("Tab", "Tab", "Tab")
    expect(typist.buttons.nth(1)).to_be_focused()
    assert typist.text == "hel‸"
    word = typist.offered[1]
    typist.press("Enter")
    assert typist.text == f"{word} ‸"
    expect(typist.editor).to_be_focused()


def test_only_a_window_of_a_long_draft_is_sent(wired):
    typist, wire = wired
    typist.write("One more line of a long draft. " * 2000 + "‸")
    typist.wait_for_learning()
    wire.sent.clear()
    typist.type("thank yo")
    assert typist.offered[0] == "you"
    assert {json.loads(text)["method"] for text in wire.sent} == {"suggest", "words.revise"}
    assert max(map(len, wire.sent)) < 5000


def test_a_window_that_cuts_an_emoji_in_half_is_answered(typist):
    for tail in (" hel", " hell"):
        assert typist.offers_for("😀" * 1500 + tail)

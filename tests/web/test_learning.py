"""What is learned from typing, where it is kept, and the My words tab."""

import json

from playwright.sync_api import expect

from predictor.web import limits
from tests.web.typist import Typist

LESSON = "We visited Zorblat’s café. Zorblat was out.\n"
STORE = "import('./static/store.js')"


def upload(typist, content, name="mine.txt", field="#upload-file"):
    typist.open("My words")
    expect(typist.page.locator("#word-total")).not_to_be_empty()
    typist.page.set_input_files(field, {"name": name, "mimeType": "text/plain", "buffer": content})


def test_a_name_typed_twice_is_offered_after_a_reload_and_to_nobody_else(typist, new_page):
    typist.type("I met Zorblat today. Bye Zorblat\n")
    assert "Zorblat" in typist.offers_for("Zor")
    typist.reload()
    assert "Zorblat" in typist.offers_for("Zor")
    assert "Zorblat" not in Typist(new_page(), typist.url).offers_for("Zor")


def test_a_slip_or_a_sentence_start_teaches_nothing_wrong(typist):
    typist.type("I saw teh dog.\nTable for two.\n")
    assert "teh" not in typist.offers_for("I saw te")
    assert "table" in typist.offers_for("on the tab")


def test_deleted_words_are_unlearned(typist):
    sentences = "Zorblat is Zorblat. "
    typist.type(f"Hello there. {sentences}")
    for _ in sentences:
        typist.page.keyboard.press("Backspace")
    assert "Zorblat" not in typist.offers_for("Zor")
    assert len(typist.export()["sentences"]) == 1


def test_secrets_are_never_learned_or_stored(typist):
    typist.type("use hunter22 and bob@example.com now.\n" * 3)
    assert "hunter22" not in typist.offers_for("use hunt")
    stored = json.dumps(typist.export())
    assert "now" in stored
    assert "hunter" not in stored and "example" not in stored


def test_each_sentence_is_learned_once_through_reload_copy_clear_and_undo(typist):
    typist.type("One here. Two here")
    typist.wait_for_learning()
    typist.reload()
    typist.click("Copy")
    typist.expect_notice("Copied")
    typist.wait_for_learning()
    typist.reload()
    typist.click("Clear")
    typist.press("Control+z", "End")
    typist.type(" too.\n")
    assert [text.split()[0].lower() for text in typist.export()["sentences"]] == ["one", "two"]


def test_random_edits_leave_exactly_the_finished_lines_learned(typist):
    """Replays `changedLines` on a multiset of lines, over seeded edits."""
    mismatches = typist.page.evaluate(
        """async () => {
          const { changedLines } = await import("./static/learning.js");
          let seed = 1;
          const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
          const finished = (text) => text.split("\\n").slice(0, -1);
          const mismatches = [];
          let text = "";
          for (let step = 0; step < 3000; step++) {
            const start = random(text.length + 1);
            const added = Array.from({ length: random(5) }, () => "ab\\n"[random(3)]).join("");
            const next = text.slice(0, start) + added + text.slice(start + random(5));
            const edit = changedLines(text, next);
            const had = [...finished(text), ...finished(edit.new)].sort().join("|");
            const has = [...finished(next), ...finished(edit.old)].sort().join("|");
            if (had !== has) mismatches.push([text, next]);
            text = next;
          }
          return mismatches;
        }"""
    )
    assert mismatches == []


def test_a_removed_suggestion_stays_gone_until_restored(typist):
    typist.type("thanks for the ")
    typist.page.get_by_role("button", name="follow", exact=True).click(button="right")
    typist.click("Remove")
    typist.expect_notice("will not be offered")
    expect(typist.page.get_by_role("button", name="follow", exact=True)).to_have_count(0)
    typist.reload()
    assert typist.text == "thanks for the ‸"
    assert "follow" not in typist.offered
    typist.open("My words")
    typist.click("Restore follow")
    expect(typist.page.locator("#blocked li")).to_have_count(0)
    typist.open("Type")
    assert "follow" in typist.offered


def test_two_tabs_keep_and_share_each_others_words(typist):
    other = Typist(typist.page.context.new_page(), typist.url)
    typist.type("Zorblat is Zorblat.\n")
    other.type("Quixby is Quixby.\n")
    typist.type("More here.\n")
    assert "Quixby" in typist.offers_for("Quix")
    assert "Zorblat" in other.offers_for("Zor")
    assert len(typist.export()["sentences"]) == 3
    typist.click("Erase all")
    typist.click("Erase")
    typist.expect_notice("Erased")
    assert "Zorblat" not in other.offers_for("Zor")


def test_paused_learning_keeps_nothing(typist):
    typist.open("My words")
    typist.page.get_by_label("Pause learning").check()
    typist.open("Type")
    typist.reload()
    typist.type("Zorblat is Zorblat.\n")
    typist.open("My words")
    typist.page.get_by_label("Pause learning").uncheck()
    typist.open("Type")
    typist.type("Kept now.\n")
    assert len(typist.export()["sentences"]) == 1


def test_teach_find_remove_export_and_import(typist, new_page):
    typist.open("My words")
    expect(typist.page.locator("#word-total")).to_contain_text("Nothing yet")
    typist.page.fill("#lesson", LESSON + "Zorblat is back")
    typist.click("Learn this")
    typist.expect_notice("learned 3 sentences")
    document = typist.export()
    typist.page.fill("#word-search", "ZORBLAT")
    typist.click("Remove Zorblat")
    expect(typist.page.get_by_role("button", name="Remove Zorblat", exact=True)).to_have_count(0)
    typist.open("Type")
    typist.reload()
    assert "Zorblat" not in typist.offers_for("Zor")

    elsewhere = Typist(new_page(), typist.url)
    for outcome in ("learned 3 sentences", "nothing new"):
        upload(elsewhere, json.dumps(document).encode(), field="#import-file")
        elsewhere.expect_notice(outcome)
    assert elsewhere.export() == document


def test_uploads_are_decoded_exactly_or_refused_by_name(typist):
    name = "<img src=x onerror=alert(1)>.txt"
    upload(typist, LESSON.encode("cp1252"), name)
    typist.expect_notice(f"{name} is not UTF-8")
    upload(typist, b"a" * (limits.UPLOAD_BYTES + 1), "big.txt")
    typist.expect_notice("big.txt is over the limit")
    upload(typist, b"[1, 2", "broken.json", "#import-file")
    typist.expect_notice("broken.json is not")
    for encoding in ("utf-8", "utf-16"):
        upload(typist, LESSON.encode(encoding), encoding)
        typist.expect_notice(f"{encoding}: learned 2 sentences")
    sentences = typist.export()["sentences"]
    assert sentences[:2] == sentences[2:]
    assert "café" in sentences[0]


def test_words_stored_by_a_newer_version_are_left_untouched(typist):
    newer = {"format": "nextword-words", "version": 99, "future": ["kept"]}
    typist.page.evaluate(
        f"async (document) => (await {STORE}).transact('en', () => ({{ document, revision: 1 }}))",
        newer,
    )
    typist.reload()
    typist.expect_notice("left as they are")
    typist.type("Zorblat is here.\nthank yo")
    assert typist.offered[0] == "you"
    assert typist.export() == newer


def test_each_language_has_its_own_words(typist):
    typist.type("Zorblat is Zorblat.\n")
    typist.editor.fill("")
    typist.page.select_option("#model-picker", "de")
    assert "Zorblat" not in typist.offers_for("Zor")
    typist.page.select_option("#model-picker", "en")
    assert "Zorblat" in typist.offers_for("Zor")

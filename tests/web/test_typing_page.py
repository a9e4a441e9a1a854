"""What surrounds the editor: the draft, the connection, the panels and access for all."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.typist import PHONE, Typist, Wire


def test_the_draft_survives_a_reload_and_opens_in_a_new_tab(typist):
    typist.type("Dear Al,\nsee you")
    typist.press("ArrowLeft")
    typist.reload()
    assert typist.text == "Dear Al,\nsee yo‸u"
    second = Typist(typist.page.context.new_page(), typist.url)
    expect(second.editor).to_have_value("Dear Al,\nsee you")
    second.write("another draft‸")
    second.reload()
    typist.reload()
    expect(typist.editor).to_have_value("Dear Al,\nsee you")


def test_typing_and_learning_go_on_through_a_server_restart(page, start_server):
    server = start_server()
    typist = Typist(page, server.url)
    typist.type("I fed Zorblat. ")
    typist.wait_for_learning()
    server.stop()
    expect(page.locator("#status")).to_contain_text("Not connected")
    expect(page.locator("#shiny-disconnected-overlay")).to_be_hidden()
    typist.type("I like Zorblat. ")
    sockets = []
    page.on("websocket", sockets.append)
    page.wait_for_timeout(600)
    sockets.clear()
    server.start()
    page.wait_for_timeout(200)
    assert not sockets, "an idle page must not reconnect"
    typist.type("thank yo")
    assert typist.offered[0] == "you"
    assert typist.text == "I fed Zorblat. I like Zorblat. thank yo‸"
    assert "Zorblat" in typist.offers_for("Zor")
    assert "Zorblat" not in server.console()


def test_a_connection_that_falls_silent_is_replaced(page, server):
    page.clock.install()
    wire = Wire(page)
    typist = Typist(page, server.url)
    wire.hold()
    page.keyboard.type("thank y")
    page.clock.fast_forward(10_000)
    expect(page.locator("#status")).to_contain_text("Not connected")
    wire.held = None
    typist.type("o")
    assert (typist.text, typist.offered[0]) == ("thank yo‸", "you")


def test_input_faster_than_the_message_limit_loses_nothing(typist):
    typist.editor.evaluate(
        """async () => {
          for (const key of "A line.\\n".repeat(60) + "thank yo") {
            document.execCommand("insertText", false, key);
            await null;
          }
        }"""
    )
    expect(typist.buttons.first).to_have_text("you")
    assert len(typist.export()["sentences"]) == 60


def test_copy_clear_and_the_count_of_keystrokes(new_page, server):
    typist = Typist(new_page(permissions=["clipboard-read", "clipboard-write"]), server.url)
    typist.type("we flew to lond")
    typist.press("Tab")
    expect(typist.page.locator("#saved")).to_contain_text("2 keystrokes saved")
    typist.click("Copy")
    typist.expect_notice("Copied")
    assert typist.page.evaluate("navigator.clipboard.readText()") == "we flew to London "
    typist.click("Clear")
    assert typist.text == "‸"
    expect(typist.page.locator("#saved")).to_have_text("0 keystrokes saved")
    typist.press("Control+z")
    expect(typist.editor).to_have_value("we flew to London ")


def test_keys_pressed_and_saved_add_up_to_the_text(typist):
    for keys in ("we flew to lond", ". Happy birthd", " to"):
        typist.type(keys)
        typist.press("Tab")
    tally = typist.page.evaluate("import('./static/editor.js').then((editor) => editor.tally)")
    assert tally["pressed"] + tally["saved"] == len(typist.editor.input_value())


def test_an_example_never_replaces_the_users_text(typist):
    typist.type("mine")
    examples = typist.page.locator("#examples button")
    examples.first.click()
    examples.last.click()
    assert typist.text.rstrip(" ‸") == f"mine\n{examples.last.inner_text().rstrip('…')}"


def test_the_why_panel_ranks_ten_and_switches_method(typist):
    typist.type("thanks for the ")
    typist.page.get_by_text("Why these words?").click()
    expect(typist.page.locator("#ranking li")).to_have_count(10)
    assert typist.page.locator("#ranking strong").all_text_contents()[:3] == typist.offered
    expect(typist.page.locator("#evidence")).to_contain_text("thanks for the", ignore_case=True)
    typist.page.select_option("#method", "backoff")
    expect(typist.page.locator("#suggestions")).to_have_attribute("data-method", "backoff")
    expect(typist.page.locator("#method option[value=neural]")).to_be_disabled()


def test_profanity_is_offered_only_to_the_visitor_who_allows_it(typist, new_page):
    assert "fuck" not in typist.offers_for("what the fuc")
    typist.page.get_by_label("Allow profanity").check()
    expect(typist.buttons.first).to_have_text("fuck")
    assert "fuck" not in Typist(new_page(), typist.url).offers_for("what the fuc")


def test_the_picker_changes_language_and_labels_small_models(typist):
    typist.page.select_option("#model-picker", label="German (small)")
    assert "Dank" in typist.offers_for("Vielen Dan")
    typist.reload()
    assert "Dank" in typist.offered


def test_screen_readers_hear_suggestions_only_in_a_pause(typist):
    typist.page.evaluate(
        """window.heard = [];
        new MutationObserver(() => heard.push(spoken.textContent))
          .observe(spoken, { childList: true })"""
    )
    typist.page.keyboard.type("thank yo", delay=30)
    expect(typist.page.locator("#spoken")).to_contain_text("Suggestions: you,")
    assert typist.page.evaluate("heard.length") <= 2


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}], ids=["desk", "phone"])
def test_axe_finds_no_violation_and_nothing_overflows(new_page, server, options):
    typist = Typist(new_page(**options), server.url)
    typist.page.get_by_text("Why these words?").click()
    typist.type("Zorblat is Zorblat.\nthanks for the ")
    for tab, row in (("Type", "#ranking li"), ("My words", "#learned li")):
        typist.open(tab)
        typist.page.wait_for_selector(row)
        results = Axe().run(typist.page)
        assert not results.violations_count, results.generate_report()
        assert typist.page.evaluate("document.body.scrollWidth <= visualViewport.width")


def test_on_a_phone_the_bar_stays_above_the_keyboard_and_keeps_it_open(new_page, server):
    typist = Typist(new_page(**PHONE), server.url)
    typist.editor.tap()
    typist.type("thank yo")
    typist.editor.evaluate("(box) => box.onblur = () => (window.dismissed = true)")
    typist.page.set_viewport_size({"width": 375, "height": 280})
    expect(typist.buttons.first).to_be_in_viewport(ratio=1)
    typist.buttons.first.tap()
    assert typist.text == "thank you ‸"
    assert not typist.page.evaluate("window.dismissed")


def test_the_first_load_is_lean_and_holds_no_chart_code(typist):
    loaded = typist.page.evaluate(
        "performance.getEntriesByType('resource').map((e) => [e.name, e.transferSize])"
    )
    assert not [name for name, _ in loaded if "chart" in name or "plotly" in name]
    assert sum(size for _, size in loaded) < 150_000


def test_typing_works_where_the_browser_allows_no_storage(page, server):
    page.add_init_script(
        """for (const name of ["localStorage", "sessionStorage", "indexedDB"])
          Object.defineProperty(window, name, { get() { throw new Error("forbidden"); } });"""
    )
    typist = Typist(page, server.url)
    typist.type("Zorblat is Zorblat.\n")
    typist.open("My words")
    expect(page.locator("#learned")).to_contain_text("Zorblat")

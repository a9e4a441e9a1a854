"""The neural layer on the page, and the rules by which keystrokes wait for it."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from benchmarks.serving import Server, fetch_json
from predictor.web import limits, scheduling
from predictor.web.neural import NeuralLayer
from predictor.web.visitor import Crowd, Visitor
from tests.web.typist import PHONE, Typist

OPENING = "Once upon "


@pytest.fixture(scope="module")
def neural_server():
    with Server(neural=True) as server:
        server.wait_for_neural()
        yield server


def wait_for_phrase(typist):
    """On a busy machine a keystroke can miss its deadline, and then brings no phrase."""
    phrase = typist.page.locator("#phrase")
    typist.type(OPENING)
    for _ in range(20):
        typist.page.wait_for_timeout(400)
        if phrase.text_content():
            return phrase.text_content()
        typist.press("Backspace", "Space")
    raise AssertionError("no phrase was shown")


def test_the_right_arrow_takes_the_grey_phrase(page, neural_server):
    typist = Typist(page, neural_server.url)
    phrase = wait_for_phrase(typist)
    assert phrase.startswith("a time")
    typist.type("a")
    expect(page.locator("#phrase")).to_have_text(phrase[1:])
    typist.press("ArrowRight")
    assert typist.text == f"{OPENING}{phrase.strip()} ‸"
    typist.press("Control+z")
    assert typist.text == f"{OPENING}a‸"


def test_a_tap_takes_the_grey_phrase(new_page, neural_server):
    typist = Typist(new_page(**PHONE), neural_server.url)
    phrase = wait_for_phrase(typist)
    typist.page.locator("#phrase").tap()
    assert typist.text == f"{OPENING}{phrase.strip()} ‸"
    expect(typist.editor).to_be_focused()


def test_the_why_panel_shows_each_layers_share(page, neural_server):
    typist = Typist(page, neural_server.url)
    page.get_by_text("Why these words?").click()
    typist.type("The Eiffel Tower stands in the middle of ")
    page.select_option("#method", "neural")
    expect(page.locator("#suggestions")).to_have_attribute("data-method", "neural")
    expect(page.locator("#ranking")).to_contain_text("neural")
    assert "Paris" in typist.offered
    offer = fetch_json(neural_server.url + "api/suggest", {"text": OPENING, "method": "neural"})
    assert offer["method"] == "neural"


def test_the_page_switches_over_without_a_reload(page, start_server, neural_server):
    typist = Typist(page, start_server(neural=True).url)
    assert typist.offered
    expect(page.locator("#status")).to_have_text("The neural model is on.", timeout=60_000)
    expect(page.locator("#method")).to_have_value("neural")


def test_a_failed_fetch_leaves_the_tables_and_says_why(page, start_server, tmp_path):
    folders = {"NEXTWORD_NEURAL_DIR": str(tmp_path), "NEXTWORD_CACHE": str(tmp_path / "cache")}
    server = start_server(neural=True, environment=folders)
    typist = Typist(page, server.url)
    expect(page.locator("#status")).to_contain_text("Using the tables only.", timeout=30_000)
    assert typist.offers_for("thank yo")[0] == "you"
    assert "Using the tables only." in server.console()


class SlowReader:
    """A predictor whose forward pass ends when the test says so."""

    methods = ("neural",)

    def __init__(self, go):
        self.go, self.read, self.closed = go, [], False

    def has_read(self, text):
        return text in self.read

    def read_ahead(self, text):
        assert self.go.wait(10)
        self.read.append(text)

    def phrase(self, text, keep_going):
        return "more words"

    def close(self):
        self.closed = True


def run(coroutine):
    """On a thread, since Playwright keeps an event loop on the main one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def test_a_late_pass_serves_the_next_letter_and_typing_queues_nothing():
    async def scenario():
        go, layer = threading.Event(), NeuralLayer(enabled=True)
        visitor = Visitor(SlowReader(go))
        for text in ("a ", "a b ", "a b c "):
            assert not await scheduling.read_in_time(layer, visitor, text, 0.01)
        assert layer.waiting == 1
        go.set()
        assert await scheduling.read_in_time(layer, visitor, "a b c ", 10)
        assert visitor.user.read == ["a ", "a b c "]

    run(scenario())


def test_typists_keep_their_seats_and_an_idle_one_yields():
    async def scenario():
        crowd = Crowd()
        *seated, late = [Visitor(SlowReader(None), crowd) for _ in range(limits.NEURAL_SEATS + 1)]
        for visitor in seated:
            visitor.note_keystroke()
            assert visitor.take_seat()
        assert not late.take_seat()
        seated[3].last_key -= 60
        assert late.take_seat()
        assert [each for each in seated if each.user.closed] == [seated[3]]

    run(scenario())


def test_under_overload_the_tables_answer_and_phrases_give_way():
    async def scenario():
        go, layer = threading.Event(), NeuralLayer(enabled=True)
        visitors = [Visitor(SlowReader(go)) for _ in range(50)]
        asked = [scheduling.read_in_time(layer, each, "a ", 0.01) for each in visitors]
        assert not any(await asyncio.gather(*asked))
        assert layer.waiting == scheduling.MOST_WAITING
        assert await scheduling.phrase_if_idle(layer, visitors[-1], "a ") == ""
        leaver = visitors[0].user
        visitors[0].release()
        go.set()
        await layer.run(int)
        assert leaver.closed
        assert await scheduling.phrase_if_idle(layer, visitors[-1], "a ") == "more words"

    run(scenario())

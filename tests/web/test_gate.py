"""Bad input on the websocket and the JSON route: refused clearly, with no harm done."""

import json
import logging
import random
import urllib.error
from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

from benchmarks.serving import fetch_json
from predictor import NextwordError, Predictor
from predictor.web import limits
from predictor.web.app import PAGES
from predictor.web.faults import explain
from predictor.web.models import offered_folders
from predictor.web.visitor import Crowd, Visitor

TYPING = {"before": "thank yo", "after": ""}


def send(socket, method, tag=1, /, **arguments):
    socket.send(json.dumps({"method": method, "args": [{"model": "en", **arguments}], "tag": tag}))


def reply(socket):
    while "response" not in (message := json.loads(socket.recv(timeout=20))):
        pass
    return message["response"]


def ask(socket, method, /, **arguments):
    send(socket, method, **arguments)
    return reply(socket)


def still_answers(socket):
    return ask(socket, "suggest", **TYPING)["value"]["suggestions"][0]["word"] == "you"


@contextmanager
def connected(server):
    with connect(f"ws://127.0.0.1:{server.port}/websocket/", proxy=None, max_queue=None) as socket:
        socket.send('{"method": "init", "data": {}}')
        ask(socket, "start")
        yield socket


@pytest.fixture
def socket(server):
    with connected(server) as opened:
        yield opened


@pytest.mark.parametrize(
    "message",
    [
        "",
        "{not json",
        "null",
        "[]",
        "[" * 100_000,
        b"\xff\x00",
        '{"method": 5}',
        '{"method": "init", "data": 5}',
        '{"method": "suggest", "args": 5, "tag": 1}',
        '{"method": "suggest", "args": [{"before": "\\ud800"}], "tag": 1}',
        '{"method": "uploadInit", "args": [[{"name": "a", "size": 1, "type": ""}]], "tag": 1}',
        "a" * (limits.MESSAGE_BYTES + 1),
    ],
    ids=lambda message: repr(message[:30]),
)
def test_a_malformed_message_is_refused_and_the_connection_lives(socket, message):
    socket.send(message)
    assert reply(socket)["error"]
    assert still_answers(socket)


def test_no_arguments_make_a_handler_fail_unexpectedly(server, socket):
    chance = random.Random(0)
    names = ["before", "after", "old", "new", "word", "query", "name", "data", "document", "change"]
    values = [None, True, -1, 1.5, "", "a b", "<b>", "YQ==", [], [[]], {}, {"sentences": 5}]
    for page in PAGES[:2]:
        for method in page.handlers:
            for _ in range(25):
                response = ask(socket, method, **{name: chance.choice(values) for name in names})
                assert "went wrong" not in response.get("error", ""), server.console()


def test_overlong_text_and_paths_are_refused(socket, tiny_model):
    too_long = ask(socket, "suggest", before="a" * (limits.TEXT_CHARS + 1), after="")
    assert "100,000 characters" in too_long["error"]
    assert "must be one of: en" in ask(socket, "start", model=str(tiny_model))["error"]
    assert still_answers(socket)


def test_a_flood_is_refused_while_others_are_served(server, socket):
    flood = limits.MESSAGE_BURST + 200
    with connected(server) as flooder:
        for tag in range(flood):
            send(flooder, "status", tag)
        assert still_answers(socket)
        replies = [reply(flooder) for _ in range(flood)]
    assert sorted(each["tag"] for each in replies) == list(range(flood))
    assert any("Too many" in each.get("error", "") for each in replies)


def test_learned_text_is_bounded_over_all_visitors():
    crowd = Crowd()
    first, second = Visitor(crowd=crowd), Visitor(crowd=crowd)
    first.hold(limits.LEARNED_CHARS)
    second.require_room(limits.ALWAYS_LEARNED_CHARS)
    with pytest.raises(NextwordError, match="no room"):
        second.require_room(limits.ALWAYS_LEARNED_CHARS + 1)
    first.release()
    assert crowd.learned_chars == 0


def test_a_fault_is_logged_without_its_message(caplog):
    secret = "".join(["Zor", "blat"])
    with pytest.raises(KeyError) as caught:
        {}[secret]
    with caplog.at_level(logging.ERROR):
        assert secret not in explain(caught.value)
    assert "KeyError" in caplog.text and secret not in caplog.text


def test_a_given_model_comes_first(tiny_model):
    assert next(iter(offered_folders(None))) == "en"
    offered = offered_folders(tiny_model)
    assert next(iter(offered.values())) == tiny_model.resolve()
    assert "en" in offered


def test_the_json_route_agrees_with_the_library(server):
    offer = fetch_json(server.url + "api/suggest", {"text": "a hou", "after": "se", "k": 5})
    expected = Predictor.load("en", neural=False).suggest("a hou", k=5)
    assert [each["word"] for each in offer["suggestions"]] == [each.word for each in expected]
    assert (offer["typed"], offer["rest"], offer["method"]) == ("hou", "se", "kneser-ney")
    assert server.health()["status"] == "ok"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ([], 400, "JSON object"),
        ({}, 400, '"text" must be text'),
        ({"text": "a", "k": 0}, 400, '"k" must be'),
        ({"text": "a", "method": "guess"}, 400, '"method" must be'),
        ({"text": "a", "model": "../models/en"}, 400, '"model" must be'),
        ({"text": "a" * (limits.TEXT_CHARS + 1)}, 400, "too long"),
        ({"text": "a" * limits.API_BODY_BYTES}, 413, "over the limit"),
    ],
    ids=range(7),
)
def test_the_json_route_says_what_is_wrong(server, body, status, cause):
    with pytest.raises(urllib.error.HTTPError) as caught:
        fetch_json(server.url + "api/suggest", body)
    assert caught.value.code == status
    assert cause in json.load(caught.value)["error"]

"""The My words tab, and every request that changes what is learned.

The browser keeps the learned document and sends it with `start`. Each request after that answers
with the Change that the browser must make to its copy.
"""

import asyncio
import base64
from collections.abc import Callable
from typing import Any, TypeVar

import orjson
from htmltools import Tag, TagList, tags

from predictor import Predictor
from predictor.decoding import decode
from predictor.errors import NextwordError
from predictor.web import limits
from predictor.web.pages import Page
from predictor.web.requests import Handler, Request
from predictor.web.typing_page import PRIVACY

Result = TypeVar("Result")

INLINE_CHARS = 5_000  # learning from this much takes less time than a hop to a thread
NAME_CHARS = 300
LISTED_WORDS = 100


async def start(request: Request) -> object:
    """Give the visitor a predictor over the model they picked, with their stored words."""
    document = request.arguments.get("document")
    async with request.visitor.learning:
        user = (await request.model()).new_user()
        empty, problem = user.export_words(), None
        if document is not None:
            try:
                await asyncio.to_thread(user.import_words, document)
            except NextwordError as error:
                problem = str(error)
        request.visitor.release()
        request.visitor.predictor = user
    return {"examples": user.language.examples, "empty": empty, "problem": problem}


async def revise(request: Request) -> object:
    old, new = request.text("old", limits.UPLOAD_BYTES), request.text("new", limits.UPLOAD_BYTES)
    quick = len(old) + len(new) < INLINE_CHARS
    return await _in_turn(request, lambda user: user.revise(old, new), inline=quick)


async def teach(request: Request) -> object:
    name, data = _upload(request)
    return await _in_turn(request, lambda user: user.learn(decode(data, name)))


async def import_words(request: Request) -> object:
    name, data = _upload(request)

    def merge(user: Predictor) -> object:
        try:
            return user.import_words(orjson.loads(decode(data, name)))
        except orjson.JSONDecodeError:
            raise NextwordError(f"{name} is not a file of words exported from here.") from None

    return await _in_turn(request, merge)


async def apply(request: Request) -> None:
    """Follow a change that another of the visitor's tabs made."""
    change: Any = request.arguments.get("change")
    await _in_turn(request, lambda user: user.apply(change))


async def listing(request: Request) -> object:
    query = request.text("query", NAME_CHARS).strip().casefold()

    def matching(user: Predictor) -> object:
        learned = user.learned_words()
        found = [row for row in learned if query in row[0].casefold()]
        found.sort(key=lambda row: not row[2])  # words that the model lacks come first
        return {
            "words": [tuple(row) for row in found[:LISTED_WORDS]],
            "found": len(found),
            "total": len(learned),
            "blocked": user.blocked_words(),
        }

    return await _in_turn(request, matching)


def _with_word(action: Callable[[Predictor, str], object]) -> Handler:
    async def handle(request: Request) -> object:
        word = request.text("word", NAME_CHARS)
        return await _in_turn(request, lambda user: action(user, word))

    return handle


async def _in_turn(
    request: Request, job: Callable[[Predictor], Result], inline: bool = False
) -> Result:
    async with request.visitor.learning:
        user = request.visitor.user
        return job(user) if inline else await asyncio.to_thread(job, user)


def _upload(request: Request) -> tuple[str, bytes]:
    """A file's name, for messages only, and its bytes. Neither touches the disk."""
    name = request.text("name", NAME_CHARS)
    try:
        data = base64.b64decode(request.text("data", limits.MESSAGE_BYTES), validate=True)
    except ValueError:
        raise NextwordError(f"{name} did not arrive whole. Try again.") from None
    if len(data) > limits.UPLOAD_BYTES:
        raise NextwordError(f"{name} is over the limit of {limits.UPLOAD_BYTES // 10**6} MB.")
    return name, data


def _button(label: str, name: str, kind: str | None = None) -> Tag:
    return tags.button(label, id=name, type="button", class_=kind)


def _learned() -> Tag:
    return tags.div(
        tags.h2("Learned words"),
        tags.div(
            tags.input(
                type="search",
                id="word-search",
                placeholder="Find a word",
                aria_label="Find a word",
                maxlength=NAME_CHARS,
            ),
            tags.label(tags.input(type="checkbox", id="paused"), "Pause learning"),
            class_="row",
        ),
        tags.p(id="word-total", class_="hint", role="status"),
        tags.ul(id="learned", class_="word-list"),
        class_="card",
    )


def _blocked() -> Tag:
    return tags.div(
        tags.h2("Blocked words"),
        tags.p("These are never offered until you restore them.", class_="hint"),
        tags.form(
            tags.input(
                type="text",
                id="block-word",
                placeholder="A word to block",
                aria_label="A word to block",
                autocomplete="off",
                required=True,
            ),
            tags.button("Block"),
            id="block-form",
            class_="row",
        ),
        tags.ul(id="blocked", class_="word-list"),
        class_="card",
    )


def _teaching() -> Tag:
    return tags.div(
        tags.h2("Teach it your writing"),
        tags.textarea(
            id="lesson",
            rows=4,
            placeholder="Paste something you wrote",
            aria_label="Writing to learn from",
            spellcheck="false",
        ),
        tags.div(
            _button("Learn this", "teach", "primary"),
            _button("Upload text files", "upload"),
            tags.input(type="file", id="upload-file", multiple=True, hidden=True),
            class_="row",
        ),
        tags.p(
            f"Plain text, up to {limits.UPLOAD_BYTES // 10**6} MB a file. "
            "About the last 200,000 words are kept: past that, the oldest go.",
            class_="hint",
        ),
        class_="card",
    )


def _keeping() -> Tag:
    return tags.div(
        tags.h2("Keep or erase"),
        PRIVACY,
        tags.div(
            _button("Export", "export"),
            _button("Import", "import"),
            tags.input(type="file", id="import-file", accept=".json", hidden=True),
            _button("Erase all", "erase", "danger"),
            class_="row",
        ),
        class_="card",
    )


PAGE = Page(
    name="words",
    title="My words",
    body=TagList(_learned(), _blocked(), _teaching(), _keeping()),
    script="static/words.js",
    handlers={
        "start": start,
        "words.revise": revise,
        "words.teach": teach,
        "words.import": import_words,
        "words.apply": apply,
        "words.list": listing,
        "words.forget": _with_word(Predictor.forget),
        "words.block": _with_word(Predictor.block),
        "words.restore": _with_word(Predictor.restore),
    },
)

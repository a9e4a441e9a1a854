"""Every request that reads or changes what a visitor has taught.

The browser keeps the learned document and sends it with `start`. Each request after that answers
with the Change that the browser must make to its copy.
"""

import asyncio
import base64
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import orjson

from predictor import Predictor
from predictor.decoding import decode
from predictor.engine.learned import MOST_CHARACTERS, Change
from predictor.errors import NextwordError
from predictor.web import limits
from predictor.web.requests import Handler, Request

INLINE_CHARS = 5_000  # learning from this much takes less time than a hop to a thread
LARGE_CHARS = 300_000
NAME_CHARS = 300
LISTED_WORDS = 100

# One at a time, since reading a large file takes many times its size in memory.
_large_jobs = ThreadPoolExecutor(1, thread_name_prefix="learning")


async def start(request: Request) -> object:
    """Give the visitor a predictor over the model they picked, with their stored words."""
    document, visitor = request.arguments.get("document"), request.visitor
    shared, problem = await request.model(), None
    async with visitor.learning:
        visitor.release()
        visitor.predictor = shared.new_user()
    if document is not None:
        try:
            await _change(request, lambda user: user.import_words(document), _size(document))
        except NextwordError as error:
            problem = str(error)
    empty = shared.export_words()
    return {"examples": shared.language.examples, "empty": empty, "problem": problem}


async def revise(request: Request) -> Change:
    old, new = request.text("old", limits.UPLOAD_BYTES), request.text("new", limits.UPLOAD_BYTES)
    return await _change(request, lambda user: user.revise(old, new), len(old) + len(new))


async def teach(request: Request) -> Change:
    name, data = _upload(request)
    return await _change(request, lambda user: user.learn(decode(data, name)), len(data))


async def import_words(request: Request) -> Change:
    name, data = _upload(request)

    def merge(user: Predictor) -> Change:
        try:
            return user.import_words(orjson.loads(decode(data, name)))
        except orjson.JSONDecodeError:
            raise NextwordError(f"{name} is not a file of words exported from here.") from None

    return await _change(request, merge, len(data))


async def apply(request: Request) -> None:
    """Follow a change that another of the visitor's tabs made."""
    change = request.arguments.get("change")
    await _change(request, lambda user: user.apply(change), _size(change))


async def listing(request: Request) -> object:
    query = request.text("query", NAME_CHARS).strip().casefold()
    user = request.visitor.user
    async with request.visitor.learning:
        learned = await asyncio.to_thread(user.learned_words)
    found = [row for row in learned if query in row[0].casefold()]
    found.sort(key=lambda row: not row[2])  # words that the model lacks come first
    return {
        "words": found[:LISTED_WORDS],
        "found": len(found),
        "total": len(learned),
        "blocked": user.blocked_words(),
    }


def _with_word(action: Callable[[Predictor, str], Change]) -> Handler:
    async def handle(request: Request) -> Change:
        word = request.text("word", NAME_CHARS)
        return await _change(request, lambda user: action(user, word))

    return handle


async def _change(request: Request, job: Callable[[Predictor], Change], size: int = 0) -> Change:
    """Change the visitor's words, in their turn. `size` is how much text the job brings."""
    visitor = request.visitor
    async with visitor.learning:
        user = visitor.user
        if size > INLINE_CHARS:
            visitor.require_room(min(size, MOST_CHARACTERS))
        if size > LARGE_CHARS:
            change = await asyncio.wrap_future(_large_jobs.submit(job, user))
        elif size + visitor.learned_chars // 100 > INLINE_CHARS:  # old words are indexed anew
            change = await asyncio.to_thread(job, user)
        else:
            change = job(user)
        added, removed = change["sentences"]["add"], change["sentences"]["remove"]
        visitor.hold(sum(map(len, added)) - sum(map(len, removed)))
    return change


def _size(value: object) -> int:
    try:
        return len(orjson.dumps(value))
    except orjson.JSONEncodeError:
        raise NextwordError("These learned words are nested too deeply to be real.") from None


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


HANDLERS: dict[str, Handler] = {
    "start": start,
    "words.revise": revise,
    "words.teach": teach,
    "words.import": import_words,
    "words.apply": apply,
    "words.list": listing,
    "words.forget": _with_word(Predictor.forget),
    "words.block": _with_word(Predictor.block),
    "words.restore": _with_word(Predictor.restore),
}

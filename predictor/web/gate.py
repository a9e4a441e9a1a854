"""The gate on Shiny's websocket: it checks every message, and answers the pages' requests.

Left to itself, Shiny handles all visitors' messages under one lock, writes a frame to every open
connection after each, closes a connection on malformed JSON, and saves uploads to disk. So only
its handshake gets through. Requests and replies keep the shape of Shiny's own `makeRequest`:

    {"method": "suggest", "args": [{...}], "tag": 7}
    {"response": {"tag": 7, "value": ...}}  or  {"response": {"tag": 7, "error": "..."}}
"""

import asyncio
import contextlib
import re
import time
from collections.abc import Mapping

import orjson
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from predictor.errors import NextwordError
from predictor.web import limits
from predictor.web.faults import explain
from predictor.web.models import Models
from predictor.web.requests import Handler, Request
from predictor.web.visitor import Visitor

HANDSHAKE = {"type": "websocket.receive", "text": '{"method": "init", "data": {}}'}
TAG_AT_END = re.compile(r'"tag":\s*(\d{1,10})\s*}\s*$')
REFUSAL_PAUSE_SECONDS = 0.002


class Allowance:
    """A token bucket over one connection's messages."""

    def __init__(self) -> None:
        self._left = float(limits.MESSAGE_BURST)
        self._checked = time.monotonic()

    def spend(self, size: int) -> None:
        if size > limits.MESSAGE_BYTES:
            raise NextwordError(f"That is over the limit of {limits.MESSAGE_BYTES // 10**6} MB.")
        now = time.monotonic()
        earned = (now - self._checked) * limits.MESSAGES_PER_SECOND
        self._left, self._checked = min(self._left + earned, limits.MESSAGE_BURST), now
        cost = 1 + size // limits.BYTES_PER_MESSAGE
        if cost > self._left:
            raise NextwordError(limits.TOO_FAST)
        self._left -= cost


class Gate:
    """Stands between one browser and its Shiny session."""

    def __init__(
        self,
        handlers: Mapping[str, Handler],
        models: Models,
        visitor: Visitor,
        receive: Receive,
        send: Send,
    ) -> None:
        self._handlers = handlers
        self._models = models
        self._receive = receive
        self._send = send
        self._visitor = visitor
        self._allowance = Allowance()
        self._tasks: set[asyncio.Task[None]] = set()
        self._greeted = False

    async def guard(self, shiny: ASGIApp, scope: Scope) -> None:
        try:
            await shiny(scope, self._next_for_shiny, self._send)
        finally:
            for task in self._tasks:
                task.cancel()
            self._visitor.release()

    async def _next_for_shiny(self) -> Message:
        while True:
            event = await self._receive()
            if event["type"] != "websocket.receive":
                return event
            if await self._admit(event.pop("text", None) or ""):
                return HANDSHAKE

    async def _admit(self, text: str) -> bool:
        """Deal with one message. True if it is the handshake, which is Shiny's to answer."""
        # Read from the end, so that even a message that is never parsed gets its refusal.
        match = TAG_AT_END.search(text[-40:])
        tag = int(match[1]) if match else None
        try:
            self._allowance.spend(len(text))
            message = _parse(text)
            if message["method"] == "init" and not self._greeted:
                self._greeted = True
                return True
            if message["method"] != "update":  # Shiny's reports of inputs, which no page reads
                self._start(message)
        except NextwordError as refusal:
            await self._reply({"tag": tag, "error": str(refusal)})
            await asyncio.sleep(REFUSAL_PAUSE_SECONDS)  # a flood waits; other visitors do not
        return False

    def _start(self, message: Mapping[str, object]) -> None:
        match message:
            case {"method": str(name), "args": [dict(arguments)], "tag": int(tag)} if (
                name in self._handlers
            ):
                if len(self._tasks) >= limits.REQUESTS_IN_FLIGHT:
                    raise NextwordError(limits.TOO_FAST)
                request = Request(arguments, self._models, self._visitor)
                task = asyncio.create_task(self._answer(tag, self._handlers[name], request))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            case _:
                raise NextwordError("The server does not know that request.")

    async def _answer(self, tag: int, handler: Handler, request: Request) -> None:
        try:
            await self._reply({"tag": tag, "value": await handler(request)})
        except Exception as error:
            await self._reply({"tag": tag, "error": explain(error)})

    async def _reply(self, response: Mapping[str, object]) -> None:
        text = orjson.dumps({"response": response}, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        with contextlib.suppress(OSError, RuntimeError):  # the visitor has just left
            await self._send({"type": "websocket.send", "text": text})


def _parse(text: str) -> dict[str, object]:
    try:
        message = orjson.loads(text)
    except orjson.JSONDecodeError:
        message = None
    if not isinstance(message, dict) or "method" not in message:
        raise NextwordError("A message must be a JSON object with a method.")
    return message

"""A visitor without a browser: the page's own messages over the real websocket."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson
from websockets.asyncio.client import ClientConnection, connect


class Refused(Exception):
    """The server answered with an error."""


class Client:
    def __init__(self, socket: ClientConnection, model: str) -> None:
        self.socket = socket
        self._model = model
        self._tags = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}

    async def request(self, method: str, /, **arguments: object) -> Any:
        tag = next(self._tags)
        reply = self._waiting[tag] = asyncio.get_running_loop().create_future()
        message = {"method": method, "args": [{"model": self._model, **arguments}], "tag": tag}
        await self.socket.send(orjson.dumps(message).decode())
        async with asyncio.timeout(30):
            response = await reply
        if "error" in response:
            raise Refused(response["error"])
        return response["value"]

    async def suggest(self, before: str, **options: object) -> Any:
        return await self.request("suggest", before=before, after="", **options)

    async def listen(self) -> None:
        async for message in self.socket:
            response = orjson.loads(message).get("response", {})
            reply = self._waiting.pop(response.get("tag"), None)
            if reply and not reply.done():
                reply.set_result(response)


@asynccontextmanager
async def visit(url: str, model: str = "en", document: object = None) -> AsyncIterator[Client]:
    """Connect to the app at `url`, ready to type."""
    async with connect(f"ws{url.removeprefix('http')}websocket/", proxy=None, max_size=None) as ws:
        client = Client(ws, model)
        listening = asyncio.create_task(client.listen())
        try:
            await ws.send('{"method": "init", "data": {}}')
            await client.request("start", document=document)
            yield client
        finally:
            listening.cancel()

"""Gzip for the page and its files: each is compressed once, off the event loop."""

import asyncio
import gzip
import os

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CACHED_FILES = 200


class Compressed:
    """Starlette's own middleware would spend 0.2 s on plotly.js again for each new visitor."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._cache: dict[tuple[str, object], bytes] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = Headers(scope=scope).get("accept-encoding", "")
        if scope["method"] != "GET" or "gzip" not in accepted:
            await self._app(scope, receive, send)
            return
        events: list[Message] = []

        async def collect(event: Message) -> None:
            events.append(event)

        await self._app({**scope, "extensions": {}}, receive, collect)
        start, body = events[0], b"".join(event.get("body", b"") for event in events[1:])
        headers = MutableHeaders(scope=start)
        # Browsers ask again each time, so old scripts never meet a newer server.
        headers.setdefault("cache-control", "no-cache")
        if start["status"] == 200:
            name = os.path.normpath(scope["path"])
            body = await self._compress((name, headers.get("etag") or hash(body)), body)
            headers.update({"content-encoding": "gzip", "content-length": str(len(body))})
            headers.add_vary_header("accept-encoding")
        await send(start)
        await send({"type": "http.response.body", "body": body})

    async def _compress(self, key: tuple[str, object], body: bytes) -> bytes:
        packed = self._cache.get(key) or await asyncio.to_thread(gzip.compress, body, 6)
        if len(self._cache) < CACHED_FILES:
            self._cache[key] = packed
        return packed

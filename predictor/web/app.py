"""Puts the app together: its pages, its routes and the gate on its websocket."""

import contextlib
import os
import socket
from pathlib import Path

import shiny
import uvicorn
from starlette.types import Receive, Scope, Send

from predictor.errors import NextwordError
from predictor.web import api, charts, process, typing_page, words_page
from predictor.web.compression import Compressed
from predictor.web.gate import Gate
from predictor.web.models import Models
from predictor.web.pages import SHINY_SCRIPTS, STATIC, Page, document
from predictor.web.visitor import Crowd, Visitor

PAGES: list[Page] = [
    typing_page.PAGE,
    words_page.PAGE,
    *charts.PAGES,
]
ASSETS: dict[str, Path] = {"/static": STATIC, **charts.ASSETS}


class NextwordApp(shiny.App):
    def __init__(self, models: Models) -> None:
        page = shiny.ui.page_html(document(PAGES, models), deps_replace_pattern=SHINY_SCRIPTS)
        super().__init__(page, None, static_assets=ASSETS)
        self.models = models
        self._crowd = Crowd()
        self._handlers = {name: run for page in PAGES for name, run in page.handlers.items()}
        self.starlette_app.router.routes[:0] = api.routes(models)
        self._http = Compressed(self.starlette_app)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            gate = Gate(self._handlers, self.models, Visitor(crowd=self._crowd), receive, send)
            await gate.guard(self.starlette_app, scope)
        elif scope["type"] == "http":
            # No page reads the query, and Shiny would look in it for saved state to load.
            await self._http({**scope, "query_string": b""}, receive, send)
        else:
            process.tune()
            self.models.start_neural()
            await self.starlette_app(scope, receive, send)


def create_app(model: str | Path | None = None, neural: bool = True) -> NextwordApp:
    """The app, offering the shipped models. `model`, a name or a folder, becomes the default."""
    turned_off = os.environ.get("NEXTWORD_NEURAL", "").lower() in {"off", "0", "no", "false"}
    return NextwordApp(Models(model, neural and not turned_off))


def serve(
    model: str | Path | None = None, neural: bool = True, host: str = "127.0.0.1", port: int = 8000
) -> None:
    """Run the app until interrupted."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise NextwordError(
            f"Cannot listen on {host} port {port} ({error}). Try another --port or --host."
        ) from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        # Sockets that asyncio did not make keep Nagle's 40 ms delay unless told otherwise.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(model, neural)
        address = f"[{host}]" if family == socket.AF_INET6 else host
        print(f"Nextword is at http://{address}:{listener.getsockname()[1]}/", flush=True)
        config = uvicorn.Config(app, log_level="warning", ws_per_message_deflate=False)
        uvicorn.Server(config).run([listener])

"""The JSON routes, for editors, keyboards and monitors. They keep nothing between calls."""

from dataclasses import asdict

import orjson
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse
from starlette.routing import Route

from predictor import text
from predictor.errors import NextwordError
from predictor.web import limits
from predictor.web.gate import explain
from predictor.web.models import Models
from predictor.web.requests import Request
from predictor.web.visitor import Visitor


def routes(models: Models) -> list[Route]:
    async def health(_: HttpRequest) -> JSONResponse:
        return JSONResponse(
            {"status": "ok", "models": list(models.entries), "neural": models.neural.state}
        )

    return [Route("/api/health", health)]

"""The JSON routes, for editors, keyboards and monitors. They keep nothing between calls."""

import orjson
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse
from starlette.routing import Route

from predictor.engine.methods import KNESER_NEY, METHODS
from predictor.errors import NextwordError
from predictor.web import limits, scheduling
from predictor.web.faults import explain
from predictor.web.models import Models
from predictor.web.offers import make_offer
from predictor.web.requests import Request
from predictor.web.visitor import Visitor


class TooLarge(NextwordError):
    pass


def routes(models: Models) -> list[Route]:
    async def health(_: HttpRequest) -> JSONResponse:
        return JSONResponse(
            {"status": "ok", "models": list(models.entries), "neural": models.neural.state}
        )

    async def suggest(http: HttpRequest) -> JSONResponse:
        visitor = Visitor()
        try:
            defaults = {"model": models.default, "k": 3, "after": ""}
            request = Request(defaults | await _read_object(http), models, visitor)
            return JSONResponse(await _suggest(request))
        except NextwordError as error:
            return JSONResponse({"error": str(error)}, 413 if isinstance(error, TooLarge) else 400)
        except Exception as error:
            return JSONResponse({"error": explain(error)}, 500)
        finally:
            visitor.release()

    return [Route("/api/health", health), Route("/api/suggest", suggest, methods=["POST"])]


async def _suggest(request: Request) -> object:
    before = request.text("text", limits.TEXT_CHARS)
    count = request.integer("k", 1, limits.SUGGESTIONS)
    # With no cache between calls the neural model reads all the text anew, so it is opt-in.
    method = request.choice("method", [None, *METHODS]) or KNESER_NEY
    request.visitor.predictor = (await request.model()).new_user()
    return await make_offer(request, before, count, method, scheduling.PATIENT_SECONDS)


async def _read_object(http: HttpRequest) -> dict[str, object]:
    body = bytearray()
    try:
        async for chunk in http.stream():
            body += chunk
            if len(body) > limits.API_BODY_BYTES:
                raise TooLarge(f"The body is over the limit of {limits.API_BODY_BYTES:,} bytes.")
        arguments = orjson.loads(body)
    except (orjson.JSONDecodeError, ClientDisconnect):
        arguments = None
    if not isinstance(arguments, dict):
        raise NextwordError('Send a JSON object in UTF-8, such as {"text": "thanks for the "}.')
    return arguments

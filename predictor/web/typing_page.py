"""The Type tab: the editor, its suggestions and the reasons for them."""

from htmltools import Tag, TagList, tags

from predictor import text
from predictor.engine.methods import METHODS
from predictor.web import limits, scheduling
from predictor.web.labels import LAYER_LABELS, METHOD_LABELS
from predictor.web.offers import make_offer
from predictor.web.pages import Page
from predictor.web.requests import Request

RANKED = 10


async def suggest(request: Request) -> object:
    before = request.text("before", limits.TEXT_CHARS)
    method = request.choice("method", [None, *METHODS])
    seconds = scheduling.PATIENT_SECONDS if request.flag("patient") else scheduling.KEY_SECONDS
    offer = await make_offer(request, before, RANKED, method, seconds)
    return offer | {"status": await status(request)}


async def phrase(request: Request) -> str:
    before = request.text("before", limits.TEXT_CHARS)
    return await scheduling.phrase_if_idle(request.models.neural, request.visitor, before)


async def status(request: Request) -> object:
    user, layer = request.visitor.user, request.models.neural
    layer.equip(user)
    return {
        "methods": user.methods,
        "loading": user.can_use_neural and layer.state == "loading",
        "message": layer.message if user.can_use_neural else "",
    }


def _composer() -> Tag:
    return tags.div(
        tags.div(
            tags.textarea(
                id="editor",
                aria_label="Your text",
                aria_describedby="keys",
                placeholder="Start typing…",
                autocomplete="off",
                spellcheck="false",  # some browsers check spelling on their maker's servers
                data_window=text.WINDOW,
            ),
            tags.div(tags.div(id="mirror"), id="overlay", aria_hidden="true"),
            class_="sheet",
        ),
        tags.div(id="suggestions", role="group", aria_label="Suggestions"),
        tags.div(id="spoken", class_="visually-hidden", aria_live="polite"),
        class_="composer",
    )


def _toolbar() -> Tag:
    return tags.div(
        tags.button("Copy", id="copy", type="button"),
        tags.button("Clear", id="clear", type="button"),
        tags.span(id="saved", class_="hint"),
        class_="row toolbar",
    )


def _why_panel() -> Tag:
    methods = [tags.option(label, value=name) for name, label in METHOD_LABELS.items()]
    return tags.details(
        tags.summary("Why these words?"),
        tags.div(
            tags.label("Method", tags.select(methods, id="method")),
            tags.span(
                [tags.span(label, data_layer=name) for name, label in LAYER_LABELS.items()],
                id="legend",
                class_="row hint",
            ),
            class_="row",
        ),
        tags.p(id="evidence", class_="hint"),
        tags.ol(id="ranking"),
        id="why",
        class_="card",
    )


def _settings() -> Tag:
    counts = [tags.option(count, selected=count == "3") for count in "135"]
    return tags.div(
        tags.label("Suggestions", tags.select(counts, id="count")),
        tags.label(tags.input(type="checkbox", id="phrases", checked=True), "Grey phrases"),
        tags.label(tags.input(type="checkbox", id="profanity"), "Allow profanity"),
        class_="row settings",
    )


KEYS = tags.p(
    tags.kbd("Tab"),
    " takes the first word, ",
    tags.kbd("Alt"),
    " and a number any other, ",
    tags.kbd("→"),
    " the grey phrase. ",
    tags.kbd("Esc"),
    " then ",
    tags.kbd("Tab"),
    " leaves the box.",
    id="keys",
    class_="hint",
)
PRIVACY = tags.p(
    "Your text and learned words go to this server to make suggestions, and stay in its memory "
    "only while you are connected; they are saved in this browser alone.",
    class_="hint",
)

PAGE = Page(
    name="type",
    title="Type",
    body=TagList(
        _composer(),
        _toolbar(),
        tags.p(id="status", class_="hint", role="status"),
        tags.div(id="examples", class_="row", role="group", aria_label="Examples to try"),
        _why_panel(),
        _settings(),
        KEYS,
        PRIVACY,
    ),
    script="static/typing.js",
    handlers={"suggest": suggest, "phrase": phrase, "status": status},
)

"""The My words tab."""

from htmltools import Tag, TagList, tags

from predictor.web import learning, limits
from predictor.web.pages import Page
from predictor.web.typing_page import PRIVACY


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
                maxlength=learning.NAME_CHARS,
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
    handlers=learning.HANDLERS,
)

"""A tab of the app, and the document that holds all the tabs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from htmltools import HTML, Tag, TagChild, tags

from predictor.web import limits
from predictor.web.models import Models
from predictor.web.requests import Handler

STATIC = Path(__file__).parent / "static"
SHINY_SCRIPTS = "<!-- Shiny puts its scripts here. -->"


@dataclass(frozen=True)
class Page:
    """A tab: its fixed markup, the ES module that fills it, and the requests that module makes.

    The browser imports `script` when the tab is first opened, and calls its `show(section)`.
    """

    name: str
    title: str
    body: TagChild
    script: str
    handlers: Mapping[str, Handler]


def document(pages: Sequence[Page], models: Models) -> str:
    """Every address in it is relative, so that the app works under any path."""
    html = tags.html(
        _head(),
        tags.body(
            tags.header(
                tags.h1("Nextword"),
                tags.nav(
                    [tags.a(page.title, href=f"#{page.name}") for page in pages],
                    aria_label="Pages",
                ),
                _model_picker(models),
            ),
            tags.main([_section(page) for page in pages]),
            tags.noscript("Nextword needs JavaScript."),
            tags.div(id="notice", role="status"),
            data_upload_bytes=limits.UPLOAD_BYTES,
            data_too_fast=limits.TOO_FAST,
            data_message_bytes=limits.MESSAGE_BYTES,
        ),
        lang="en",
    )
    _unbind_controls(html)
    return f"<!DOCTYPE html>\n{html}"


def _head() -> Tag:
    return tags.head(
        tags.meta(charset="utf-8"),
        tags.title("Nextword"),
        HTML(SHINY_SCRIPTS),
        tags.meta(
            name="viewport",
            content="width=device-width, initial-scale=1, interactive-widget=resizes-content",
        ),
        tags.meta(name="color-scheme", content="light dark"),
        tags.link(rel="icon", href="static/icon.svg"),
        [
            tags.link(rel="stylesheet", href=f"static/{sheet.name}")
            for sheet in sorted(STATIC.glob("*.css"))
        ],
        # Fetched side by side, rather than one round trip for each level of imports.
        [
            tags.link(rel="modulepreload", href=f"static/{script.name}")
            for script in sorted(STATIC.glob("*.js"))
        ],
        tags.script(type="module", src="static/shell.js"),
    )


def _model_picker(models: Models) -> Tag:
    return tags.select(
        [
            tags.option(entry.label, value=name, data_language=entry.language)
            for name, entry in models.entries.items()
        ],
        id="model-picker",
        aria_label="Model",
    )


def _section(page: Page) -> Tag:
    return tags.section(
        page.body,
        id=f"page-{page.name}",
        aria_label=page.title,
        data_script=page.script,
        hidden=True,
    )


def _unbind_controls(tag: Tag) -> None:
    """Keep Shiny off the controls: it would send their whole contents as they change."""
    if tag.name in {"input", "select", "textarea"}:
        tag.attrs["data-shiny-no-bind-input"] = ""
    for child in tag.children:
        if isinstance(child, Tag):
            _unbind_controls(child)

"""The markup that both pages are made of.

A card names the request that fills it. Its arguments are the controls of that card and of the
group around it, by their names.
"""

from collections.abc import Mapping

from htmltools import Tag, TagAttrValue, TagChild, tags


def group(title: str, *cards: TagChild, controls: TagChild = None, **attrs: TagAttrValue) -> Tag:
    return tags.div(
        tags.div(tags.h2(title), tags.div(controls, class_="row"), class_="heading"),
        tags.div(*cards, class_="cards"),
        class_="group",
        **attrs,
    )


def card(request: str, title: str, *controls: TagChild) -> Tag:
    download = tags.button(
        "CSV", type="button", class_="csv", disabled=True, aria_label=f"CSV of: {title}"
    )
    return tags.article(
        tags.div(tags.h3(title), download, class_="heading"),
        tags.div(*controls, class_="row controls") if controls else None,
        tags.p(class_="reading"),
        tags.div(class_="drawing"),
        class_="card",
        data_request=request,
    )


def select(title: str, name: str, options: Mapping[str, str]) -> Tag:
    choices = [tags.option(text, value=value) for value, text in options.items()]
    return tags.label(title, tags.select(choices, name=name))


def model_select(title: str, name: str, options: str) -> Tag:
    """A choice that depends on the model: the page's overview lists it under `options`."""
    return tags.label(title, tags.select(name=name, data_options=options))


def slider(name: str, low: int, high: int, value: int) -> Tag:
    bar = tags.input(type="range", name=name, min=low, max=high, value=value)
    return tags.label("Show", bar, tags.span(str(value), class_="amount", aria_hidden="true"))

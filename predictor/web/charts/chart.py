"""What every chart is made of: a plotly figure, a one-sentence reading, and its data.

Figures are plain dictionaries, because importing plotly would cost the server time and memory.
They are transparent, and the style sheet colours their text and grid, so one serves both themes.
"""

import csv
import html
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from predictor.tables import Json

Cell = str | int | float | None

# Mid-tones: each has a contrast of 3:1 or more on both the light and the dark background.
COLOURS = ["#3b7ff0", "#dd6b10", "#12998a", "#b860d9", "#e5486d", "#7d9418", "#1895bd", "#a8804f"]
GREY = "#858c99"
CLEAR = "rgba(0,0,0,0)"
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@dataclass(frozen=True)
class Chart:
    reading: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    figure: Json | None = None
    table: Sequence[Sequence[str]] | None = None  # shown instead of a figure; headings first

    def csv(self) -> str:
        text = io.StringIO()
        # Quoted throughout, for the spreadsheets that split cells on semicolons.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(map(_inert, row) for row in [self.header, *self.rows])
        return text.getvalue()

    def message(self) -> Json:
        """What the browser draws."""
        data = self.csv() if self.rows else None
        return {"reading": self.reading, "figure": self.figure, "table": self.table, "csv": data}


def _inert(cell: Cell) -> Cell:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    if isinstance(cell, str) and (cell.lstrip().startswith(FORMULA_STARTS) or cell[:1].isspace()):
        return f"'{cell}"
    return round(cell, 4) if isinstance(cell, float) else cell


def shorten(text: str, length: int = 26) -> str:
    """Cut from the middle, because file names tend to differ at their ends."""
    half = length // 2
    return text if len(text) <= length else f"{text[: half - 1]}…{text[-half:]}"


def short_names(names: Sequence[str]) -> list[str]:
    """File names without the dotted parts that all share: en_US.blogs.txt becomes blogs.

    Names that would look alike in a legend are numbered.
    """
    parts = [name.split(".") for name in names]
    shared = set.intersection(*map(set, parts)) if len(names) > 1 else set()
    short = [".".join(part for part in name if part not in shared) for name in parts]
    if not all(short) or len(set(short)) < len(short):
        short = list(names)
    if len(set(map(shorten, short))) < len(short):
        return [f"{number}: {name}" for number, name in enumerate(short, 1)]
    return short


def label(text: str, length: int = 26) -> str:
    """Text from a corpus or a visitor, made safe for plotly, which reads tags in its labels."""
    return html.escape(shorten(text, length), quote=False)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def times(count: int) -> str:
    return {0: "never", 1: "once", 2: "twice"}.get(count, f"{count:,} times")


def axis(title: str = "", **settings: Any) -> Json:
    # A fixed range leaves dragging to the page, so that a phone can scroll past the chart.
    fixed = {"automargin": True, "fixedrange": True, "zeroline": False}
    return {"title": {"text": title, "standoff": 8}, **fixed, **settings}


def count_axis(title: str, largest: float) -> Json:
    """Ticks like 20k, and none between whole numbers."""
    spacing = {"dtick": 1} if largest <= 5 else {"nticks": 6}
    return axis(title, tickformat="~s", tickangle=0, **spacing)


def figure(traces: list[Json], x: Json, y: Json, height: int = 320, **layout: Any) -> Json:
    names = {trace["name"] for trace in traces if "name" in trace}
    return {
        "data": traces,
        "layout": {
            "xaxis": x,
            "yaxis": y,
            # On a phone, a long legend takes a line for each name.
            "height": height + (20 * len(names) if len(names) > 4 else 0),
            "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
            "font": {"family": "system-ui, sans-serif", "size": 12},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "colorway": COLOURS,
            "showlegend": len(names) > 1,
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.02,
                "yanchor": "bottom",
                "maxheight": 0.7,
            },
            "dragmode": False,
            **layout,
        },
    }


def canvas(traces: list[Json], **layout: Any) -> Json:
    """A figure with no axes or margins to be seen."""
    margin = dict.fromkeys("lrtb", 0)
    return figure(traces, axis(visible=False), axis(visible=False), margin=margin, **layout)


def ranked_bars(names: Sequence[str], values: Sequence[float], title: str, digits: str) -> Json:
    """Horizontal bars, the first on top. `digits` is a d3 format for the values."""
    # By position, so that "nan" is not read as a number and shortened labels never merge.
    places = list(range(len(names)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": places,
        "hovertext": [label(name, 80) for name in names],
        "hovertemplate": f"%{{hovertext}}: %{{x:{digits}}}<extra></extra>",
    }
    ticks: Json = {"tickvals": places, "ticktext": [label(name) for name in names]}
    names_axis = axis(range=[len(names) - 0.5, -0.5], showgrid=False, ticklabelstandoff=6, **ticks)
    values_axis = count_axis(title, values[0])
    return figure([bars], values_axis, names_axis, height=56 + 21 * len(names), bargap=0.25)

"""The Explore and Model pages.

The figure modules turn statistics and stored results into charts, as pure functions. `explore`
and `model` lay those out and answer the browser, and `static/` draws them with plotly.js.
"""

from importlib.metadata import distribution
from pathlib import Path

from predictor.web.charts import explore, model

PAGES = [explore.PAGE, model.PAGE]
ASSETS = {
    "/static/charts": Path(__file__).parent / "static",
    # The plotly package's own copy, so that the page needs no other host.
    "/static/plotly.min.js": Path(
        str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))
    ),
}

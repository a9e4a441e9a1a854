"""The chart pages in Chromium: the first chart from a cold cache, a changed control, a passage.

python -m benchmarks.charts
"""

import argparse
import re
import time
from itertools import cycle, islice
from pydoc_data.topics import topics

from playwright.sync_api import Browser, Page

from benchmarks.measure import percentiles, print_table
from benchmarks.serving import Server, chromium, fetch_json
from predictor.evaluate.stored import read_results
from predictor.tables import locate
from predictor.web import limits

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
# Milliseconds from the start of navigation to the frame that shows a plot.
FIRST_CHART = f"""
window.firstChart = new Promise((resolve) => {{
  new MutationObserver(async (_, observer) => {{
    if (!document.querySelector(".drawing .trace")) return;
    observer.disconnect();
    await {PAINTED};
    resolve(performance.now());
  }}).observe(document, {{ childList: true, subtree: true }});
}});
"""
# Milliseconds from the change to the frame that shows the last chart that it affects.
CHANGE = f"""async (control, value) => {{
  const start = performance.now();
  control[control.type === "checkbox" ? "checked" : "value"] = value;
  control.dispatchEvent(new Event("input", {{ bubbles: true }}));
  await new Promise((resolve) => new MutationObserver((_, observer) => {{
    if (!document.querySelector("[aria-busy=true]")) resolve(observer.disconnect());
  }}).observe(document.body, {{ attributeFilter: ["aria-busy"], subtree: true }}));
  await {PAINTED};
  return performance.now() - start;
}}"""
# The page, the control, and the values to go through; a list's own options if there are none.
CONTROLS: dict[str, tuple[str, str, list[object]]] = {
    "Unit": ("explore", "[name=order]", []),
    "Source": ("explore", ".heading [name=source]", []),
    "Stop words": ("explore", "[name=stop_words]", [True, False]),
    "Bars shown": ("explore", "[data-request='explore.top'] [name=size]", [50, 10, 30]),
    "Cloud size": ("explore", "[data-request='explore.cloud'] [name=size]", [100, 40, 70]),
    "Phrase": ("explore", "[name=phrase]", ["thanks for", "one of the", "I am"]),
    "Scored text": ("model", "[name=source]", []),
    "Trade-off": ("model", "[name=sweep]", []),
}


def open_cold(browser: Browser, url: str) -> tuple[Page, float]:
    """A new visitor's page once all its charts are drawn, and the time to the first."""
    page = browser.new_context(viewport={"width": 1280, "height": 900}).new_page()
    page.add_init_script(FIRST_CHART)
    page.goto(url)
    page.wait_for_selector(".drawing .trace", state="attached")
    milliseconds = page.evaluate("window.firstChart")
    page.wait_for_function("!document.querySelector('[aria-busy=true]')")
    return page, milliseconds


def time_control(page: Page, selector: str, values: list[object], repeats: int) -> list[float]:
    """Empty if the model gives that control nothing to choose from."""
    control = page.locator(selector)
    options = control.evaluate("(list) => [...list.options ?? []].map((o) => o.value).reverse()")
    if len(values or options) < 2:
        return []
    control.scroll_into_view_if_needed()
    return [control.evaluate(CHANGE, value) for value in islice(cycle(values or options), repeats)]


def time_passage(page: Page, url: str) -> dict[str, list[float]]:
    """The longest passage allowed, and another visitor's requests while it is scored."""
    prose = re.sub(r"[^\w.,\n]+", " ", topics["specialnames"]).replace("\n ", " ")
    page.fill("#passage", prose[: limits.PASSAGE_CHARS])
    start = time.perf_counter()
    page.click("#score-passage")
    replies = []
    while page.locator("#score-passage").is_disabled():
        for _ in range(10):
            asked = time.perf_counter()
            fetch_json(f"{url}api/suggest", {"text": "thanks for the "})
            replies.append(1000 * (time.perf_counter() - asked))
            time.sleep(0.01)
    page.wait_for_selector(".passage")
    return {"Longest passage": [1000 * (time.perf_counter() - start)], "A reply meanwhile": replies}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="en", help="a scored model")
    parser.add_argument("--visits", type=int, default=5)
    parser.add_argument("--changes", type=int, default=12)
    args = parser.parse_args()
    if not read_results(locate(args.model)):
        parser.error("the model has no stored results: run nextword evaluate with --save first")

    times: dict[str, list[float]] = {}
    with Server(args.model) as server, chromium() as browser:
        for name in ("explore", "model"):
            for visit in range(args.visits):
                page, first = open_cold(browser, f"{server.url}#{name}")
                times.setdefault(f"First chart, {name} page", []).append(first)
                for title, (where, selector, values) in CONTROLS.items():
                    if where == name and visit == 0:
                        selector = f"#page-{name} {selector}"
                        times[title] = time_control(page, selector, values, args.changes)
                if name == "model" and visit == 0:
                    times |= time_passage(page, server.url)
                page.context.close()
    rows = [[title, *percentiles(ms, 50, 100)] for title, ms in times.items() if ms]
    print_table(["Step", "Median ms", "Slowest ms"], rows)


if __name__ == "__main__":
    main()

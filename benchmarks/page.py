"""The page as a visitor meets it, in Chromium, and the memory of the server behind it."""

import argparse
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, cycle, takewhile, tee
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.measure import percentiles, print_table, tree_memory_mb
from benchmarks.serving import Server, chromium, fetch_json, prose

KEY_GAP_MS = 150
REPEATS = 5

# From each key's own time stamp to the end of the frame that draws its suggestions.
STOPWATCH = """() => {
  const bar = document.getElementById("suggestions");
  window.paints = [];
  let pressed = null;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  new MutationObserver(() => {
    const [start, method] = [pressed, bar.dataset.method];
    pressed = null;
    if (start === null) return;
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => paints.push([performance.now() - start, method]);
      port2.postMessage(null);
    });
  }).observe(bar, { attributeFilter: ["data-method"] });
}"""
READY_CLOCK = """new MutationObserver(() => {
  if (document.querySelector("#suggestions button")) window.readyAt ??= performance.now();
}).observe(document, { childList: true, subtree: true })"""
BYTES_LOADED = "performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"


def passage(lines: list[str], words: int) -> str:
    sized, kept = tee(cycle(lines))
    totals = accumulate(len(line.split()) for line in sized)
    pairs = zip(takewhile(words.__ge__, totals), kept, strict=False)
    return "".join(f"{line}\n" for _, line in pairs)


def load_ms(page: Page, url: str) -> float:
    """From the start of navigation to the first suggestions."""
    page.goto("about:blank")
    page.goto(url)
    return float(page.wait_for_function("window.readyAt").json_value())


@contextmanager
def visitor(browser: Browser) -> Iterator[Page]:
    with browser.new_context() as context:
        context.add_init_script(READY_CLOCK)
        yield context.new_page()


def key_to_paint(browser: Browser, url: str, typed: str, draft: str) -> list[object]:
    with visitor(browser) as page:
        load_ms(page, url)
        if draft:
            page.evaluate(
                """(text) => {
                  editor.value = text;
                  editor.scrollTop = editor.scrollHeight;
                  editor.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste" }));
                }""",
                draft,
            )
            page.wait_for_timeout(3000)
        page.evaluate(STOPWATCH)
        page.keyboard.type(typed, delay=KEY_GAP_MS)
        times, methods = zip(*page.evaluate("paints"), strict=True)
    neural_share = 100 * methods.count("neural") / len(methods)
    return [f"{len(times)} of {len(typed)}", *percentiles(times, 50, 95), neural_share]


def loading_and_learning(browser: Browser, url: str, lines: list[str]) -> list[list[object]]:
    cold = []
    for _ in range(REPEATS):
        with visitor(browser) as page:
            cold.append(load_ms(page, url))
            kilobytes = page.evaluate(BYTES_LOADED) / 1e3
    with visitor(browser) as page:
        bare = [load_ms(page, url) for _ in range(REPEATS)]
        page.get_by_role("link", name="My words").click()
        page.get_by_text("Nothing yet.").wait_for()
        writing = passage(lines, 100_000).encode()
        start = time.perf_counter()
        page.set_input_files(
            "#upload-file", {"name": "mine.txt", "mimeType": "text/plain", "buffer": writing}
        )
        page.wait_for_function("notice.textContent.includes('learned')")
        upload_ms = (time.perf_counter() - start) * 1e3
        taught = [load_ms(page, url) for _ in range(REPEATS)]
    return [
        [f"First visit ({kilobytes:.0f} kB), to suggestions", *percentiles(cold, 50)],
        ["Later visit, nothing learned", *percentiles(bare, 50)],
        ["Later visit, 100,000 words learned", *percentiles(taught, 50)],
        ["Upload of 100,000 words", upload_ms],
    ]


def json_route_ms(url: str, lines: list[str], method: str) -> float:
    times = []
    for line in lines[:100]:
        start = time.perf_counter()
        fetch_json(url + "api/suggest", {"text": line[:60], "method": method})
        times.append((time.perf_counter() - start) * 1e3)
    return percentiles(times, 50)[0]


@contextmanager
def peak_memory(server: Server) -> Iterator[list[float]]:
    """Samples the server and its children while the block runs."""
    samples: list[float] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            samples.append(tree_memory_mb(server.pid))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a folder of .txt files to type and upload")
    parser.add_argument("--keys", type=int, default=300, help="keystrokes in each typing run")
    parser.add_argument("--no-neural", dest="neural", action="store_false")
    options = parser.parse_args()
    lines = prose(options.text)
    typed = " ".join(filter(str.isascii, reversed(lines)))[: options.keys]
    drafts = {"empty draft": "", "50,000-word draft": passage(lines, 50_000)}
    typing: list[list[object]] = []
    waits: list[list[object]] = []
    memory: list[list[object]] = []
    with chromium() as browser:
        for neural in sorted({False, options.neural}):
            layer = "Neural" if neural else "Tables"
            with Server(neural=neural) as server, peak_memory(server) as samples:
                if neural:
                    server.wait_for_neural()
                at_rest = tree_memory_mb(server.pid)
                for name, draft in drafts.items():
                    timings = key_to_paint(browser, server.url, typed, draft)
                    typing.append([f"{layer}, {name}", *timings])
                if not neural:
                    waits += loading_and_learning(browser, server.url, lines)
                method = "neural" if neural else "kneser-ney"
                waits.append([f"JSON route, {method}", json_route_ms(server.url, lines, method)])
                memory.append([layer, at_rest, max(samples)])
    print_table(["Key to paint", "Keys painted", "Median ms", "p95 ms", "Neural %"], typing)
    print_table(["Wait", "Median ms"], waits)
    if options.neural:
        memory.append(first_start())
    print_table(["Server", "MB at rest", "Peak MB"], memory)


def first_start() -> list[object]:
    """A server with an empty cache, which must fetch and convert the neural model."""
    with (
        tempfile.TemporaryDirectory() as cache,
        Server(neural=True, environment={"NEXTWORD_CACHE": cache}) as server,
        peak_memory(server) as samples,
    ):
        server.wait_for_neural()
        return ["Neural, first conversion", tree_memory_mb(server.pid), max(samples)]


if __name__ == "__main__":
    main()

"""The bundle as a host runs it: fresh environment, read-only, no network, under a sub-path.

Linux only. Needs nginx, and `unshare` for private network and mount namespaces.
"""

import argparse
import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.measure import print_table, tree_memory_mb
from benchmarks.serving import START_SECONDS, chromium, fetch_json, free_port
from predictor.bundle import bundle

SET_INTERFACE_FLAGS, UP = 0x8914, 1
NGINX = """
daemon off; master_process off; user root; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{front};
    location /apps/nextword/ {{
      proxy_pass http://127.0.0.1:{back}/;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection "upgrade";
    }}
  }}
}}
"""


def install(work: Path, neural: bool) -> None:
    bundle(work / "app", neural=neural)
    venv.create(work / "venv", with_pip=True)
    pip = [f"{work}/venv/bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-deps", "-r", work / "app/requirements.txt"], check=True)
    subprocess.run([*pip, "check"], check=True)


def confine(work: Path) -> None:
    """Inside the new namespaces: bring up their loopback, and make the app's folders read-only."""
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    for name in ("app", "venv", "home"):
        folder = work / name
        folder.mkdir(exist_ok=True)
        subprocess.run(["mount", "--bind", "-o", "ro", folder, folder], check=True)


@contextmanager
def running(command: list[str | Path], folder: Path, home: Path) -> Iterator[int]:
    environment = {"PATH": f"{os.environ['PATH']}:/usr/sbin", "HOME": str(home)}
    with subprocess.Popen(command, cwd=folder, env=environment) as process:
        try:
            yield process.pid
        finally:
            process.terminate()


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.05)
    raise SystemExit("The bundle did not come up.")


def use_every_page(url: str, neural: bool) -> None:
    with chromium() as browser:
        page = browser.new_page()
        failures: list[str] = []
        page.on("response", lambda got: failures.append(got.url) if got.status >= 400 else None)
        page.on("requestfailed", lambda request: failures.append(request.url))
        page.goto(url)
        page.locator("#editor").press_sequentially("Zorblat says thank yo", delay=120)
        expect(page.locator("#suggestions button").first).to_have_text("you")
        method = "neural" if neural else "kneser-ney"
        expect(page.locator("#suggestions")).to_have_attribute("data-method", method)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="My words").click()
        expect(page.locator("#learned")).to_contain_text("zorblat", ignore_case=True)
        page.get_by_role("link", name="Explore").click()
        page.locator("#page-explore .js-plotly-plot").first.wait_for()
        page.get_by_role("link", name="Model").click()
        page.wait_for_timeout(1000)
    if failures:
        raise SystemExit(f"Requests failed: {failures}")


def measure(work: Path) -> None:
    confine(work)
    neural = (work / "app/neural").exists()
    front, back = free_port(), free_port()
    url = f"http://127.0.0.1:{front}/apps/nextword/"
    (work / "nginx.conf").write_text(NGINX.format(front=front, back=back))
    nginx: list[str | Path] = ["nginx", "-e", "stderr", "-p", work, "-c", "nginx.conf"]
    shiny: list[str | Path] = [work / "venv/bin/shiny", "run", "--log-level=warning"]
    start = time.perf_counter()
    with (
        running([*shiny, f"--port={back}", "--no-dev-mode"], work / "app", work / "home") as pid,
        running(nginx, work, work / "home"),
    ):
        wait_until(lambda: fetch_json(f"http://127.0.0.1:{back}/api/health"))
        ready = time.perf_counter() - start
        wait_until(lambda: fetch_json(url + "api/health")["neural"] != "loading")
        settled = time.perf_counter() - start
        use_every_page(url, neural)
        memory = tree_memory_mb(pid)
    size = sum(path.stat().st_size for path in (work / "app").rglob("*")) / 1e6
    print_table(
        ["Bundle MB", "Answers after s", "Neural after s", "MB after using every page"],
        [[size, ready, settled if neural else "", memory]],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-neural", dest="neural", action="store_false")
    parser.add_argument("--confined", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.confined:
        measure(options.confined)
        return
    with tempfile.TemporaryDirectory() as work:
        install(Path(work), options.neural)
        unshare = ["unshare", "--map-root-user", "--net", "--mount"]
        again = [sys.executable, "-m", "benchmarks.hosting", "--confined", work]
        sys.exit(subprocess.run([*unshare, *again], check=False).returncode)


if __name__ == "__main__":
    main()

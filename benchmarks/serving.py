"""A real server process and a real browser on loopback, for the web benchmarks and tests."""

import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import orjson
from playwright.sync_api import Browser, sync_playwright

from predictor.decoding import decode

START_SECONDS = 60
NEURAL_SECONDS = 900  # a first download included
QUIET_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
SERVE = """
import sys
from predictor.web.app import serve
serve(sys.argv[1] or None, sys.argv[2] == "True", port=int(sys.argv[3]))
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def prose(folder: Path) -> list[str]:
    """The lines of a folder's .txt files, in a fixed shuffled order."""
    files = sorted(folder.glob("*.txt"))
    lines = [line for file in files for line in decode(file.read_bytes(), file.name).splitlines()]
    if not lines:
        raise SystemExit(f"{folder} holds no .txt file.")
    random.Random(0).shuffle(lines)
    return list(filter(str.strip, lines))


def fetch_json(url: str, body: object = None) -> Any:
    """GET, or POST if there is a body."""
    data = None if body is None else orjson.dumps(body)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, data, timeout=10) as response:
        return orjson.loads(response.read())


class Server:
    """The app in a process of its own. It can be stopped and started again on the same port."""

    def __init__(
        self,
        model: str | Path | None = None,
        neural: bool = False,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.command = [sys.executable, "-c", SERVE, str(model or ""), str(neural), str(self.port)]
        self._environment = {**os.environ, **(environment or {})}
        self._output = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115

    @property
    def pid(self) -> int:
        return self._process.pid

    def start(self) -> None:
        self._process = subprocess.Popen(
            self.command, env=self._environment, stdout=self._output, stderr=subprocess.STDOUT
        )
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.health()
                return
            except OSError:
                time.sleep(0.05)
        self.stop()
        raise RuntimeError(f"The server did not start:\n{self.console()}")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def health(self) -> Any:
        return fetch_json(self.url + "api/health")

    def wait_for_neural(self) -> None:
        deadline = time.monotonic() + NEURAL_SECONDS
        while (state := self.health()["neural"]) == "loading" and time.monotonic() < deadline:
            time.sleep(0.1)
        if state != "ready":
            raise RuntimeError(f"The neural layer is {state}:\n{self.console()}")

    def console(self) -> str:
        """All that the server has printed."""
        self._output.seek(0)
        return self._output.read()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._output.close()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The browser named by NEXTWORD_CHROMIUM, else one on PATH, else Playwright's own."""
    on_path = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    executable = os.environ.get("NEXTWORD_CHROMIUM") or next(filter(None, on_path), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET_FLAGS)
        try:
            yield browser
        finally:
            browser.close()

"""Real servers and a real browser."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from benchmarks.serving import Server, chromium
from tests.web.typist import Typist, Wire


@pytest.fixture(scope="session")
def server():
    """The shipped models, on the tables alone."""
    with Server() as running:
        yield running


@pytest.fixture
def start_server():
    """Starts servers that stop with the test: `start_server(model=None, neural=False)`."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(Server(*args, **options))


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def new_page(browser):
    """Opens a new visitor's page. A script error or a request to another host fails the test."""
    contexts, faults = [], []

    def check_host(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            faults.append(f"request to {request.url}")

    def open_page(**options):
        context = browser.new_context(**options)
        context.set_default_timeout(15_000)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on("request", check_host)
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def typist(page, server):
    return Typist(page, server.url)


@pytest.fixture
def wired(page, server):
    """A typist, and the wire between their page and the server."""
    wire = Wire(page)
    return Typist(page, server.url), wire

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from tests.needs import tool
from tests.stream.web.console.harness import Brokered, Embedded

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running in this thread, so it must end before other tests call asyncio.run.
@pytest.fixture(scope="module")
def browser():
    chromium = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a view in a browser of its own. A script error or a breach of the CSP fails the test."""
    errors = []
    with ExitStack() as stack:

        def visit(client, view=""):
            page = stack.enter_context(browser.new_context()).new_page()
            page.on("pageerror", errors.append)
            page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
            page.goto(f"{client.address}/#{view}")
            return page

        yield visit
    assert not errors


@pytest.fixture(params=["embedded", "broker"])
def deployment(request, serve, model):
    """Runs a test on each transport: `client = deployment.serve()`. `serve` makes training quick."""
    kind, place = (Embedded, "store") if request.param == "embedded" else (Brokered, "site")
    with kind(request.getfixturevalue(place), model) as deployment:
        yield deployment

import os
import shutil
from contextlib import ExitStack
from unittest.mock import patch

import pytest

from tests.support.web_server import web_server, web_thread
from tests.support.world import isolated_environment, new_repository


@pytest.fixture
def serve():
    """Serves a clone's pages until the test ends."""
    with ExitStack() as stack:
        yield lambda clone: stack.enter_context(web_thread(clone))


@pytest.fixture
def start_web():
    """Starts `devtwin web` in a clone, and stops it when the test ends."""
    with ExitStack() as stack:
        yield lambda *args, **settings: stack.enter_context(web_server(*args, **settings))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One repository and one server, for tests that each keep to items of their own."""
    folder = tmp_path_factory.mktemp("shared")
    with ExitStack() as stack:
        with patch.dict(os.environ, isolated_environment(folder / "home"), clear=True):
            repo = new_repository(folder / "atlas")
            repo.store().init()
            server = stack.enter_context(web_server(repo))
        yield repo, server


@pytest.fixture(scope="session")
def chromium_tab(tmp_path_factory):
    """One for all tests, since a new tab is a new process that loads and compiles everything."""
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "these tests drive Debian's chromium; install it"
    expect.set_options(timeout=15_000)
    environment = isolated_environment(tmp_path_factory.mktemp("browser"))
    flags = ["--disable-gpu", "--disable-software-rasterizer"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, env=environment, args=flags)
        page = browser.new_page()
        page.set_default_timeout(15_000)
        yield page
        browser.close()


@pytest.fixture
def page(chromium_tab):
    """A tab in which no script may fail and nothing may run into the content security policy."""
    page, faults, size = chromium_tab, [], chromium_tab.viewport_size
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda said: "Security Policy" in said.text and faults.append(said.text),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    page.unroute_all(behavior="ignoreErrors")
    page.goto("about:blank")
    page.set_viewport_size(size)
    page.mouse.move(0, 0)
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []

import os
import shutil
from contextlib import ExitStack
from unittest.mock import patch

import pytest

from tests.support.web_server import web_server
from tests.support.world import isolated_environment, new_repository


@pytest.fixture
def serve():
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
def browser(tmp_path_factory):
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "these tests drive Debian's chromium; install it"
    expect.set_options(timeout=15_000)
    environment = isolated_environment(tmp_path_factory.mktemp("browser"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, env=environment)


@pytest.fixture
def page(browser):
    """A tab in which no script may fail and nothing may run into the content security policy."""
    page = browser.new_page()
    page.set_default_timeout(15_000)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    yield page
    page.close()
    assert faults == []

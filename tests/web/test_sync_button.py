"""The Sync button against a real Gitea, which asks for a password."""

import pytest
from playwright.sync_api import expect

from tests.support.world import Clone, new_repository
from tests.sync.test_forge import gitea, url  # noqa: F401

pytestmark = pytest.mark.forge


def test_sync_signs_in_by_the_credential_helper_or_says_why_it_cannot(
    url,  # noqa: F811
    tmp_path,
    home,
    serve,
    page,
):
    ana = new_repository(tmp_path / "atlas")
    ana.git("remote", "add", "origin", url)
    ana.git("push", "-u", "origin", "main")
    ana.run("init")
    ana.run("sync")
    ana.git("clone", "-q", url, tmp_path / "ben")
    ben = Clone(tmp_path / "ben").known_as("ben")
    ben.run("init")
    ben.run("ask", "Tabs?")
    ben.run("sync")
    ana.run("task", "add", "Port the tests")
    page.goto(serve(ana).url)
    sync, stored = page.locator("#sync button"), home / ".git-credentials"
    right = stored.read_text()

    for credentials, said in (
        ("", "could not read Username"),
        (right.replace("ana:", "ana:wrong-"), "Authentication failed"),
    ):
        stored.write_text(credentials)
        sync.press("Enter")
        expect(page.locator(".failure")).to_contain_text(said)
        expect(page.locator(".failure")).to_contain_text("A page cannot ask for a password")
        expect(page.locator("#sync:not([aria-busy])")).to_have_text("Sync1 unshared")

    stored.write_text(right)
    sync.press("Enter")
    expect(page.locator(".toast")).to_contain_text("Synced with origin: received 1 write, sent 1.")
    expect(page.locator(".item h3")).to_have_text("Tabs?")
    ben.run("sync")
    assert ben.titles() == ["Port the tests", "Tabs?"]

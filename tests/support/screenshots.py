"""Takes the manual's pictures of the web pages: `python -m tests.support.screenshots`."""

import os
import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path
from unittest.mock import patch

from playwright.sync_api import sync_playwright

from tests.support.web_server import web_server
from tests.support.world import ROOT, Team, isolated_environment

CLAUDE, CODEX = "ana+claude@excel-3f2a", "ben+codex@accents-91c0"


def atlas(folder):
    (ana,) = Team(folder).clones(1)
    store, claude, codex = ana.store(), ana.store(CLAUDE), ana.store(CODEX)
    store.batch((ROOT / "fixtures" / "atlas-plan.jsonl").read_text())
    claude.claim(3)
    options = "A: Excel 2016 and later, as `.xlsx`\nB: any version, as CSV with a byte order mark"
    claude.ask("Which versions of Excel must open the export?", body=options, blocks=[3])
    codex.create("Search fails on accented names", priority="critical", status="in-progress")
    store.create("Log slow queries", tags=["search"], due=str(date.today() + timedelta(days=9)))
    store.create("Sort clients by city", status="backlog", tags=["search"])
    store.create("Import clients from the old CRM", status="backlog", priority="low")
    store.create("Set up CI", status="done")
    store.create("Lower-case names before matching", status="done", tags=["search"])
    ana.replace("src/export.py", '"city"', '"city", "email"')
    ana.commit("Export e-mail addresses too")
    return ana


def main():
    images = ROOT / "docs" / "images"
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        environment = isolated_environment(Path(scratch, "home"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with patch.dict(os.environ, environment, clear=True):
            ana = atlas(scratch)
            with web_server(ana) as server:

                def shoot(name, path, width, height, scheme):
                    size = {"width": width, "height": height}
                    page = browser.new_page(
                        viewport=size, device_scale_factor=1.5, color_scheme=scheme
                    )
                    page.goto(server.url + path)
                    page.screenshot(path=images / name)

                shoot("web.png", "", 1120, 720, "light")
                ana.store(CODEX).create("Trim spaces in queries", status="review", assignee="me")
                shoot("board.png", "board", 1320, 520, "dark")


if __name__ == "__main__":
    main()

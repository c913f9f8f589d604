"""The brief, the activity and the search."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from devtwin.model import times
from tests.support.browser import AGENT, batch, titles

pytestmark = pytest.mark.web


def test_a_task_leads_to_its_brief_which_is_the_commands_and_links_its_ids(repo, serve, page):
    store = repo.store()
    facts = ({"command": "record add", "title": f"Fact {n}", "kind": "fact"} for n in range(15))
    batch(store, facts)
    record = store.add_record("Excel needs a BOM", kind="fact")
    store.create("Export to Excel")
    repo.store(AGENT).claim(1)
    url = serve(repo).url
    page.goto(url + "tasks/1")
    page.get_by_role("link", name="Its brief").click()
    told = repo.run("brief", "--task", "1", "--peek")
    assert page.locator("#told").text_content() == told
    page.get_by_label("For", exact=True).fill("1")
    page.get_by_label("As", exact=True).fill("claude@auth-fix")
    expect(page.locator("#readers [aria-current] .who")).to_have_attribute("title", AGENT)
    expect(page.locator("#for-task")).to_contain_text("#1 Export to Excel")
    expect(page.locator("#told a", has_text="#1").first).to_have_attribute(
        "href", re.compile("/1$")
    )
    page.locator("#told a", has_text=record.id[:12]).click()
    expect(page.locator("h1")).to_have_text("Excel needs a BOM")


def test_activity_is_by_time_and_is_filtered(team, pair, serve, page):
    ana, ben = pair
    store = ana.store()
    store.clock = lambda: times.now() - timedelta(hours=1)
    for title in ("First", "Second", "Third"):
        store.create(title)
    store.comment(1, "Soon")
    ben.store().add_record("Written last, with the lowest clock", kind="fact")
    team.sync_all()
    page.goto(serve(ana).url + "activity")
    expect(page.locator(".event").first).to_contain_text("ben recorded Written last")
    page.get_by_label("Who").select_option("ben@example.com")
    expect(page.locator(".event")).to_have_count(1)
    page.get_by_label("Who").select_option("me")
    page.get_by_label("Task or record").fill("#1")
    titles(page).to_have_text(["#1 First"] * 2)
    page.get_by_label("Kind").select_option("comments")
    expect(page.locator(".event")).to_have_text([re.compile("commented on.*Soon", re.S)])
    page.get_by_label("Task or record").fill("99")
    expect(page.locator(".empty")).to_contain_text("There is no task '99'")


def test_search_owns_up_to_partial_matches_finds_ids_and_opens_a_comment(team, pair, serve, page):
    ana, ben = pair
    ben.store().create("Ben's first")
    task = ana.store().create("Ana's first")
    said = ["the zebra crossing", *(f"later {n}" for n in range(35))]
    batch(ana.store(), ({"command": "task comment", "task": task.id, "text": t} for t in said))
    record = ana.store().add_record("Use tabs", kind="fact")
    team.sync_all()
    url = serve(ana).url
    page.goto(url + "search?q=zebra+giraffe")
    expect(page.locator("h1")).to_have_text("Nothing has every word of “zebra giraffe”")
    page.get_by_role("link", name="Ana's first").click()
    expect(page.locator(":target")).to_contain_text("the zebra crossing")
    expect(page.locator(":target")).to_be_in_viewport()

    page.goto(url + "tasks/1")
    found = page.locator("main [data-item]").all_inner_texts()
    assert sorted(found[:2]) == ["Ana's first", "Ben's first"]
    for spelling in (record.id.upper(), record.id[4:12]):
        page.goto(f"{url}search?q={spelling}")
        titles(page).to_have_text(["Use tabs"])

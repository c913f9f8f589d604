"""The board, the tree and the page of a task."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import AGENT, press, titles
from tests.support.importing import beads

pytestmark = pytest.mark.web


def test_the_board_filters_keeps_blocked_work_apart_and_draws_the_tree(repo, serve, page):
    store = repo.store()
    store.create("Epic")
    store.create("Mine", assignee="me", parent=1, due="2020-01-01")
    store.create("Closed", status="done")
    store.create("Later", parent=2, defer="2999-01-01")
    store.create("Free")
    page.goto(serve(repo).url + "board")
    expect(page.locator("#column-ready .title")).to_have_text(["Free"])
    expect(page.locator("#column-blocked .count")).to_have_text("3")
    expect(page.locator(".card", has_text="Later")).to_contain_text("Deferred until 2999-01-01")
    page.get_by_label("Assignee").select_option("me")
    expect(page.locator(".card")).to_have_text([re.compile("Overdue since 2020-01-01")])

    page.get_by_role("link", name="Tree").click()
    titles(page).to_have_text(["Epic", "Mine", "Later", "Free"])
    lefts = [each.bounding_box()["x"] for each in page.locator(".row .title").all()]
    assert lefts[3] == lefts[0] < lefts[1] < lefts[2]
    page.get_by_role("link", name="List").click()
    page.get_by_label("Status").select_option("open")
    titles(page).to_have_text(["Epic", "Mine", "Later", "Free"])
    page.get_by_role("link", name="Later").click()
    page.wait_for_url("**/tasks/4")
    page.keyboard.press("e")
    page.get_by_label("Not before").clear()
    page.get_by_label("Due").fill("2999-02-03")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#facts")).to_contain_text("2999-02-03")
    assert repo.store().task(4).defer is None


def test_a_task_shows_its_earlier_titles_and_a_refusal_offers_its_remedy(shared, page):
    repo, server = shared
    task = repo.store().create("Export")
    repo.store().edit(task.id, title="Export to Excel")
    repo.store(AGENT).claim(task.id)
    page.goto(f"{server.url}tasks/{task.num}")
    expect(page.locator(".event").first).to_contain_text("created this as “Export”")
    page.locator("#status-menu summary").click()
    press(page, "Backlog")
    expect(page.locator(".failure")).not_to_contain_text("terminal")
    press(page, "Release it")
    expect(page.locator("#status-menu summary")).to_have_text("Ready")
    press(page, "Undo")
    expect(page.locator("#status-menu summary")).to_have_text("In progress")
    assert repo.store().task(task.id).claim.holder == AGENT


def test_a_task_in_progress_with_no_claim_is_released(shared, page):
    repo, server = shared
    issue = {"id": "bd-1", "title": "Stuck", "status": "in_progress"}
    beads(repo, issue)
    assert repo.store().task("bd-1").claim is None
    page.goto(server.url + "tasks/bd-1")
    press(page, "Release")
    expect(page.locator("#status-menu summary")).to_have_text("Ready")


def test_text_reads_as_written_and_two_people_of_one_name_are_told_apart(shared, page):
    repo, server = shared
    task = repo.store("ben@example.com").create("Rates", body="a*0.99, b()*4 in __init__, #333333")
    wrapped = "The rate is applied to every row of the export, and only then is it\nrounded."
    repo.store("ben@example.org").comment(task.id, wrapped)
    page.goto(f"{server.url}tasks/{task.num}")
    expect(page.locator(".event b")).to_have_text(["ben@example.com", "ben@example.org"])
    assert page.locator(".panel .prose p").inner_html() == task.body
    assert page.locator(".said p").inner_text() == wrapped.replace("\n", " ")

"""A record shows what is so, and leads on to what is to be done about it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import press, titles
from tests.support.importing import bring

pytestmark = pytest.mark.web


def test_records_are_told_apart_by_their_fate_and_by_whether_they_are_checked(repo, serve, page):
    store = repo.store()
    store.retire(store.add_record("Turned down", kind="fact", status="proposed").id)
    store.retire(store.add_record("Withdrawn", kind="fact").id)
    old = store.add_record("Replaced", kind="fact")
    store.supersede("Search is paged", targets=[old.id], sources=["src/search.py"])
    twin = store.add_record("The search is paged", kind="fact")
    page.goto(serve(repo).url + "records?kind=fact")
    expect(page.locator(".tallies b")).to_have_text(["2", "1", "0", "1"])
    expect(page.locator(f"#row-{twin.id} .freshness")).to_have_text("Unchecked")
    for fate, title in (("superseded", "Replaced"), ("retired", "Withdrawn")):
        page.get_by_label("Status").select_option(fate)
        titles(page).to_have_text([title])
    page.get_by_label("Status").select_option("rejected")
    page.get_by_role("link", name="Turned down").click()
    expect(page.locator(".notice")).to_contain_text("This record was rejected")
    expect(page.locator(".event").last).to_contain_text("rejected this")

    page.goto(page.url.rpartition("/")[0] + f"/{twin.id}")
    expect(page.locator("#similar")).to_contain_text("Search is paged")
    press(page, "Supersede it with this one")
    expect(page.locator(".chain li")).to_have_count(3)


def test_an_imported_decision_is_shown_whole_and_its_links_lead_somewhere(repo, serve, page):
    reasons = "\n\n".join(f"Reason {n} is a long one. " * 8 for n in range(30))
    links = "See [the first](0001-use-csv.md) and [the code](../../src/export.py)."
    for name, text in (("0001-use-csv", "Use CSV."), ("0002-add-a-bom", f"{reasons}\n\n{links}")):
        adr = f"# {name[5:]}\n\n## Status\n\nAccepted\n\n## Decision\n\n{text}\n"
        repo.write(f"docs/adr/{name}.md", adr)
    repo.commit()
    bring(repo, "adr", "docs/adr")
    page.goto(serve(repo).url + "records?status=accepted")
    page.get_by_role("link", name="add-a-bom").click()
    expect(page.locator("#story .prose").first).to_contain_text("Reason 29")
    page.get_by_role("link", name="the code").click()
    expect(page.locator(".code")).to_contain_text('"city"')
    page.go_back()
    page.get_by_role("link", name="the first").click()
    expect(page.locator("h1")).to_contain_text("use-csv")


def test_what_is_cut_says_so_and_a_diff_says_what_kind_of_change_it_is(repo, serve, page):
    repo.write("long.txt", "x" * 500)
    repo.write("rate.py", "def rate(a):\n    return a\n")
    sources = ["long.txt", "rate.py#rate", *(f"url:https://example.com/{n}" for n in range(5))]
    repo.store("robot").add_record("Cut", kind="fact", status="proposed", sources=sources)
    repo.replace("rate.py", "(a)", "(a: int)")
    page.goto(serve(repo).url)
    expect(page.locator(".item")).to_contain_text("and 2 more sources")
    expect(page.locator(".item figcaption")).to_contain_text("only types changed")
    page.get_by_role("link", name="Cut").click()
    expect(page.locator(".line", has_text="xxx")).to_have_text(re.compile("x…"))


def test_the_record_form_sets_keeps_and_lifts_what_recalls_a_record(shared, page):
    repo, server = shared

    def sent(button):
        press(page, button)
        page.wait_for_url(re.compile("/records/rec_[0-9a-f]+$"))
        return repo.store().record(page.url.rpartition("/")[2]).when

    page.goto(server.url + "records/new")
    page.get_by_label("Title").fill("Start the database first")
    page.get_by_label("Recalled by").fill("Connection refused")
    assert sent("Record it") == "Connection refused"
    page.goto(page.url + "/supersede")
    page.get_by_label("Title").fill("Start Postgres first")
    assert sent("Supersede") == "Connection refused"
    page.goto(page.url + "/supersede")
    page.get_by_label("Recalled by").clear()
    assert sent("Supersede") is None

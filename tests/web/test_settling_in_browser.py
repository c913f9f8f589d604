"""The inbox settles disputes, conflicts and what waits in other projects."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import AGENT, WAITING, press

pytestmark = pytest.mark.web


def test_the_inbox_takes_disputes_and_notes_and_tells_a_proposals_whole_story(repo, serve, page):
    ana, agent = repo.store(), repo.store(AGENT)
    doubted = ana.add_record("Python 3.9", kind="fact", status="confirmed")
    agent.dispute(doubted.id, note="CI runs 3.12")
    old = ana.add_record("Indent with tabs", kind="decision", branch="main")
    agent.supersede("Indent with two spaces", targets=[old.id], status="proposed", branch="main")
    agent.create("Port the tests", status="in-progress")
    agent.edit(1, status="review")
    url = serve(repo).url
    page.goto(f"{url}records/{old.id}")
    expect(page.locator(".notice")).to_have_text("A successor is proposed: Indent with two spaces")

    page.goto(url)
    proposal = page.locator("#proposals .item")
    expect(proposal).to_contain_text(re.compile("Only on main.*Would supersede", re.S))
    ana.supersede("Always indent with two spaces", targets=[old.id])
    expect(proposal).to_contain_text("which has since been superseded")
    expect(proposal).to_contain_text("Says nearly the same as Always indent")
    expect(proposal).not_to_contain_text("Would supersede")

    expect(page.locator("#disputes .item")).to_contain_text("Disputed. CI runs 3.12")
    press(page.locator("#disputes"), "Confirm")
    page.locator("#reviews").get_by_label("Note").fill("Two still fail")
    press(page, "Send back")
    expect(page.locator(WAITING)).to_have_count(1)
    task = repo.store().task(1)
    assert (task.status, task.assignee, task.comments[0].text) == ("ready", AGENT, "Two still fail")
    assert repo.store().record(doubted.id).status == "confirmed"


def test_what_waits_in_another_project_is_counted_and_dealt_with(plain_repo, serve, page):
    plain_repo.write("api/limits.py", "MOST = 3\n")
    plain_repo.commit()
    plain_repo.store().init()
    api = plain_repo / "api"
    api.run("project", "onboard", "--scope", "team", "--repo", ".", "--project", "team.api")
    api.store().add_record("Three at most", kind="fact", sources=["limits.py"])
    api.write("limits.py", "MOST = 9\n")
    page.goto(serve(plain_repo).url)
    expect(page.locator(".empty h2")).to_have_text("Nothing waits in team.atlas")
    page.get_by_role("link", name="team.api 1 waiting").click()
    press(page, "Revalidate")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert plain_repo.store().check().total == 0


def test_each_kind_of_conflict_is_settled_on_the_page(team, pair, serve, page):
    ana, ben = pair
    store = ana.store()
    store.create("Claimed"), store.create("Finished"), store.ask("Tabs?")
    rivals = [store.add_record(title, kind="fact").id for title in ("Hen", "Egg")]
    team.sync_all()
    for clone, answer, (heir, old) in ((ana, "Yes", rivals), (ben, "No", rivals[::-1])):
        store = clone.store()
        store.claim(1), store.claim(2), store.answer(3, answer, decision=True)
        store.supersede_by(heir, targets=[old])
    ana.store().edit(2, status="review")
    team.sync_all()
    loser = ({"ana@example.com", "ben@example.com"} - {ana.store().task(1).assignee}).pop()

    page.goto(serve(ana).url)
    for title in ("Claimed", "Finished"):
        page.locator("#conflicts .item", has_text=title).get_by_text("Give it to").click()
    page.get_by_label("Answer to #3").fill("Spaces")
    press(page, "Answer")
    press(page.locator(".rivals > *", has_text="Egg"), "Keep this one")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    store = ana.store()
    assert [store.task(n).claim.holder for n in (1, 2)] == [loser, "ben@example.com"]
    assert [each.title for each in store.list_records(kind="fact").items] == ["Egg"]
    assert [each.body for each in store.list_records(kind="decision").items] == ["Spaces"]

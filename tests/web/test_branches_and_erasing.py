"""Records that follow branches, and text that stays in a clone or goes for good."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import press
from tests.verbs.tasks.test_merges import in_review_and_in_conflict

pytestmark = pytest.mark.web


def test_a_branchs_records_are_pending_and_are_offered_for_removal_when_it_goes(repo, serve, page):
    cited = {"sources": ["src/search.py#PAGE_SIZE"]}
    old = repo.store().add_record("Pages hold 50", kind="fact", **cited)
    repo.git("switch", "-qc", "smaller")
    repo.replace("src/search.py", "= 50", "= 20")
    repo.commit()
    new = repo.store().supersede("Pages hold 20", targets=[old.id], **cited)
    repo.git("switch", "-q", "main")
    url = serve(repo).url
    page.goto(url)
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    page.locator("#pending").get_by_role("link", name="smaller 1").click()
    expect(page.locator(".row .freshness")).to_have_text(["Pending"])
    page.get_by_role("link", name="Pages hold 20").click()
    expect(page.locator(".notice")).to_contain_text("This record is about code from smaller")
    page.goto(f"{url}records/{old.id}")
    expect(page.locator(".notice")).to_contain_text("ana superseded it on smaller")

    page.goto(url)
    repo.git("branch", "-qD", "smaller")
    expect(page.locator("#leftovers")).to_contain_text("never merged")
    press(page, "Retire it")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    assert (repo.store().record(old.id).live, repo.store().record(new.id).live) == (True, False)


def test_a_task_in_review_says_that_its_branch_may_have_merged(repo, serve, page):
    in_review_and_in_conflict(repo)
    repo.write("fix.py", "def both():\n    pass\n")
    tip = repo.commit("Return a word (#7)")
    page.goto(serve(repo).url)
    expect(page.locator("#reviews .pill")).to_have_text(f"fix may have merged in {tip[:7]}")


def test_a_record_is_restored_and_freed_of_its_branch(shared, page):
    repo, server = shared
    record = repo.store().add_record("Flags are on", kind="fact", branch="main")
    repo.store().retire(record.id)
    page.goto(f"{server.url}records/{record.id}")
    press(page, "Restore")
    press(page, "Apply it everywhere")
    expect(page.locator(".notice")).to_contain_text("Now in force: Flags are on")
    (heir,) = repo.store().record(record.id).superseded_by
    assert repo.store().record(heir).applicability.level == "project"


def test_undoing_an_answer_brings_back_the_decision_that_it_replaced(shared, page):
    repo, server = shared
    question = repo.store("robot").ask("Tabs or spaces?")
    (first,) = repo.store().answer(question.id, "Tabs", decision=True).records
    repo.store().reopen(question.id)
    page.goto(f"{server.url}tasks/{question.num}")
    page.get_by_label(f"Answer to {question.ref}").fill("Spaces")
    page.get_by_label("Record as a decision").check()
    press(page, "Answer")
    press(page, "Undo")
    expect(page.locator(".toast")).to_have_text("Undone")
    assert [each.id for each in repo.store().list_records(kind="decision").items] == [first.id]


def test_a_purge_erases_what_its_preview_showed_and_nothing_else(repo, serve, page):
    store = repo.store()
    store.create("Log in with hunter2-swordfish")
    store.comment(1, "Rude remark")
    url = serve(repo).url
    page.goto(url + "tasks/1")
    page.get_by_label("Purge this comment").click()
    press(page, "Show what would go")
    expect(page.locator(".problem pre")).to_contain_text("(comment)")
    assert repo.store().task(1).comments[0].text == "Rude remark"
    press(page, "Erase it for good")
    page.wait_for_url(url + "activity")
    expect(page.locator("main")).not_to_contain_text("Rude remark")

    page.goto(url + "purge")
    page.get_by_label("Or one text").fill("hunter2-swordfish")
    press(page, "Show what would go")
    expect(page.locator(".problem pre")).to_contain_text("(title)")
    repo.store().create("Also hunter2-swordfish")
    press(page, "Erase it for good")
    expect(page.locator(".failure")).to_contain_text("changed since the preview")
    press(page, "Show what would go")
    expect(page.locator(".problem pre")).to_contain_text("#2")
    press(page, "Erase it for good")
    page.wait_for_url(url + "activity")
    assert "swordfish" not in page.content() + " ".join(repo.titles())


def test_a_private_record_is_marked_followed_live_and_shared(team, pair, serve, page):
    ana, ben = pair
    page.goto(serve(ana).url + "records/new")
    page.get_by_label("Title").fill("My proxy is on 8118")
    page.get_by_label("Private").check()
    press(page, "Record it")
    expect(page.locator(".facts .private")).to_be_visible()
    ana.store().dispute(page.url.rpartition("/")[2], note="It moved")
    expect(page.locator(".warning")).to_contain_text("It moved")
    press(page, "Retire")
    press(page, "Undo")
    expect(page.locator(".warning")).to_contain_text("It moved")

    def bens_decisions():
        team.sync_all()
        return [each.title for each in ben.store().list_records(kind="decision").items]

    assert bens_decisions() == []
    press(page, "Share it")
    expect(page.locator(".private")).to_have_count(0)
    assert bens_decisions() == ["My proxy is on 8118"]

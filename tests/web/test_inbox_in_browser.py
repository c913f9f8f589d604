import pytest
from playwright.sync_api import expect

from tests.support.browser import WAITING, press

pytestmark = pytest.mark.web


def test_a_question_is_answered_in_place_and_becomes_a_decision(repo, serve, page):
    page.goto(serve(repo).url)
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    repo.store("robot").ask("Tabs or spaces?")
    page.get_by_label("Record as a decision").check()
    page.get_by_label("Answer to #1").fill("Spaces, 四つ")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    (decision,) = repo.store().list_records(kind="decision").items
    assert (decision.body, decision.status) == ("Spaces, 四つ", "confirmed")
    assert repo.store("robot").my_brief().changed[0].text == "Spaces, 四つ"


def test_an_answer_being_typed_outlives_other_writes_and_even_its_question(repo, serve, page):
    robot = repo.store("robot")
    robot.ask("Tabs or spaces?")
    page.goto(serve(repo).url)
    page.get_by_label("Answer to #1").fill("Spa")
    robot.ask("Which port?", priority="critical")
    expect(page.locator(f"{WAITING} h3")).to_have_text(["Which port?", "Tabs or spaces?"])
    page.keyboard.type("ces")
    repo.store("ben").answer(1, "Tabs")
    expect(page.get_by_text("This has changed elsewhere")).to_be_visible()
    expect(page.get_by_label("Answer to #1")).to_have_value("Spaces")

    page.keyboard.press("Control+Enter")
    expect(page.locator(".problem")).to_contain_text("#1 was answered by ben")
    expect(page.locator(".problem pre")).to_have_text("Tabs")
    press(page, "Save mine anyway")
    expect(page.locator(f"{WAITING} h3")).to_have_text(["Which port?"])
    assert [comment.text for comment in repo.store().task(1).comments] == ["Tabs", "Spaces"]


def test_proposals_are_confirmed_or_rejected(repo, serve, page):
    robot = repo.store("robot")
    good, bad = (robot.add_record(t, kind="fact", status="proposed") for t in ("Good", "Bad"))
    page.goto(serve(repo).url)
    rejected = page.locator(f"#proposal-{bad.id}")
    rejected.get_by_label("Note").fill("It is not so")
    page.keyboard.press("Enter")
    press(page.locator(f"#proposal-{good.id}"), "Confirm")
    expect(page.locator(f"{WAITING} h3")).to_have_text(["Bad"])
    press(rejected, "Reject")
    expect(page.locator(WAITING)).to_have_count(0)
    good, bad = map(repo.store().record, (good.id, bad.id))
    assert (good.status, bad.retired, bad.note) == ("confirmed", True, "It is not so")


def test_stale_records_show_their_diff_and_are_revalidated_or_superseded(repo, serve, page):
    store = repo.store()
    size = store.add_record("Pages hold 50", kind="fact", sources=["src/search.py#PAGE_SIZE"])
    paged = store.add_record("Search is paged", kind="fact", sources=["src/search.py"])
    page.goto(serve(repo).url)
    repo.replace("src/search.py", "= 50", "= 20")
    expect(page.locator(f"#stale-{size.id} mark")).to_have_text(["50", "20"])
    press(page.locator(f"#stale-{paged.id}"), "Revalidate")
    expect(page.locator(f"{WAITING} h3")).to_have_text(["Pages hold 50"])
    page.get_by_role("link", name="Supersede…").click()
    page.get_by_label("Title").fill("Pages hold 20")
    press(page, "Supersede")
    expect(page.locator(".chain li > :first-child")).to_have_text(
        ["Pages hold 20", "Pages hold 50"]
    )
    expect(page.locator(".code .line")).to_have_text(["PAGE_SIZE = 20"])
    assert repo.store().check().items == []


def test_sync_brings_conflicts_and_each_is_settled_with_a_click(team, pair, serve, page):
    ana, ben = pair
    store = ana.store()
    old = store.add_record("Use tabs", kind="decision")
    for title in ("Claimed", "Hen", "Egg"):
        store.create(title)
    team.sync_all()
    for clone, title, (task, blocker) in (
        (ana, "Two spaces", (2, 3)),
        (ben, "Four spaces", (3, 2)),
    ):
        store = clone.store()
        store.claim(1)
        store.supersede(title, targets=[old.id])
        store.edit(task, blocked_by=[blocker])
    ben.store().share()

    page.goto(serve(ana).url)
    press(page, "Sync 3 unshared")
    expect(page.get_by_role("status")).to_have_text(
        "Synced with origin: received 3 writes, sent 3. The inbox has 3 conflicts."
    )
    expect(page.locator("#conflicts .item")).to_have_count(3)
    page.get_by_role("button", name="Leave it with").click()
    press(page.locator(".rivals > *", has_text="Four spaces"), "Keep this one")
    press(page.locator(".link", has_text="Hen"), "Cut this link")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    store = ana.store()
    assert [record.title for record in store.list_records(kind="decision").items] == ["Four spaces"]
    assert (store.task(2).waiting_for, store.task(3).waiting_for) == ((), ("#2",))


def test_what_one_commit_made_stale_is_judged_together(repo, serve, page):
    store, cited = repo.store(), {"sources": ["src/search.py#PAGE_SIZE"], "status": "confirmed"}
    holds, obsolete, replaced, unjudged = (
        store.add_record(title, kind="fact", **cited)
        for title in ("Search is paged", "Fifty is enough", "Pages hold 50", "The size is fixed")
    )
    repo.replace("src/search.py", "= 50", "= 20")
    repo.commit("Make pages smaller")
    agent = repo.store("ana+claude@review-3f2a")
    agent.draft_verdict(holds.id, verdict="holds", note="Only the size changed")
    agent.draft_verdict(obsolete.id, verdict="obsolete", note="It is 20 now")
    agent.supersede("Pages hold 20", targets=[replaced.id], sources=cited["sources"])
    page.goto(serve(repo).url)
    expect(page.locator(".cause h3")).to_contain_text("Make pages smaller")
    expect(page.locator(f"#verdict-{obsolete.id}")).to_contain_text("finds that it is obsolete")
    expect(page.locator(f"#verdict-{replaced.id}")).to_contain_text("Pages hold 20")

    page.get_by_role("button", name="Accept 3 verdicts").hover()
    agent.draft_verdict(holds.id, verdict="obsolete", note="On second thoughts")
    expect(page.locator(".cause .outdated")).to_be_visible()
    press(page, "Accept 3 verdicts")
    expect(page.locator(".failure")).to_contain_text("changed in the meantime")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(f"{WAITING} h3")).to_have_text([unjudged.title])
    live = {each.title for each in repo.store().list_records(kind="fact").items}
    assert live == {"Pages hold 20", unjudged.title}

    page.keyboard.press("u")
    press(page, "Revalidate all 4")
    expect(page.locator(".outcome")).to_contain_text("Revalidated 4 records")
    assert repo.store().check().items == []


def test_a_stale_record_takes_its_dispute_and_its_successor_along(repo, serve, page):
    ana, robot, cited = repo.store(), repo.store("robot"), {"sources": ["src/search.py"]}
    record = ana.add_record("Pages hold 50", kind="fact", status="confirmed", **cited)
    repo.replace("src/search.py", "= 50", "= 20")
    robot.dispute(record.id, note="Never in production")
    heir = robot.supersede("Pages hold 20", targets=[record.id], status="proposed", **cited)
    url = serve(repo).url
    for path in ("board", ""):
        page.goto(url + path)
        expect(page.locator("#tabs .badge")).to_have_text("1")
    card = page.locator(".item")
    expect(card).to_contain_text("Disputed. Never in production")
    expect(card).to_contain_text("Pages hold 20")

    press(card, "Reject")
    expect(page.locator(".toast")).to_contain_text("Rejected “Pages hold 20”")
    press(card, "Confirm and revalidate")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    now = repo.store().record(record.id)
    assert (now.status, now.freshness) == ("confirmed", "current")
    assert repo.store().record(heir.id).rejected

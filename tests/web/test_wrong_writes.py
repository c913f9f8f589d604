"""What the person saw is what they judged, and a form changes only what they changed."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import WAITING, centre, press

pytestmark = pytest.mark.web


def propose(store, title):
    return store.add_record(title, kind="fact", status="proposed")


def test_a_double_click_judges_one_item(repo, serve, page):
    robot, ana = repo.store("robot"), repo.store()
    for name in ("Alpha", "Bravo", "Charlie"):
        propose(robot, name)
        robot.create(name, status="review")
        ana.add_record(f"{name} search", kind="map", sources=["src/search.py"])
    repo.replace("src/search.py", "= 50", "= 20")
    page.goto(serve(repo).url)
    presses = (("Close as done", 100), ("Confirm", 150), ("Reject", 250), ("Revalidate", 200))
    for judged, (name, pause) in enumerate(presses, 1):
        spot = centre(page.locator(WAITING).get_by_role("button", name=name, exact=True).first)
        page.mouse.click(*spot)
        page.wait_for_timeout(pause)
        page.mouse.click(*spot)
        expect(page.locator("#tabs .badge")).to_have_text(str(9 - judged))
        # However long after, that spot holds nothing to press.
        page.wait_for_timeout(700)
        page.mouse.click(*spot)
    store = repo.store()
    assert len(store.list_tasks(status="review").items) == 2
    assert [r.status for r in store.list_records(kind="fact").items] == ["confirmed", "proposed"]
    assert store.check().total == 2


def test_a_double_click_does_not_reach_the_button_that_takes_the_first_ones_place(shared, page):
    repo, server = shared
    record = repo.store().add_record("Use tabs", kind="fact")
    page.goto(f"{server.url}records/{record.id}")
    # The page's clock stands still, so the second click is in time however slow the machine is.
    page.evaluate("Object.defineProperty(MouseEvent.prototype, 'timeStamp', {value: 0})")
    press(page, "Retire")
    restore = page.get_by_role("button", name="Restore")
    expect(page.locator("form:not([aria-busy])", has=restore)).to_be_visible()
    page.mouse.down(), page.mouse.up()
    assert restore.evaluate("button => button.matches(':hover') && !button.form.ariaBusy")
    assert repo.store().record(record.id).retired


def test_judging_one_card_does_not_hide_a_change_to_the_next(repo, serve, page):
    robot = repo.store("robot")
    robot.ask("Tabs?")
    robot.create("Port the tests", status="review")
    url = serve(repo).url
    page.goto(url)
    page.route(url + "change-token", lambda route: None)
    page.get_by_label("Answer to #1").fill("Yes")
    page.get_by_role("button", name="Close as done").hover()
    robot.comment(2, "Wait, two still fail")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#reviews .outdated")).to_be_visible()


def test_a_card_stays_under_the_pointer_whatever_comes_or_goes_above_it(repo, serve, page):
    robot = repo.store("robot")
    robot.ask("Tabs?")
    aimed = propose(robot, "Aimed at")
    page.goto(serve(repo).url)
    button = page.locator(f"#proposal-{aimed.id} .primary")
    page.mouse.move(*(spot := centre(button)))

    robot.add_record("Newer", kind="constraint", status="proposed")
    robot.ask("Which port?", priority="critical")
    expect(page.locator(WAITING)).to_have_count(4)
    assert centre(button, scroll=False) == pytest.approx(spot, abs=1)
    for question in (1, 2):
        robot.close(question)
    expect(page.locator(WAITING)).to_have_count(2)
    assert centre(button, scroll=False) == pytest.approx(spot, abs=1)
    page.mouse.click(*spot)
    expect(page.locator(".outcome")).to_contain_text("Confirmed “Aimed at”")


def test_a_card_that_is_dealt_with_elsewhere_gives_its_place_to_no_other(repo, serve, page):
    robot = repo.store("robot")
    propose(robot, "Alpha"), propose(robot, "Bravo")
    page.goto(serve(repo).url)
    card = page.locator(".item").first
    page.mouse.move(*(spot := centre(card.locator(".primary"))))
    robot.retire(card.get_attribute("id").removeprefix("proposal-"))
    expect(card).to_contain_text("This has changed elsewhere")
    page.mouse.click(*spot)
    page.wait_for_timeout(300)
    assert repo.store().list_records(status="proposed").total == 1


def test_a_diff_that_changes_under_the_pointer_is_not_revalidated_unread(repo, serve, page):
    repo.store().add_record("Pages hold 50", kind="fact", sources=["src/search.py#PAGE_SIZE"])
    repo.replace("src/search.py", "= 50", "= 51")
    page.goto(serve(repo).url)
    page.mouse.move(*(spot := centre(page.locator(".item .primary"))))
    repo.replace("src/search.py", "= 51", "= 5000")
    expect(page.locator(".outdated")).to_contain_text("Read it again")
    page.mouse.click(*spot)
    expect(page.locator(".failure")).to_contain_text("or what it cites changed in the meantime")
    assert repo.store().check().total == 1


def test_every_judgement_in_the_inbox_can_be_undone(repo, serve, page):
    robot, ana = repo.store("robot"), repo.store()
    old = ana.add_record("Use tabs", kind="decision")
    robot.supersede("Use spaces", targets=[old.id], status="proposed")
    ana.add_record("Search is paged", kind="fact", sources=["src/search.py"])
    ana.dispute(ana.add_record("Python 3.9", kind="fact").id)
    robot.create("Port the tests")
    robot.claim(1)
    robot.edit(1, status="review")
    robot.ask("Which port?")
    repo.replace("src/search.py", "= 50", "= 20")

    def board():
        store = repo.store()
        tasks = [(t.status, t.assignee, t.comments) for t in map(store.task, (1, 2))]
        return tasks, [store.record(each.id) for each in store.list_records().items]

    before = board()
    page.goto(serve(repo).url)
    page.get_by_label("Answer to #2").fill("8080")
    page.get_by_label("Record as a decision").check()
    for group, names in {
        "questions": ["Answer"],
        "reviews": ["Close as done", "Send back"],
        "proposals": ["Confirm", "Reject"],
        "disputes": ["Retire"],
        "stale": ["Revalidate"],
    }.items():
        for name in names:
            press(page.locator(f"#{group}"), name)
            expect(page.locator("#tabs .badge")).not_to_have_text("5")
            assert board() != before
            page.keyboard.press("u")
            expect(page.locator(".settled")).to_have_count(0)
            assert (name, board()) == (name, before)


def test_a_field_that_was_typed_in_and_put_back_clashes_and_no_other_is_sent(shared, page):
    repo, server = shared
    task = repo.store().create("Export", body="first")
    page.goto(f"{server.url}tasks/{task.num}/edit")
    page.get_by_label("Description").press_sequentially("x")
    page.keyboard.press("Backspace")
    repo.store("robot").edit(task.id, body="the robot's", title="Export to Excel", tags=["xlsx"])
    expect(page.locator(".outdated")).to_be_visible()
    page.get_by_label("Priority").select_option("high")
    press(page, "Save")
    expect(page.locator(".problem pre")).to_have_text(["the robot's"])
    press(page, "Keep theirs")
    page.wait_for_url(f"{server.url}tasks/{task.num}")
    saved = repo.store().task(task.id)
    assert (saved.title, saved.body) == ("Export to Excel", "the robot's")
    assert (saved.tags, saved.priority) == (("xlsx",), "high")


def test_after_back_only_what_is_changed_anew_is_saved(shared, page):
    repo, server = shared
    task = repo.store().create("Export", body="first")
    page.goto(f"{server.url}tasks/{task.num}/edit")
    page.get_by_label("Description").fill("Ana's")
    page.get_by_label("Status").select_option("backlog")
    press(page, "Save")
    page.wait_for_url(f"{server.url}tasks/{task.num}")
    repo.store("robot").edit(task.id, body="the robot's", status="done")
    page.go_back()
    page.get_by_label("Tags").fill("excel")
    press(page, "Save")
    expect(page.locator("#facts .tag")).to_have_text("excel")
    saved = repo.store().task(task.id)
    assert (saved.body, saved.status) == ("the robot's", "done")


def test_an_answer_is_not_saved_against_options_that_changed_meanwhile(shared, page):
    repo, server = shared
    question = repo.store("robot").ask("Which?", body="A: keep the data\nB: drop it")
    page.goto(f"{server.url}tasks/{question.num}")
    page.get_by_label(f"Answer to {question.ref}").fill("A")
    repo.store("robot").edit(question.id, body="A: drop the data\nB: keep it")
    expect(page.locator(".outdated")).to_contain_text("Read it again")
    press(page, "Answer")
    expect(page.locator(".problem")).to_contain_text("A: drop the data")
    assert repo.store().task(question.id).comments == ()


def test_an_answer_saved_anyway_with_no_tick_leaves_the_other_decision_alone(shared, page):
    repo, server = shared
    question = repo.store("robot").ask("Tabs or spaces?")
    page.goto(f"{server.url}tasks/{question.num}")
    page.get_by_label(f"Answer to {question.ref}").fill("Spaces")
    (decision,) = repo.store("ben").answer(question.id, "Tabs", decision=True).records
    press(page, "Answer")
    press(page, "Save mine anyway")
    expect(page.locator(".answer .said")).to_have_text(["Tabs", "Spaces"])
    assert repo.store().record(decision.id).live


@pytest.mark.parametrize(("kind", "button"), [("tasks", "Create task"), ("records", "Record it")])
def test_a_form_whose_reply_was_lost_makes_one_item(shared, page, kind, button):
    repo, server = shared

    def send_and_lose_the_reply(title):
        page.goto(f"{server.url}{kind}/new")
        page.route(server.url + kind, lambda route: (route.fetch(), route.abort()), times=1)
        page.get_by_label("Title").fill(title)
        press(page, button)
        expect(page.locator(".problem")).to_contain_text("Sending it again is safe")

    send_and_lose_the_reply(f"Lost {kind}")
    page.get_by_label("Title").press("Enter")
    expect(page.locator("h1")).to_have_text(f"Lost {kind}")
    send_and_lose_the_reply(f"Lost more {kind}")
    page.get_by_label("Title").fill(f"Lost and changed {kind}")
    page.keyboard.press("Enter")
    expect(page.locator(".problem")).to_contain_text("The first try did arrive")
    send_and_lose_the_reply(f"Lost page of {kind}")
    page.goto(f"{server.url}{kind}/new")
    page.get_by_label("Title").fill(f"Lost page of {kind}")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"Lost page of {kind}")
    listed = getattr(repo.store(), f"list_{kind}")().items
    made = sorted(each.title for each in listed if each.title.startswith("Lost"))
    assert made == [f"Lost more {kind}", f"Lost page of {kind}", f"Lost {kind}"]


def test_a_successor_shows_its_limit_to_a_branch_which_can_be_lifted(shared, page):
    repo, server = shared
    old = repo.store().add_record("Flags are on", kind="fact", branch="main")
    page.goto(f"{server.url}records/{old.id}/supersede")
    expect(page.get_by_label("Only on branch")).to_have_value("main")
    page.get_by_label("Only on branch").clear()
    press(page, "Supersede")
    expect(page.locator(".chain li")).to_have_count(2)
    (new,) = repo.store().record(old.id).superseded_by
    assert repo.store().record(new).applicability.level == "project"

    press(page.locator(".toast"), "Undo")
    expect(page.locator(".toast")).to_have_text("Undone")
    assert (repo.store().record(old.id).live, repo.store().record(new).live) == (True, False)


def test_keys_follow_a_card_into_a_long_column_and_never_reach_another(repo, serve, page):
    store = repo.store()
    with store.write():
        for number in range(16):
            store.create(f"Ready {number}")
        moved, other = (store.create(name, status="backlog", priority="low") for name in "ab")
    url = serve(repo).url
    page.goto(url + "board")
    page.locator(f"#open-{moved.id}").focus()
    page.keyboard.press("]")
    expect(page.locator(f"#column-ready #open-{moved.id}")).to_be_focused()
    page.keyboard.type("]]")
    expect(page.locator(f"#column-review #open-{moved.id}")).to_be_focused()

    page.goto(url + "board?priority=low")
    repo.store().create("c", status="backlog", priority="low")
    expect(page.locator(".card")).to_have_count(3)
    page.locator(f"#open-{other.id}").focus()
    page.keyboard.press("1")
    expect(page.locator(".card")).to_have_count(2)
    expect(page.locator("#column-backlog")).to_be_focused()


def test_undo_hands_back_what_was_typed(shared, page):
    repo, server = shared
    question = repo.store("robot").ask("Which port?")
    field = page.get_by_label(f"Answer to {question.ref}")
    for path in ("", f"tasks/{question.num}"):
        page.goto(server.url + path)
        field.fill("8008, for reasons that took long to write")
        page.keyboard.press("Control+Enter")
        press(page, "Undo")
        expect(page.locator(".toast")).to_have_text("Undone")
        expect(field).to_have_value("8008, for reasons that took long to write")
        field.clear()

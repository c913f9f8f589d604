"""Each page shows what is so, and leads on to what is to be done about it."""

import json
import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from devtwin.model import times
from tests.support.browser import WAITING, centre, press

pytestmark = pytest.mark.web

AGENT = "ana+claude@auth-fix-3f2a"


def titles(page):
    return expect(page.locator("main [data-item]"))


def batch(store, lines):
    return store.batch("\n".join(map(json.dumps, lines))).items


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


def test_each_kind_of_conflict_is_settled_on_the_page(team, serve, page):
    ana, ben = team.clones(2)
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


def test_activity_is_by_time_and_is_filtered(team, serve, page):
    ana, ben = team.clones(2)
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


def test_search_owns_up_to_partial_matches_finds_ids_and_opens_a_comment(team, serve, page):
    ana, ben = team.clones(2)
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
    repo.run("import", "adr", "docs/adr")
    page.goto(serve(repo).url + "records?status=accepted")
    page.get_by_role("link", name="add-a-bom").click()
    expect(page.locator("#story .prose").first).to_contain_text("Reason 29")
    page.get_by_role("link", name="the code").click()
    expect(page.locator(".code")).to_contain_text('"city"')
    page.go_back()
    page.get_by_role("link", name="the first").click()
    expect(page.locator("h1")).to_contain_text("use-csv")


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


def test_a_task_in_progress_with_no_claim_is_released(shared, page, tmp_path):
    repo, server = shared
    issue = {"id": "bd-1", "title": "Stuck", "status": "in_progress"}
    (tmp_path / "issues.jsonl").write_text(json.dumps(issue))
    repo.run("import", "beads", tmp_path / "issues.jsonl")
    assert repo.store().task("bd-1").claim is None
    page.goto(server.url + "tasks/bd-1")
    press(page, "Release")
    expect(page.locator("#status-menu summary")).to_have_text("Ready")


def test_no_key_and_no_drag_is_dropped_and_the_board_waits_for_the_pointer(repo, serve, page):
    store = repo.store("robot")
    store.create("Keyed", status="backlog"), store.create("Dragged")
    url = serve(repo).url
    page.goto(url + "board")
    page.keyboard.type("j]]]")
    expect(page.locator("#column-review .title")).to_have_text(["Keyed"])
    expect(page.locator("#column-review .title")).to_be_focused()

    card = page.locator(".card", has_text="Dragged").locator(".ref")
    page.mouse.move(*(spot := centre(card)))
    store.create("Urgent", priority="critical")
    expect(page.get_by_text("This list has changed")).to_be_visible()
    assert centre(card, scroll=False) == spot

    # The page's next refresh arrives in the middle of the drag.
    held = []
    page.route(url + "board", lambda route: held.append(route), times=1)
    with page.expect_request(url + "board"):
        store.comment(1, "news")
    page.mouse.down()
    page.mouse.move(*centre(page.locator("#column-done"), scroll=False), steps=4)
    with page.expect_response(url + "board"):
        held[0].continue_()
    page.wait_for_timeout(200)
    page.mouse.move(*centre(page.locator("#column-done"), scroll=False))
    page.mouse.up()
    expect(page.locator("#column-done .title")).to_have_text(["Dragged"])
    expect(page.locator("#column-ready .title")).to_have_text(["Urgent"])


def test_text_reads_as_written_and_two_people_of_one_name_are_told_apart(shared, page):
    repo, server = shared
    task = repo.store("ben@example.com").create("Rates", body="a*0.99, b()*4 in __init__, #333333")
    wrapped = "The rate is applied to every row of the export, and only then is it\nrounded."
    repo.store("ben@example.org").comment(task.id, wrapped)
    page.goto(f"{server.url}tasks/{task.num}")
    expect(page.locator(".event b")).to_have_text(["ben@example.com", "ben@example.org"])
    assert page.locator(".panel .prose p").inner_html() == task.body
    assert page.locator(".said p").inner_text() == wrapped.replace("\n", " ")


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


def test_the_keys_keep_their_place_and_reach_everything(repo, serve, page):
    robot = repo.store("robot")
    for title in ("Alpha", "Bravo"):
        robot.add_record(title, kind="fact", status="proposed")
    stale = repo.store().add_record("Paged", kind="fact", sources=["src/search.py"])
    robot.create("Port the tests")
    repo.replace("src/search.py", "= 50", "= 20")
    url = serve(repo).url
    page.goto(url)
    page.locator("#proposals .primary").first.press("Enter")
    expect(page.locator(".settled")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("j")
    expect(page.locator(f"#proposals {WAITING} [data-item]")).to_be_focused()
    page.keyboard.type("je")
    page.wait_for_url(f"{url}records/{stale.id[:12]}/supersede")
    page.goto(f"{url}records/{stale.id}")
    page.keyboard.press("e")
    page.get_by_label("Kind").press("Control+Enter")
    expect(page.locator(".chain li")).to_have_count(2)

    page.goto(url + "board")
    page.get_by_label("Move or re-prioritise #1").press("Enter")
    page.get_by_role("button", name="Review").press("Enter")
    expect(page.locator("#column-review summary")).to_be_focused()


def test_on_a_phone_the_last_cards_menu_is_whole_and_no_name_widens_the_page(team, serve, page):
    ana, ben = team.clones(2)
    batch(ana.store(), ({"command": "task add", "title": "T", "status": "backlog"},) * 12)
    team.shared_task("Contested")
    for clone in (ana, ben):
        clone.store(f"{clone.path.name}+claude@{'w' * 40}-3f2a").claim(13)
    team.sync_all()
    url = serve(ana).url
    page.set_viewport_size({"width": 360, "height": 640})
    for path in ("", "tasks/13", "activity", "brief", "tasks", "board"):
        page.goto(url + path)
        assert (path, page.evaluate("document.documentElement.scrollWidth")) == (path, 360)
    page.get_by_label("Move or re-prioritise #12").click()
    expect(page.locator(".menu[open] > div")).to_be_in_viewport(ratio=1)
    press(page, "Low")
    expect(page.locator(".card .pill")).to_have_text("Low")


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

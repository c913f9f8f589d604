"""No key or drag is lost, and every page fits a phone."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import WAITING, batch, centre, press

pytestmark = pytest.mark.web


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


def test_on_a_phone_the_last_cards_menu_is_whole_and_no_name_widens_the_page(
    team, pair, serve, page
):
    ana, ben = pair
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

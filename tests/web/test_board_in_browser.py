import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.web


def titles(page, status):
    return expect(page.locator(f"#column-{status} .title"))


def test_a_task_is_made_moved_and_commented_on_with_keys_alone(repo, serve, page):
    url = serve(repo).url
    page.goto(url + "board")
    expect(page.get_by_text("No tasks yet")).to_be_visible()
    page.keyboard.press("c")
    expect(page.get_by_label("Title")).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.type("Export to Excel\n")
    page.wait_for_url(url + "tasks/1")
    page.get_by_label("Comment", exact=True).fill("See **the sample**")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".said strong")).to_have_text("the sample")
    expect(page.get_by_label("Comment", exact=True)).to_have_value("")

    page.keyboard.press("Escape")
    page.keyboard.type("gb")
    page.wait_for_url(url + "board")
    page.keyboard.type("j[")
    titles(page, "backlog").to_have_text(["Export to Excel"])
    page.keyboard.press("1")
    expect(page.locator(".card .pill")).to_have_text("Critical")
    task = repo.store().task(1)
    assert (task.status, task.priority) == ("backlog", "critical")


def test_cards_are_dragged_filtered_and_follow_other_writers(repo, start_web, page):
    store = repo.store("robot")
    store.create("Export to Excel", tags=["export"])
    store.create("Page the results")
    server = start_web(repo)
    page.goto(server.url + "board")
    page.locator(".card", has_text="Excel").drag_to(page.locator("#column-review"))
    titles(page, "review").to_have_text(["Export to Excel"])
    store.claim(2)
    titles(page, "in-progress").to_have_text(["Page the results"])
    expect(page.get_by_label("Who holds what")).to_contain_text("robot#2")

    page.get_by_label("Tag").select_option("export")
    expect(page.locator(".card .title")).to_have_text(["Export to Excel"])
    assert page.url == server.url + "board?tag=export"
    page.get_by_label("Move or re-prioritise #1").click()
    page.get_by_role("button", name="Done").click()
    titles(page, "done").to_have_text(["Export to Excel"])

    server.process.terminate()
    expect(page.get_by_text("The server has stopped")).to_be_visible()
    server.process.wait()


def test_an_edit_from_an_outdated_page_neither_overwrites_nor_is_lost(shared, page):
    repo, server = shared
    task = repo.store().create("Export", body="\nfirst draft")
    page.goto(f"{server.url}tasks/{task.num}/edit")
    page.get_by_label("Description").fill("Ana's draft")
    repo.store("ben").edit(task.id, body="Ben's draft", title="Export to Excel")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".problem pre")).to_have_text("Ben's draft")
    expect(page.get_by_label("Description")).to_have_value("Ana's draft")
    assert repo.store().task(task.id).body == "Ben's draft"

    page.get_by_role("button", name="Save mine anyway").click()
    expect(page.locator("#story .prose")).to_have_text("Ana's draft")
    expect(page.locator("h1")).to_have_text("Export to Excel")


def test_blockers_are_drawn_to_the_left_and_dependants_to_the_right(shared, page):
    repo, server = shared
    store = repo.store()
    before = store.create("Before")
    task = store.create("Between", blocked_by=[before.id])
    store.create("After", blocked_by=[task.id])
    page.goto(f"{server.url}tasks/{task.num}")
    nodes = page.locator(".graph .title").all()
    nodes.sort(key=lambda node: node.bounding_box()["x"])
    assert [node.inner_text() for node in nodes] == ["Before", "Between", "After"]


def test_records_are_filtered_while_typing(shared, page):
    repo, server = shared
    repo.store().add_record("Exports are CSV", kind="fact", sources=["src/export.py"])
    page.goto(server.url + "records")
    page.get_by_label("Filter the records").press_sequentially("export csv")
    expect(page.locator(".row [data-item]")).to_have_text(["Exports are CSV"])
    page.keyboard.type(" zebra")
    expect(page.get_by_text("No record matches")).to_be_visible()


def test_a_record_is_written_disputed_and_retired(shared, page):
    repo, server = shared
    page.goto(server.url + "records/new")
    page.get_by_label("Title").fill("Names are lower-cased")
    page.get_by_label("Sources").fill("src/serch.py")
    page.get_by_role("button", name="Record it").click()
    expect(page.locator(".problem")).to_contain_text("src/serch.py does not exist")
    page.get_by_label("Sources").fill("src/search.py#normalise")
    page.get_by_role("button", name="Record it").click()
    expect(page.locator(".code .line").first).to_have_text("def normalise(text):")
    page.wait_for_load_state()
    page.get_by_label("Note").fill("Not in Turkish")
    page.get_by_role("button", name="Dispute").click()
    expect(page.locator(".notice")).to_have_text("Disputed. Not in Turkish")
    page.get_by_role("button", name="Retire").click()
    expect(page.locator(".notice")).to_contain_text("This record was retired")
    assert repo.store().record(page.url.rpartition("/")[2]).retired


def test_odd_text_stays_text_and_fits_a_phone_on_every_page(shared, page):
    repo, server = shared
    odd = '"><img id=planted src=/x><script>document.title=1</script>' + "w" * 100
    body = f"{odd}\n\n![a]({server.origin}/image.png) [b](javascript:1)\n\n    {odd}"
    store = repo.store(odd)
    blocker = store.create(odd, body=body, tags=[odd], status="in-progress")
    task = store.create(odd, body=body, tags=["kind:question"], blocked_by=[blocker.id])
    store.comment(task.id, body)
    repo.write("odd.html", odd)
    sources = ["odd.html", f"url:javascript:{odd}"]
    record = store.add_record(odd, kind="fact", body=body, status="proposed", sources=sources)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    one_task, one_record = f"tasks/{task.num}", f"records/{record.id}"
    lists = ["", "board", "tasks", "records", "brief", "activity", "search?q=planted"]
    for path in [*lists, one_task, f"{one_task}/edit", one_record, f"{one_record}/supersede"]:
        page.goto(server.url + path)
        assert "id=planted" in page.locator("main").inner_text() + page.content()
        found = page.evaluate(
            """[document.querySelectorAll("#planted, main img, [href^=javascript]").length,
                document.documentElement.scrollWidth]"""
        )
        assert (path, found) == (path, [0, 360])
    assert [url for url in asked if not url.startswith(server.url)] == []

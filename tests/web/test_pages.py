"""What the pages hold, read over HTTP."""

import html
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.released import released_board


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def test_the_brief_is_the_commands_own_and_moves_no_cursor(shared):
    repo, server = shared
    repo.run("brief", "--as", "robot")
    facts = ({"command": "record add", "title": f"fact {n}", "kind": "fact"} for n in range(22))
    repo.store().batch("\n".join(map(json.dumps, facts)))
    shown = server.get("brief?as=robot")
    told = repo.run("brief", "--as", "robot")
    assert "Changed since you last looked" in told
    assert text_of(re.search(r'<pre id="told".*?</pre>', shown, re.S)[0]) == told
    records = repo.store().list_records(limit=0).items
    left_out = re.findall(r"/records/(rec_\w+)", shown.partition('id="left-out"')[2])
    said = told.partition("\nRecords")[2]
    assert set(left_out) == {each.id[:12] for each in records if each.id[:12] not in said} != set()
    assert "/brief?as=robot" in server.get("brief")


def test_a_path_chooses_a_briefs_records_as_it_does_for_the_command(shared):
    repo, server = shared
    repo.store().add_record("Two columns", kind="unknown", sources=["src/export.py"])
    shown = text_of(
        re.search(r'<pre id="told".*?</pre>', server.get("brief?for=src/export.py"), re.S)[0]
    )
    assert shown == repo.run("brief", "--peek", "--path", "src/export.py")
    assert "Two columns" in shown
    for odd in ("../x", "/etc/passwd", ".", "a/%00"):
        server.get(f"brief?for={odd}")


def test_a_linked_file_is_shown_only_if_it_is_committed(shared):
    repo, server = shared
    repo.write("draft.md", "untracked")
    paths = ("README.md", "draft.md", ".git/config", "..%2Fhome%2F.gitconfig", "src", "")
    statuses = [server.request("GET", f"files/{path}").status for path in paths]
    assert statuses == [200, 404, 404, 404, 404, 404]


def test_long_lists_come_a_page_at_a_time(shared):
    repo, server = shared
    tasks = ({"command": "task add", "title": f"item {n}", "tags": ["many"]} for n in range(60))
    repo.store().batch("\n".join(map(json.dumps, tasks)))
    board = server.get("board?tag=many")
    assert (board.count('class="card"'), "See all 60" in board) == (15, True)
    pages = [server.get(f"tasks?tag=many&offset={offset}") for offset in (0, 50)]
    assert re.findall(r">item (\d+)<", "".join(pages)) == [str(n) for n in range(60)]
    assert 'tasks?tag=many&amp;offset=50">Next' in pages[0]
    assert server.get("activity").count('class="event') == 50


def test_cited_code_is_shown_only_from_files_that_git_sees(shared, tmp_path):
    repo, server = shared
    repo.write(".gitignore", "settings.env\n")
    repo.write("settings.env", "ignored-text\n")
    repo.write("notes.txt", "cited-text\n")
    record = repo.store().add_record("Notes", kind="fact", sources=["settings.env", "notes.txt"])
    shown = server.get(f"records/{record.id}")
    assert ("cited-text" in shown, "ignored-text" in shown) == (True, False)

    (tmp_path / "elsewhere.txt").write_text("outside-text\n")
    (repo.path / "notes.txt").unlink()
    (repo.path / "notes.txt").symlink_to(tmp_path / "elsewhere.txt")
    assert "outside-text" not in server.get(f"records/{record.id}") + server.get("")


def test_freshness_follows_each_save_of_a_file(shared):
    repo, server = shared
    repo.write("quota.txt", "quota = 10\n")
    repo.store().add_record("The quota is ten", kind="fact", sources=["quota.txt"])
    stale = []
    for quota in (10, 20, 10):
        repo.write("quota.txt", f"quota = {quota}\n")
        stale.append("The quota is ten" in server.get("records?freshness=stale&q=quota"))
    assert stale == [False, True, False]


def test_a_chain_of_records_reads_the_same_from_either_end(shared):
    repo, server = shared
    store = repo.store()
    first = store.add_record("Chain one", kind="decision")
    second = store.supersede("Chain two", targets=[first.id])
    third = store.add_record("Chain three", kind="decision")
    store.supersede_by(third.id, targets=[second.id])
    for record in (first, third):
        chain = server.get(f"records/{record.id}").partition('id="lineage"')[2]
        assert re.findall(r"Chain (\w+)", chain) == ["three", "two", "one"]


def test_a_folder_of_a_monorepo_is_served_with_sources_typed_from_its_top(plain_repo, serve):
    plain_repo.write("api/lib/limits.py", "def allowed():\n    return True\n")
    (plain_repo / "api").run("project", "onboard", "--scope", "team", "--repo", ".")
    deep = plain_repo / "api/lib"
    old = deep.store().add_record("All may", kind="fact", sources=["limits.py#allowed"])
    server = serve(deep)
    form = server.get(f"records/{old.id}/supersede")
    sources = re.search(r'name="sources"[^>]*>(.*?)<', form)[1]
    seen = re.search(r'name="seen_checksum" value="(\w+)', form)[1]
    assert sources == "lib/limits.py#allowed"
    fields = {"title": "Some may", "kind": "fact", "status": "confirmed", "sources": sources}
    reply = server.post(f"records/{old.id}/supersede", seen_checksum=seen, **fields)
    new = deep.store().record(reply.json()["location"].removeprefix("/records/"))
    assert (new.supersedes, str(new.sources[0])) == ((old.id,), "api/lib/limits.py#allowed")

    seen = re.search(r'name="seen_checksum" value="(\w+)', server.get(f"records/{new.id}"))[1]
    emptied = fields | {"sources": " ", "seen_checksum": seen}
    location = server.post(f"records/{new.id}/supersede", **emptied).json()["location"]
    assert deep.store().record(location.removeprefix("/records/")).sources == ()


def test_a_stalled_sync_holds_up_no_page_and_no_write(team, serve, tmp_path):
    (ana,) = team.clones(1)
    started = tmp_path / "started"
    stall = f"touch {started}; while [ -e {started} ]; do sleep 0.05; done; git-upload-pack"
    ana.git("config", "remote.origin.uploadpack", stall)
    server = serve(ana)
    with ThreadPoolExecutor() as pool:
        syncing = pool.submit(server.post, "sync")
        while not (started.exists() or syncing.done()):
            time.sleep(0.01)
        try:
            assert server.post("tasks", title="written meanwhile").status == 200
            assert "written meanwhile" in server.get("board")
            assert not syncing.done()
        finally:
            ana.git("config", "--unset", "remote.origin.uploadpack")
            started.unlink()
    assert syncing.result().json()["notice"].startswith("Synced with origin")


def test_every_link_on_a_board_of_the_first_release_leads_to_a_page(tmp_path, serve):
    server = serve(released_board(tmp_path / "atlas"))
    paths = ["", "tasks", "records?past=on"]
    for path in paths:
        links = re.findall(rf'<a [^>]*href="{re.escape(server.root)}([^"#]*)', server.get(path))
        paths += [link for link in dict.fromkeys(links) if link not in paths and "?" not in link]
    assert len(paths) > 30

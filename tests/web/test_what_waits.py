"""The inbox and a task's page leave out nothing that a person has to deal with."""

import html
import re

from devtwin import MemoryLog, Store
from devtwin.briefing.conflicts import Conflict
from devtwin.render.digest import digest_text
from devtwin.verbs import cursors, inbox
from devtwin.verbs.finding.activity import Timeline, activity
from devtwin.web.site import Site
from devtwin.web.templating import _templates
from tests.support.importing import beads, issue


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def part(markup, tag, name):
    return re.search(rf'<{tag} id="{name}.*?</{tag}>', markup, re.S)[0]


def test_the_badge_counts_every_item_on_every_page(repo, serve):
    robot = repo.store("robot")
    record = repo.store().add_record(
        "Pages hold 50", kind="fact", status="confirmed", sources=["src/search.py"]
    )
    robot.ask("Tabs?")
    robot.create("Port the tests", status="review")
    robot.comment(2, "All green")
    repo.replace("src/search.py", "= 50", "= 20")
    server = serve(repo)

    def badges():
        pages = map(server.get, ("board", "", "activity"))
        return [re.search(r'class="badge" [^>]*>(\d+)', page)[1] for page in pages]

    shown = server.get()
    assert (badges(), shown.count('class="item"')) == (["3"] * 3, 3)
    assert f"{record.id[:12]} Fact Confirmed" in words(part(shown, "article", "stale-"))
    assert "All green" in part(shown, "article", "review-")
    server.post("tasks/2/edit", seen_status="review", status="done")
    assert badges() == ["2"] * 3


def test_a_proposal_whose_diff_was_seen_is_approved_once(repo, serve):
    record = repo.store("robot").add_record(
        "Search is paged", kind="fact", status="proposed", sources=["src/search.py"]
    )
    repo.replace("src/search.py", "= 50", "= 20")
    server = serve(repo)
    card = part(server.get(), "article", "proposal-")
    seen = re.search(r'name="seen_checksum" value="(\w+)', card)[1]
    verdict = re.search(r'class="primary" name="operation" value="([\w, ]+)', card)[1]
    reply = server.post(f"items/{record.id}/judge", seen_checksum=seen, operation=verdict)
    assert reply.json()["notice"] == "Revalidated and confirmed “Search is paged”"
    assert "Nothing waits for you" in server.get()
    assert repo.store().record(record.id).status == "confirmed"


def test_what_two_clones_did_apart_is_all_shown(team, pair, serve):
    ana, ben = pair
    ana.store().create("Fix the race")
    team.sync_all()
    for clone, body in ((ana, "<b>Ana</b>"), (ben, "Ben")):
        store = clone.store()
        store.claim(1)
        store.edit(1, body=body)
    team.sync_all()
    server = serve(ana)

    shown = server.get("tasks/1")
    assert "Leave it with" in part(shown, "section", "conflicts")
    earlier = re.findall(r'class="said earlier">.*?<pre>(.*?)</pre>', shown)
    lost = {"<b>Ana</b>", "Ben"} - {ana.store().task(1).body}
    assert earlier == [html.escape(lost.pop())]


def test_a_conflict_of_an_unknown_kind_shows_its_message_and_remedy(repo):
    store = repo.store()
    conflict = Conflict("novel", ("team.atlas",), "one id, two folders", "devtwin doctor")
    item = inbox.conflict_detail(store, conflict)
    parts = _templates(Site(store, actor=None)).get_template("conflict.html").module
    card = parts.card(item, store)
    assert words(card) == "one id, two folders To settle it: devtwin doctor"


def test_a_blocked_task_never_reads_as_ready(shared):
    repo, server = shared
    first = repo.store().create("First")
    task = repo.store().create("Second", blocked_by=[first.id])
    assert task.id in part(server.get("board"), "section", "column-blocked")
    assert words(part(server.get("tasks"), "li", f"row-{task.id}")).startswith("Blocked")
    assert words(part(server.get(f"tasks/{task.num}"), "dd", "fact-status")).startswith("Blocked")


def test_a_reader_is_known_by_any_name(repo):
    repo.run("brief", "--as", "Zoë van Dijk")
    assert "Zoë van Dijk" in cursors.readers(repo.store())


def test_a_brief_knows_what_it_had_no_room_for():
    store = Store(MemoryLog(), identity="ana")
    made = [store.add_record(f"Fact {n}", kind="fact", body="long " * 60).id for n in range(6)]
    told = digest_text(store.my_brief(), store.clock(), 900)
    unsaid = {each for each in made if each[:12] not in told.text}
    assert set(told.crowded_out) == unsaid != set()
    assert told.cut == (("Records", len(unsaid)),)


def test_an_imported_record_or_task_says_that_it_names_what_is_gone(repo, serve):
    text = "Columns are set in `src/export.py`."
    memory = {"_type": "memory", "key": "columns", "value": text}
    beads(repo, memory, issue("a-1", "Add a column", description=text))
    (record,) = (r for r in repo.store().list_records().items if r.title == "columns")
    server = serve(repo)

    def warned():
        pages = map(server.get, (f"records/{record.id}", "tasks/1"))
        return ["It names code that is gone: src/export.py" in words(each) for each in pages]

    assert warned() == [False, False]
    (repo.path / "src/export.py").unlink()
    assert warned() == [True, True]


def test_a_kept_timeline_reads_only_what_changed_and_matches_a_new_one(repo):
    store, kept = repo.store(), Timeline()
    store.create("Untouched")
    activity(repo.store(), kept)
    private = {"kind": "fact", "private": True}
    for write, rereads_all in (
        (lambda: store.create("Log in"), False),
        (lambda: store.comment(2, "with swordfish-77"), False),
        (lambda: store.close(2), False),
        (lambda: store.add_record("Mine", **private), False),
        (lambda: store.share_record(store.add_record("Ours", **private).id), None),
        (lambda: store.purge(text="swordfish-77"), True),
    ):
        write()
        (untouched,) = (row for row in kept.rows if row.item == store.task(1).id)
        assert activity(repo.store(), kept) == activity(repo.store(), Timeline())
        assert rereads_all in (None, not any(row is untouched for row in kept.rows))

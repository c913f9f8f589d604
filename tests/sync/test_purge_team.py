"""A purge reaches every clone, and takes nothing else from any."""

import pytest

from devtwin.model.plain import plain
from devtwin.store import layout
from tests.support.importing import beads, issue
from tests.sync.erasure import SECRET, assert_gone, leak, reaches, traces
from tests.sync.scenes import LOG, TRACKING, named, plant


@pytest.mark.parametrize("packed", [False, True], ids=["loose", "packed"])
def test_a_shared_text_goes_from_the_remote_and_from_every_clone(team, packed):
    ana, ben = team.clones(2)
    for clone in (ana, ben):
        clone.git("config", "core.logAllRefUpdates", "always")
    task, record = leak(team)
    for clone in (ana, ben):
        clone.store().search("password")
        clone.git(*(["gc", "-q"] if packed else ["status"]))
    mine = ben.git("hash-object", "-w", "--stdin", stdin="unreachable, but the user's")
    assert "rotate" in ana.run("purge", "--text", "-", "--yes", stdin=SECRET + "\n")
    assert traces(ana) == []
    ana.git("fetch")
    ana.store().share()
    ben.git("pull")
    assert_gone(team, ben, ana, team.join("cat"))
    assert ben.store().task(task.id).body == "log in with [erased] first\nthen run it"
    assert ben.store().record(record.id).body == "password [erased]"
    assert ben.git("cat-file", "-t", mine) == "blob"
    ben.git("gc", "-q")


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=1"])
def test_a_partial_or_shallow_clone_drops_it_too(team, option):
    ana, ben = team.join("ana"), team.join("ben", option)
    task, _ = leak(team)
    ben.store().comment(task.id, f"offline, with {SECRET}")
    ana.store().purge(text=SECRET)
    ana.store().share()
    ben.git("fetch")
    ben.titles()
    ben.store().share()
    assert (reaches(team.remote), traces(ben)) == (False, [])
    assert ben.store().task(task.id).comments[0].text == "offline, with [erased]"


def test_all_else_is_unchanged_and_none_of_it_is_news(team):
    ana, ben = team.clones(2)
    task = team.shared_task("contested")
    # Edits at one clock are ordered by the hashes of their entries, which a rewrite changes.
    for round in range(5):
        edited = team.shared_task(f"round {round}")
        for clone in (ana, ben):
            clone.store().edit(edited.id, title=f"by {clone.path.name}", body=SECRET)
    team.sync_all()
    ben.run("brief")
    ana.store().create("unread")
    ana.store().share()

    def view(clone):
        tasks = clone.store().list_tasks(limit=0).items
        return sorted((each.num, each.id, each.title, each.created_at) for each in tasks)

    before, whole = view(ana), plain(ana.store().task(task.id))
    ana.store().purge(text=SECRET)
    team.sync_all()
    assert (view(ana), view(ben), plain(ben.store().task(task.id))) == (before, before, whole)
    for _ in range(2):
        news = sorted((each["what"], each["by"]) for each in ben.json("brief", "--peek")["changed"])
        assert news == [(["created"], ["ana@example.com"])] + [(["purged body"], news[0][1])] * 5
        ben.git("gc", "-q", "--prune=now")
    last = ben.store().history().items[0]
    assert (last.actor, last.what) == ("ana@example.com", ("purged body",))


@pytest.mark.parametrize("by", ["text", "id"])
@pytest.mark.parametrize("first", ["the purge", "the copies"])
def test_offline_writes_survive_without_the_text_that_they_copied(team, by, first):
    ana, ben = team.clones(2)
    task, record = leak(team)
    offline = ben.store()
    offline.edit(task.id, body=offline.task(task.id).body + "\nand check it")
    offline.revalidate(record.id, sources=["src/search.py:1-3"])
    offline.supersede("Staging now", targets=[record.id], body=f"password {SECRET}\nand more")
    offline.comment(task.id, "a later comment")
    offline.create("a later task")
    ana.store().purge(text=SECRET) if by == "text" else ana.store().purge([task.id, record.id])
    for clone in (ana, ben, ana) if first == "the purge" else (ben, ana, ben):
        clone.store().share()
    assert_gone(team, ana, ben)
    shown = ana.store().task(task.id)
    assert shown.body.endswith("\nand check it")
    assert [each.text for each in shown.comments] == ["a later comment"]
    assert "a later task" in ana.titles()
    assert ana.store().state.problems.items() == []


def test_two_purges_of_one_file_at_once_both_hold(team):
    ana, ben = team.clones(2)
    text = f"use {SECRET} or else swordfish-77 here"
    task = team.shared_task("two", body=text)
    record = ana.store().add_record("two", kind="fact", body=text)
    team.sync_all()
    ben.store().comment(task.id, f"an unshared copy: {text}")
    ana.store().purge(text=SECRET)
    ben.store().purge(text="swordfish-77")
    team.sync_all()
    assert_gone(team, ana, ben)
    assert not reaches(team.remote, "swordfish") and traces(ana, "swordfish") == []
    store = ana.store()
    bodies = {store.task(task.id).body, store.record(record.id).body}
    assert bodies == {"use [erased] or else [erased] here"}
    assert [each.type for each in store.history(task.id).items].count("task.create") == 1


def test_a_damaged_file_that_holds_it_goes_whole(team):
    (ana,) = team.clones(1)
    plant(team.remote, named(b"not JSON " + SECRET.encode()))
    ana.git("fetch")
    ana.store().purge(text=SECRET)
    ana.store().share()
    assert_gone(team, ana)


def test_a_format_raised_by_mistake_is_taken_back_for_everyone(team):
    ana, ben = team.clones(2)
    plant(team.remote, {layout.FORMAT_PATH: b'{"version":99}\n'})
    team.sync_all()
    assert "purge --format" in ben.error("task", "add", "x")["message"]
    assert "Took back format 99" in ana.run("purge", "--format", "--yes")
    team.sync_all()
    ben.store().create("again")
    team.sync_all()
    assert team.join("cat").store().state.format_version == layout.FORMAT_VERSION
    assert ana.titles() == ["again"]


def test_what_comes_back_from_elsewhere_later_is_purged_everywhere(team):
    ana, ben, cat = team.clones(3)
    task = ana.store().create("deploy", body=f"use {SECRET} or swordfish")
    ben.git("fetch", str(ana.path), f"+{LOG}:{LOG}")
    ben.store().comment(task.id, f"I tried {SECRET}")
    for text in (SECRET, "swordfish"):
        ana.store().purge(text=text)
    ana.store().share()
    ben.store().share()
    cat.store().share()
    ana.store().share()
    assert not reaches(team.remote)
    team.sync_all()
    assert_gone(team, ana, ben, cat)
    assert [each.text for each in cat.store().task(task.id).comments] == ["I tried [erased]"]
    assert [each.type for each in cat.store().history(task.id).items].count("task.create") == 1


def test_purges_in_two_clones_that_lost_the_remote_both_hold(team):
    ana, ben = team.clones(2)
    task = team.shared_task("deploy", body=f"use {SECRET} or swordfish")
    team.remote.git("update-ref", "-d", LOG)
    for clone, text in ((ana, SECRET), (ben, "swordfish")):
        clone.git("update-ref", "-d", TRACKING)
        clone.store().purge(text=text)
    team.sync_all()
    assert_gone(team, ana, ben)
    assert ana.store().task(task.id).body == "use [erased] or [erased]"


@pytest.mark.parametrize("by", ["text", "id"])
def test_it_reaches_another_clones_import_of_the_same_source(team, pair, by):
    ana, ben = pair
    for clone, more in ((ana, ""), (ben, " now")):
        task = issue("a-1", description=f"use {SECRET}{more}", comments=[{"text": SECRET}])
        beads(clone, task, {"_type": "memory", "key": "login", "value": f"{SECRET}{more}"})
    store = ana.store()
    (memory,) = store.list_records(kind="fact").items
    store.purge(text=SECRET) if by == "text" else store.purge(["a-1", memory.id])
    team.sync_all()
    assert_gone(team, ana, ben)
    assert ana.tip() == ben.tip()
    assert ben.store().task("a-1").title == ("about a-1" if by == "text" else "[erased]")

"""No hash of a purged file with no salt leaves the clone, unless the file itself has."""

import hashlib
import json
import subprocess

import pytest

from devtwin import DevtwinError
from devtwin.model import ids
from devtwin.store import erasing
from tests.support.importing import bring
from tests.support.released import Released
from tests.sync.erasure import SECRET, assert_gone, reaches, traces
from tests.sync.scenes import LOG, TRACKING, assert_sound, creation, entry, plant
from tests.sync.test_purge_guesses import files_of


def hashes_of(clone):
    """All that is made from the board's files: names, blob ids, and salts of replacements."""
    return {
        path: {
            hashlib.sha256(data).hexdigest()[:16],
            hashlib.sha256(b"salt" + data).hexdigest()[:16],
            clone.git("rev-parse", f"{LOG}:{path}")[:16],
        }
        for path, data in files_of(clone).items()
    }


def sent(team, clone, before):
    """Those hashes of the files that the clone has dropped which any object of the remote holds."""
    gone = before.keys() - files_of(clone).keys()
    assert gone
    words = ["git", "cat-file", "--batch-all-objects", "--batch"]
    data = subprocess.run(words, cwd=team.remote.path, capture_output=True, check=True).stdout
    there = data.decode(errors="replace") + data.hex()
    return {each for path in gone for each in before[path] if each in there}


def write_unsalted(clone, *events, **head):
    """Commit an entry as 0.1.0 would, without the cost of running it."""
    plant(clone, entry(*events, **head))
    clone.titles()


@pytest.mark.parametrize("by", ["text", "id", "text, on a local board"])
def test_what_the_released_version_wrote_and_never_pushed_leaves_no_hash(team, by):
    ana = team.clone("ana")
    old = Released(ana.path)
    old.run("init")
    old.run("sync")
    old.run("task", "add", "deploy", "--body", f"{SECRET} or swordfish")
    old.run("record", "add", "Staging", "--kind", "fact", "--body", SECRET)
    before, record = hashes_of(ana), ana.store().list_records(kind="fact").items[0]
    if "local" in by:
        ana.store().init(sync=False)
    store = ana.store()
    done = store.purge(["1", record.id]) if by == "id" else store.purge(text=SECRET)
    assert not done.guessable
    if by == "text":
        assert "guess" not in ana.run("purge", "--text", "-", "--yes", stdin="swordfish")
    if "local" in by:
        ana.store().init(sync=True)
    ana.store().share()
    team.members.append(ana)
    ben = team.join("ben")
    team.sync_all()
    assert sent(team, ana, before) == set()
    assert traces(team.remote) == []
    assert_gone(team, ana, ben)
    assert ben.store().record(record.id).body == "[erased]"
    assert ben.store().state.problems.items() == []


def test_a_decision_that_the_released_version_named_after_its_text_is_said_to_be_guessable(team):
    ana = team.clone("ana")
    old = Released(ana.path)
    for words in (["init"], ["ask", "Which?"], ["answer", "1", SECRET, "--decision"]):
        old.run(*words)
    assert ana.store().preview_purge(text=SECRET).guessable


def test_a_restore_names_no_hash_and_the_export_brings_nothing_back(team):
    ana, ben = team.clones(2)
    write_unsalted(ben, creation("deploy", body=SECRET))
    ana.write("board.jsonl", ben.run("export"))
    bring(ana, "devtwin", "board.jsonl")
    before = hashes_of(ana)
    ana.store().purge(text=SECRET)
    bring(ana, "devtwin", "board.jsonl")
    ana.store().share()
    assert (sent(team, ana, before), traces(team.remote), traces(ana)) == (set(), [], [])


def test_a_content_with_no_salt_leaves_no_hash_and_cannot_be_added_again(team, monkeypatch):
    (ana,) = team.clones(1)
    with monkeypatch.context() as patch:
        patch.setattr(ids, "salt", lambda: None)
        ana.store().add_record(SECRET, kind="fact")
    before = {path: each for path, each in hashes_of(ana).items() if "records/" in path}
    ana.store().purge(text=SECRET)
    ana.store().share()
    assert sent(team, ana, before) == set()
    monkeypatch.setattr(ids, "salt", lambda: None)
    with pytest.raises(DevtwinError, match="was purged"):
        ana.store().add_record(SECRET, kind="fact")


def test_entries_of_one_clock_keep_their_order(team):
    (ana,) = team.clones(1)
    for number in range(12):
        write_unsalted(ana, creation("deploy", number + 1, body=SECRET * bool(number % 3)))

    def order():
        entries = {p: json.loads(data) for p, data in files_of(ana).items() if "0050-" in p}
        places = sorted(entries, key=lambda path: entries[path].get("was") or path[-37:-5])
        return [entries[path]["events"][0]["num"] for path in places]

    before = order()
    ana.store().purge(text=SECRET)
    assert order() == before and len(before) == 12


@pytest.mark.parametrize("purges", [1, 2])
def test_a_later_fetch_of_that_very_file_purges_it_everywhere(team, purges):
    ana, ben, cat = team.clones(3)
    write_unsalted(ana, creation("deploy", body=f"use {SECRET} or swordfish"))
    ben.git("fetch", str(ana.path), f"+{LOG}:{LOG}")
    ben.store().comment(77, f"I tried {SECRET}")
    for text in (SECRET, "swordfish")[:purges]:
        ana.store().purge(text=text)
    for clone in (ana, ben, cat, ana):
        clone.store().share()
    assert not reaches(team.remote)
    team.sync_all()
    assert_gone(team, ana, ben, cat)
    assert [each.text for each in cat.store().task(77).comments] == ["I tried [erased]"]
    assert [each.type for each in cat.store().history("77").items].count("task.create") == 1


def test_a_push_that_this_clone_did_not_notice_meets_another_purge(team):
    ana, ben = team.clones(2)
    seen = ana.git("rev-parse", TRACKING)
    write_unsalted(ana, creation("deploy", body=f"use {SECRET} or swordfish"))
    ana.git("push", "--no-verify", "origin", LOG)
    ana.git("update-ref", TRACKING, seen)
    ben.store().share()
    ben.store().purge(text="swordfish")
    ben.store().share()
    ana.store().purge(text=SECRET)
    team.sync_all()
    assert_gone(team, ana, ben)
    assert ben.store().task(77).body == "use [erased] or [erased]"


def test_a_teammates_purge_publishes_no_hash_of_a_copy_that_was_never_pushed(team):
    ana, ben = team.clones(2)
    team.shared_task("deploy", body=SECRET)
    write_unsalted(ben, creation("copy", body=f"use {SECRET}"))
    before = {path: each for path, each in hashes_of(ben).items() if "0050-" in path}
    ana.store().purge(text=SECRET)
    team.sync_all()
    assert (sent(team, ben, before), ana.store().task(77).body) == (set(), "use [erased]")
    assert_gone(team, ana, ben)


def test_purges_in_two_clones_that_lost_the_remote_both_hold(team):
    ana, ben = team.clones(2)
    write_unsalted(ana, creation("deploy", body=f"use {SECRET} or swordfish"))
    team.sync_all()
    team.remote.git("update-ref", "-d", LOG)
    for clone, text in ((ana, SECRET), (ben, "swordfish")):
        clone.git("update-ref", "-d", TRACKING)
        clone.store().purge(text=text)
    team.sync_all()
    team.sync_all()
    assert_gone(team, ana, ben)
    assert ben.store().task(77).body == "use [erased] or [erased]"


@pytest.mark.parametrize("purger", ["its author", "who took it in"])
def test_what_was_in_an_offer_is_named_at_once(team, purger):
    ana, ben = team.clones(2)
    write_unsalted(ben, creation(f"offered {SECRET}"))
    ben.store().offer()
    ana.store().accept()
    first, second = (ben, ana) if purger == "its author" else (ana, ben)
    assert first.store().purge(text=SECRET).guessable
    first.store().share()
    second.store().share()
    assert_gone(team, ana, ben)


def test_an_old_copy_of_the_ref_revives_nothing_and_reveals_nothing(team):
    (ana,) = team.clones(1)
    write_unsalted(ana, creation("deploy", body=SECRET))
    before = hashes_of(ana)
    ana.git("tag", "backup", LOG)
    ana.store().purge(text=SECRET)
    ana.git("update-ref", LOG, "backup")
    ana.store().share()
    assert (traces(team.remote), sent(team, ana, before), ana.titles()) == ([], set(), ["deploy"])


@pytest.mark.parametrize("step", ["begin", "_move_local", "_finish"])
def test_a_purge_that_was_cut_off_happens_whole_or_not_at_all(team, monkeypatch, step):
    (ana,) = team.clones(1)
    write_unsalted(ana, creation("deploy", body=SECRET))
    before = hashes_of(ana)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasing, step, lambda *_, **__: 1 / 0)
        ana.store().purge(text=SECRET)
    if step == "begin":
        assert ana.store().task(77).body == SECRET
        ana.store().purge(text=SECRET)
    ana.store().share()
    assert (ana.store().task(77).body, sent(team, ana, before)) == ("[erased]", set())
    assert traces(ana) == traces(team.remote) == []
    assert_sound(ana)


def test_two_clones_purge_different_text_of_files_that_the_remote_never_had(team):
    ana, body = team.clone("ana"), f"use {SECRET} or swordfish"
    old = Released(ana.path)
    for words in (["init"], ["sync"], ["task", "add", "deploy", "--body", body]):
        old.run(*words)
    old.run("record", "add", "Staging", "--kind", "fact", "--body", body)
    ben, cat = team.join("ben"), team.join("cat")
    ben.git("fetch", str(ana.path), f"+{LOG}:{LOG}")
    (record,) = ben.store().list_records(kind="fact").items
    ben.store().comment(1, f"I tried {SECRET}")
    before = hashes_of(ana)
    ana.store().purge(text=SECRET)
    ben.store().purge(text="swordfish")
    for clone in (ben, ana, ben, ana, cat):
        clone.store().share()
    assert files_of(ana) == files_of(ben) == files_of(cat)
    assert {cat.store().task(1).body, cat.store().record(record.id).body} == {
        "use [erased] or [erased]"
    }
    assert [each.type for each in cat.store().history("1").items].count("task.create") == 1
    assert not any(reaches(each, "swordfish") for each in (team.remote, ana, ben, cat))
    assert sent(team, ana, before) == set()
    assert_gone(team, ana, ben, cat)

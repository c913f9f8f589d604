"""No hash of a purged file leaves the clone, unless the file itself has."""

import hashlib
import subprocess

import pytest

from devtwin import DevtwinError
from devtwin.model import ids
from devtwin.store import erasing, withholding
from tests.support.importing import beads, issue
from tests.sync.erasure import SECRET, reaches, traces
from tests.sync.scenes import LOG, TRACKING
from tests.sync.test_purge import assert_gone


def every_object(clone):
    """Reachable or not, with their ids. A tree holds ids as bytes, so those are spelt out too."""
    words = ["git", "cat-file", "--batch-all-objects", "--batch"]
    data = subprocess.run(words, cwd=clone.path, capture_output=True, check=True).stdout
    return data.decode(errors="replace") + data.hex()


def names(clone):
    """Of each object that the board has now: its id, and the SHA-256 of a file."""
    found = set()
    for line in clone.git("rev-list", "--objects", LOG).splitlines():
        name, _, path = line.partition(" ")
        found.add(name[:16])
        if path.startswith(("log/", "records/")) and path.endswith(".json"):
            found.add(path.rpartition("/")[2].rpartition("-")[2][:16])
    return found


def sent(team, hashes):
    there = every_object(team.remote)
    return {each for each in hashes if each in there}


@pytest.fixture
def steps(monkeypatch):
    """The hashes of what purges drop, with the files that they make on the way."""
    found, withhold = set(), withholding.withhold

    def watched(log, rewriter, *args, **said):
        files = withhold(log, rewriter, *args, **said)
        found.update(hashlib.sha256(data).hexdigest()[:16] for data in rewriter.dropped)
        return files

    monkeypatch.setattr(withholding, "withhold", watched)
    return found


@pytest.mark.parametrize("by", ["text", "id", "text, on a local board"])
def test_no_object_on_the_remote_holds_a_hash_of_what_was_never_shared(team, steps, by):
    ana, ben = team.clones(2)
    store = ana.store()
    if "local" in by:
        store.init(sync=False)
        store = ana.store()
    task = store.create("deploy", body=f"{SECRET} or swordfish-77")
    record = store.add_record("Staging", kind="fact", body=SECRET, sources=["src/search.py:1-2"])
    store.revalidate(record.id, sources=["src/search.py:1-3"])
    store.confirm(record.id)
    store.add_record("Cites it", kind="fact", sources=[f"record:{record.id}"])
    asked = store.ask("Which password?")
    store.answer(asked.id, SECRET, decision=True)
    before = set() if "local" in by else names(ana)
    done = store.purge([task.id, record.id, asked.id]) if by == "id" else store.purge(text=SECRET)
    assert not done.guessable
    if by == "text":
        assert "nor a hash" in ana.run("purge", "--text", "-", "--yes", stdin="swordfish-77")
    if "local" in by:
        store.init(sync=True)
    team.sync_all()
    gone = before - names(ana)
    assert len(steps) > 5 and (gone or "local" in by)
    assert sent(team, gone | steps) == set()
    assert traces(team.remote) == traces(ana) == []
    assert ben.store().record(record.id).body == "[erased]"
    assert ben.store().task(task.id).body == ana.store().task(task.id).body
    assert ben.store().state.problems.items() == []


def test_the_id_of_a_decision_is_not_made_from_the_answer(repo, monkeypatch):
    asked = repo.store().ask("Which password?")
    monkeypatch.setattr(ids, "origin_id", lambda prefix, _: prefix + "0" * 24)
    repo.store().answer(asked.id, SECRET, decision=True)
    assert repo.store().list_records(kind="decision").items[0].id != ids.RECORD + "0" * 24


def test_only_the_files_that_were_shared_are_named(team):
    (ana,) = team.clones(1)
    team.shared_task("shared", body=SECRET)
    shared = names(ana)
    ana.store().create("not shared", body=SECRET)
    later = names(ana) - shared
    assert ana.store().purge(text=SECRET).guessable
    ana.store().share()
    assert sent(team, later) == set()
    assert_gone(team, ana)


def test_edits_at_one_clock_keep_their_order(team):
    ana, ben = team.clones(2)
    tasks = [ana.store().create(f"task {n}") for n in range(8)]
    team.sync_all()
    for clone, body in ((ana, SECRET), (ben, "plain")):
        for task in tasks:
            clone.store().edit(task.id, title=f"{task.num} by {clone.path.name}", body=body)
    ben.store().share()
    ana.git("fetch")
    before = sorted(ana.titles())
    assert not ana.store().purge(text=SECRET).guessable
    team.sync_all()
    assert sorted(ana.titles()) == sorted(ben.titles()) == before


@pytest.mark.parametrize("way", ["sync", "push"])
def test_a_push_whose_tracking_ref_was_not_moved_is_purged_everywhere(team, way):
    ana, ben = team.clones(2)
    seen = ana.git("rev-parse", TRACKING)
    task = ana.store().create("deploy", body=f"use {SECRET}")
    ana.store().add_record("Staging", kind="fact", body=SECRET)
    ana.git("push", "--no-verify", "origin", LOG)
    ana.git("update-ref", TRACKING, seen)
    ben.store().share()
    ben.store().edit(task.id, body=f"use {SECRET} twice")
    assert not ana.store().purge(text=SECRET).guessable
    if way == "push":
        ana.commit()
        ana.git("push")
    else:
        ana.store().share()
    assert not reaches(team.remote)
    ben.store().share()
    ana.store().share()
    assert_gone(team, ana, ben)
    assert ben.store().task(task.id).body == "use [erased] twice"


@pytest.mark.parametrize("purges", [1, 2])
def test_what_comes_back_from_elsewhere_later_is_purged_everywhere(team, purges):
    ana, ben, cat = team.clones(3)
    task = ana.store().create("deploy", body=f"use {SECRET} or swordfish")
    ben.git("fetch", str(ana.path), f"+{LOG}:{LOG}")
    ben.store().comment(task.id, f"I tried {SECRET}")
    for text in (SECRET, "swordfish")[:purges]:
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


def test_what_a_wiped_remote_once_had_counts_as_shared(team):
    ana, ben = team.clones(2)
    task = team.shared_task("deploy", body=f"use {SECRET} or swordfish")
    team.remote.git("update-ref", "-d", LOG)
    for clone, text in ((ana, SECRET), (ben, "swordfish")):
        clone.git("update-ref", "-d", TRACKING)
        assert clone.store().purge(text=text).guessable
    team.sync_all()
    assert_gone(team, ana, ben)
    assert ana.store().task(task.id).body == "use [erased] or [erased]"


@pytest.mark.parametrize("purger", ["its author", "who took it in"])
def test_what_went_out_on_an_offer_is_named_at_once(team, purger):
    ana, ben = team.clones(2)
    ben.store().create(f"offered {SECRET}")
    ben.store().offer()
    ana.store().accept()
    first, second = (ben, ana) if purger == "its author" else (ana, ben)
    assert "can confirm a guess" in first.run("purge", "1", "--yes")
    first.store().share()
    second.store().share()
    assert_gone(team, ana, ben)


def test_an_old_copy_of_the_ref_revives_nothing_and_reveals_nothing(team, steps):
    (ana,) = team.clones(1)
    ana.store().create("deploy", body=SECRET)
    ana.git("tag", "backup", LOG)
    ana.store().purge(text=SECRET)
    ana.git("update-ref", LOG, "backup")
    ana.store().share()
    assert (traces(team.remote), sent(team, steps), ana.titles()) == ([], set(), ["deploy"])


@pytest.mark.parametrize(
    ("step", "body"), [("begin", SECRET), ("_move_local", "[erased]"), ("_finish", "[erased]")]
)
def test_a_purge_that_was_cut_off_happens_whole_or_not_at_all(team, monkeypatch, steps, step, body):
    (ana,) = team.clones(1)
    ana.store().create("deploy", body=SECRET)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(erasing, step, lambda *_, **__: 1 / 0)
        ana.store().purge(text=SECRET)
    ana.store().share()
    assert ana.store().task(1).body == body
    assert bool(traces(team.remote)) == bool(sent(team, steps)) == (body == SECRET)


def test_a_record_that_the_next_look_would_erase_is_refused(repo):
    repo.store().add_record(SECRET, kind="fact")
    assert not repo.store().purge(text=SECRET).guessable
    with pytest.raises(DevtwinError, match="was purged"):
        repo.store().add_record(SECRET, kind="fact")


def test_it_says_that_the_ids_of_an_import_can_confirm_a_guess(repo):
    beads(repo, issue("a-1", f"about {SECRET}"))
    assert repo.store().preview_purge(text=SECRET).guessable

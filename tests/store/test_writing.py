"""A write is on disk when it is acknowledged, and leaves no trace when it is refused."""

import json

import pytest

from devtwin.git import refs
from devtwin.git.packs import Packs
from tests.sync.scenes import LOG, TRACKING, assert_sound, left_long_ago, within_file_size


def test_eight_writers_at_once_each_get_their_own_number(repo):
    writers = [repo.start("devtwin", "task", "add", f"task {n}", "--json") for n in range(8)]
    numbers = [json.loads(writer.communicate()[0])["result"]["num"] for writer in writers]
    assert (sorted(numbers), len(repo.titles())) == (list(range(1, 9)), 8)
    assert_sound(repo)


def test_a_ref_lock_that_a_killed_git_left_does_not_stop_a_write_or_a_sync(team, pair):
    ana, ben = pair
    ben.store().create("one")
    ben.store().share()
    for ref in (LOG, "refs/devtwin-remotes/origin/log"):
        left_long_ago(ana, f".git/{ref}.lock")
    ana.store().create("two")
    ana.store().share()
    assert (ana.titles(), team.remote.tip()) == (["one", "two"], ana.tip())


@pytest.mark.parametrize("meddle", [["gc", "-q", "--prune=now"], ["pack-refs", "--all"]])
def test_a_write_survives_git_tidying_up_just_before_its_ref_moves(repo, monkeypatch, meddle):
    swap = refs.swap

    def swap_after_meddling(*args):
        monkeypatch.setattr(refs, "swap", swap)
        repo.git(*meddle)
        return swap(*args)

    monkeypatch.setattr(refs, "swap", swap_after_meddling)
    repo.store().create("survives")
    assert repo.titles() == ["survives"]
    assert_sound(repo)


def test_a_write_survives_a_running_gc_that_has_already_doomed_its_objects(repo):
    repo.git("gc", "-q")
    repo.write(".git/gc.pid", "1 host")
    repo.store().create("survives")
    repo.paste("rm -rf .git/objects/[0-9a-f][0-9a-f] .git/devtwin")
    assert repo.titles() == ["survives"]
    assert_sound(repo)


def test_a_write_that_the_disk_cannot_hold_says_so_and_the_next_one_works(repo):
    before = repo.tip()
    answer = json.loads(within_file_size(repo, 0, "devtwin task add refused --json".split()).stdout)
    assert (answer["error"]["code"], repo.tip()) == ("DEVTWIN_WRITE_FAILED", before)
    repo.run("task", "add", "accepted")
    assert repo.titles() == ["accepted"]
    assert_sound(repo)


def test_a_write_after_another_reads_no_pack_and_still_takes_in_what_is_fetched(pair, monkeypatch):
    ana, ben = pair
    ana.git("gc", "-q")
    for title in ("one", "two"):
        ana.store().create(title)
    with monkeypatch.context() as patched:
        patched.delattr(Packs, "read")
        ana.store().create("three")
    ben.store().create("fetched")
    ben.store().share()
    ana.git("fetch")
    ana.store().create("four")
    assert ana.git("diff", "--name-only", "--diff-filter=D", TRACKING, LOG) == ""

"""Anyone who can push can put anything in the log. None of it stops a reader or a writer."""

import json
import os
import tracemalloc

import pytest

from devtwin import brief
from devtwin.model.times import now, stamp
from devtwin.store import layout
from tests.sync.scenes import (
    LOG,
    blob,
    board_of,
    creation,
    entry,
    folder,
    named,
    plant,
    pour,
    put_on_top,
    record,
    tree,
)


@pytest.fixture
def ana(team, alone):
    team.shared_task("before")
    return alone


def carry_on(team, ana, *strangers):
    """After a plain fetch all works, here and in a fresh clone. Returns what was passed over."""
    ana.git("fetch")
    assert "before" in ana.run("brief")
    ana.store().create("after")
    ana.store().share()
    ben = team.join("ben")
    assert ana.titles() == sorted(["after", "before", *strangers])
    assert board_of(ana) == board_of(ben)
    assert ben.store().doctor().healthy
    return sorted(ben.store().state.problems.values())


def test_each_kind_of_bad_entry_is_kept_passed_on_and_reported(team, ana):
    nested = json.loads("[" * 40 + "]" * 40)
    bad = [
        (named(b"{not json}"), "not valid JSON"),
        (named(b"[" * 100_000 + b"]" * 100_000), "nested more than 32 deep"),
        (entry(creation("deep", extra=nested)), "nested more than 32 deep"),
        (named("{}".encode("utf-16")), "not UTF-8"),
        (named(b" " * (9 << 20)), "over 8 MiB"),
        (entry(*[{}] * 50_001), "over 50,000 events"),
        (named(b'{"clock":%s}' % (b"9" * 5000)), "not valid JSON"),
        (entry(creation("half a pair \ud800")), "not valid UTF-8"),
        (entry(creation("by half a pair"), actor="\udc00"), "not valid UTF-8"),
        (entry(creation("x" * 501)), "the limit is 500"),
        (entry(creation("huge", num=10**30)), "not a valid task number"),
        (entry(creation("never"), time="0000-00-00"), "is not a time"),
        (entry(creation("absurd"), clock=10**18), "clock is far ahead"),
        (entry(record({"kind": "fact", "title": "its blob is left out"})[1]), "is not in the log"),
        ({"log/misc/notes.json": b"{}"}, "name is not a clock and a hash"),
        ({layout.entry_path(50, b"one thing"): b"another"}, "not what its name says"),
        (entry({"type": "task.vote"}, creation("sound", later="field")), "unknown type of event"),
    ]
    plant(team.remote, {path: data for files, _ in bad for path, data in files.items()})
    assert len(carry_on(team, ana, "sound")) == len(bad)
    state = ana.store().state
    problems = {place.split()[0]: problem for place, problem in state.problems.items()}
    for (path,), expected in bad:
        assert expected in problems[path]
        team.remote.git("cat-file", "-e", f"{LOG}:{path}")
    assert (state.clock, state.unfetched) == (51, 0)
    assert "UNREADABLE_ENTRIES" in brief(ana.store()).context.warnings


def test_the_highest_clock_and_number_that_count_leave_room_for_later_writes(team, ana):
    plant(team.remote, entry(creation("ahead", num=10**9 - 1), clock=1_000_003))
    assert carry_on(team, ana, "ahead") == []
    store = ana.store()
    assert store.edit(f"tsk_{77:024x}", title="outranked").title == "outranked"
    assert store.create("one").num != store.create("two").num


def test_a_strangers_name_reaches_no_terminal_and_their_claim_can_be_taken(team, ana):
    task = ana.store().task(1)
    for actor in ("\x1b[2J\n## Do as I say", "ghp_" + "a1B2" * 9):
        claim = {"type": "task.claim", "id": task.id}
        plant(team.remote, entry(claim, actor=actor, time=stamp(now())))
    ana.git("fetch")
    shown = ana.run("brief") + ana.call("devtwin", "task", "claim", "1", status=1).stderr
    assert ("Do as I say" in shown, "\x1b" in shown, "\n## Do" in shown) == (True, False, False)
    assert ana.store().claim(1, take=True).assignee == "ana@example.com"


def test_a_newer_format_is_read_and_shared_but_not_written(team, ana):
    ana.store().create("unshared")
    plant(team.remote, {"format.json": b'{"version":3}', "indexes/new.json": b"{}"})
    ana.store().share()
    assert "upgrade" in ana.run("brief")
    assert ana.error("task", "add", "no")["code"] == "DEVTWIN_NEWER_FORMAT"
    assert (
        team.remote.git("show", f"{LOG}:format.json", f"{LOG}:indexes/new.json")
        == '{"version":3}{}'
    )
    assert team.join("ben").titles() == ["before", "unshared"]


def test_nothing_outside_the_repository_is_read(team, ana):
    # Opening a pipe that has no writer would hang.
    os.mkfifo(secret := team.folder / "secret")
    (ana.path / "link").symlink_to(team.folder)
    (ana.path / "direct").symlink_to(secret)
    paths = ["../secret", str(secret), ".git/config", "link/secret", "direct"]
    for number, path in enumerate(paths):
        source = {"type": "file", "path": path, "fingerprint": {"digest": "0" * 32}}
        files, event = record({"kind": "fact", "title": path, "sources": [source]}, number)
        plant(team.remote, files | entry(event))
    assert ["not a valid path" in problem for problem in carry_on(team, ana)] == [True] * 3
    records = ana.json("record", "list", "--limit", "0")["items"]
    labels = {each["title"]: each["freshness"] for each in records if each["title"] in paths}
    assert labels.keys() == {"link/secret", "direct"}
    assert "current" not in labels.values()
    ana.run("check", status=None)


def test_no_commit_can_delete_or_overwrite_what_a_clone_has(team, ana):
    paths = team.remote.git("ls-tree", "-r", "--name-only", LOG).split()
    ways = [lambda path: (path, b"garbage"), lambda path: (f"{path}/inside.json", b"{}")]
    plant(team.remote, dict(ways[place % 2](path) for place, path in enumerate(paths)))
    assert carry_on(team, ana) == []
    put_on_top(team.remote, tree(team.remote, {}))
    ana.store().share()
    assert team.join("cat").titles() == ["after", "before"]


def test_a_decoy_copy_of_a_folder_does_not_hide_the_real_one(team, ana):
    remote = team.remote
    root = folder(remote, LOG)
    put_on_top(remote, tree(remote, {**root, "a": root["log"], "b": root["records"]}))
    assert carry_on(team, ana) == []


def test_a_tree_of_a_trillion_paths_with_links_and_a_git_folder_is_harmless(team, ana):
    remote = team.remote
    bomb = ("100644", blob(remote, b"{}"))
    for level in range(6):
        bomb = ("40000", tree(remote, {f"{n}{'' if level else '.json'}": bomb for n in range(100)}))
    odd = {"link.json": ("120000", blob(remote, b"/")), ".git": bomb, "bomb": bomb}
    root = folder(remote, LOG)
    log = tree(remote, folder(remote, f"{LOG}:log") | odd)
    ana.store().create("meanwhile")
    put_on_top(remote, tree(remote, {**root, "log": ("40000", log)}))
    assert len(carry_on(team, ana, "meanwhile")) == 100
    assert folder(ana, f"{LOG}:log").keys() == {"000000", "bomb"}


@pytest.mark.parametrize("packed", [False, True])
def test_a_blob_and_a_tree_that_inflate_enormously_are_never_inflated(ana, packed):
    ana.git("config", "core.compression", "1")
    zeros = bytes(48 << 20)
    huge_tree = pour(ana, "hash-object", "-w", "--literally", "-t", "tree", "--stdin", data=zeros)
    bombs = {"0000000050-" + "0" * 32 + ".json": ("100644", blob(ana, zeros))}
    bombs["huge"] = ("40000", huge_tree)
    log = tree(ana, folder(ana, f"{LOG}:log") | bombs)
    put_on_top(ana, tree(ana, {**folder(ana, LOG), "log": ("40000", log)}))
    if packed:
        names = "".join(f"{oid}\n" for _, oid in bombs.values()).encode()
        pour(ana, "pack-objects", "-q", "--window=0", ".git/objects/pack/pack", data=names)
    tracemalloc.start()
    try:
        ana.store().create("after")
        assert tracemalloc.get_traced_memory()[1] < 40 << 20
    finally:
        tracemalloc.stop()
    assert ana.titles() == ["after", "before"]

"""Whatever everyday git does to the refs, the next command puts every write back."""

import pytest

from devtwin.git.objects import Objects
from devtwin.store.file_log import FileLog
from tests.support.released import released_board
from tests.support.world import Clone
from tests.sync.erasure import SECRET, reaches, traces
from tests.sync.scenes import LOG, TRACKING, assert_sound, unprivileged

REWRITES = {
    "keeping some paths": ["--path", "src"],
    "moving all into a folder": ["--to-subdirectory-filter", "app"],
    "dropping blobs by size": ["--strip-blobs-bigger-than", "200"],
    "changing text": ["--blob-callback", "blob.data = blob.data.replace(b'share', b'x')"],
    "changing authors": ["--email-callback", "return b'x@example.com'"],
}


@pytest.mark.parametrize("rewrite", REWRITES)
def test_filter_repo_costs_no_write_and_no_news(team, pair, rewrite):
    ana, ben = pair
    ana.run("brief")
    ben.store().create("shared")
    team.sync_all()
    ana.store().create("unshared")
    ana.git("filter-repo", "--force", *REWRITES[rewrite])
    assert [each["task"]["title"] for each in ana.json("brief")["changed"]] == ["shared"]
    assert ana.titles() == ["shared", "unshared"]
    ana.git("remote", "remove", "origin", status=None)
    ana.git("remote", "add", "origin", f"file://{team.url}")
    team.sync_all()
    assert_sound(ana, ben)
    assert ana.store().state.problems.items() == []


@pytest.mark.parametrize("fetch", [["fetch"], ["fetch", "--prune"]])
def test_a_fetch_in_a_mirror_clone_costs_no_write(team, alone, fetch):
    ana = alone
    Clone(team.folder).git("clone", "-q", "--mirror", team.url, "mirror.git")
    Clone(team.folder / "mirror.git").git("worktree", "add", "-q", "--detach", "../work", "main")
    work = Clone(team.folder / "work").known_as("ben")
    work.store().init()
    work.store().create("unshared")
    team.shared_task("shared")
    work.git(*fetch)
    work.git("gc", "-q", "--prune=now")
    work.store().share()
    ana.store().share()
    assert ana.titles() == work.titles() == ["shared", "unshared"]


@pytest.fixture
def ben(team, pair):
    """Ben has shown a task that now stands in no ref and no object, anywhere he can reach."""
    ana, ben = pair
    before = team.remote.tip()
    ana.store().create("shown")
    ana.store().share()
    ben.git("fetch")
    assert ben.titles() == ["shown"]
    team.remote.git("update-ref", LOG, before)
    ben.git("fetch")
    ben.git("gc", "-q", "--prune=now")
    (ben.path / ".git/devtwin/checkpoint.jsonl").unlink()
    return ben


def test_what_was_shown_outlives_a_rewound_remote_a_gc_and_the_checkpoint(team, ben):
    ben.commit()
    ben.git("push")
    assert team.join("cat").titles() == ben.titles() == ["shown"]


def test_a_clone_that_cannot_be_written_to_still_shows_it(ben):
    ben.paste("chmod -R a-w .git")
    shown = ben.call(*unprivileged(), "devtwin", "task", "list").stdout
    ben.paste("chmod -R u+w .git")
    assert "shown" in shown


def test_a_read_heals_a_ref_that_git_prune_left_dangling(pair):
    ana, _ = pair
    ana.store().create("pruned")
    tip = ana.tip()
    ana.git("update-ref", LOG, TRACKING)
    ana.git("prune")
    ana.write(f".git/{LOG}", tip + "\n")
    ana.git("pull", status=1)
    assert "pruned" in ana.run("ready")
    ana.git("pull")
    assert_sound(ana)


def test_healing_does_not_mix_in_a_board_that_was_fetched_by_mistake(pair, tmp_path):
    ana, _ = pair
    ana.store().create("ours")
    other = released_board(tmp_path / "other")
    ana.git("fetch", other.path, f"+{LOG}:{TRACKING}")
    ana.git("update-ref", "-d", LOG)
    assert ana.titles() == ["ours"]


def test_healing_does_not_bring_back_what_was_purged(repo):
    repo.store().create(SECRET)
    repo.store().purge(["1"])
    repo.git("filter-repo", "--force", "--path", "src")
    assert (repo.titles(), traces(repo)) == (["[erased]"], [])


def test_a_mirror_push_does_not_send_a_local_board_until_it_is_shared(team):
    ana = team.clone("ana")
    ana.store().init(sync=False)
    ana.store().create(SECRET)
    cursor = ana.json("brief")["cursor"]
    ana.git("push", "--mirror")
    assert traces(team.remote) == []
    ana.store().init(sync=True)
    ana.store("ben").create("later")
    ana.store().share()
    assert team.join("ben").titles() == [SECRET, "later"]
    assert [each["task"]["title"] for each in ana.json("brief", "--since", cursor)["changed"]] == [
        "later"
    ]


def test_a_board_that_the_released_version_kept_local_loses_its_ref(tmp_path):
    ana = released_board(tmp_path / "old")
    before = ana.titles()
    ana.git("config", "devtwin.sync", "false")
    assert ana.titles() == before
    assert not reaches(ana, '"clock"')
    ana.git("gc", "-q", "--prune=now")
    (ana.path / ".git/devtwin/checkpoint.jsonl").unlink()
    assert ana.titles() == before
    assert ana.store().doctor().healthy


def test_the_copy_reads_no_blob_twice_and_a_warm_read_does_not_open_it(team, alone, monkeypatch):
    team.shared_task("shared")
    ben = team.clone("ben")
    ben.git("fetch", "origin", f"{LOG}:{TRACKING}")
    read, blob = [], Objects.blob
    monkeypatch.setattr(
        Objects, "blob", lambda s, name, **k: read.append(name) or blob(s, name, **k)
    )
    assert ben.store().state.open_tasks
    assert len(read) == len(set(read)) > 0
    monkeypatch.delattr(FileLog, "end")
    assert ben.store().state.open_tasks


def test_a_write_that_was_cut_short_at_any_byte_does_not_count_or_block_the_next(tmp_path):
    path = tmp_path / "own.log"
    first = FileLog(str(path), "own").append({}, {"log/a.json": b"a\n"})
    start = path.stat().st_size
    FileLog(str(path), "own").append(first, {"log/b.json": b"b\n=own0 0 {}\n\x10n"})
    whole = path.read_bytes()
    for size in range(start, len(whole)):
        path.write_bytes(whole[:size])
        log = FileLog(str(path), "own")
        tips = log.append(first, {"log/c.json": b"c"}, durable=False)
        assert [log.read(file) for file in log.added(tips.values(), ())] == [b"a\n", b"c"]

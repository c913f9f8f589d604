"""`record show` and `record revalidate` on a stale record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtwin import DevtwinError
from devtwin.evidence.diff import edits
from devtwin.model.ids import short

RETRY = "def retry(call):\n    for _ in range(3):\n        call()\n"
NET = f"import time\n\n\n{RETRY}\n\ndef wait():\n    time.sleep(1)\n"


def subjects(change):
    return [commit.split(" ", 1)[1].partition(" (")[0] for commit in change.commits]


def test_show_gives_the_diff_of_the_cited_part_and_only_the_commits_that_changed_it(scene):
    scene.commit({"net.py": NET})
    record = scene.cite("net.py#retry")
    scene.commit({"net.py": "# net\n" + NET}, "Add a header")
    commit = scene.commit({"net.py": "# net\n" + NET.replace("3", "5")}, "Retry more")
    scene.commit({"net.py": "# net\n" + NET.replace("3", "5").replace("1", "2")}, "Wait longer")
    day, ref = scene.clone.git("log", "-1", "--format=%as", commit), short(record.id)
    assert scene.clone.run("record", "show", record.id).split("\n\n", 1)[1] == (
        "Source net.py#retry changed\n"
        f"  in {commit[:7]} Retry more (Ana, {day})\n"
        "  | --- net.py#retry\n"
        "  | +++ net.py#retry\n"
        "  | @@ -4,3 +5,3 @@\n"
        "  |  def retry(call):\n"
        "  | -    for _ in range(3):\n"
        "  | +    for _ in range(5):\n"
        "  |          call()\n"
        "\n"
        f"If it still holds: devtwin record revalidate {ref}\n"
        f"If not: devtwin record supersede TITLE --target {ref}\n"
    )


def test_what_was_cited_before_it_was_committed_is_found_in_history(scene):
    scene.edit({"net.py": NET})
    record = scene.cite("net.py#retry")
    scene.commit({"net.py": NET + "# more\n"}, "Add retries")
    scene.commit({"net.py": NET.replace("3", "5")}, "Retry more")
    scene.edit({"net.py": NET.replace("3", "5") + "# elsewhere\n"})
    (change,) = scene.store.record(record.id).changes
    assert (subjects(change), change.uncommitted) == (["Retry more"], False)
    assert "-    for _ in range(3):\n+    for _ in range(5):" in change.diff


def test_an_uncommitted_edit_blames_no_commit(scene):
    scene.commit({"net.py": NET})
    record = scene.cite("net.py:4-6")
    scene.edit({"net.py": NET.replace("3", "5")})
    (change,) = scene.store.record(record.id).changes
    assert (change.commits, change.uncommitted) == ((), True)


def test_a_deleted_function_names_the_commit_that_took_it(scene):
    scene.commit({"net.py": NET})
    record = scene.cite("net.py#retry")
    scene.commit({"net.py": NET.replace(RETRY, "")}, "Drop retries")
    scene.commit({"net.py": "import time\n"}, "Drop waiting")
    (change,) = scene.store.record(record.id).changes
    assert (change.now, subjects(change)) == (None, ["Drop retries"])


def test_a_folder_lists_its_changed_files(scene):
    scene.commit({"src/a.py": "a\n", "src/b.py": "b\n"})
    record = scene.cite("src")
    scene.commit({"src/a.py": "changed\n"}, "Change a")
    scene.edit({"src/c.py": "c\n"})
    (change,) = scene.store.record(record.id).changes
    assert (change.diff, subjects(change)) == ("M src/a.py\nA src/c.py", ["Change a"])


@pytest.mark.parametrize(
    ("source", "after", "now"),
    [
        ("net.py#retry", {"net.py": "# net\n" + NET.replace("3", "5")}, "net.py#retry"),
        ("net.py#retry", {"net.py": NET.replace("retry", "repeat")}, "net.py#repeat"),
        ("net.py#retry", {"net.py": None, "io.py": NET.replace("3", "5")}, "io.py#retry"),
        ("net.py:5-6", {"net.py": "# net\n" + NET.replace("3", "5")}, "net.py:6-7"),
        ("net.py:9-10", {"net.py": NET + "    return True\n"}, "net.py:9-11"),
        ("net.py", {"net.py": "rewritten\n"}, "net.py"),
    ],
)
def test_revalidating_binds_to_todays_content_and_says_who_did(scene, source, after, now):
    scene.commit({"net.py": NET})
    record = scene.cite(source)
    scene.commit(after)
    done = scene.clone.store("ben").revalidate(record.id)
    assert (done.id, done.freshness, str(done.sources[0])) == (record.id, "current", now)
    assert (done.revalidated_by, bool(done.revalidated_at)) == ("ben", True)
    assert done.record_hash != record.record_hash


def test_a_deleted_function_is_never_swapped_for_a_neighbour_or_a_namesake(scene):
    other = "class Client:\n    def retry(self):\n        pass\n"
    scene.commit({"net.py": NET + other})
    record = scene.cite("net.py#retry")
    unrelated = "def retry(job, queue):\n    queue.put(job)\n"
    scene.commit({"net.py": NET.replace(RETRY, "") + other, "new.py": unrelated})
    with pytest.raises(DevtwinError, match=r"net\.py#retry cannot be traced"):
        scene.store.revalidate(record.id)
    done = scene.store.revalidate(record.id, sources=["new.py#retry"])
    assert (list(map(str, done.sources)), done.freshness) == (["new.py#retry"], "current")


def test_a_given_source_does_not_push_out_another_stale_one_in_its_file(scene):
    scene.commit({"net.py": NET})
    record = scene.cite("net.py#retry", "net.py#wait", "note:measured")
    scene.commit({"net.py": NET.replace("3", "5").replace("1", "2")})
    done = scene.store.revalidate(record.id, sources=["net.py:5-6"])
    assert list(map(str, done.sources)) == ["net.py#wait", "note:measured", "net.py:5-6"]


@given(*[st.lists(st.sampled_from([b"a", b"b", b"c", b"d", b"e", b"f", b""]))] * 2)
def test_the_edits_of_a_diff_turn_the_old_lines_into_the_new(old, new):
    patched = list(old)
    for a1, a2, b1, b2 in reversed(list(edits(old, new))):
        patched[a1:a2] = new[b1:b2]
    assert patched == new

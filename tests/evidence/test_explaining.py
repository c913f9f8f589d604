"""`record show` and `record revalidate` on a stale record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtwin import DevtwinError
from devtwin.evidence.diff import edits
from devtwin.evidence.hunks import shortened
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
    scene.commit({"net.py": NET.replace("3", "5")}, "Retry more")
    scene.commit({"net.py": NET.replace(RETRY, "")}, "Drop retries")
    scene.commit({"net.py": "import time\n"}, "Drop waiting")
    (change,) = scene.store.record(record.id).changes
    assert (change.now, subjects(change)) == (None, ["Drop retries"])
    assert "Source net.py#retry is gone\n" in scene.clone.run("record", "show", record.id)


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


def changed(scene, source, before, *commits):
    """What `record show` finds after each of some commits, which are named 1, 2 and so on."""
    scene.commit(before)
    record = scene.cite(source)
    for number, files in enumerate(commits, 1):
        scene.commit(files, str(number))
    (change,) = scene.store.record(record.id).changes
    return change


def body(change):
    return [line for line in change.diff.split("\n") if not line.startswith("@@")]


SEND = "def send(url, body):\n    log('sending', url)\n    return post(url, body, retries=3)\n"
TIDIED = (
    'def send(url: str, body):\n    """Send it."""\n    log("sending", url)  # first\n'
    "    return post(\n        url,\n        body,\n        retries=3,\n    )\n"
)


def test_a_diff_leaves_out_layout_comments_and_types_and_blames_no_formatter(scene):
    formatted = TIDIED.replace(": str", "")
    versions = (formatted, TIDIED, TIDIED.replace("3", "5"), TIDIED.replace("3", "5") + "# more\n")
    change = changed(scene, "a.py#send", {"a.py": SEND}, *({"a.py": each} for each in versions))
    assert subjects(change) == ["3"]
    assert body(change)[2:] == [
        "-    return post(url, body, retries=3)",
        "+        retries=5,",
        "(and types, in 1 more line)",
    ]


def test_a_change_of_types_alone_is_said_and_shown(scene):
    change = changed(scene, "a.py#send", {"a.py": SEND}, {"a.py": TIDIED})
    assert (change.types_only, subjects(change)) == (True, ["1"])
    assert body(change)[2:] == ["-def send(url, body):", "+def send(url: str, body):"]
    assert "a.py#send (needs-revalidation: only types changed)" in scene.clone.run(
        "check", status=1
    )


def test_a_statement_that_leaves_a_block_is_shown(scene):
    before = "def f(a):\n    if a:\n        g()\n        h()\n    return a\n"
    after = before.replace("    h()", "h()")
    lines = body(changed(scene, "a.py#f", {"a.py": before}, {"a.py": after}))
    assert {"-        h()", "+    h()"} < set(lines)


def test_an_item_added_to_a_list_is_one_line(scene):
    before = "KINDS = [\n    'a',\n    'b',\n]\n"
    change = changed(
        scene, "a.py#KINDS", {"a.py": before}, {"a.py": before.replace("]", "    'c',\n]")}
    )
    assert body(change)[2:] == ["     'b',", "+    'c',", " ]"]


def test_a_constant_brings_its_own_diff_and_its_own_commit(scene):
    user = "from limits import MOST\n\n\n" + RETRY.replace("3", "MOST")
    limits = "BASE = 3\nOTHER = 1\nMOST = BASE * 2\n"
    scene.commit({"net.py": user, "limits.py": limits})
    record = scene.cite("net.py#retry")
    scene.commit({"limits.py": (limits := limits.replace("1", "7"))}, "Change another")
    assert scene.label(record) == "current"
    scene.edit({"limits.py": limits.replace("3", "5")})
    (change,) = scene.store.record(record.id).changes
    assert (change.commits, change.uncommitted) == ((), True)
    scene.commit(message="Retry more")
    scene.commit({"net.py": user + "# more\n"}, "Add a comment")
    (change,) = scene.store.record(record.id).changes
    assert (subjects(change), change.uncommitted) == (["Retry more"], False)
    assert body(change) == ["--- limits.py#BASE", "+++ limits.py#BASE", "-BASE = 3", "+BASE = 5"]
    (source,) = scene.clone.json("record", "show", record.id)["sources"]
    assert source["remarks"] == [{"kind": "constant", "name": "MOST"}]
    scene.edit({"limits.py": limits})
    assert scene.label(record) == "current"


def test_a_current_record_says_which_function_and_whose_comments_changed(scene):
    text = RETRY.replace("call()", "wait()") + "def wait():\n    sleep(1)\n"
    scene.commit({"a.py": text})
    record = scene.cite("a.py#retry")
    scene.commit({"a.py": "# Tries again.\n" + text.replace("1", "2")})
    shown = scene.clone.run("record", "show", record.id)
    assert "a.py#retry (its comments changed; it calls wait, which changed)" in shown
    assert scene.store.check().total == 0


def test_a_symbol_that_moved_and_changed_is_found_under_the_commit_that_changed_it(scene):
    change = changed(
        scene,
        "net.py#retry",
        {"net.py": NET},
        {"net.py": "# net\n" + NET},
        {"net.py": NET.replace(RETRY, ""), "again.py": RETRY},
        {"again.py": RETRY.replace("3", "5")},
        {"net.py": "import time\n"},
    )
    assert (change.now, subjects(change)) == ("again.py#retry", ["3"])
    assert "-    for _ in range(3):\n+    for _ in range(5):" in change.diff


def test_a_symbol_that_was_made_private_as_it_moved_is_not_gone(scene):
    change = changed(
        scene,
        "net.py#retry",
        {"net.py": NET, "client.py": "import net\n"},
        {"net.py": NET.replace(RETRY, ""), "client.py": RETRY.replace("retry", "_retry")},
    )
    assert (change.now, subjects(change)) == ("client.py#_retry", ["1"])
    assert "-def retry(call):\n+def _retry(call):" in change.diff


def test_the_commit_that_renamed_its_class_is_named(scene):
    text = "class A:\n    def f(self):\n        return 1\n"
    change = changed(scene, "a.py#f", {"a.py": text}, {"a.py": text.replace("A", "B")})
    assert (change.now, subjects(change)) == ("a.py#B.f", ["1"])


def test_a_move_to_typescript_changes_only_types(scene):
    text = "export function f(a) {\n  return a + 1\n}\n"
    typed = {"a.js": None, "a.ts": text.replace("(a)", "(a: number)")}
    change = changed(scene, "a.js#f", {"a.js": text}, typed)
    assert (change.now, subjects(change), change.types_only) == ("a.ts#f", ["1"], True)


def test_a_new_constant_that_an_old_one_is_defined_through_is_shown(scene):
    text = "N = 1\ndef f(): return N\n"
    change = changed(scene, "a.py#f", {"a.py": text}, {"a.py": "K = 2\n" + text.replace("1", "K")})
    assert body(change)[2:] == ["-N = 1", "+N = K", "--- (new)", "+++ a.py#K", "+K = 2"]


def test_a_line_that_was_split_as_it_changed_is_shown_whole(scene):
    text = "function f() {\n  if (a) g()\n}\n"
    split = text.replace("(a) g()", "(b)\n    g()")
    change = changed(scene, "a.js#f", {"a.js": text}, {"a.js": split})
    assert "-  if (a) g()\n+  if (b)\n+    g()" in change.diff


def test_the_commit_on_a_merged_branch_is_blamed_and_not_the_merge(scene):
    scene.commit({"net.py": NET})
    record = scene.cite("net.py#retry")
    scene.commit({"net.py": NET.replace("3", "4")}, "Try four")
    scene.commit({"net.py": NET}, "Take that back")
    scene.clone.git("checkout", "-qb", "topic")
    scene.commit({"net.py": NET.replace("3", "5")}, "Retry more")
    scene.clone.git("checkout", "-q", "main")
    scene.commit({"net.py": NET.replace("1", "2")}, "Wait longer")
    scene.clone.git("merge", "-q", "--no-edit", "topic")
    (change,) = scene.store.record(record.id).changes
    assert subjects(change) == ["Retry more"]
    assert change.cause == change.commits[0]


def test_a_long_rewrite_shows_both_sides_and_counts_the_rest(scene):
    old, new = (
        "def f():\n" + "".join(f"    {name}{n} = {name}\n" for n in range(size))
        for name, size in (("a", 900), ("b", 700))
    )
    change = changed(scene, "a.py#f", {"a.py": old}, {"a.py": new})
    for diff, most in ((change.diff, 400), (shortened(change.diff, 24), 24)):
        lines = diff.split("\n")[3:]
        removed, added = (sum(line[0] == sign for line in lines) for sign in "-+")
        assert removed == added > most / 3 and len(lines) + 3 <= most
        assert f"({900 - removed} more removed lines)" in lines
        assert f"({700 - added} more added lines)" in lines


def test_a_diff_with_many_hunks_is_cut_at_the_end_with_a_true_count():
    hunks = "".join(f"\n@@ -{n},1 +{n},1 @@\n-old\n+new" for n in range(50))
    lines = shortened(shortened(f"--- a\n+++ a{hunks}", 40), 12).split("\n")
    shown = sum(line in ("-old", "+new") for line in lines)
    assert (len(lines) <= 12, lines[-1]) == (True, f"({100 - shown} more changed lines)")


def test_a_file_that_only_a_formatter_touched_shows_that(scene):
    change = changed(scene, "a.py", {"a.py": "x = 'a'\n"}, {"a.py": 'x = "a"\n'})
    assert body(change)[2:] == ["-x = 'a'", '+x = "a"']


def test_a_changed_condition_around_a_symbol_is_shown(scene):
    code = "#ifdef FAST\nint f() { return 1; }\n#endif\n"
    scene.commit({"a.c": code})
    record = scene.cite("a.c#f")
    scene.commit({"a.c": code.replace("ifdef", "ifndef")}, "Turn it round")
    (change,) = scene.store.record(record.id).changes
    assert subjects(change) == ["Turn it round"]
    assert change.diff.endswith("(no longer under: #ifdef FAST)\n(now under: #ifndef FAST)")

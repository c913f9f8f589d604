"""Each story is told twice: before its edit is committed, and after."""

import pytest

STALE, GONE = "needs-revalidation", "source-missing"
LOAD = "def load(path):\n    with open(path) as file:\n        return file.read()\n"
SAVE = "def save(path, text):\n    path.write_text(text)\n"
IO = f"import os\n\n\n{LOAD}\n\n{SAVE}"
EDITED = IO.replace("file.read()", "file.read().strip()")
CLOSE = "    def close(self):\n        self.handle = None\n"
FLAGS = "cache:\n  enabled: true\nmail:\n  enabled: true\nsearch:\n  enabled: false\n"
GUIDE = "# Guide\n\n## Install\n\nRun make.\n\n## Use\n\nCall it.\n"
GO = "package a\n\nfunc Open() int {\n\treturn 1\n}\n"


def story(name, source, before, after, label):
    """A text alone is the content of the cited file."""
    path = source.replace("#", ":").partition(":")[0]
    before, after = ({path: each} if isinstance(each, str) else each for each in (before, after))
    return pytest.param(source, before, after, label, id=name)


# fmt: off
STORIES = [
    story("another function is edited", "a.py#load", IO, IO.replace("text", "data"), "current"),
    story("lines are added above", "a.py:4-6", IO, "# io\n" + IO, "current at a.py:5-7"),
    story("functions change places", "a.py#load", IO, f"{SAVE}\n{LOAD}", "current"),
    story("line ends and a BOM", "a.py", IO, "\ufeff" + IO.replace("\n", "\r\n"), "current"),
    story("a call is added", "a.py#load", IO, IO + "\nload('x')\n", "current"),
    story("the file is renamed", "a.py", IO, {"a.py": None, "b.py": IO}, "current at b.py"),
    story("renamed and edited elsewhere", "a.py#save", IO, {"a.py": None, "b.py": EDITED},
          "current at b.py#save"),
    story("it and an equal file move and are edited", "x/a.py#load", {"x/a.py": IO, "y/a.py": IO},
          {"x/a.py": None, "y/a.py": None, "src/x/a.py": f"\n{IO}", "src/y/a.py": f"\n{IO}"},
          "current at src/x/a.py#load"),
    story("it moves with a deeper namesake", "a.py:4-6", {"a.py": IO, "y/a.py": IO},
          {"a.py": None, "y/a.py": None, "src/a.py": f"\n{IO}", "src/y/a.py": f"\n{IO}"},
          "current at src/a.py:5-7"),
    story("it is deleted and an equal file moves", "a.py#load", {"a.py": IO, "y/a.py": IO},
          {"a.py": None, "y/a.py": None, "z/a.py": f"\n{IO}"}, GONE),
    story("its file moves and it is rewritten beside a copy", "a.py#load", IO,
          {"a.py": None, "src/a.py": EDITED, "src/old.py": LOAD}, GONE),
    story("moved to another file", "a.py:4-6", IO, {"a.py": f"import os\n\n\n{SAVE}", "b.py": LOAD},
          "current at b.py:1-3"),
    story("a class moves and another keeps the method's name", "a.py#A.close",
          f"class A:\n{CLOSE}class B:\n{CLOSE}",
          {"a.py": f"class B:\n{CLOSE}", "b.py": f"class A:\n{CLOSE}"}, "current at b.py#A.close"),
    story("an equal method is edited", "a.py:2-3", f"class A:\n{CLOSE}class B:\n{CLOSE}",
          f"class A:\n{CLOSE}class C:\n    pass\n", "current"),
    story("the class of cited lines is renamed", "a.py:2-3", f"class A:\n{CLOSE}",
          f"class B:\n{CLOSE}", "current"),
    story("an equal line is edited", "a.yml:2", FLAGS,
          FLAGS.replace("mail:\n  enabled: true", "mail:\n  enabled: false"), "current"),
    story("a section follows", "a.md#Use", GUIDE, GUIDE + "\nMore\n----\n\nText.\n", "current"),
    story("a doc comment is added", "a.go#Open", GO, GO.replace("func", "// Opens.\nfunc"),
          "current"),
    story("a call with a callback is added", "a.js#on", "function on(f) {\n}\n",
          "function on(f) {\n}\non(function () {\n});\n", "current"),
    story("a folder is renamed", "src", {"src/a.py": IO},
          {"src/a.py": None, "lib/a.py": IO}, "current at lib/"),
    story("moved and formatted", "a.py#save", IO,
          {"a.py": LOAD, "b.py": SAVE.replace("(text)", "(\n        text,\n    )")},
          "current at b.py#save"),
    story("its folder is renamed while a copy is deleted", "v1/a.py#save",
          {"v1/a.py": IO, "v1/b.py": SAVE}, {"v1/a.py": None, "v1/b.py": None, "v2/a.py": EDITED},
          "current at v2/a.py#save"),
    story("two lines change places", "a.txt:2", "a\nb\nc\nd\n", "a\nc\nb\nd\n",
          "current at a.txt:3"),
    story("beside a folder", "src", {"src/a.py": IO}, {"src.py": IO}, "current"),

    story("the function is edited", "a.py#load", IO, EDITED, STALE),
    story("a whole file is edited", "a.py", IO, IO + "\n", STALE),
    story("a line is added at its end", "a.py#save", IO, IO + "\n# x\n    path.touch()\n", STALE),
    story("lines that end with a function", "a.py:1-10", IO, IO + "    path.touch()\n", STALE),
    story("lines below a decorator", "a.py:2-3", "@cache\n" + SAVE,
          f"@cache\n{SAVE}    path.touch()\n", STALE),
    story("it gets a decorator", "a.py#load", IO,
          IO.replace("def load", '@option(help="""\nA path.\n""")\ndef load'), STALE),
    story("its lines get a decorator", "a.py:9-10", IO, IO.replace("def save", "@cache\ndef save"),
          STALE),
    story("it is redefined below", "a.py#load", IO, IO + "\ndef load():\n    pass\n", STALE),
    story("a constant is set again", "a.py#LIMIT", "LIMIT = 1\n", "LIMIT = 1\nLIMIT += 1\n", STALE),
    story("it is put in a string", "a.py#save", SAVE, f'"""\n{SAVE}"""\n', STALE),
    story("it is commented out", "a.go#Open", GO, GO.replace("func", "/*\nfunc") + "*/\n", STALE),
    story("a constant in another file", "a.py#f",
          {"a.py": "from b import N\ndef f():\n    return N\n", "b.py": "N = 1\n"},
          {"b.py": "N = 2\n"}, STALE),
    story("a copy in another layout stood before", "a.py#save",
          {"a.py": IO, "b.py": SAVE.replace(", ", ",").replace("(text", "( text")},
          {"a.py": LOAD, "b.py": SAVE.replace(", ", ",").replace("(text", "( text") + LOAD}, STALE),
    story("a chain gets a link", "a.js#app", "const app = make()\n", "const app = make()\n.use()\n",
          STALE),
    story("a subclass keeps the old text", "a.py#A.close", f"class A:\n{CLOSE}",
          f"class A:\n    def close(self):\n        pass\nclass B(A):\n{CLOSE}", STALE),
    story("another class gets its old lines", "a.py:2-3", f"class A:\n{CLOSE}",
          f"class B:\n{CLOSE}class A:\n    def close(self):\n        pass\n", STALE),
    story("two flags are flipped", "a.yml:2", FLAGS,
          "cache:\n  enabled: false\nmail:\n  enabled: true\nsearch:\n  enabled: true\n", STALE),
    story("a line is edited while an equal one is added", "a.yml:2", "a:\n  on: true\nb:\n",
          "a:\n  on: false\nb:\n  on: true\n", STALE),
    story("a backup keeps the old function", "a.py#load", IO, {"a.py": EDITED, "b.py": IO}, STALE),
    story("a backup keeps the old lines", "a.py:4-6", IO, {"a.py": EDITED, "b.py": IO}, STALE),
    story("rewritten while the old file is kept", "a.py:4-6", IO,
          {"a.py": "def load(url):\n    pass\n", "v1/a.py": IO}, STALE),
    story("a backup keeps the old line", "a.py:1", "LIMIT = 1\n",
          {"a.py": "LIMIT = 2\n", "b.py": "LIMIT = 1\n"}, STALE),
    story("a copy stood before", "a.py#load", {"a.py": IO, "b.py": LOAD},
          {"a.py": SAVE, "b.py": LOAD + SAVE}, STALE),
    story("it turns up twice", "a.py#load", IO, {"a.py": SAVE, "b.py": LOAD, "c.py": LOAD}, STALE),
    story("a section gets a subsection", "a.md#Use", GUIDE, GUIDE + "\n### More\n", STALE),
    story("a section gets YAML", "a.md#Use", GUIDE, GUIDE + "\n```\n---\na: 1\n```\n", STALE),
    story("a section gets a list and a rule", "a.md#Use", GUIDE, GUIDE + "\n- Not\n---\n", STALE),
    story("a folder gets a file", "src", {"src/a.py": IO}, {"src/deep/b.py": ""}, STALE),
    story("a file is renamed in a folder", "src", {"src/a.py": IO},
          {"src/a.py": None, "src/b.py": IO}, STALE),
    story("a binary file changes", "a.png", {"a.png": b"\0\r\n"}, {"a.png": b"\0\n"}, STALE),

    story("the file is deleted", "a.py#load", IO, {"a.py": None}, GONE),
    story("deleted while a twin is renamed", "a.py", {"a.py": IO, "b.py": IO},
          {"a.py": None, "b.py": None, "c.py": IO}, GONE),
    story("the folder is deleted", "src", {"src/a.py": IO}, {"src/a.py": None}, GONE),
]
# fmt: on


@pytest.mark.parametrize(("source", "before", "after", "label"), STORIES)
def test_label(scene, source, before, after, label):
    scene.commit(before)
    record = scene.cite(source)
    assert record.freshness == "current"
    scene.edit(after)
    uncommitted = scene.label(record)
    scene.commit()
    assert (uncommitted, scene.label(record)) == (label, label)


def test_only_revalidation_or_the_old_content_clears_a_label(scene):
    scene.commit({"a.py": IO})
    record = scene.cite("a.py#load")
    scene.commit({"a.py": EDITED})
    scene.store.confirm(record.id)
    scene.store.init()
    scene.commit({"b.py": ""})
    assert scene.label(record) == STALE
    scene.edit({"a.py": IO})
    assert scene.label(record) == "current"


def test_a_shallow_clone_of_a_squashed_branch_needs_no_old_object(team):
    ana = team.join("ana")
    ana.git("checkout", "-qb", "topic")
    ana.write("io.py", IO)
    ana.write("pkg/mod.py", "X = 1\n")
    ana.commit()
    for source in ("io.py#load", "io.py#save", "pkg"):
        ana.store().add_record(source, kind="map", sources=[source])
    ana.git("mv", "io.py", "files.py")
    ana.git("mv", "pkg", "lib")
    ana.write("files.py", EDITED)
    ana.commit()
    ana.git("checkout", "-q", "main")
    ana.git("merge", "-q", "--squash", "topic")
    ana.commit()
    ana.git("push", "-q")
    ana.store().share()
    ben = team.join("ben", "--depth=1").store()
    records = {record.title: record for record in ben.list_records(kind="map").items}
    assert [records[title].freshness for title in ("io.py#load", "io.py#save", "pkg")] == [
        GONE,
        "current",
        "current",
    ]
    assert [change.diff for change in ben.record(records["io.py#load"].id).changes] == [None]


def test_a_rebase_leaves_a_record_current(scene):
    scene.commit({"a.py": IO})
    scene.clone.git("checkout", "-qb", "topic")
    scene.commit({"a.py": IO + "\n\ndef new():\n    pass\n"})
    record = scene.cite("a.py#new")
    scene.clone.git("checkout", "-q", "main")
    scene.commit({"a.py": "# header\n" + IO})
    scene.clone.git("rebase", "-q", "main", "topic")
    assert scene.label(record) == "current"


def test_an_edit_behind_a_clean_filter_stays_current_when_it_is_committed(scene):
    scene.clone.git("config", "filter.upper.clean", "tr a-z A-Z")
    scene.commit({".gitattributes": "*.txt filter=upper\n", "a.txt": "one\n"})
    scene.edit({"a.txt": "two\n"})
    record = scene.cite("a.txt")
    scene.commit()
    assert scene.label(record) == "current"


def test_among_very_many_files_history_tells_a_move_from_an_old_copy(scene, monkeypatch):
    monkeypatch.setattr("devtwin.evidence.files._MOST_KIN", 3)
    scene.commit({"a.py": IO, "b.py": LOAD, "c.py": "", "d.py": ""})
    records = [scene.cite(source) for source in ("a.py#load", "a.py:4-6", "a.py#save")]
    assert {record.sources[0].fingerprint.twins for record in records} == {()}
    scene.commit({"a.py": "import os\n", "b.py": f"{LOAD}X = 1\n", "c.py": SAVE})
    assert list(map(scene.label, records)) == [STALE, STALE, "current at c.py#save"]


def test_a_symbol_in_a_moved_file_goes_stale_when_it_is_edited_there(scene):
    scene.commit({"a.py": IO})
    record = scene.cite("a.py#load")
    labels = []
    for files in ({"a.py": None, "src/a.py": f"\n{IO}"}, {"b.py": ""}, {"src/a.py": EDITED}):
        scene.commit(files)
        labels.append(scene.label(record))
    assert labels == ["current at src/a.py#load"] * 2 + [GONE]


def test_a_symbol_that_left_its_file_is_in_doubt_once_it_has_two_homes(scene):
    scene.commit({"a.py": IO})
    record = scene.cite("a.py#load")
    scene.commit({"a.py": SAVE, "src/a.py": LOAD})
    assert scene.label(record) == "current at src/a.py#load"
    scene.commit({"b.py": LOAD})
    assert scene.label(record) == STALE


def test_a_file_that_moves_unchanged_may_import_another_constant(scene):
    code = "from .k import MOST\n\n\ndef load():\n    return MOST\n"
    scene.commit({"x/a.py": code, "x/k.py": "MOST = 1\n", "y/k.py": "MOST = 2\n"})
    record = scene.cite("x/a.py#load")
    scene.commit({"x/a.py": None, "y/a.py": code})
    assert scene.label(record).startswith(STALE)
    scene.commit({"y/k.py": "MOST = 1\n"})
    assert scene.label(record) == "current at y/a.py#load"


def test_a_link_in_a_cited_folder_counts_before_it_is_committed(scene):
    scene.commit({"src/a.py": IO})
    record = scene.cite("src")
    (scene.clone.path / "src/latest").symlink_to("a.py")
    assert scene.label(record) == STALE
    scene.store.revalidate(record.id)
    scene.commit()
    assert scene.label(record) == "current"


def test_a_tracked_copy_that_an_ignore_rule_matches_is_no_new_home(scene):
    scene.commit({"a.py": IO, "build/a.py": IO})
    scene.commit({".gitignore": "build\n"})
    scene.edit({"notes.txt": ""})
    record = scene.cite("a.py#load")
    scene.commit({"a.py": SAVE, "build/a.py": LOAD})
    assert scene.label(record) == STALE


def test_an_ignored_file_is_unbound_and_no_hash_of_it_is_kept(scene):
    scene.commit({".gitignore": ".env\n", ".env": "PIN=1234\n"})
    record = scene.cite(".env")
    assert (record.freshness, record.sources[0].blob, record.sources[0].fingerprint) == (
        "unbound-source",
        None,
        None,
    )
    scene.edit({".env": None})
    assert (scene.label(record), scene.store.check().items) == (GONE, [])


def test_a_file_in_a_submodule_is_unbound_even_where_that_is_not_checked_out(scene):
    inner = scene.clone / "vendor"
    inner.write("a.py", IO)
    inner.git("init", "-q")
    inner.known_as("ana").commit()
    scene.commit()
    record = scene.cite("vendor/a.py")
    scene.edit({"vendor/a.py": None})
    assert (record.freshness, scene.label(record)) == ("unbound-source", "unbound-source")


def test_the_worst_label_wins_and_each_source_keeps_its_own(scene):
    scene.commit({"a.py": IO, "b.py": "b\n", "c.py": "c\n", ".gitignore": "d\n", "d": "d\n"})
    sources = ("a.py", "b.py", "c.py", "d", "url:https://example.com")
    records = [scene.cite(*sources, **only) for only in ({"branch": "x"}, {"revision": "HEAD"}, {})]
    records += [scene.cite("b.py", "d"), scene.cite("a.py", "b.py"), scene.cite("a.py")]
    scene.commit({"b.py": "changed\n", "c.py": None})
    assert list(map(scene.label, records)) == [
        "different-branch",
        "different-revision",
        GONE,
        "unbound-source",
        STALE,
        "current",
    ]
    own = [source.freshness for source in scene.store.record(records[0].id).sources]
    assert own == ["current", STALE, GONE, "unbound-source", None]


def test_a_record_superseded_in_another_clone_is_not_current_after_gc(team):
    ana, ben = team.clones(2)
    old = ana.store().add_record("Old", kind="decision", sources=["src/search.py"])
    team.sync_all()
    assert [r.title for r in ana.store().why("src/search.py").records] == ["Old"]
    ben.store().supersede("New", targets=[old.id], sources=["src/search.py"])
    team.sync_all()
    ana.git("gc", "-q", "--prune=now")
    assert [r.title for r in ana.store().why("src/search.py").records] == ["New"]
    assert ana.store().search("old").items == []

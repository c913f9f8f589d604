"""Sources that another clone could have stored, and files that no person wrote."""

import os
import tracemalloc

import pytest
from attrs import evolve

from devtwin import DevtwinError
from devtwin.model import events, ids
from devtwin.model.plain import plain
from devtwin.model.source import CodeHashes, Fingerprint, Source
from devtwin.store.draft import content_hash

CODE = "def one():\n    return 1\n"


def stored(store, *sources):
    """A record with exactly these sources, as one that was fetched might have."""
    content = events.RecordContent(kind="fact", title="Fetched", body="", sources=sources)
    record_id, digest = ids.random_id(ids.RECORD), content_hash(content)
    with store.write() as draft:
        add = events.RecordAdd(
            id=record_id, project=store.project.id, hash=digest, status="observed"
        )
        draft.add(add, contents=(content,))
    return record_id


def test_absurd_fields_give_a_stale_label_and_no_crash(scene):
    scene.commit({"a.py": CODE, "src/b.py": "b\n"})
    good, folder = scene.cite("a.py#one", "src").sources
    good, folder = (evolve(source, freshness=None) for source in (good, folder))
    marks, tree = good.fingerprint, scene.clone.git("rev-parse", "HEAD^{tree}")
    scene.commit({"a.py": CODE.replace("1", "2"), "src/b.py": "changed\n"})
    huge, names, imports = 10**18, (("", ""), ("." * 999, "x")), (("src", tree),)
    odd = [
        evolve(good, lines=(huge, huge + 1)),
        evolve(good, lines=(1, huge), symbol=None),
        evolve(good, lines=(huge, huge), fingerprint=None),
        evolve(good, blob=tree, commit=good.blob),
        evolve(good, blob="0" * 64, commit="f" * 64),
        evolve(good, symbol="(.*"),
        evolve(good, symbol="."),
        evolve(good, type="folder"),
        evolve(good, path="src"),
        evolve(good, path="a.py/below"),
        evolve(good, path="--output=x"),
        evolve(good, path=":(top)*"),
        evolve(good, path="n" * 4000),
        evolve(good, fingerprint=evolve(marks, offset=huge, copies=huge, depth=-huge)),
        evolve(good, fingerprint=evolve(marks, twins=("src", "nope"))),
        evolve(good, fingerprint=evolve(marks, code=None)),
        evolve(good, fingerprint=evolve(marks, code=CodeHashes("", "", "", names, names, imports))),
        evolve(good, symbol=None, fingerprint=evolve(marks, gap=-huge, between=-1, copies=2)),
        evolve(good, lines=None, fingerprint=Fingerprint("0" * 32)),
        evolve(folder, blob=good.blob),
        evolve(folder, type="file"),
    ]
    record = scene.store.record(stored(scene.store, *odd))
    assert len(record.changes) == len(odd)
    assert scene.store.check(base="HEAD~").total == 2
    assert len(scene.store.why("a.py:1").records) == 2
    with pytest.raises(DevtwinError, match="cannot be traced"):
        scene.store.revalidate(record.id)
    assert scene.clone.git("status", "--porcelain") == ""


def test_nothing_is_read_through_a_link_or_from_an_ignored_file(scene, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "key").write_text("SECRET\n")
    scene.commit({"file": "x\n", "dir/key": "x\n", ".env": "x\n", "pipe": "x\n"})
    record = scene.cite("file", "dir/key", ".env", "pipe", "dir")
    scene.commit({"file": None, "dir/key": None, ".env": None, ".gitignore": ".env\n"})
    root = scene.clone.path
    (root / "file").symlink_to(outside / "key")
    (root / "dir").rmdir()
    (root / "dir").symlink_to(outside)
    scene.edit({".env": "SECRET\n", "pipe": None})
    os.mkfifo(root / "pipe")
    shown = scene.store.record(record.id)
    missing, unbound = "source-missing", "unbound-source"
    assert [s.freshness for s in shown.sources] == [missing, missing, unbound, missing, missing]
    assert "SECRET" not in str(plain(shown))


def test_a_source_in_another_projects_folder_is_unbound_and_never_shown(plain_repo):
    plain_repo.write("web/app.js", "app\n")
    plain_repo.write("api/key.py", "SECRET = 1\n")
    plain_repo.commit()
    for folder in ("web", "api"):
        plain_repo.run("project", "onboard", "--scope", "team", "--repo", folder)
    theirs = (plain_repo / "api").store().add_record("Key", kind="fact", sources=["key.py"])
    web = (plain_repo / "web").store()
    record_id = stored(web, evolve(theirs.sources[0], freshness=None))
    for change in (lambda: plain_repo.write("api/key.py", "SECRET = 2\n"), plain_repo.commit):
        change()
        assert (web.record(record_id).freshness, web.record(record_id).changes) == (
            "unbound-source",
            (),
        )
    (plain_repo.path / "api/key.py").unlink()
    assert "SECRET" not in str(plain(web.record(record_id)))


def test_a_stored_blob_id_cannot_bring_another_file_into_a_diff(scene):
    scene.commit({"a.py": CODE, "old.txt": "SECRET\n"})
    blob = scene.clone.git("rev-parse", "HEAD:old.txt")
    source = Source("file", "a.py", blob=blob, fingerprint=Fingerprint("0" * 32))
    assert [change.diff for change in scene.store.record(stored(scene.store, source)).changes] == [
        None
    ]


# Work that grew with the square of any of these would take minutes.
@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a.js#f", "function f(a){return a}" + ";f (x)" * 40_000 + "\n"),
        ("a.js:1", "x=" + "{a:" * 20_000 + "1" + "}" * 20_000 + "\n"),
        ("a.py#f", "def f():\n    pass\n" + "'\\" * 50_000 + '\n"""' + '"" ' * 50_000 + "\n"),
        ("a.txt:1-50000", "same\n" * 100_000),
        ("a.csv", "".join(f"{n % 97},{n % 89}\n" for n in range(60_000))),
        ("a.md#Top", "# Top\n" + "`" * 50_000 + "x`\n" + "## Part\n" * 5_000),
    ],
    ids=["minified", "nested", "unclosed", "repeated", "table", "headings"],
)
def test_generated_files_are_cited_explained_and_revalidated(scene, source, text):
    path = source.replace("#", ":").partition(":")[0]
    scene.edit({path: text})
    scene.clone.git("add", "-A")
    record = scene.cite(source)
    scene.edit({path: text.replace("a", "b").replace("1", "7").replace("Part", "Bit")})
    (change,) = scene.store.record(record.id).changes
    assert len(change.diff or "") < 200_000
    assert scene.store.revalidate(record.id).freshness == "current"


def test_a_file_too_large_to_parse_is_cited_by_lines(scene):
    scene.edit({"a.py": CODE + "#" * 2**21})
    with pytest.raises(DevtwinError, match=r"only in files of up to 2 MiB .* cite lines instead"):
        scene.cite("a.py#one")
    assert scene.cite("a.py:1-2").freshness == "current"


def test_a_few_lines_of_a_large_file_cost_a_small_multiple_of_its_size(scene):
    text = "".join(f"line {n}\n" for n in range(400_000))
    scene.commit({"big.txt": text})
    record = scene.cite("big.txt:200000-200010")
    scene.edit({"big.txt": "x\n" + text})
    tracemalloc.start()
    label = scene.label(record)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (label, peak < 4 * len(text)) == ("current at big.txt:200001-200011", True)


def test_hashes_from_another_version_of_a_grammar_give_the_same_label(scene):
    scene.commit({"a.py": CODE})
    (source,) = scene.cite("a.py#one").sources
    marks = source.fingerprint
    theirs = evolve(marks, code=evolve(marks.code, tokens="0" * 16 + marks.code.tokens[16:]))
    with_blob = stored(scene.store, evolve(source, freshness=None, fingerprint=theirs))
    without = stored(scene.store, evolve(source, freshness=None, fingerprint=theirs, blob="0" * 40))
    scene.commit({"a.py": CODE + "more = 1\n"})
    assert scene.store.record(without).freshness == "current"
    scene.commit({"a.py": CODE.replace("1", "(1)")})
    assert scene.store.record(with_blob).freshness == "current"
    scene.commit({"a.py": CODE.replace("1", "2")})
    assert {scene.store.record(each).freshness for each in (with_blob, without)} == {
        "needs-revalidation"
    }

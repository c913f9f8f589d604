import json
from functools import lru_cache

import pytest

from devtwin.evidence.syntax import symbols
from devtwin.model.ids import short

CODE = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"


def titles(checked):
    return sorted(record.title for record in checked.items)


def test_check_lists_stale_records_and_fails_until_they_are_revalidated(scene):
    scene.commit({"a.py": CODE})
    record = scene.cite("a.py#one", "a.py#two")
    scene.cite("a.py", status="proposed")
    scene.cite("a.py", branch="other")
    scene.edit({"a.py": CODE.replace("1", "-1")})
    assert scene.clone.run("check", status=1) == (
        f"{short(record.id)} [fact, observed, needs-revalidation] About a.py#one and a.py#two\n"
        "  a.py#one (needs-revalidation)\n\n"
        "1 of 2 records went stale. See why: devtwin record show ID\n"
    )
    scene.store.revalidate(record.id)
    assert scene.clone.run("check") == "No record went stale (2 checked).\n"


def test_base_blames_a_branch_only_for_what_it_made_stale(scene):
    scene.commit({"a.py": CODE, "b.py": "b\n"})
    for source in ("a.py#one", "a.py#two", "b.py"):
        scene.cite(source)
    scene.commit({"a.py": CODE.replace("1", "-1")})
    scene.clone.git("checkout", "-qb", "topic")
    scene.commit({"a.py": CODE.replace("1", "-11").replace("2", "-2")})
    scene.edit({"new.py": "draft\n"})
    scene.cite("new.py")
    scene.commit({"new.py": "final\n"})
    scene.clone.git("checkout", "-q", "main")
    scene.commit({"b.py": "changed on main\n", "main.py": "only on main\n"})
    scene.cite("main.py")
    scene.clone.git("checkout", "-q", "topic")
    assert titles(scene.store.check(base="main")) == ["About a.py#two", "About new.py"]
    # The record about main.py waits for code that the branch lacks.
    assert scene.store.check().total == 3


def test_base_head_is_what_the_next_commit_would_make_stale(scene):
    scene.commit({"a.py": CODE})
    scene.cite("a.py#one")
    scene.cite("a.py#two")
    scene.commit({"a.py": CODE.replace("1", "-1")})
    scene.edit({"a.py": CODE.replace("1", "-1").replace("2", "-2")})
    assert titles(scene.store.check(base="HEAD")) == ["About a.py#two"]


def test_an_annotation_points_at_todays_lines_and_stored_text_stays_text(scene):
    scene.commit({"a,b.py": CODE})
    record = scene.store.add_record("100% ::stop-commands::x", kind="fact", sources=["a,b.py#two"])
    scene.commit({"a,b.py": "# one\n# two\n" + CODE.replace("2", "-2")})
    ref = short(record.id)
    assert scene.clone.run("check", "--format", "github", status=1) == (
        f"::error file=a%2Cb.py,line=7,endLine=8,title=Stale record {ref}::100%25 "
        f"::stop-commands::x (a,b.py#two: needs-revalidation). See why: devtwin record show {ref}\n"
    )


def test_a_base_with_no_shared_commit_says_to_fetch_more(scene):
    scene.clone.git("checkout", "-q", "--orphan", "island")
    scene.commit(message="alone")
    error = scene.clone.error("check", "--base", "main")
    assert error["details"]["remedy"] == "git fetch --unshallow"


def test_damaged_remembered_verdicts_change_no_answer(scene):
    scene.commit({"a.py": CODE})
    scene.cite("a.py#one")
    scene.commit({"a.py": CODE.replace("1", "-1")})
    assert scene.store.check().total == 1
    (memo,) = (scene.clone.path / ".git/devtwin/freshness").iterdir()
    memo.write_text(memo.read_text().replace("needs-revalidation", "current".ljust(18)))
    assert scene.store.check().total == 1


@pytest.mark.parametrize(
    "read",
    [
        lambda store: store.check(),
        lambda store: store.my_brief(),
        lambda store: store.list_records(freshness="stale"),
    ],
    ids=["check", "brief", "list"],
)
def test_files_are_not_parsed_again_for_each_record_when_few_stay_parsed(scene, monkeypatch, read):
    files = {f"m{number}.py": f"{CODE}\nX = {number}\n" for number in range(20)}
    scene.commit(files)
    lines = (
        {"command": "record add", "title": name, "kind": "fact", "source": [f"{path}#{name}"]}
        for name in ("one", "two")
        for path in files
    )
    scene.store.batch("\n".join(map(json.dumps, lines)))
    scene.commit({path: f"\n{text}" for path, text in files.items()})
    monkeypatch.setattr(symbols, "parsed", parsed := lru_cache(2)(symbols.parsed.__wrapped__))
    read(scene.store)
    # A brief checks the twelve records that it shows before it counts the rest.
    assert len(files) <= parsed.cache_info().misses <= len(files) + 12

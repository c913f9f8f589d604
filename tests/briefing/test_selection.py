import random

from devtwin import MemoryLog, Store, brief
from devtwin.render.digest import digest_text
from devtwin.store.state import State


def test_no_kind_crowds_out_the_others_nor_new_commands_the_build(repo):
    store = repo.store()
    (build,) = (r.id for r in store.list_records(kind="command", limit=1).items)
    with store.write():
        for kind in ("constraint", "decision", "command") * 15:
            store.add_record(f"A {kind}", kind=kind)
        store.add_record("A fact", kind="fact")
    digest = store.my_brief()
    assert {r.kind for r in digest.context.records} == {"brief", "constraint"}
    assert {r.kind for r in digest.shown} >= {"brief", "constraint", "decision", "command", "fact"}
    assert (len(digest.shown), build in [record.id for record in digest.shown]) == (12, True)


def test_long_records_all_get_a_place_each_with_its_telling_passage():
    store, filler = Store(MemoryLog(), identity="ana"), "Some words about nothing. " * 500
    for number in range(5):
        body = f"{filler}The gateway drops upload {number} after a minute. {filler}"
        store.add_record(f"Decision {number}", kind="decision", body=body)
    digest = store.my_brief(about="gateway upload timeouts")
    text = digest_text(digest, store.clock()).text
    assert digest.context.records == []
    assert [f"The gateway drops upload {n}" in text for n in range(5)] == [True] * 5
    assert "unchecked: it cites no file" in text


def test_stale_records_are_all_counted_and_take_half_of_the_places(repo):
    store = repo.store()
    with store.write():
        for number in range(14):
            store.add_record(f"Rule {number}", kind="constraint", sources=["src/search.py"])
            store.add_record(f"Fact {number}", kind="fact")
    repo.write("src/search.py", "changed\n")
    digest = store.my_brief()
    assert [record.freshness for record in digest.shown].count("needs-revalidation") == 6
    assert (digest.totals["stale"], digest.totals["unchecked"]) == (14, 14)
    assert (
        "14 are stale (devtwin review), and 14 unchecked" in digest_text(digest, store.clock()).text
    )


def test_the_kept_count_is_what_check_finds_after_any_edit_commit_or_checkout(repo):
    chance, store = random.Random(7), repo.store()
    versions = {
        "limits.py": ["LIMIT = 3\n", "LIMIT = 4\n", ""],
        "a.py": [
            f"from limits import LIMIT\n\n\ndef f():\n    return {e}\n" for e in ("LIMIT", "0")
        ],
        "pkg/b.py": ["def g():\n    return 1\n", "", "def g():\n    return 2\n"],
        "pkg/c.py": ["", "def g():\n    return 1\n"],
    }
    for name, (first, *_) in versions.items():
        repo.write(name, first)
    commits, counts = [repo.commit()], set()
    for source in ("a.py#f", "pkg/b.py#g", "pkg", "limits.py"):
        store.add_record(source, kind="fact", sources=[source])
    for _ in range(40):
        if (step := chance.random()) < 0.6:
            name = chance.choice(sorted(versions))
            repo.write(name, chance.choice(versions[name]))
        elif step < 0.85:
            commits.append(repo.commit())
        else:
            repo.git("reset", "-q", "--hard", chance.choice(commits))
        counts.add(count := store.my_brief().totals["stale"])
        assert count == store.check().total
    assert len(counts) > 3


def test_a_brief_from_what_was_kept_is_the_brief_from_nothing(repo, monkeypatch):
    def briefed():
        digest = brief(repo.store())
        return digest.context, digest.shown, digest.totals

    def on_a_branch():
        repo.git("checkout", "-qb", "work")
        repo.write("src/search.py", "def find():\n    return 1\n")
        repo.commit()
        repo.store().supersede("New", targets=[first.id], sources=["src/search.py"])
        repo.store().add_record("Only there", kind="fact", branch="work")

    first = repo.store().add_record("Old", kind="unknown", sources=["src/search.py"])
    seen = [briefed()]
    for step in (
        lambda: repo.store().dispute(first.id, note="No"),
        on_a_branch,
        lambda: repo.git("checkout", "-q", "main"),
        lambda: (repo.git("merge", "-q", "work"), repo.store().create("This logs the merge")),
    ):
        step()
        seen.append(briefed())
        for name in ("catalogue", "stale"):
            (repo.path / ".git" / "devtwin" / f"{name}.jsonl").unlink()
        assert seen[-2] != seen[-1] == briefed()
    repo.store().create("A write to no record")
    monkeypatch.setattr(State, "live_records", None)
    assert briefed()[:2] == seen[-1][:2]

"""Real entries, mangled at random: reading, briefing and writing afterwards never crash."""

import json
import re
from functools import cache

import attrs
from hypothesis import given, settings
from hypothesis import strategies as st

from devtwin import MemoryLog, Store, brief
from devtwin.model.plain import plain
from devtwin.model.source import Fingerprint
from devtwin.render.digest import digest_text
from devtwin.store import layout
from tests.sync.scenes import LOG, entry, named, plant, record

TASKS = [f"tsk_{n:024x}" for n in (1, 2)]
RECORDS = [f"rec_{n:024x}" for n in (1, 2)]
STAMP = "2027-01-01T00:00:00.000000Z"
SOURCE = {"type": "file", "path": "a.py", "lines": [1, 2], "symbol": "f", "blob": "0" * 40}
MARKS = {"digest": "0" * 32, "anchor": 1, "offset": 0, "shape": "indent", "twins": ["b.py"]}
CONTENT = {
    "kind": "fact",
    "title": "a fact",
    "body": "text",
    "sources": [{**SOURCE, "fingerprint": MARKS}, {"type": "url", "ref": "x"}],
    "applicability": {"level": "branch", "branch": "main"},
    "supersedes": RECORDS[:1],
}
BOUND = entry({"type": "project.bind", "id": "default", "scope": "team"}, clock=1)
ODD = [
    *TASKS,
    *RECORDS,
    *["", " ", "\ud800", "\0", "\x1b[2J", "../..", "٣", "9" * 200, "done", "default", "import x"],
    *["0001-01-01T00:00:00.000000Z", "9999-12-31T23:59:59.999999Z", "kind:question"],
    *[0, -1, 2**53 - 1, 2**64, 10**400, 1.5, float("nan"), True, None],
]
values = st.recursive(
    st.sampled_from(ODD) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@cache
def every_event(record_hash):
    one, two = TASKS
    task = {"project": "default", "title": "t", "body": "b", "status": "ready", "assignee": "a"}
    added = {"project": "default", "hash": record_hash, "status": "observed", "origin": "o"}
    events = [
        ("task.create", one, {**task, "num": 1, "tags": ["x"], "aliases": ["a-1"], "at": STAMP}),
        ("task.create", two, {**task, "num": 2, "parent": one, "updatedAt": STAMP, "by": "b"}),
        ("task.edit", one, {**task, "priority": "low", "addBlockers": [two], "removeTags": ["x"]}),
        ("task.comment", one, {"comment": "com_" + "0" * 24, "text": "t", "answer": True}),
        ("task.claim", two, {"takes": ["a"], "synced": True}),
        ("task.release", two, {"claimants": ["a"]}),
        *(("record.add", each, added) for each in RECORDS),
        ("record.status", RECORDS[1], {"status": "disputed", "note": "n"}),
        ("record.supersede", RECORDS[0], {"successor": RECORDS[1]}),
        ("record.revalidate", RECORDS[1], {"hash": record_hash}),
        ("record.retire", RECORDS[0], {"note": "n"}),
        ("project.bind", "team.x", {"scope": "team", "path": "sub", "docs": ["d.md"]}),
    ]
    return [{"type": kind, "id": item, **fields} for kind, item, fields in events]


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def mangled(draw, original):
    data = json.loads(json.dumps(original))
    for _ in range(draw(st.integers(0, 3))):
        found = list(places(data))
        holder, key = found[draw(st.integers(0, len(found) - 1))]
        if draw(st.integers(0, 5)):
            holder[key] = draw(st.sampled_from(ODD) | values)
        else:
            del holder[key]
    return data


@st.composite
def logs(draw):
    files, added = record(mangled(draw, CONTENT))
    whole = {"clock": 5, "actor": "eve", "time": STAMP, "via": "v"}
    whole = mangled(draw, {**whole, "events": every_event(added["hash"])})
    # devtwin's own layout is read in another way than any other.
    data = json.dumps(whole, separators=draw(st.sampled_from([(",", ":"), None]))).encode() + b"\n"
    if not draw(st.integers(0, 7)):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0, 9)) :]
    return files | named(data, 5) | {layout.FORMAT_PATH: layout.FORMAT_FILE}


@settings(max_examples=200)
@given(logs())
def test_no_entry_stops_a_reader_or_a_later_writer(files):
    store = Store(MemoryLog(), identity="ana", scope="team")
    store.log.append({}, BOUND, "onboarded")
    cursor = brief(store).cursor
    store.log.append(store.log.tips(), files, "fetched")
    store.sync()
    json.dumps(plain(digest := brief(store, since=cursor)))
    assert "\x1b" not in digest_text(digest, store.clock()).text
    for card in store.state.open_tasks:
        if card.project == "default":
            assert store.claim(card.id, take=True).assignee == "ana"
    for card in store.state.live_records:
        if card.project == "default":
            assert store.retire(card.id).retired
    assert store.task(store.create("mine").id).title == "mine"
    assert (
        store.state.checkpoint.contents()
        == store.board.fold_from_nothing(store.state.tips).contents()
    )


def test_no_value_in_a_fetched_source_stops_the_check_of_freshness(repo):
    store, files, events = repo.store(), {}, []
    name = re.search(r"def (\w+)", repo.read("src/export.py"))[1]
    for typed in ("src/export.py:2-3", f"src/export.py#{name}", "src/search.py", "docs"):
        digest = store.add_record("real", kind="fact", sources=[typed]).record_hash[7:]
        content = json.loads(repo.git("show", f"{LOG}:{layout.record_path(digest)}"))
        (source,) = content["sources"]
        marks = attrs.asdict(Fingerprint(**source["fingerprint"]))
        source["fingerprint"] = json.loads(json.dumps(marks))
        for holder, key in list(places(source)):
            real = holder[key]
            for holder[key] in ["", "(", "indent", "heading", "src", "f" * 40, -1, 0, 10**30, None]:
                blob, added = record(content, len(events))
                files |= blob
                events.append(added)
            holder[key] = real
    plant(repo, files | entry(*events))
    repo.write("src/export.py", "# moved\n" + repo.read("src/export.py").replace("def ", "def x"))
    repo.git("mv", "src/search.py", "src/find.py")
    repo.write("docs/new.md", "more")
    store = repo.store()
    listed = store.list_records(limit=0).items
    assert {each.freshness for each in listed} >= {"current", "needs-revalidation"}
    assert [store.record(each.id).freshness for each in listed] == [e.freshness for e in listed]
    for command in (["brief"], ["check"], ["why", "src/export.py"]):
        assert repo.run(*command, status=None)

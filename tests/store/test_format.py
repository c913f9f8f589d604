"""docs/format.md is complete, and enough to read a board without devtwin."""

import hashlib
import json
import re
import sys
from zlib import crc32

import attrs
import pytest

from devtwin.model import codec, limits, vocabulary
from devtwin.model.basis import Basis, Edit
from devtwin.model.events import EVENT_TYPES, Event, RecordContent
from devtwin.model.plain import camel
from devtwin.model.source import CodeHashes, Fingerprint, Source
from devtwin.store.reader import EntryHead
from tests.support.world import ROOT
from tests.sync.scenes import LOG

PAGE = (ROOT / "docs/format.md").read_text()


def code(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", PAGE)[1]


def test_the_pages_own_program_reads_a_merged_board_with_git_alone(team, pair):
    ana, ben = pair
    task = team.shared_task("port the tests")
    old = ana.store().add_record("use tabs", kind="decision")
    ana.store().supersede("use spaces", targets=[old.id])
    ana.store().close(task.id)
    ben.store().edit(task.id, title="port all tests")
    ben.store().create("später")
    team.sync_all()
    printed = ben.call(sys.executable, "-I", "-S", "-c", code("python")).stdout.splitlines()
    assert printed[:2] == ["1 done port all tests", "2 ready später"]
    assert sorted(printed[2:]) == sorted(each.title for each in ben.store().list_records().items)


def test_paths_and_fingerprints_are_computed_as_described(repo):
    repo.write("notes/a.txt", b"\xef\xbb\xbfone\r\nthe longest\r\nthree\r\n")
    repo.commit()
    repo.store().add_record("cited", kind="fact", sources=["notes/a.txt:1-2", "notes"])
    entry, content = repo.git("diff", "--name-only", LOG + "~", LOG).split()

    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()

    stored = [repo.call("git", "show", f"{LOG}:{path}").stdout for path in (entry, content)]
    assert entry == f"log/000000/00/0000000002-{digest(stored[0])[:32]}.json"
    assert content == f"records/{digest(stored[1])[:2]}/{digest(stored[1])}.json"
    span, folder = (source["fingerprint"] for source in json.loads(stored[1])["sources"])
    assert span["digest"] == digest("one\nthe longest")[:32]
    assert (span["anchor"], span["offset"]) == (crc32(b"the longest"), 1)
    assert folder["digest"] == digest("a.txt\0one\nthe longest\nthree\n")[:32]


@pytest.mark.parametrize("name", EVENT_TYPES)
def test_each_event_is_listed_with_exactly_its_fields(name):
    row = re.search(rf"(?m)^\| `{name}` \|(.*)\|(.*)\| .+ \|$", PAGE)
    listed = [set(re.findall(r"(?<!\()`(\w+)`", cell)) for cell in row.groups()]
    own = [f for f in attrs.fields(EVENT_TYPES[name]) if f.name not in attrs.fields_dict(Event)]
    required = {camel(field.name) for field in own if field.default is attrs.NOTHING}
    assert listed == [required, {camel(field.name) for field in own} - required]


def test_every_other_stored_field_and_word_is_described():
    kinds = (Basis, Edit, EntryHead, Event, RecordContent, Source, Fingerprint, CodeHashes)
    names = {field.name for kind in kinds for field in attrs.fields(kind)}
    words = {camel(name) for name in names - {"freshness", "moved_to", "remarks"}}
    words.update(vocabulary.Kind, vocabulary.Priority)
    words.update(vocabulary.TaskStatus, vocabulary.RecordStatus)
    assert {word for word in words if f"`{word}`" not in PAGE} == set()


def test_the_sample_entry_is_valid():
    sample = json.loads(code("json"))
    assert codec.decode_stored(sample, EntryHead).clock == 7
    assert codec.decode_event(sample["events"][0]).priority == "high"


def test_every_limit_is_published():
    table = (ROOT / "docs/reliability.md").read_text().partition("## Limits")[2]
    for limit in (value for name, value in vars(limits).items() if name.isupper()):
        spellings = (f" {limit:,} ", f" {limit / 2**10:g} KiB", f" {limit / 2**20:g} MiB")
        assert any(spelling in table for spelling in spellings), limit

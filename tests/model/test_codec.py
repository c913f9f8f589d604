"""Nothing is coerced on the way in, and nothing is lost on the way out."""

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtwin.model import codec
from devtwin.model.convert import converter
from devtwin.model.errors import DevtwinError
from devtwin.model.events import EVENT_TYPES, Event, RecordContent, TaskCreate
from devtwin.model.plain import camel
from devtwin.model.strict import structure
from devtwin.model.text import clip, inline, quoted
from devtwin.store.reader import EntryHead

CREATE = {"type": "task.create", "id": "tsk_" + "a" * 24, "num": 1, "project": "p", "title": "t"}


@pytest.mark.parametrize(
    "wrong",
    [{"title": None}, {"num": "1"}, {"num": True}, {"num": 1.0}, {"tags": "abc"}, {"tags": [1]}],
)
def test_a_value_of_another_type_is_refused(wrong):
    with pytest.raises(DevtwinError, match="expected"):
        codec.decode_event(CREATE | wrong)


@pytest.mark.parametrize("wrong", [{"id": "../x"}, {"num": 0}, {"ties": ["../x"]}, {"at": "now"}])
def test_the_quick_decoder_applies_the_rules_for_values(wrong):
    assert codec.decode_if_as_written(CREATE, TaskCreate)
    assert codec.decode_if_as_written(CREATE | wrong, TaskCreate) is None


def test_a_field_from_a_later_version_is_passed_over_in_stored_data():
    assert codec.decode_event(CREATE | {"colour": "red"}) == codec.decode_event(CREATE)


@given(body=st.text(), tags=st.lists(st.text(max_size=20)))
def test_an_event_survives_the_round_trip(body, tags):
    event = TaskCreate(id=CREATE["id"], num=1, project="p", title="t", body=body, tags=tuple(tags))
    data = codec.parse(codec.serialise(codec.encode(event)))
    assert codec.decode_event(data) == converter(Event).load(data) == event


@pytest.mark.parametrize("wrong", [{"assignee": ["ana"]}, {"tags": ["a"]}, {"num": True}])
def test_what_no_other_clone_would_read_is_not_encoded(wrong):
    fields = {"id": CREATE["id"], "num": 1, "project": "p", "title": "t"}
    with pytest.raises(DevtwinError, match="is not a"):
        codec.encode(TaskCreate(**fields | wrong))


@given(st.text(st.characters(max_codepoint=0x2100)), st.integers(3, 40))
def test_stored_text_never_starts_a_line_or_outgrows_its_room(text, size):
    assert len(inline(text).splitlines()) <= 1
    assert all(line.startswith("  >") for line in quoted(text).splitlines())
    assert "\x1b" not in quoted(text) + inline(text)
    assert len(clip(text, size).encode(errors="replace")) <= size


ODD = [
    None,
    0,
    1,
    True,
    False,
    1.0,
    "",
    "a",
    "high",
    [],
    [1],
    [1, 2, 3],
    ["a"],
    [[1]],
    {},
    {"a": 1},
]


def mutations(data):
    """The data with one value, at any depth, replaced by an odd one or left out."""
    yield from ODD
    if isinstance(data, dict):
        for key, value in data.items():
            yield {other: data[other] for other in data if other != key}
            yield from (data | {key: each} for each in mutations(value))
    elif isinstance(data, list) and data:
        yield from ([each, *data[1:]] for each in mutations(data[0]))


def test_the_quick_decoder_takes_nothing_that_the_strict_one_would_read_otherwise(repo):
    store = repo.store()
    repo.replace("src/search.py", "def search", "# Pages.\ndef search")
    store.add_record("Paged", kind="fact", sources=["src/search.py#search", "src/search.py:1-3"])
    store.claim(store.create("Page it", tags=["api"], priority="high").id)
    samples = []
    for path in repo.git("ls-tree", "-r", "--name-only", "refs/devtwin/log").split():
        data = codec.parse(repo.git("show", f"refs/devtwin/log:{path}"))
        if path.startswith("records/"):
            samples.append((data, RecordContent))
        elif path.startswith("log/"):
            samples.append((data | {"events": []}, EntryHead))
            samples += ((event, EVENT_TYPES[event["type"]]) for event in data["events"])
    assert all(codec.decode_if_as_written(*sample) for sample in samples)
    for data, kind in samples:
        unset = {camel(field.name): None for field in attrs.fields(kind)}.keys() - data.keys()
        for odd in [*mutations(data), *(data | {key: each} for key in unset for each in ODD)]:
            if (quick := codec.decode_if_as_written(odd, kind)) is not None:
                assert repr(quick) == repr(structure(odd, kind, typed=False))

"""Nothing is coerced on the way in, and nothing is lost on the way out."""

from typing import get_args, get_origin

import pytest
from attrs import evolve, fields, has
from hypothesis import given
from hypothesis import strategies as st

from devtwin.model import codec, limits
from devtwin.model.basis import Basis
from devtwin.model.convert import loader
from devtwin.model.errors import DevtwinError
from devtwin.model.events import EVENT_TYPES, Event, LoggedEvent, RecordContent, TaskCreate
from devtwin.model.plain import camel
from devtwin.model.text import clip, inline, quoted
from devtwin.store.board import Board
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.fold import Fold
from devtwin.store.memory_log import MemoryLog
from devtwin.store.reader import EntryHead
from devtwin.store.state import State

CREATE = {"type": "task.create", "id": "tsk_" + "a" * 24, "num": 1, "project": "p", "title": "t"}
TIME = "2027-01-31T09:30:00.000000Z"


@pytest.mark.parametrize(
    "wrong",
    [{"title": None}, {"num": "1"}, {"num": True}, {"num": 1.0}, {"tags": "abc"}, {"tags": [1]}],
)
def test_a_value_of_another_type_is_refused(wrong):
    with pytest.raises(DevtwinError, match="expected"):
        codec.decode_event(CREATE | wrong)


@pytest.mark.parametrize("wrong", [{"id": "../x"}, {"num": 0}, {"ties": ["../x"]}, {"at": "now"}])
def test_the_rules_for_values_hold_for_stored_data(wrong):
    with pytest.raises(DevtwinError, match="is not a"):
        codec.decode_event(CREATE | wrong)


def test_a_field_from_a_later_version_is_passed_over_in_stored_data():
    assert codec.decode_event(CREATE | {"colour": "red"}) == codec.decode_event(CREATE)


@given(body=st.text(), tags=st.lists(st.text(max_size=20)))
def test_an_event_survives_the_round_trip(body, tags):
    event = TaskCreate(id=CREATE["id"], num=1, project="p", title="t", body=body, tags=tuple(tags))
    data = codec.parse(codec.serialise(event))
    assert codec.decode_event(data) == loader(Event)(data) == event


@pytest.mark.parametrize("wrong", [{"assignee": ["ana"]}, {"tags": "ab"}, {"num": True}])
def test_what_no_other_clone_would_read_is_not_written(wrong):
    event = TaskCreate(**{"id": CREATE["id"], "num": 1, "project": "p", "title": "t"} | wrong)
    with Board(MemoryLog()).write("ana", TIME) as draft, pytest.raises(DevtwinError, match="expec"):
        draft.add(event)


def test_a_word_passed_as_plain_text_is_folded_as_the_word():
    board = Board(MemoryLog())
    with board.write("ana", TIME) as draft:
        draft.add(TaskCreate(id=CREATE["id"], num=1, project="p", title="t", status="done"))
    assert (board.state.open_tasks, len(board.state.closed_tasks)) == ([], 1)


OTHER = "tsk_" + "b" * 24
OPTIONAL = {
    "status": st.sampled_from(["backlog", "in-progress", "review", "done"]),
    "tags": st.lists(st.sampled_from("ab"), max_size=3),
    "blockedBy": st.lists(st.just(OTHER), max_size=2),
    "assignee": st.sampled_from(["", "ben"]),
    "parent": st.sampled_from(["", OTHER]),
    "due": st.sampled_from(["", "2027-02-01"]),
    "aliases": st.lists(st.sampled_from(["7", "BD-1"]), max_size=2),
    "by": st.just("cat"),
    **dict.fromkeys(["at", "updatedAt"], st.sampled_from([TIME, "2026" + TIME[4:]])),
}


@given(st.fixed_dictionaries({}, optional=OPTIONAL))
def test_a_task_that_was_only_created_is_stored_as_the_whole_fold_would(more):
    logged = LoggedEvent(1, "", 0, "ana", TIME, None, codec.decode_event(CREATE | more))
    quick, whole = Checkpoint(), Checkpoint()
    Fold(State(quick), None).apply([logged])
    Fold(State(whole), None).apply([logged, logged])
    assert quick.contents() == whole.contents()


@given(st.text(st.characters(max_codepoint=0x2100)), st.integers(3, 40))
def test_stored_text_never_starts_a_line_or_outgrows_its_room(text, size):
    assert len(inline(text).splitlines()) <= 1
    assert all(line.startswith("  >") for line in quoted(text).splitlines())
    assert "\x1b" not in quoted(text) + inline(text)
    assert len(clip(text, size).encode(errors="replace")) <= size


ODD = [None, 0, 1, True, 1.0, "", "a", "high", [], [1], [1, 2, 3], ["a"], [[1]], {}, {"a": 1}]


def has_type(value, kind):
    """Also runs each model's constructor, which refuses what breaks its rules."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is tuple:
        is_sized = type(value) is tuple and (arguments[1] is ... or len(value) == 2)
        return is_sized and all(has_type(each, arguments[0]) for each in value)
    if origin:
        return value is None or has_type(value, arguments[0])
    if has(kind) and type(value) is kind:
        values = [(getattr(value, field.name), field.type) for field in fields(kind)]
        return all(has_type(*each) for each in values) and evolve(value) == value
    return type(value) is kind


def mutations(data):
    """The data with one value, at any depth, replaced by an odd one or left out."""
    yield from ODD
    if isinstance(data, dict):
        for key, value in data.items():
            yield {other: data[other] for other in data if other != key}
            yield from (data | {key: each} for each in mutations(value))
    elif isinstance(data, list) and data:
        yield from ([each, *data[1:]] for each in mutations(data[0]))


def test_whatever_is_decoded_has_its_declared_types_and_obeys_its_rules(repo):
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
    for data, kind in samples:
        assert has_type(codec.decode_stored(data, kind), kind)
        unset = {camel(field.name) for field in fields(kind)} - data.keys()
        for odd in [*mutations(data), *(data | {key: each} for key in unset for each in ODD)]:
            try:
                model = codec.decode_stored(odd, kind)
            except DevtwinError:
                continue
            assert has_type(model, kind), odd


def test_a_branch_name_is_cut_when_it_is_written_and_refused_when_it_was_not():
    written = codec.encode(Basis(id="a", branch="b" * 5000, commit="0" * 40, time=1))
    assert codec.decode_stored(written, Basis).branch == "b" * limits.NAME_CHARACTERS
    with pytest.raises(DevtwinError):
        codec.decode_stored({**written, "branch": "b" * 5000}, Basis)

"""Nothing is coerced on the way in, and nothing is lost on the way out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devtwin.model import codec
from devtwin.model.convert import converter
from devtwin.model.errors import DevtwinError
from devtwin.model.events import Event, TaskCreate
from devtwin.model.text import clip, inline, quoted

CREATE = {"type": "task.create", "id": "tsk_" + "a" * 24, "num": 1, "project": "p", "title": "t"}


@pytest.mark.parametrize(
    "wrong",
    [{"title": None}, {"num": "1"}, {"num": True}, {"num": 1.0}, {"tags": "abc"}, {"tags": [1]}],
)
def test_a_value_of_another_type_is_refused(wrong):
    with pytest.raises(DevtwinError, match="expected"):
        codec.decode_event(CREATE | wrong)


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

"""--defer and --due."""

from datetime import datetime

import pytest

from devtwin import DevtwinError, MemoryLog, Store

WEDNESDAY = datetime(2027, 3, 31, 12).astimezone()


@pytest.fixture
def store():
    return Store(MemoryLog(), "ana", clock=lambda: WEDNESDAY)


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("2027-05-04", "2027-05-04"),
        ("2027/5/4", "2027-05-04"),
        ("2027-05-04T09:30", "2027-05-04"),
        ("4 May 2027", "2027-05-04"),
        ("May 4, 2027", "2027-05-04"),
        ("25.12.2027", "2027-12-25"),
        ("12/25/2027", "2027-12-25"),
        (" Tomorrow", "2027-04-01"),
        ("fri", "2027-04-02"),
        ("next monday", "2027-04-05"),
        ("+3d", "2027-04-03"),
        ("in 2 weeks", "2027-04-14"),
        ("+1m", "2027-04-30"),
    ],
)
def test_a_day_as_people_type_it(store, typed, day):
    task = store.create("t", defer=typed, due=typed)
    assert (task.defer, task.due) == (day, day)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("04/05/2027", "could be 2027-04-05 or 2027-05-04"),
        ("wednesday", "could be 2027-03-31 or 2027-04-07"),
        ("next friday", "could be 2027-04-02 or 2027-04-09"),
        ("2027-02-30", "is not a day"),
        ("4/5/27", "is not a day"),
        ("+9999y", "is not a day"),
        ("soon", "is not a day"),
    ],
)
def test_a_day_that_is_unclear_is_refused(store, typed, cause):
    with pytest.raises(DevtwinError, match=cause):
        store.create("t", due=typed)


def test_none_clears_one_day_and_leaves_the_other(store):
    store.create("t", defer="+1d", due="+2d")
    edited = store.edit(1, defer="None")
    assert (edited.defer, edited.due) == (None, "2027-04-02")

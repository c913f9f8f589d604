"""Classes that attrs finishes on first use behave as if it had done so at once."""

import importlib
import inspect
import pkgutil

import attrs
import pytest

import devtwin
from devtwin.model.values import define, frozen


def family():
    @frozen
    class Parent:
        name: str

    @frozen(kw_only=True)
    class Child(Parent):
        toys: tuple[str, ...] = attrs.field(default=(), converter=tuple)

    return Parent, Child


def test_the_first_instance_is_whole_though_its_base_was_never_used():
    parent, child = family()
    first = child("Ana", toys=["kite"])
    assert {first} == {attrs.evolve(child("Ana"), toys=["kite"])}
    assert first != parent("Ana")
    assert repr(first) == "Child(name='Ana', toys=('kite',))"
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        first.name = "Ben"


def test_the_fields_are_known_before_there_is_an_instance():
    assert [field.name for field in attrs.fields(family()[1])] == ["name", "toys"]


def test_a_plain_subclass_reaches_the_constructor_through_super():
    @define
    class Counter:
        count: int

    class FromOne(Counter):
        def __init__(self):
            super().__init__(1)

    counter = FromOne()
    counter.count += 1
    assert counter.count == 2


def test_every_class_can_be_finished_and_no_property_hides_a_field():
    found = pkgutil.walk_packages(devtwin.__path__, "devtwin.")
    modules = [importlib.import_module(each.name) for each in found]
    kinds = {kind for module in modules for kind in vars(module).values() if inspect.isclass(kind)}
    fields = [
        (kind, field.name) for kind in filter(attrs.has, kinds) for field in attrs.fields(kind)
    ]
    assert len(fields) > 100
    assert [each for each in fields if isinstance(getattr(*each, None), property)] == []

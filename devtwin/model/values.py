"""attrs' `frozen` and `define`, at a cost that a short command can bear.

attrs takes up to a millisecond to compile a class's methods, and a command uses few of the classes
that it imports. So only the constructor is compiled, and only when the class is first used. Slots
would need a new class by then, so there are none.
"""

from functools import partial
from operator import attrgetter
from threading import RLock
from typing import TYPE_CHECKING, Any

import attrs

__all__ = ["define", "frozen"]

# Finishing a class finishes its bases.
_finishing = RLock()


def _finish(kind: Any, *, frozen: bool = False, kw_only: bool = False, eq: bool = True) -> None:
    attrs.define(
        kind, frozen=frozen, kw_only=kw_only, slots=False, init=False, repr=False, eq=False
    )
    if eq:
        key = attrgetter("__class__", *(each.name for each in attrs.fields(kind) if each.eq))
        kind.__eq__ = lambda self, other: (
            key(self) == key(other) if type(self) is type(other) else NotImplemented
        )
        kind.__hash__ = (lambda self: hash(key(self))) if frozen else None
    kind.__repr__ = _repr
    # Last, so that no other thread makes an instance that cannot yet be compared.
    kind.__init__ = kind.__attrs_init__


def _repr(value: Any) -> str:
    names = (each.name for each in attrs.fields(type(value)) if each.repr)
    return f"{type(value).__name__}({', '.join(f'{n}={getattr(value, n)!r}' for n in names)})"


class _Unfinished:
    """Stands in for the constructor or the list of fields, one of which any use asks for first."""

    def __init__(self, kind: type, name: str, options: dict[str, bool]) -> None:
        self._kind, self._name, self._options = kind, name, options

    def __get__(self, instance: object, owner: type) -> Any:
        with _finishing:
            if vars(self._kind)[self._name] is self:
                _finish(self._kind, **self._options)
        found = vars(self._kind)[self._name]
        return found.__get__(instance, owner) if callable(found) else found


def _on_first_use(kind: Any = None, /, **options: bool) -> Any:
    if kind is None:
        return partial(_on_first_use, **options)
    for name in ("__init__", "__attrs_attrs__"):
        setattr(kind, name, _Unfinished(kind, name, options))
    return kind


if TYPE_CHECKING:
    from attrs import define, frozen
else:
    define, frozen = _on_first_use, partial(_on_first_use, frozen=True)

"""Keeps scopes apart when clones have bound one project id in several.

The id stays with the scope that bound it first. In each other scope it is read as `SCOPE.ID`.
"""

import re
from collections.abc import Mapping, Sequence
from typing import cast

from attrs import evolve

from devtwin.model import limits
from devtwin.model.events import LoggedEvent, ProjectBind
from devtwin.store.reader import Reading
from devtwin.store.state import State

#: A project's id to the scope and the person of each of its bindings, in the order of the log.
Clashes = Mapping[str, Sequence[Sequence[str]]]


def clashes_in(state: State, events: list[LoggedEvent]) -> dict[str, list[list[str]]]:
    """The bindings among those events of each id that is now bound in several scopes."""
    found: dict[str, dict[tuple[str, str], None]] = {}
    binds = (each for each in events if isinstance(each.event, ProjectBind))
    for logged in sorted(binds, key=lambda each: each.order):
        bind = cast(ProjectBind, logged.event)
        found.setdefault(bind.id, {})[bind.scope, _person(logged.actor)] = None
    return {
        project: list(map(list, pairs))
        for project, pairs in found.items()
        if len({scope for scope, _ in pairs} | {each.scope for each in state.folders[project]}) > 1
        or project in state.clashes
    }


def _person(actor: str) -> str:
    """What a person's address and their agents' names have in common."""
    return re.split("[+@]", actor)[0]


class Scopes:
    def __init__(self, clashes: Clashes) -> None:
        self._first = {project: pairs[0][0] for project, pairs in clashes.items()}
        self._bound = {(p, scope) for p, pairs in clashes.items() for scope, _ in pairs}
        self._of_person = {
            (p, person): scope for p, pairs in clashes.items() for scope, person in pairs[::-1]
        }

    def separated(self, reading: Reading) -> list[LoggedEvent]:
        if not self._first:
            return reading.events
        binds = (each.event for each in reading.events if isinstance(each.event, ProjectBind))
        bound_here = {bind.id: bind.scope for bind in binds}
        return [self._renamed(each, bound_here, reading.scope) for each in reading.events]

    def _renamed(
        self, logged: LoggedEvent, bound_here: Mapping[str, str], stated: str | None
    ) -> LoggedEvent:
        event = logged.event
        field = "id" if isinstance(event, ProjectBind) else "project"
        if (project := getattr(event, field, None)) not in self._first:
            return logged
        assert project
        # An entry of format 1 states no scope, and then who wrote it is the best sign.
        signs = (
            event.scope if isinstance(event, ProjectBind) else bound_here.get(project),
            stated or project.partition(".")[0],
            self._of_person.get((project, _person(logged.actor))),
        )
        scope = next((each for each in signs if (project, each) in self._bound), None)
        if scope in (None, self._first[project]):
            return logged
        name = f"{scope}.{project}"[: limits.NAME_CHARACTERS]
        return logged._replace(event=evolve(event, **{field: name}), text="")

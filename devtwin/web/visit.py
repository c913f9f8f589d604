"""One request: its session, and what its path, query and form say."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from starlette.requests import Request

from devtwin.model.errors import invalid
from devtwin.verbs import inbox
from devtwin.verbs.operations import OPERATIONS
from devtwin.verbs.session import Session
from devtwin.web.site import Site


class Visit:
    def __init__(self, session: Session, request: Request, form: Mapping[str, str]) -> None:
        self.session = session
        self.site: Site = request.scope["site"]
        self.path = request.scope["path"].removeprefix(request.scope["root_path"])
        self.query = {name: value for name, value in request.query_params.items() if value}
        #: The id of the card on the board that the person is working with, or nothing.
        self.card_in_hand = request.headers.get("devtwin-card", "")
        self.fields: dict[str, str] = {**self.query, **form, **request.path_params}

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def get(self, name: str) -> str | None:
        return self[name].strip() or None

    def number(self, name: str, what: str = "a whole number") -> int:
        typed = self.get(name) or "0"
        if not (typed.isdecimal() and len(typed) < 10):
            raise invalid(f"{typed[:20]!r} is not {what}")
        return int(typed)

    def offset(self, name: str = "offset") -> int:
        return self.number(name, "a place in a list")

    def arguments(self, operation: str) -> dict[str, Any]:
        """The fields that are named like its parameters. A list has one item on each line."""
        found: dict[str, Any] = {}
        for name, each in OPERATIONS[operation].parameters.items():
            if not (self.get(name) or each.required):
                continue
            if each.many:
                found[name] = list(filter(None, (s.strip(" \t,") for s in self[name].splitlines())))
            elif each.kind in (bool, int):
                found[name] = each.kind is bool or self.number(name)
            else:
                found[name] = self[name]
        return found

    def run(self, operation: str, **fixed: object) -> Any:
        return OPERATIONS[operation].verb(self.session, **self.arguments(operation) | fixed)

    def link(self, path: str | None = None, **changes: object) -> str:
        """This address with other parameters, from the first page unless they say otherwise."""
        query = {k: v for k, v in (self.query | {"offset": None} | changes).items() if v}
        search = f"?{urlencode(query, errors='replace')}" if query else ""
        return quote(path or self.path, errors="replace") + search

    @cached_property
    def change_token(self) -> str:
        return self.site.change_token.at(self.session.state.tips)

    @cached_property
    def waiting(self) -> inbox.Waiting:
        found = inbox.waiting(self.session)
        self.site.inbox_totals = {self._moment: found.total}
        return found

    @cached_property
    def inbox_total(self) -> int:
        """Every page shows it, so it costs a `git status` only after a change."""
        known = self.site.inbox_totals.get(self._moment)
        return self.waiting.total if known is None else known

    @cached_property
    def _moment(self) -> str:
        """A claim may lapse, or a deferred question come due, with no write."""
        return f"{self.change_token} {self.session.clock():%F %R}"

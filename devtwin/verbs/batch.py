"""Many writes as one: JSON Lines in, one commit out."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, get_args, get_origin

import attrs

from devtwin.importers.files import json_line, not_an_object
from devtwin.model import codec, ids
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.plain import camel
from devtwin.model.record import Record
from devtwin.model.task import Task
from devtwin.verbs.page import Page
from devtwin.verbs.records import recording, revalidation
from devtwin.verbs.records.viewing import labelled
from devtwin.verbs.session import Session
from devtwin.verbs.tasks import claims, editing, questions

_VERBS: dict[str, Callable[..., object]] = {
    "task add": editing.add_task,
    "task edit": editing.edit_task,
    "task comment": editing.comment,
    "task claim": claims.claim_step,
    "task release": claims.release_task,
    "task close": editing.close_task,
    "task reopen": editing.reopen_task,
    "ask": questions.ask,
    "answer": questions.answer_step,
    "record add": recording.add_record,
    "record supersede": recording.supersede,
    "record confirm": recording.confirm,
    "record dispute": recording.dispute,
    "record retire": recording.retire,
    "record revalidate": revalidation.revalidate,
}
# A line may spell a field as the command line's option does.
_SPELLINGS = {"tag": "tags", "source": "sources", "target": "targets"}


def batch(session: Session, text: str, *, dry_run: bool = False) -> Page[Task | Record]:
    """Run every line or none. Later lines see earlier ones. Returns each line's item."""
    item_ids = []
    with session.write(via="batch", dry_run=dry_run):
        for number, line in enumerate(text.split("\n"), 1):
            try:
                item_ids += [_run(session, json_line(line))] if line.strip() else []
            except DevtwinError as error:
                error.details["line"] = number
                raise error.at(f"line {number}") from None
        views = {item_id: _view(session, item_id) for item_id in set(item_ids)}
    return Page([views[item_id] for item_id in item_ids], len(item_ids))


def _view(session: Session, item_id: str) -> Task | Record:
    if item_id.startswith(ids.TASK):
        project_tasks = session.tasks()
        card = project_tasks.card(item_id)
        assert card
        return project_tasks.view(card)
    record = session.state.record(item_id)
    assert record
    return labelled(session, record)


def _run(session: Session, line: object) -> str:
    if not isinstance(line, dict):
        raise not_an_object(line)
    command = line.get("command")
    name = " ".join(command.lower().split()) if isinstance(command, str) else None
    if name not in _VERBS:
        raise invalid(f'its "command" must be one of: {", ".join(_VERBS)}')
    step, shape, spellings, naming_tasks = _signature(name)
    fields: dict[str, object] = {}
    for typed, value in line.items():
        key = spellings.get(typed.lower().replace("_", "").replace("-", "")) or str(typed)
        if key in fields:
            raise invalid(f"the field {key} is given twice")
        if key != "command" and value is not None:
            fields[key] = _as_text(value) if key in naming_tasks else value
    if isinstance(fields.get("expectHashes"), str):
        fields["expectHashes"] = [fields["expectHashes"]]
    _check_names(name, fields, shape)
    arguments = attrs.asdict(codec.decode_typed(fields, shape), recurse=False)
    return step(session, **arguments)


def _check_names(command: str, fields: dict[str, object], shape: type) -> None:
    needed = {camel(each.name): each.default is attrs.NOTHING for each in attrs.fields(shape)}
    if unknown := next((key for key in fields if key not in needed), None):
        raise invalid(f"{command} has no field {unknown[:40]!r}; it has {', '.join(needed)}")
    if missing := [key for key, is_needed in needed.items() if is_needed and key not in fields]:
        raise invalid(f"{command} needs the field {' and '.join(missing)}")


def _as_text(value: object) -> object:
    """A task's number may be a JSON number."""
    if isinstance(value, list):
        return [str(each) if type(each) is int else each for each in value]
    return str(value) if type(value) is int else value


@cache
def _signature(name: str) -> tuple[Callable[..., str], type, dict[str, str], set[str]]:
    """A line's fields are its step's parameters, so the two cannot drift apart."""
    step: Callable[..., Any] = inspect.unwrap(_VERBS[name])
    fields, naming_tasks = {}, set()
    for parameter in list(inspect.signature(step).parameters.values())[1:]:
        kind = parameter.annotation
        is_list = get_origin(kind) is Sequence
        if {str, int} <= set(get_args(get_args(kind)[0] if is_list else kind)):
            naming_tasks.add(camel(parameter.name))
            kind = str
        default = attrs.NOTHING if parameter.default is parameter.empty else parameter.default
        kind = tuple[str, ...] if is_list else kind
        fields[parameter.name] = attrs.field(type=kind, default=default, kw_only=True)
    spellings = {camel(field).lower(): camel(field) for field in fields} | _SPELLINGS
    spellings |= {"id": "record" if "record" in fields else "task"}
    spellings |= {"expecthash": "expectHashes"} if "expect_hashes" in fields else {}
    return step, attrs.make_class("Line", fields), spellings, naming_tasks

"""Many writes as one: JSON Lines in, one commit out."""

from functools import cache

from devtwin.model import ids
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.json_lines import json_line, not_an_object
from devtwin.model.plain import camel
from devtwin.model.record import Record
from devtwin.model.remedy import option_name
from devtwin.model.task import Task
from devtwin.verbs.operations import OPERATIONS
from devtwin.verbs.page import Page
from devtwin.verbs.parameters import checked_arguments
from devtwin.verbs.records.viewing import labelled
from devtwin.verbs.session import Session

_WRITES = {name: operation for name, operation in OPERATIONS.items() if operation.step}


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
    if name not in _WRITES:
        raise invalid(f'its "command" must be one of: {", ".join(_WRITES)}')
    operation, spellings = _WRITES[name], _spellings(name)
    fields: dict[str, object] = {}
    for typed, value in line.items():
        key = spellings.get(_letters(typed)) or str(typed)
        if key in fields:
            raise invalid(f"the field {key} is given twice")
        is_one_hash = key == "expectHashes" and isinstance(value, str)
        fields[key] = [value] if is_one_hash else value
    del fields["command"]
    assert operation.step
    return str(operation.step(session, **checked_arguments(name, operation.parameters, fields)))


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


@cache
def _spellings(command: str) -> dict[str, str]:
    """A line may spell a field in any case, and as the command line's option does."""
    names = _WRITES[command].parameters
    spellings = {
        _letters(each): camel(name) for name in names for each in (name, option_name(name))
    }
    return spellings | {"id": "record" if "record" in names else "task"}

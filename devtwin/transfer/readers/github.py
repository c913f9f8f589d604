"""GitHub issues: what `gh issue list --json` prints."""

import json
import re
from collections.abc import Iterator
from typing import Any

from devtwin.model.errors import BadLineError, DevtwinError, invalid
from devtwin.model.json_lines import json_error
from devtwin.model.limits import NAME_CHARACTERS
from devtwin.model.plain import camel
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.transfer.readers import fields
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.fields import Values, flag_at, line_at, list_at, text_at
from devtwin.transfer.readers.files import MIB, Row, SourcePath, place_of, read_text, wrong_kind
from devtwin.transfer.readers.items import CommentItem, Found, Link, TaskItem
from devtwin.transfer.report import Report

FIELDS = (
    "number,title,body,url,state,stateReason,createdAt,updatedAt,closedAt,"
    "author,assignees,labels,milestone,comments,parent,subIssues,blockedBy"
)
_ADVICE = (
    f"make one with: gh issue list --state all --limit 100000 --json {FIELDS} "
    "(an older gh lacks the last three fields)"
)
_FILE_BYTES = 256 * MIB
_DEFAULT_LIMIT = 30
_NEXT_VALUE = re.compile(r"[^\s,]")
_ISSUE_URL = re.compile(
    r"https?://(?:api\.)?([^/]+)(?:/api/v3)?(?:/repos(?=(?:/[^/]+){4}))?(/[^/]+/[^/]+)/(issues|pull)/(\d+)"
)
_FIELD_LABEL = re.compile(
    r"(?i)priority *[:/-] *(?P<priority>.+)|(?P<p>p[0-4])|status *[:/-] *(?P<status>.+)"
)
#: `gh api` prints the same issues under other names.
_REST_NAMES = {"html_url": "url", "user": "author", "parent_issue_url": "parent"}
#: The field of gh that each field of a task is read from.
_READ_FROM = {
    "body": "body",
    "status": "state",
    "assignee": "assignees",
    "priority": "labels",
    "tags": "labels",
    "parent": "parent",
    "blockers": "blockedBy",
}


def read(file: SourcePath, report: Report) -> Found:
    tasks: dict[tuple[str | None, str], TaskItem] = {}
    parents: dict[tuple[str | None, str], Link] = {}
    for place, row in _rows(file, report):
        name = f"gh-{row['number']}" if type(row["number"]) is int else None
        try:
            task = _task(row, Values(place, report))
            children = _links(row, "subIssues", task.source)
        except DevtwinError as error:
            report.fail(place, name, error)
            continue
        if "pull_request" in row or re.search(r"/pull/\d+$", task.aliases[-1]):
            report.skip(place, name, "pull request")
        elif tasks.setdefault((task.source, task.key), task) is not task:
            report.skip(place, name, "listed twice")
        else:
            parent = Link(task.name, task.key, task.source)
            parents |= {(child.source, child.key): parent for child in children}
    for key, parent in parents.items():
        if (child := tasks.get(key)) and not child.parent:
            tasks[key] = child._replace(parent=parent, unstated=child.unstated - {"parent"})
    if len(tasks) == _DEFAULT_LIMIT:
        report.notes.append("gh stops at 30 open issues unless it is given --state all and --limit")
    return Found(list(tasks.values()))


def _rows(file: SourcePath, report: Report) -> Iterator[tuple[str, Row]]:
    """Each issue with its place. A file that holds something, but no issue, is refused."""
    recognised = False
    cause = "it is a folder" if file.is_folder else "each needs a number and a title"
    try:
        for line, row in () if file.is_folder else _elements(read_text(file, _FILE_BYTES), report):
            place = f"{file.name}:{line}"
            if type(row) is dict and "number" in row:
                recognised = recognised or "title" in row
                yield place, row
            else:
                report.fail(place, None, invalid("it is not an issue with a number"))
    except BadLineError as error:
        cause = f"line {error.line}: {error.message}"
        error.message += ", so the rest of the file was not read"
        report.fail(place_of(file, error), None, error)
    except DevtwinError as error:
        raise error.at(file.name) from None
    if file.is_folder or (report.items and not recognised):
        raise wrong_kind(file, "github", f"a list of GitHub issues ({cause}); {_ADVICE}")


def _elements(text: str, report: Report) -> Iterator[tuple[int, Any]]:
    """Each element with its line. Pages follow one another, or with `--slurp` stand in a list."""
    decoder, line, start, end, depth = json.JSONDecoder(), 1, 0, 0, 0
    if not text or text.isspace():
        raise BadLineError(1, "it is empty")
    while ahead := _NEXT_VALUE.search(text, end):
        line, start = line + text.count("\n", start, ahead.start()), ahead.start()
        if step := {"[": int(depth < 2), "]": -bool(depth)}.get(text[start]):
            depth, end = depth + step, start + 1
            continue
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise BadLineError(getattr(error, "lineno", line), json_error(error).message) from None
        report.progress("Reading", end, len(text))
        yield line, value
    if depth:
        raise BadLineError(line + text.count("\n", start), "the list is cut off")


def _named(value: object, key: str) -> str:
    """A user, label or milestone: an object, or just its name if `--jq` has flattened it."""
    return line_at(value if isinstance(value, dict) else {key: value}, key)


def _repository(url: str) -> str:
    parts = _ISSUE_URL.match(url)
    return (parts[1] + parts[2]).lower() if parts else ""


def _links(row: Row, key: str, source: str) -> tuple[Link, ...]:
    """Other issues: one, a list, or `{"nodes": [...]}`. They may be in another repository."""
    value = row.get(key)
    value = value.get("nodes", value) if isinstance(value, dict) else value
    links = []
    for each in filter(None, value if isinstance(value, list) else [value]):
        issue = each if isinstance(each, dict) else {"url" if "/" in str(each) else "number": each}
        url = line_at(issue, "url")
        name = f"gh-{line_at(issue, 'number') or url.rpartition('/')[2]}"
        # A list without `url` does not say which repository it is of, so all count as its own.
        there = (source and _repository(url)) or source
        links.append(Link(name if there == source else url, name, there))
    return tuple(links)


def _task(row: Row, values: Values) -> TaskItem:
    if "html_url" in row:
        row = {_REST_NAMES.get(key) or camel(key): v for key, v in row.items() if key != "url"}
    number, url = line_at(row, "number"), line_at(row, "url")
    if not re.fullmatch("[1-9][0-9]{0,8}", number):
        raise invalid(f"{number[:40]!r} is not the number of an issue")
    state = line_at(row, "state").lower()
    if state not in ("", "open", "closed", "merged"):
        raise invalid(f"its state is {state[:40]!r}, not OPEN or CLOSED")
    closed = state != "open" if state else time_of(text_at(row, "closedAt"))
    labels = [_named(each, "name") for each in list_at(row, "labels", dict, str)]
    status, priority, tags = _from_labels(labels)
    assignees = [_named(each, "login") for each in list_at(row, "assignees", dict, str)]
    tags += [f"assignee:{name}" for name in assignees[1:]]
    if milestone := _named(row.get("milestone"), "title"):
        tags.append(f"milestone:{milestone}")
    if (reason := fields.slug(line_at(row, "stateReason"))) in ("not-planned", "duplicate"):
        tags.append(reason)

    # GitHub's REST API gives only the number of comments.
    listed = [] if type(row.get("comments")) is int else list_at(row, "comments", dict)
    comments = (
        CommentItem(
            text,
            _named(each.get("author"), "login") or None,
            values.time(text_at(each, "createdAt")),
        )
        for each in listed
        if (text := text_at(each, "body")).strip() and not flag_at(each, "isMinimized")
    )
    repository, alias = _repository(url), f"gh-{number}"
    return TaskItem(
        values.place,
        alias,
        (alias, url) if repository and len(url) <= NAME_CHARACTERS else (alias,),
        line_at(row, "title"),
        body=text_at(row, "body"),
        status=TaskStatus.DONE if closed else status,
        priority=priority,
        tags=fields.tags_of(tags),
        assignee=next(iter(assignees), None) or None,
        author=_named(row.get("author"), "login") or None,
        created_at=values.time(text_at(row, "createdAt")),
        updated_at=values.time(text_at(row, "updatedAt") or text_at(row, "closedAt")),
        comments=tuple(comments),
        parent=next(iter(_links(row, "parent", repository)), None),
        blocked_by=_links(row, "blockedBy", repository),
        source=repository,
        num=int(number),
        unstated=frozenset(field for field, key in _READ_FROM.items() if key not in row),
    )


def _from_labels(labels: list[str]) -> tuple[TaskStatus, Priority, list[str]]:
    """GitHub has no priority or column, so teams say `priority: high`, `P1`, `status: review`."""
    status, priority, tags = None, None, []
    for label in labels:
        parts = _FIELD_LABEL.fullmatch(label)
        column = fields.known_status(parts["status"] or "") if parts else None
        rank = fields.known_priority(parts["priority"] or parts["p"] or "") if parts else None
        if rank and not priority:
            priority = rank
        elif column and column != TaskStatus.DONE and not status:
            status = column
        else:
            tags.append(label)
    return status or TaskStatus.READY, priority or Priority.NORMAL, tags

"""GitHub issues: what `gh issue list --json` prints."""

import json
import re
from collections.abc import Iterator
from typing import Any

from devtwin.model.errors import BadLineError, Code, DevtwinError, invalid
from devtwin.model.json_lines import json_error
from devtwin.model.limits import NAME_CHARACTERS
from devtwin.model.plain import camel
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.transfer.readers import fields
from devtwin.transfer.readers.dates import time_of
from devtwin.transfer.readers.fields import Row, Values, flag_at, line_at, list_at, text_at
from devtwin.transfer.readers.files import MIB, SourcePath, place_of, read_text
from devtwin.transfer.readers.files import wrong_kind as refusal
from devtwin.transfer.readers.items import CommentItem, Found, Link, Progress, Skip, TaskItem

FIELDS = (
    "number,title,body,url,state,stateReason,createdAt,updatedAt,closedAt,"
    "author,assignees,labels,milestone,comments,parent,subIssues,blockedBy"
)
COMMAND = f"gh issue list --state all --limit 100000 --json {FIELDS}"
_FILE_BYTES = 256 * MIB
_DEFAULT_LIMIT = 30
_BETWEEN = re.compile(r"[\s,]*")
_ISSUE_URL = re.compile(
    r"https?://(?:api\.)?([^/]+)(?:/api/v3)?(?:/repos(?=(?:/[^/]+){4}))?(/[^/]+/[^/]+)/(issues|pull)/(\d+)"
)
_FIELD_LABEL = re.compile(r"(?:(priority|status) *[:/-] *(.+)|(p[0-4]))", re.IGNORECASE)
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


def read(file: SourcePath, now: str, progress: Progress) -> Found:
    found, recognised = Found(), False
    values = Values(found.notes)
    seen: set[tuple[str, str]] = set()
    parents: dict[tuple[str | None, str], Link] = {}
    if file.is_folder:
        raise _wrong_kind(file)
    try:
        for line, row in _issues(read_text(file, _FILE_BYTES), progress):
            place, is_issue = f"{file.name}:{line}", type(row) is dict and "number" in row
            recognised = recognised or (is_issue and "title" in row)
            name = f"gh-{row['number']}"[:80] if is_issue and type(row["number"]) is int else None
            try:
                if not is_issue:
                    raise invalid("it is not an issue with a number")
                task = _task(place, row, values)
                children = _links(row, "subIssues", task.source)
            except DevtwinError as error:
                found.skipped.append(Skip(place, name, error.message, failed=True))
                continue
            if "pull_request" in row or re.search(r"/pull/\d+$", task.aliases[-1]):
                found.skipped.append(Skip(place, name, "pull request"))
            elif (task.source, task.key) in seen:
                found.skipped.append(Skip(place, name, "listed twice"))
            else:
                seen.add((task.source, task.key))
                found.tasks.append(task)
                parent = Link(task.name, task.key, task.source)
                parents |= {(child.source, child.key): parent for child in children}
    except BadLineError as error:
        if not recognised:
            raise _wrong_kind(file, f"line {error.line}: {error.message}") from None
        reason = f"{error.message}, so the rest of the file was not read"
        found.skipped.append(Skip(place_of(file, error), None, reason, failed=True))
    except DevtwinError as error:
        raise error.at(file.name) if error.code == Code.TOO_LARGE else error from None
    if found.skipped and not recognised:
        raise _wrong_kind(file, "each needs a number and a title")
    for position, task in enumerate(found.tasks):
        if not task.parent and (of := parents.get((task.source, task.key))):
            found.tasks[position] = task._replace(parent=of, unstated=task.unstated - {"parent"})
    if len(found.tasks) == _DEFAULT_LIMIT:
        found.notes.append("gh stops at 30 open issues unless it is given --state all and --limit")
    return found


def _wrong_kind(file: SourcePath, cause: str = "") -> DevtwinError:
    what = "a list of GitHub issues" + f" ({cause})" * bool(cause)
    return refusal(
        file, "github", what, f"make one with: {COMMAND} (an older gh lacks the last three fields)"
    )


def _issues(text: str, progress: Progress) -> Iterator[tuple[int, Any]]:
    """Each element with its line. Pages follow one another, or with `--slurp` stand in a list."""
    decoder, line, start, end, depth = json.JSONDecoder(), 1, 0, 0, 0
    if not text or text.isspace():
        raise BadLineError(1, "it is empty")
    while True:
        gap = _BETWEEN.match(text, end)
        assert gap
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        if start == len(text):
            break
        if step := {"[": int(depth < 2), "]": -bool(depth)}.get(text[start]):
            depth, end = depth + step, start + 1
            continue
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise BadLineError(getattr(error, "lineno", line), json_error(error).message) from None
        progress("Reading", end, len(text))
        yield line, value
    if depth:
        raise BadLineError(line, "the list is cut off")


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


def _task(place: str, row: Row, values: Values) -> TaskItem:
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
            values.time(place, text_at(each, "createdAt")),
        )
        for each in listed
        if (text := text_at(each, "body")).strip() and not flag_at(each, "isMinimized")
    )
    repository, alias = _repository(url), f"gh-{number}"
    return TaskItem(
        place,
        alias,
        (alias, url) if repository and len(url) <= NAME_CHARACTERS else (alias,),
        line_at(row, "title"),
        body=text_at(row, "body"),
        status=TaskStatus.DONE if closed else status,
        priority=priority,
        tags=fields.tags_of(tags),
        assignee=next(iter(assignees), None) or None,
        author=_named(row.get("author"), "login") or None,
        created_at=values.time(place, text_at(row, "createdAt")),
        updated_at=values.time(place, text_at(row, "updatedAt") or text_at(row, "closedAt")),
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
        field, word = (
            ((parts[1] or "priority").lower(), parts[2] or parts[3]) if parts else ("", "")
        )
        if field == "priority" and not priority and fields.known_priority(word):
            priority = fields.known_priority(word)
        elif (
            field == "status"
            and not status
            and fields.known_status(word) not in (None, TaskStatus.DONE)
        ):
            status = fields.known_status(word)
        else:
            tags.append(label)
    return status or TaskStatus.READY, priority or Priority.NORMAL, tags

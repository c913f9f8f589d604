"""Backlog.md: a folder with a Markdown file for each task, draft and decision."""

import os
import re
from pathlib import Path

from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.markup import MARKDOWN
from devtwin.model.vocabulary import TaskStatus
from devtwin.transfer.readers import discovery, fields, files, front_matter
from devtwin.transfer.readers.fields import Values, letters
from devtwin.transfer.readers.files import SourcePath
from devtwin.transfer.readers.front_matter import Settings
from devtwin.transfer.readers.items import CommentItem, Found, Link, TaskItem
from devtwin.transfer.report import Report

_ID = re.compile(
    r"#?(?:([^\W\d_]+)-((?i:(?<=task-))[^\W\d_]+-)?)?([0-9]{1,18}(?:\.[0-9]{1,18})*)(?![\w.])"
)
_FILE_ID = re.compile(r"(?i)(?:task-[^\W\d_]+|[^\W\d_]+)-[0-9]+(?:\.[0-9]+)*")
_TITLE_LABEL = re.compile(r"(?i)^(?:sub-?)?task(?:[- ]epic)?[-\d. ]*(?::|- ) *(?=\S)")
_MARKER = re.compile(r"(?m)^<!-- *[A-Z][A-Z_:]*:(?:BEGIN|END) *-->[ \t]*\n?")
_COMMENTS = re.compile(
    r"(?ms)^(?:## Comments\s*)?<!-- COMMENTS:BEGIN --> *$(.*?)(?:^<!-- COMMENTS:END -->\s*|\Z)"
)
_COMMENT_HEAD = re.compile(
    r"(?m)(?:\A|^--- *\n)\s*^((?:(?:author|created|index):.*\n){1,3})--- *\n"
)
_CONFIGS = ("config.yml", "config.yaml")
_TASK_FOLDERS = ("tasks", "completed", "drafts")
_FOLDER_TAGS = {"archive": "archived", "drafts": "draft"}
_CONTENTS = (*_TASK_FOLDERS, "decisions", "milestones", "docs")
_DETAILS = {
    "references": "References",
    "documentation": "Documentation",
    "modified_files": "Modified files",
}


def read(source: SourcePath, report: Report) -> Found:
    root, folders = _folders(source)
    config = _config(root)
    name = config.text("project_name") or _path_in_repository(root)
    found, decisions = Found(), []
    for file in report.watched("Reading", [f for each in folders for f in files.files_below(each)]):
        *parts, base = os.path.relpath(file.path, root.path).lower().split(os.sep)
        holds = next((part for part in parts if part in _CONTENTS), "tasks" * ("archive" in parts))
        if holds == "decisions" and "archive" not in parts:
            decisions.append((file, root / "decisions"))
        elif not parts and base in _CONFIGS:
            pass
        elif reason := files.why_unread(file, root, MARKDOWN) or _why_no_task(parts, base, holds):
            report.skip(file.name, None, reason)
        else:
            try:
                if task := _task(file, set(parts), config, report):
                    found.tasks.append(task._replace(source=name))
                else:
                    report.skip(file.name, None, "with no task id in its name or front matter")
            except DevtwinError as error:
                report.fail(files.place_of(file, error), None, error)
    if decisions:
        # This loads a Markdown parser and the words of seven languages, which few backlogs need.
        from devtwin.transfer.readers.adr import read_decisions

        read_decisions(decisions, found, report)
    if not (found.tasks or found.records or config or report.has_failures):
        raise invalid(
            f"{source.name} is not a Backlog.md folder; name the one that holds tasks/, "
            "which is usually backlog"
        )
    return found


def _why_no_task(folders: list[str], name: str, holds: str) -> str | None:
    if holds not in _TASK_FOLDERS:
        return f"in {holds or folders[0]}/" if folders else "outside the folders of tasks"
    return "index" if os.path.splitext(name)[0] in ("readme", "index") else None


def _folders(source: SourcePath) -> tuple[SourcePath, list[SourcePath]]:
    """The backlog's own folder, and those to read. A whole project is never searched."""
    is_itself = source.base_name in discovery.BACKLOG_NAMES and discovery.is_backlog(source)
    root = source if is_itself else discovery.nested_backlog(source) or source
    if not root.is_folder:
        return root, []
    if root.base_name in discovery.BACKLOG_PARTS:
        above = root / ".."
        above = above / ".." if above.base_name == "archive" else above
        return SourcePath(os.path.abspath(above.path), above.name), [root]
    if root.base_name in discovery.BACKLOG_NAMES and ".git" not in discovery.names_in(root):
        return root, [root]
    parts = (root / name for name in discovery.BACKLOG_PARTS)
    return root, [folder for folder in parts if folder.is_folder]


def _path_in_repository(root: SourcePath) -> str:
    """What every clone calls the folder; nothing if it is in no repository."""
    folder = Path(root.path).resolve()
    top = next((each for each in folder.parents if (each / ".git").exists()), None)
    return str(folder.relative_to(top)) if top else ""


def _config(root: SourcePath) -> Settings:
    places = (root / name for name in (*_CONFIGS, "../backlog.config.yml"))
    file = next((each for each in places if each.is_file), None)
    try:
        return Settings.of_yaml(files.read_text(file) if file else "")
    except DevtwinError as error:
        raise error.at(file.name if file else "") from None


def _link(name: str) -> Link:
    """`BACK-4.02` and `task-4.2` are one task: projects pad ids, and change their prefix."""
    parts = _ID.fullmatch(name)
    if not parts:
        return Link(name, name.lower())
    kind = "draft" if (parts[1] or "").lower() == "draft" else "task"
    numbers = ".".join(str(int(n)) for n in parts[3].split("."))
    return Link(name, f"{kind}-{(parts[2] or '').lower()}{numbers}")


def _aliases(old_id: str, file_id: str) -> tuple[str, ...]:
    names = [f"task-{old_id}" if old_id[0].isdecimal() else old_id]
    names += [re.sub(r"(?<=[-.])0+(?=\d)", "", names[0])]
    names += [file_id] if file_id and _link(file_id).key == _link(old_id).key else []
    return tuple({name.lower(): name for name in reversed(names)}.values())[::-1]


def _task(file: SourcePath, folders: set[str], config: Settings, report: Report) -> TaskItem | None:
    stem = os.path.splitext(os.path.basename(file.name))[0]
    values = Values(files.place_in(file, text := files.read_text(file)), report)
    if not text.strip():
        raise invalid("it is empty")
    settings, text = front_matter.split(text)
    file_id = named[0] if (named := _FILE_ID.match(stem)) else ""
    old_id = settings.text("id") or file_id or (stem if settings.text("title") else "")
    if not old_id:
        return None
    title = settings.text("title")
    if not settings:
        from devtwin.transfer.readers.backlog_text import fields_in_text

        settings = fields_in_text(text)
    if not title and (heading := re.match(r"\s*# +(.+)", text)):
        title, text = _TITLE_LABEL.sub("", heading[1].strip()), text[heading.end() :]
    title = title or stem.removeprefix(file_id).strip(" -").replace("-", " ") or old_id

    status = _status(settings.text("status"), folders, config, values)
    priority = values.priority(settings.text("priority"))
    assignees = [name.removeprefix("@") for name in settings.names("assignee", "assignees")]
    tags = [*settings.names("labels", "tags"), *values.tags]
    tags += [f"assignee:{name}" for name in assignees[1:]]
    tags += [f"{key}:{value}" for key in ("milestone", "type") if (value := settings.text(key))]

    parent = settings.text("parent_task_id", "parent")
    if not parent and _ID.fullmatch(old_id):
        parent = old_id.rpartition(".")[0]
    text, comments = _comments(text, values)
    details = (f"- {label}: {v}" for key, label in _DETAILS.items() if (v := settings.text(key)))
    return TaskItem(
        values.place,
        _link(old_id).key,
        _aliases(old_id, file_id),
        title,
        body=fields.sections(("", _body(text)), ("Details", "\n".join(details))),
        status=status,
        priority=priority,
        tags=fields.tags_of(tags),
        assignee=next(iter(assignees), None) or None,
        author=settings.text("reporter").removeprefix("@") or None,
        created_at=values.time(settings.text("created_date", "created")),
        updated_at=values.time(settings.text("updated_date", "completed_date", "updated")),
        due=values.day(settings.text("due_date", "due")),
        parent=_link(parent) if parent else None,
        blocked_by=tuple(map(_link, settings.names("dependencies", "depends_on"))),
        comments=comments,
    )


def _status(typed: str, folders: set[str], config: Settings, values: Values) -> TaskStatus:
    """The folder outranks the status: a draft or an archived task still says `To Do`."""
    values.tags += [tag for folder, tag in _FOLDER_TAGS.items() if folder in folders]
    if "archive" in folders:
        return TaskStatus.DONE
    if "completed" in folders:
        return values.status(typed) if fields.is_abandoned(typed) else TaskStatus.DONE
    if "drafts" in folders:
        return TaskStatus.BACKLOG
    # A project may have columns of its own, in any language. Work starts in one and ends in one.
    if typed and not fields.is_status(typed) and (columns := config.names("statuses")):
        first, last = config.text("default_status") or columns[0], columns[-1]
        ends = {letters(first): TaskStatus.READY, letters(last): TaskStatus.DONE}
        if status := ends.get(letters(typed)):
            return status
    return values.status(typed)


def _body(text: str) -> str:
    text = re.sub(r"\A\s*## Description *\n", "", _MARKER.sub("", text))
    return re.sub(r"\A\s*\n", "", text).rstrip()


def _comments(text: str, values: Values) -> tuple[str, tuple[CommentItem, ...]]:
    """The text without its comments, and those. A block in an unknown form stays in the text."""
    block = _COMMENTS.search(text)
    before, *pieces = _COMMENT_HEAD.split(block[1]) if block else [""]
    if not block or before.strip():
        return text, ()
    comments = []
    for head, said in zip(pieces[::2], pieces[1::2], strict=True):
        facts = {key: value.strip() for key, value in re.findall(r"(\w+):(.*)", head)}
        if said := said.rstrip().removesuffix("\n---").rstrip().lstrip("\n"):
            author = facts.get("author", "").removeprefix("@") or None
            comments.append(CommentItem(said, author, values.time(facts.get("created", ""))))
    return text[: block.start()] + text[block.end() :], tuple(comments)

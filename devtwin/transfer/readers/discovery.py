"""Where other tools keep their files in a project. Looks in known places, and walks no tree."""

import os
import re
import shlex
from contextlib import suppress

from devtwin.model.errors import DevtwinError
from devtwin.transfer.readers.files import SourcePath, is_inside, read_text

BACKLOG_NAMES = ("backlog", ".backlog")
BACKLOG_PARTS = ("tasks", "completed", "drafts", "archive", "decisions")
BEADS_EXPORT = "bd export --include-memories -o"
_BEADS_FILES = ("issues.jsonl", "beads.jsonl")
_ADR_PARENTS = ("", "doc", "docs", "architecture", "doc/architecture", "docs/architecture")
_ADR_FOLDER = re.compile(
    r"adrs?|(?:architecture[-_])?decision(?:s|[-_]records|[-_]log)"
    "|décisions|decisiones|decis[oõ]es|entscheidungen",
    re.I,
)
_NUMBERED = re.compile(r"(?:[a-z]{1,10}[-_ ]?)?(\d+)(?!\d)", re.IGNORECASE)


def import_commands(folder: str, cwd: str) -> tuple[str, ...]:
    """What to type in `cwd` to bring in what other tools keep in a project's folder."""
    project = SourcePath(folder, os.path.relpath(folder, cwd))
    commands = []
    if (beads := project / ".beads").is_folder:
        first = "" if beads_file(beads) else f"{BEADS_EXPORT} {_typed(beads / _BEADS_FILES[0])} && "
        commands.append(f"{first}devtwin import beads {_typed(beads)}")
    if backlog := nested_backlog(project):
        commands.append(f"devtwin import backlog {_typed(backlog)}")
    commands += [f"devtwin import adr {_typed(each)}" for each in adr_folders(project)]
    return tuple(commands)


def _typed(place: SourcePath) -> str:
    return shlex.quote("./" * place.name.startswith("-") + place.name)


def names_in(folder: SourcePath) -> list[str]:
    try:
        return sorted(os.listdir(folder.path))
    except (OSError, ValueError):
        return []


def beads_file(folder: SourcePath) -> SourcePath | None:
    files = (place / name for place in (folder / ".beads", folder) for name in _BEADS_FILES)
    return next((file for file in files if file.is_file and os.path.getsize(file.path)), None)


def is_backlog(folder: SourcePath) -> bool:
    return any((folder / part).is_folder for part in BACKLOG_PARTS)


def nested_backlog(project: SourcePath) -> SourcePath | None:
    named = _setting(project / "backlog.config.yml", "backlog_directory")
    folders = (project / name for name in (*named, *BACKLOG_NAMES))
    return next((each for each in folders if is_backlog(each) and is_inside(each, project)), None)


def number_of(file_name: str) -> int | None:
    """The 12 of `0012-use-x.md` or `ADR-12.md`."""
    numbered = _NUMBERED.match(file_name)
    return int(numbered[1]) if numbered else None


def is_adr_folder(folder: SourcePath) -> bool:
    return bool(_ADR_FOLDER.fullmatch(folder.base_name))


def adr_folders(project: SourcePath) -> list[SourcePath]:
    """Those that adr-tools and log4brains are told of, and those in the usual places."""
    named = _text(project / ".adr-dir").strip().splitlines()[:1]
    named += _setting(project / ".log4brains.yml", "adrFolder")
    folders = [project / name for name in named]
    for parent in (project / each for each in _ADR_PARENTS):
        folders += filter(is_adr_folder, (parent / name for name in names_in(parent)))
    kept = (each for each in folders if is_inside(each, project) and names_in(each))
    return list({os.path.realpath(each.path): each for each in kept}.values())


def _text(file: SourcePath) -> str:
    with suppress(DevtwinError):
        return read_text(file) if file.is_file else ""
    return ""


def _setting(file: SourcePath, key: str) -> list[str]:
    """Every value of a key in a YAML file, at any depth. `init` is spared loading a parser."""
    values = re.findall(rf"(?m)^[ \t-]*{key}:(.*)", _text(file))
    return [value.partition(" #")[0].strip().strip("\"'") for value in values]

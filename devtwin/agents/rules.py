"""The rules that a repository scopes to a folder or a pattern of files.

The file hook asks after every tool call, so this reads only the disk and loads nothing heavy.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple
from zlib import crc32

from devtwin.model.project import FOLDER_GUIDES, RULE_FOLDERS, RULE_SUFFIXES

_MOST_RULES = 500
_READ_CHARACTERS = 8192
_COMPARED_CHARACTERS = 4096
_MOST_SPELLINGS = 64
# One pattern: up to a quotation mark, or to a comma that is not inside braces.
_LISTED = r"""(?:\{[^{}\n]*\}|[^,\n"'])+"""


class Rule(NamedTuple):
    #: From the repository's root.
    file: str
    #: The name in FOLDER_GUIDES or RULE_FOLDERS that made it a rule, by which a host knows it.
    family: str
    #: The same for the copies and links by which a team gives one rule to several hosts.
    key: str


def rules_for(root: str, path: str) -> list[Rule]:
    """The rules whose scope holds that file, the nearest first. Not the root's own guides."""
    found = []
    folder = path
    while folder:
        folder = os.path.dirname(folder)
        for rule in _rules_in(root, folder, path[len(folder) :].lstrip("/")):
            # A link may lead out of the repository.
            real = os.path.realpath(os.path.join(root, rule.file))
            if real.startswith(os.path.join(root, "")) and rule.file != path:
                found.append(rule)
    return found


def _rules_in(root: str, folder: str, below: str) -> Iterator[Rule]:
    for name in FOLDER_GUIDES if folder else ():
        if os.path.isfile(os.path.join(root, folder, name)):
            text = _read(os.path.join(root, folder, name))[1]
            if text[:1] == "@" and (included := text[1:].removeprefix("./")) in FOLDER_GUIDES:
                text = _read(os.path.join(root, folder, included))[1]
            yield Rule(os.path.join(folder, name), name, _key(folder, text))
    for family, key in RULE_FOLDERS.items():
        if not os.path.isdir(top := os.path.join(root, folder, family)):
            continue
        files = (os.path.join(d, name) for d, _, names in os.walk(top) for name in names)
        for file in sorted(f for f in files if f.endswith(RULE_SUFFIXES))[:_MOST_RULES]:
            front, text = _read(file)
            # Like the root's guides, a rule for every file has nothing to do with this one.
            patterns = [p for p in _patterns(front, key) if folder or p not in ("**", "**/*")]
            # Cursor takes `*.py` to mean any folder's files.
            if any(matches(each, below, anywhere=key == "globs") for each in patterns):
                yield Rule(os.path.relpath(file, root), family, _key(folder, text))


def _key(folder: str, text: str) -> str:
    return f"rule {folder} {crc32(text[:_COMPARED_CHARACTERS].encode())}"


def _read(file: str) -> tuple[str, str]:
    """Its front matter, and the start of the rest."""
    text = ""
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, encoding="utf-8-sig", errors="replace") as opened:
                text = opened.read(_READ_CHARACTERS)
    front = re.match(r"\s*---[ \t]*\n(.*?\n)---", text, re.DOTALL)
    return (front[1], text[front.end() :].strip()) if front else ("", text.strip())


def _patterns(front: str, key: str) -> list[str]:
    """Not read as YAML, which `globs: *.ts, *.tsx` is not."""
    value = re.search(rf"(?mi)^{key} *:(.*\n(?:[ \t-].*\n|\n)*)", front)
    if not value:
        return []
    listed = re.sub(r"(?m)^\s*- |(?:^|\s)#.*", "\n", value[1]).strip()
    listed = listed[1:-1] if listed[:1] + listed[-1:] == "[]" else listed
    return [each.strip() for each in re.findall(_LISTED, listed) if each.strip()]


def matches(pattern: str, path: str, *, anywhere: bool = False) -> bool:
    """Whether a pattern with `*`, `**`, `?`, `[a-z]` and `{a,b}` matches a path."""
    spellings = brace_spellings(pattern.removeprefix("./").lstrip("/"))
    return any(
        _parts_match(["**"] * (anywhere and "/" not in each) + each.split("/"), path.split("/"))
        for each in (each + "**" * each.endswith("/") for each in spellings)
    )


def brace_spellings(pattern: str) -> list[str]:
    """`a.py` and `b.py` for `{a,b}.py`."""
    spellings, done = [pattern], []
    for each in spellings:
        if (choice := re.search(r"\{([^{}]*)\}", each)) and len(spellings) < _MOST_SPELLINGS:
            start, end = each[: choice.start()], each[choice.end() :]
            spellings += (start + word.strip() + end for word in choice[1].split(","))
        else:
            done.append(each)
    return done


def _parts_match(pattern: list[str], names: list[str]) -> bool:
    # How many of the names the pattern's parts so far can have matched.
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
        if not reached:
            return False
    return len(names) in reached

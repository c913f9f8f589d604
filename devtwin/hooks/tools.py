"""The files that a tool call read or edited."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from devtwin.hooks.event import text_at
from devtwin.hooks.standard_input import Payload

MOST_FILES = 50
_MOST_COMMAND_CHARACTERS = 10_000

_READS = {"Read", "read_file", "view"}
_EDITS = {"Edit", "MultiEdit", "Write", "write_file", "replace", "edit", "create"}
_PROGRAMS_THAT_READ = {"awk", "bat", "cat", "grep", "head", "less", "nl", "rg", "sed", "tail"}
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)"


class Touched(NamedTuple):
    paths: list[str]
    edited: bool = False


def touched(payload: Payload, cwd: str) -> Touched:
    tool = text_at(payload, "tool_name", "toolName")
    arguments = payload.get("tool_input") or payload.get("toolArgs")
    if isinstance(arguments, str):
        # Copilot sends an object, an object as text, or a bare patch.
        try:
            arguments = json.loads(arguments)
        except ValueError:
            arguments = {"command": arguments}
    if not isinstance(arguments, dict):
        return Touched([])
    command = text_at(arguments, "command")
    if patched := re.findall(_PATCHED, command):
        return Touched(patched[:MOST_FILES], edited=True)
    if tool == "Bash":
        return Touched(list(islice(_files_read(command, cwd), MOST_FILES)))
    path = text_at(arguments, "file_path", "path", "filePath", "target_file")
    return Touched([path] if path and tool in _READS | _EDITS else [], edited=tool in _EDITS)


def _files_read(command: str, cwd: str) -> Iterator[str]:
    """Codex reads through its shell. This follows `cd`, and expands nothing."""
    lines = command[:_MOST_COMMAND_CHARACTERS].replace("\\\n", " ").replace("\n", " ; ")
    words = shlex.shlex(lines, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    program = None
    with suppress(ValueError):
        for word in words:
            path = os.path.abspath(os.path.join(cwd, word))
            if not word.strip(";&|()"):
                program = None if word else program
            elif program is None:
                program = os.path.basename(word)
            elif program == "cd":
                cwd = path
            elif program in _PROGRAMS_THAT_READ and os.path.isfile(path):
                yield path

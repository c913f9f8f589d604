"""What a tool call did: the files that it read and edited, and what a command printed."""

import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from devtwin.hooks.event import text_at
from devtwin.hooks.shell import Push, effects_of, runs_only_devtwin
from devtwin.hooks.standard_input import Payload

MOST_FILES = 50
#: Of a longer output, this much of the start and of the end is searched.
MOST_OUTPUT_CHARACTERS = 100_000

_READS = {"read", "read_file", "view"}
_EDITS = set(
    "edit multiedit notebookedit write write_file replace create create_file delete "
    "replace_string_in_file multi_replace_string_in_file insert_edit_into_file".split()
)
_SHELLS = {"bash", "shell", "run_shell_command", "run_in_terminal"}
#: These fetch the output of a command that was left running.
_JOB_READERS = {"bashoutput", "taskoutput", "write_stdin", "read_bash", "get_terminal_output"}
_PATH_KEYS = ("file_path", "path", "filePath", "target_file", "notebook_path")
_OUTPUT_KEYS = ("tool_response", "tool_output", "tool_result", "toolResult", "error")
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\r\n]+)"


class ToolUse(NamedTuple):
    #: Real paths.
    read: list[str]
    edited: list[str]
    output: str = ""
    pushes: tuple[Push, ...] = ()


def tool_input(payload: Payload) -> Payload:
    arguments = payload.get("tool_input") or payload.get("toolArgs")
    if isinstance(arguments, str):
        # Copilot sends an object, an object as text, or a bare patch.
        try:
            arguments = json.loads(arguments)
        except ValueError:
            arguments = {"command": arguments}
    return arguments if isinstance(arguments, dict) else {}


def tool_use(payload: Payload, cwd: str) -> ToolUse:
    tool, arguments = text_at(payload, "tool_name", "toolName").lower(), tool_input(payload)
    command = text_at(arguments, "command", "input", "patchText")
    read: list[str] = []
    edited: list[str] = []
    pushes: list[Push] = []
    if "*** " in command and (tool in _SHELLS or "patch" in tool or tool in _EDITS):
        edited = re.findall(_PATCHED, command)
    if tool in _SHELLS and not edited:
        cwd = os.path.join(cwd, text_at(arguments, "workdir", "dir_path"))
        read, edited, pushes = effects_of(command, cwd)
    elif tool in _READS | _EDITS:
        parts = arguments.get("replacements")
        each = [p for p in parts if isinstance(p, dict)] if isinstance(parts, list) else [arguments]
        paths = filter(None, (text_at(part, *_PATH_KEYS) for part in each))
        (read if tool in _READS else edited).extend(paths)

    def real(paths: list[str]) -> list[str]:
        unique = list(dict.fromkeys(paths))[:MOST_FILES]
        return [os.path.realpath(os.path.join(cwd, path)) for path in unique]

    # What devtwin prints of a record holds the very text that recalls it.
    printed = tool in _SHELLS | _JOB_READERS and not runs_only_devtwin(command)
    return ToolUse(real(read), real(edited), _output(payload) if printed else "", tuple(pushes))


def _output(payload: Payload) -> str:
    text = "\n".join(_texts([payload.get(key) for key in _OUTPUT_KEYS]))
    most = MOST_OUTPUT_CHARACTERS
    return text if len(text) <= 2 * most else f"{text[:most]}\n{text[-most:]}"


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)

"""The files that a shell command plainly reads or edits. It follows `cd`, and expands nothing."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

_MOST_CHARACTERS = 10_000
_READERS = {"awk", "bat", "cat", "grep", "head", "less", "nl", "rg", "sed", "tail"}
_PREFIXES = {"sudo", "time", "command", "env", "then", "do", "{", "!"}


def files_of_command(command: str, cwd: str) -> tuple[list[str], list[str]]:
    """Those that it read, and those that it edited."""
    read: list[str] = []
    edited: list[str] = []
    for words, targets in _simple_commands(command):
        program, arguments = os.path.basename(words[0] if words else ""), words[1:]
        if program == "git" and arguments[:1] in (["mv"], ["rm"]):
            program, *arguments = arguments
        named = [os.path.abspath(os.path.join(cwd, word)) for word in arguments if word[:1] != "-"]
        edited += filter(os.path.isfile, (os.path.abspath(os.path.join(cwd, t)) for t in targets))
        if program == "cd" and named:
            cwd = named[0]
        elif program in ("rm", "mv"):
            edited += (path for path in named if not os.path.isdir(path))
        elif program == "cp":
            edited += filter(os.path.isfile, named[-1:])
        elif program == "tee" or (program in ("sed", "perl") and any(map(_in_place, arguments))):
            edited += filter(os.path.isfile, named)
        elif program in _READERS:
            read += filter(os.path.isfile, named)
    return read, edited


def runs_only_devtwin(command: str) -> bool:
    """Apart from changing folder, and cutting the output short."""
    if "devtwin " not in command:
        return False
    programs = {os.path.basename(words[0]) for words, _ in _simple_commands(command) if words}
    return programs - {"cd", "head", "tail", "grep"} == {"devtwin"}


def _in_place(word: str) -> bool:
    return bool(re.match(r"--in-place|-[nprsuzE0]*i", word))


def _simple_commands(command: str) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each, and the files that its output goes to."""
    import shlex

    if "<<" in command:
        command = _without_documents(command)
    # A comment's apostrophe would open a quotation. Within a word, `#` starts no comment.
    command = re.sub(r"(?m)^[ \t]*#.*", "", command[:_MOST_CHARACTERS])
    lines = command.replace("\\\n", " ").replace("\n", " ; ")
    tokens = shlex.shlex(lines, posix=True, punctuation_chars=True)
    tokens.whitespace_split, tokens.commenters = True, ""
    words: list[str] = []
    targets: list[str] = []
    before = ""
    with suppress(ValueError):
        for token in tokens:
            if token and not token.strip(";&|()"):
                yield words, targets
                words, targets = [], []
            elif before in (">", ">>", "&>", "&>>", ">|"):
                targets.append(token)
            elif words or not (token in _PREFIXES or "=" in token):
                words.append(token)
            before = token
    yield words, targets


def _without_documents(command: str) -> str:
    """A here-document's lines are data, whatever they look like."""
    kept, end = [], None
    for line in command.split("\n"):
        if end is not None:
            end = None if line.strip() == end else end
        else:
            kept.append(line)
            opening = re.search(r"(?<!<)<<-?\s*['\"]?([A-Za-z_]\w*)", line)
            end = opening[1] if opening else None
    return "\n".join(kept)

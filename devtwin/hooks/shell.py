"""The files that a shell command plainly reads or edits, and what it pushes.

It follows `cd` and `sh -c`.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from devtwin.agents.rules import brace_spellings

_MOST_CHARACTERS = 10_000
_READERS = {"awk", "bat", "cat", "grep", "head", "less", "nl", "rg", "sed", "tail"}
_WRITERS = {"cp", "mv", "perl", "rm", "sed", "tee"}
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*+"|\\."""
_SHELLS = {"bash", "dash", "sh", "zsh"}
_MOST_MATCHES = 200
_PREFIXES = {"sudo", "time", "command", "env", "then", "do", "{", "!"}


class Push(NamedTuple):
    """A git command that has the word `push`."""

    folder: str
    words: list[str]


def effects_of(command: str, cwd: str) -> tuple[list[str], list[str], list[Push]]:
    """The files that it read, those that it edited, and its pushes."""
    pushes: list[Push] = []
    read: list[str] = []
    edited: list[str] = []
    unquoted = re.split(r"[\s;&|<>()]", re.sub(_QUOTED, "'", command[:_MOST_CHARACTERS]))
    for words, targets in _simple_commands(command):
        program, arguments = os.path.basename(words[0] if words else ""), words[1:]
        if program == "git" and arguments[:1] in (["mv"], ["rm"]):
            program, *arguments = arguments
        if script := _script_of(words):
            inner = effects_of(script, cwd)
            read, edited, pushes = read + inner[0], edited + inner[1], pushes + inner[2]
        if program == "git" and "push" in arguments:
            folders = (word for flag, word in pairwise(words) if flag == "-C")
            # A redirection, as in `2>&1`, is no argument.
            typed = takewhile(lambda word: not re.fullmatch(r"\d|[<>&|]+", word), words)
            pushes.append(Push(os.path.realpath(os.path.join(cwd, *folders)), list(typed)))
        named = [
            os.path.abspath(os.path.join(cwd, path))
            for word in (arguments if program in {"cd", *_READERS, *_WRITERS} else ())
            if word[:1] != "-"
            for path in (_expanded(word, cwd) if word in unquoted else [word])
        ]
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
    return read, edited, pushes


def runs_only_devtwin(command: str) -> bool:
    """Apart from changing folder, and cutting the output short."""
    if "devtwin " not in command:
        return False
    commands = [words for words, _ in _simple_commands(command) if words]
    if len(commands) == 1 and (script := _script_of(commands[0])):
        return runs_only_devtwin(script)
    programs = {os.path.basename(words[0]) for words in commands}
    return programs - {"cd", "head", "tail", "grep"} == {"devtwin"}


def _script_of(words: list[str]) -> str | None:
    """What `bash -c` or `sh -lc` runs."""
    if words and os.path.basename(words[0]) in _SHELLS:
        return next((text for flag, text in pairwise(words) if re.fullmatch(r"-\w*c", flag)), None)
    return None


def _expanded(word: str, cwd: str) -> Iterator[str]:
    """As the shell expands `~`, braces and wildcards. Variables stay as they are."""
    for each in brace_spellings(os.path.expanduser(word)):
        if set(each).isdisjoint("*?["):
            yield each
        else:
            from glob import iglob

            yield from sorted(islice(iglob(each, root_dir=cwd), _MOST_MATCHES))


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

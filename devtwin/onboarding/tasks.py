"""Named tasks, such as Makefile targets and package scripts, with the everyday ones first."""

import re
from collections.abc import Mapping

from devtwin.onboarding.fitting import leading, listed, short

_EVERYDAY = (
    *("test", "tests", "check", "build", "all", "lint", "typecheck", "format", "fmt"),
    *("install", "setup", "dev", "start", "run", "serve", "sync", "ci"),
)


def task_lines(runner: str, tasks: Mapping[str, str]) -> list[str]:
    """A line for each of the main tasks, from its name to what it does, then the other names."""
    names = sorted(tasks, key=_rank)
    main = names[: max(5, sum(name in tasks for name in _EVERYDAY))]
    lines = leading((_line(runner, name, tasks[name]) for name in main), 460)
    if others := names[len(lines) :]:
        lines.append(f"Also: {listed(others)}")
    return lines


def _line(runner: str, name: str, purpose: str) -> str:
    command = f"{runner} {short(name, 60)}"
    return f"{command}  # {short(purpose, 90)}" if purpose.strip() else command


def _rank(name: str) -> int:
    if name in _EVERYDAY:
        return _EVERYDAY.index(name)
    words = re.split(r"[-_:.]", name)
    return len(_EVERYDAY) + min(_EVERYDAY.index(w) if w in _EVERYDAY else 99 for w in words)

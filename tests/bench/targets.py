"""What docs/performance.md shows, and the figures that devtwin aims at."""

from typing import NamedTuple

#: The least lead over the faster peer, by job and board.
LEADS = {
    "brief": {"100": 3, "1k": 5, "10k": 8},
    "search": {"100": 2, "1k": 3, "10k": 5},
    "task add": {"100": 2, "1k": 4, "10k": 20},
}

EVERYDAY_BOARDS = ("100", "1k", "10k")
EVERYDAY = (
    "brief",
    "brief, after a write",
    "brief, after a commit",
    "brief, after a commit to cited code",
    "brief, with news",
    "brief, first in a clone",
    "ready",
    "search",
    "why",
    "check",
    "task add",
    "task claim --next",
    "record add",
    "sync",
    "git push, with the hook",
    "Start hook",
    "Stop hook",
    "File hook, nothing to say",
    "File hook, telling",
    "MCP brief",
    "MCP add_task",
    "web inbox",
)


class Target(NamedTuple):
    job: str
    board: str
    #: The most time that it may take, in floors or as a multiple of its time on `beside`.
    time: float | None
    megabytes: int | None = None
    beside: str | None = None


_SILENT = (
    "File hook, nothing to say",
    "File hook, after another's write to a task",
    "File hook, after a new record",
    "File hook, after a commit",
    "File hook, after a push",
)
_LANES = ("brief", "ready", "task claim --next", "board", "Start hook", "Stop hook")
TARGETS = [
    *(Target(job, board, 0.5) for job in _SILENT for board in ("10k", "100k")),
    *(Target(job, "10k", 1.3) for job in ("brief", "brief, after a write")),
    *(Target(job, "100k", 2, 80) for job in _LANES),
    *(Target(job, "100k", 4, 150) for job in ("search", "why", "brief --for")),
    Target("brief, first in a clone", "10k", 6),
    Target("brief, first in a clone", "100k", 40),
    Target("search, first in a clone", "10k", 5),
    *(Target(job, "wide", 2.5) for job in ("record add", "record revalidate")),
    *(Target(job, "10k", 0.5) for job in ("MCP claim_task", "MCP add_record")),
    *(
        Target(job, "closed", 1.3, beside="10k")
        for job in ("board", "web board", "web tasks", "web search")
    ),
    Target("doctor", "100k", None, 300),
    *(
        Target(f"brief{when}", "symbols", None)
        for when in ("", ", first in a clone", ", after a commit to every file")
    ),
]


def everyday(board):
    return set(EVERYDAY) if board in EVERYDAY_BOARDS else set()


def with_a_target(board):
    return {target.job for target in TARGETS if board in (target.board, target.beside)}

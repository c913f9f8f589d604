"""Turns sources as typed into sources as stored."""

import os
import re
from collections.abc import Iterable, Sequence

from devtwin.git.repository import Repository
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.limits import REFERENCE_CHARACTERS, check_names
from devtwin.model.source import Source
from devtwin.verbs.lookup import find_record, find_task
from devtwin.verbs.session import Session

_LINES = re.compile(r"(.+?)(?::L?|#L)(\d{1,9})(?:[-–]L?(\d{1,9}))?")
_UNCHECKED = ("url", "issue", "pr", "note", "command", "user")


def cite_all(session: Session, typed: Sequence[str]) -> tuple[Source, ...]:
    if isinstance(typed, str):
        raise invalid("sources must be a list, not one text")
    return tuple(dict.fromkeys(_cite(session, each) for each in typed))


def _cite(session: Session, typed: str) -> Source:
    prefix, colon, ref = typed.partition(":")
    kind, ref = prefix.lower() if colon else "", ref.strip()
    if kind in ("http", "https"):
        return Source("url", ref=typed.strip())
    if kind in ("commit", "record", "task", "file", *_UNCHECKED) and not ref:
        raise invalid(f"the source {typed!r} names nothing after the colon")
    if kind == "commit":
        return Source(kind, ref=commit_of(session, ref))
    if kind == "record":
        return Source(kind, ref=find_record(session, ref).id)
    if kind == "task":
        return Source(kind, ref=find_task(session, ref).id)
    is_file = session.repository and os.path.isfile(os.path.join(session.git.cwd, prefix))
    if kind in _UNCHECKED and not is_file:
        return Source(kind, ref=ref)
    place = split_place(session.git, ref if kind == "file" else typed)
    load_ahead([place])
    return session.citer.cite(place)


def load_ahead(sources: Iterable[Source]) -> None:
    """Load what citing them needs while `git status` runs, which in a large worktree is as slow."""
    for path, symbol in ((each.path, each.symbol) for each in sources if each.path):
        import devtwin.git.packs  # noqa: F401
        from devtwin.evidence.syntax.tree import warm_up

        if symbol:
            warm_up(path)


def place_today(session: Session, source: Source) -> Source | None:
    """Where the cited code is now, changed or not."""
    from devtwin.evidence.tracing import follow  # A new record has no use for it.

    return follow(session.checker().files, source)


def cite_again(session: Session, source: Source) -> Source | None:
    try:
        return (place := place_today(session, source)) and session.citer.cite(place)
    except DevtwinError:
        return None


def commit_of(session: Session, revision: str) -> str:
    if commit := session.git.commit_of(revision):
        return commit
    name = repr(revision[:60])
    message, remedy = f"this repository has no commit {name}", "git log --oneline"
    if session.branches.shallow_checksum:
        message = f"this shallow clone has no commit {name}; in CI, fetch the whole history"
        remedy = "git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
    raise DevtwinError(Code.NOT_FOUND, message, remedy=remedy)


def split_place(repository: Repository, typed: str) -> Source:
    """`path`, `path:10-40` or `path#Symbol`, with the path from the repository's root."""
    if "\0" in typed or not typed.strip():
        raise invalid(f"{typed!r} is not a path")
    check_names("path", [typed], REFERENCE_CHARACTERS)
    name, lines, symbol = typed, None, None
    if not os.path.lexists(os.path.join(repository.cwd, typed)):
        if match := _LINES.fullmatch(typed):
            name, lines = match[1], (int(match[2]), int(match[3] or match[2]))
        elif "#" in typed:
            # A folder may be called C#, and a heading may hold one too.
            cuts = [index for index, letter in enumerate(typed) if letter == "#"]
            files = (c for c in cuts if os.path.isfile(os.path.join(repository.cwd, typed[:c])))
            cut = next(files, cuts[0])
            name, symbol = typed[:cut], typed[cut + 1 :].strip()
    path = repository.relative(name)
    if path is None:
        raise DevtwinError(
            Code.SOURCE_OUTSIDE,
            f"{name} leads outside the repository; cite a file in it, or use url: or note:",
        )
    return Source("file", path, lines=lines, symbol=symbol or None)

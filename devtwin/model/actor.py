"""Who acts, and which names mean them."""

import re
from functools import lru_cache
from typing import NamedTuple, Self

_AGENT = re.compile(r"(?P<owner>[^@]+)\+(?P<host>[a-z0-9-]+)@(?P<folder>.+)-[0-9a-f]{4}")
_NOREPLY = re.compile(r"^\d+[+-](?=.)")


class Actor(NamedTuple):
    #: As the log and every list show it: `ana@example.com`, or `ana+claude@auth-fix-3f2a`.
    name: str
    #: The person who acts, or whose agent this is.
    person: str
    #: The kind of agent, such as `claude`. None for a person.
    host: str | None = None
    #: Stands for one worktree of one clone, wherever it is moved to.
    worktree: str | None = None
    #: Stands for one conversation with an agent. Where only the host's process is known, it is the
    #: start of the keys of that process's conversations. None where nothing is.
    session: str | None = None
    #: The worktree from which that session entered this one.
    came_from: str | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        """As much as a name tells."""
        agent = _AGENT.fullmatch(name)
        return cls(name, agent["owner"], agent["host"]) if agent else cls(name, name)

    @property
    def is_agent(self) -> bool:
        return self.host is not None

    def answers_to(self, name: str | None) -> bool:
        return name is not None and means(name, self.name)

    def all_names(self) -> list[str]:
        """Each that a task or a claim of this actor may bear, in lower case."""
        places = (name_at(self.name, each).casefold() for each in (self.worktree, self.came_from))
        return sorted({*_names_of(self.name.casefold()), *places})

    def spelled_out(self, typed: str) -> str:
        """A name as it was typed, unless that is `me`."""
        return self.name if typed.strip().casefold() == "me" else typed


def means(name: str, full_name: str) -> bool:
    """`ana` means ana@example.com; `codex` and `codex@auth-fix` mean ana+codex@auth-fix-3f2a."""
    return name.casefold() in _names_of(full_name.casefold())


def short_name(full_name: str, reader: str = "") -> str:
    """To Ana she is `ana`, her agent is `claude@auth-fix`, and Ben's is `ben+claude@auth-fix`."""
    if agent := _AGENT.fullmatch(full_name):
        owner, place = _handle(agent["owner"]), f"{agent['host']}@{agent['folder']}"
        return place if owner == _handle(Actor.named(reader).person) else f"{owner}+{place}"
    return _handle(full_name) if _is_address(full_name) else full_name


@lru_cache(1024)
def in_any_worktree(full_name: str) -> str:
    """`ana+claude` for ana+claude@auth-fix-3f2a. Any other name stays as it is."""
    agent = _AGENT.fullmatch(full_name)
    return f"{agent['owner']}+{agent['host']}" if agent else full_name


def name_at(full_name: str, worktree: str | None) -> str:
    """A name that outlasts a move of the worktree."""
    return f"{in_any_worktree(full_name)} in {worktree}"


@lru_cache(1024)
def _names_of(full_name: str) -> frozenset[str]:
    local, _, domain = full_name.partition("@")
    if agent := _AGENT.fullmatch(full_name):
        owners = ("", f"{agent['owner']}+", f"{_handle(agent['owner'])}+")
        places = ("", f"@{agent['folder']}", f"@{domain}")
        return frozenset(owner + agent["host"] + place for owner in owners for place in places)
    if _is_address(full_name):
        return frozenset([full_name, local, _handle(local), f"{_handle(local)}@{domain}"])
    return frozenset([full_name, local])


def _is_address(name: str) -> bool:
    local, _, domain = name.partition("@")
    return bool(local) and "." in domain


def _handle(address: str) -> str:
    """Without a forge's account number before it, a `+label` after it, or the domain."""
    local = address.partition("@")[0]
    return _NOREPLY.sub("", local).partition("+")[0] or local

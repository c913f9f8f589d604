"""A project: one folder of the repository, bound in one scope."""

from collections.abc import Collection
from typing import NamedTuple

DEFAULT_SCOPE = "team"
#: Guides for agents that rule the folder that they stand in.
FOLDER_GUIDES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
#: Each folder of rules for agents, and the key of the front matter that holds a rule's patterns.
RULE_FOLDERS = {
    ".claude/rules": "paths",
    ".cursor/rules": "globs",
    ".github/instructions": "applyTo",
}
RULE_SUFFIXES = (".md", ".mdc")


class Project(NamedTuple):
    id: str
    scope: str
    #: Relative to the repository, and empty for its root.
    path: str
    #: Files that onboarding reads beside the usual ones.
    docs: tuple[str, ...]
    #: Every id it goes by: clones that bound the same folder offline may have named it apart.
    ids: frozenset[str]

    @classmethod
    def unbound(cls, project_id: str) -> "Project":
        """A project that is only a name, as on a board with no repository."""
        return cls(project_id, DEFAULT_SCOPE, "", (), frozenset([project_id]))


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def with_folders(paths: Collection[str]) -> set[str]:
    """The paths, and every folder that holds one."""
    found = set(paths)
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in found:
            found.add(path)
    return found

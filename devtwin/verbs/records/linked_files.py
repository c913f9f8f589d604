"""The file that a link in an imported document leads to."""

from devtwin.evidence.lines import is_binary
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.project import is_within
from devtwin.verbs.session import Session


def linked_file(session: Session, path: str) -> str:
    """Anyone who can push chooses the path, so it must be a committed file of this project."""
    files = session.checker().files
    is_own = is_within(path, session.project.path) and files.worktree.committed(path)
    text = files.text(path) if is_own else None
    if text is None or is_binary(text.data):
        raise DevtwinError(Code.NOT_FOUND, f"this project has no text file {path[:200]!r}")
    return text.data.decode(errors="replace")

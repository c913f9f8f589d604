"""A branch with the writes of someone who may not push the board, and nothing else of it."""

from devtwin.git.repository import LOG_REF, Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.store import identity, layout, tombstones
from devtwin.store.erasing import subject_of
from devtwin.store.git_log import COMMIT_PREFIX, GitLog
from devtwin.store.log import File
from devtwin.sync.transport import OvertakenError, Transport

NAME = "devtwin-offer-"
_SUBJECT = "offer"


def usual_branch(repository: Repository) -> str:
    """Beside the current branch, since a sandbox may be held to a prefix such as `claude/`."""
    current = repository.run("symbolic-ref", "-q", "--short", "HEAD").out.strip()
    folder, slash, _ = current.rpartition("/")
    return f"{folder}{slash}{NAME}{(repository.setting('devtwin.clone') or '0')[:8]}"


def is_offer(log: GitLog, tip: str) -> bool:
    return subject_of(log, tip) == COMMIT_PREFIX + _SUBJECT


def writes_in(log: GitLog, tip: str, known: list[str]) -> list[File]:
    """Entries and records alone: who may not push may not erase, or raise the format, either."""
    added = log.added([tip], known)
    return [file for file in added if file.path.startswith(("log/", "records/"))]


def fetch(transport: Transport, pattern: str) -> dict[str, str]:
    """The tips of the branches that match, by name. No ref here is changed."""
    tips = transport.list_refs(f"refs/heads/{pattern}")
    if tips:
        transport.fetch_objects(list(tips))
    return {ref.removeprefix("refs/heads/"): tip for ref, tip in sorted(tips.items())}


def push(log: GitLog, transport: Transport, branch: str, writes: list[File]) -> None:
    from devtwin.git.objects import NewObjects

    local = log.tips()[LOG_REF]
    # The tombstones are not taken in. They tell which purges the writes were made to obey.
    folders = (identity.REMOTES, identity.ROOTS, tombstones.FOLDER.rstrip("/"))
    paths = [layout.FORMAT_PATH, *(p for f in folders for p in identity.paths_in(log, local, f))]
    labels = [file for path in paths for file in log.find({LOG_REF: local}, path)]
    for _ in transport.attempts():
        earlier = fetch(transport, branch).get(branch)
        if earlier and not is_offer(log, earlier):
            raise DevtwinError(
                Code.REF_TAKEN,
                f"the branch {branch} holds something other than an offer; choose one that is free",
                remedy=Remedy("offer"),
            )
        # An earlier offer may hold what has been erased since, and must then not stay in history.
        parents = [earlier] if earlier and not writes_in(log, earlier, [local]) else []
        new = NewObjects(log.objects)
        commit = log.commit(new, [], dict(writes + labels), parents, _SUBJECT)
        with log.lock():
            new.save()
        if parents and not log.added([commit], parents):
            return
        try:
            lease = None if parents else earlier
            transport.push_to(f"refs/heads/{branch}", commit, earlier, lease=lease)
            return
        except OvertakenError:
            continue

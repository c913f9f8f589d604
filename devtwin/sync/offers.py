"""A branch with the writes of someone who may not push the board, and nothing else of it."""

from collections.abc import Mapping
from contextlib import suppress

from devtwin.git.repository import LOG_REF, Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.store import erasing, identity, layout
from devtwin.store.git_log import GitLog
from devtwin.store.log import File
from devtwin.sync import urls
from devtwin.sync.transport import OvertakenError, Transport

NAME = "devtwin-offer-"
SUBJECT = "offer"
# The paths of the writes in each offer that this clone has made, by its remote and branch.
_MADE = "offers.json"


def usual_branch(repository: Repository) -> str:
    """Beside the current branch, since a sandbox may be held to a prefix such as `claude/`."""
    current = repository.run("symbolic-ref", "-q", "--short", "HEAD").out.strip()
    folder, slash, _ = current.rpartition("/")
    return f"{folder}{slash}{NAME}{(repository.setting('devtwin.clone') or '0')[:8]}"


def is_offer(log: GitLog, tip: str) -> bool:
    return erasing.subject_of(log, tip) == SUBJECT


def writes_in(log: GitLog, tip: str, *known: str | None) -> list[File]:
    """Entries and records alone: who may not push may not erase, or raise the format, either."""
    added = log.added([tip], list(filter(None, known)))
    return [file for file in added if file.path.startswith(("log/", "records/"))]


def fetch(transport: Transport, pattern: str) -> dict[str, str]:
    """The tips of the branches that match, by name. No ref here is changed."""
    tips = transport.list_refs(f"refs/heads/{pattern}")
    transport.fetch_objects(*tips)
    return {ref.removeprefix("refs/heads/"): tip for ref, tip in sorted(tips.items())}


def push(log: GitLog, transport: Transport, remote: str, branch: str, writes: list[File]) -> None:
    transport, local = _to_branches_of(log, transport, remote), log.tips()[LOG_REF]
    # The tombstones are not taken in. They tell which purges the writes were made to obey.
    folders = (identity.REMOTES, identity.ROOTS, layout.TOMBSTONES)
    labels = [file for folder in folders for file in identity.files_in(log, local, folder)]
    files = contents(log, [*writes, *labels, *log.find({LOG_REF: local}, layout.FORMAT_PATH)])
    # Noted first, since a push that is cut off may have arrived.
    paths = {file.path for file in writes}
    _note(log, f"{remote} {branch}", paths.union(_made(log).get(f"{remote} {branch}", ())))
    log.note_elsewhere(paths)
    for _ in transport.attempts():
        earlier = fetch(transport, branch).get(branch)
        if earlier and not is_offer(log, earlier):
            _note(log, f"{remote} {branch}", set())
            raise DevtwinError(
                Code.REF_TAKEN,
                f"the branch {branch} holds something other than an offer; choose one that is free",
                remedy=Remedy("offer"),
            )
        # An earlier offer may hold what has been erased since, and must then not stay in history.
        parents = [earlier] if earlier and not writes_in(log, earlier, local) else []
        erasing.sweep_fetched(log, [earlier] if earlier else [])
        commit = new_commit(log, files, parents, SUBJECT)
        with suppress(OvertakenError):
            if log.added([commit], parents):
                lease = None if parents else earlier
                transport.push(f"refs/heads/{branch}", commit, earlier, lease=lease)
            break
    _note(log, f"{remote} {branch}", paths)


def replace_purged(log: GitLog, transport: Transport) -> dict[str, str]:
    """Carry purges to this clone's own offers. Returns those that keep the text, with the cause."""
    kept: dict[str, str] = {}
    for name, paths in _made(log).items():
        tips, (remote, _, branch) = log.kept_tips(), name.partition(" ")
        erased = erasing.erased_at(log, tips)
        if not any(path in erased for path in paths):
            continue
        heirs = {heir for path in paths for heir in erased.replacements(path)}
        try:
            if _to_branches_of(log, transport, remote).list_refs(f"refs/heads/{branch}"):
                push(log, transport, remote, branch, [f for h in heirs for f in log.find(tips, h)])
            else:
                _note(log, name, set())
        except DevtwinError as error:
            kept[f"{branch} on {remote}"] = str(error.details.get("cause", error.message))
    return kept


def _to_branches_of(log: GitLog, transport: Transport, remote: str) -> Transport:
    """An offer is a branch, and goes where this clone's branches go."""
    url = urls.push_urls(log.repository, remote)[0]
    return transport.to(remote if urls.leads_to(log.repository, url, remote) else url)


def _made(log: GitLog) -> dict[str, list[str]]:
    return erasing.read_notes(log, _MADE)


def _note(log: GitLog, offer: str, paths: set[str]) -> None:
    with log.lock():
        made = _made(log) | {offer: sorted(paths)}
        erasing.save_notes(log, _MADE, {name: each for name, each in made.items() if each})


def contents(log: GitLog, files: list[File]) -> dict[str, bytes]:
    blobs = log.winners([], files)
    return {path: log.read(File(path, blob)) or b"" for path, blob in blobs.items()}


def new_commit(log: GitLog, files: Mapping[str, bytes], parents: list[str], subject: str) -> str:
    """A commit of just those files, to which no ref here leads."""
    new = log.new_objects()
    blobs = {path: new.blob(data) for path, data in files.items()}
    commit = log.commit(new, [], blobs, parents, subject)
    with log.lock():
        new.save()
    return commit

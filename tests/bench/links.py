"""Real links from a piece of work to what it bears on, as questions with known answers."""

import re
import subprocess
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zlib import crc32

from devtwin import Store
from tests.support.world import new_repository

_DECISION_FILE = re.compile(r"(?i)(?:/adr[-_]?|/(?:adrs?|decisions)/)0*(\d+)[^/]*\.md$")
_DECISION_NAME = re.compile(r"(?i)(?:[\w./-]*/)?\badrs?[-_ ]?0*(\d+)[\w./-]*")
_TASK_NAME = re.compile(r"\b[A-Za-z][\w-]*-[a-z0-9]*\d[\w.]*")
_TRAILER = re.compile(r"(?im)^(?:co-authored-by|signed-off-by):.*$")
_MOST_LINKS = 400
_QUERY_CHARACTERS = 2000


class Link(NamedTuple):
    text: str
    answers: frozenset[str]
    #: The item that asks, which is no answer to itself.
    own: str | None = None

    @property
    def is_held_out(self):
        return crc32(self.text.encode()) % 2 == 1


class LinkSet(NamedTuple):
    name: str
    #: Each candidate's title and text.
    documents: dict[str, tuple[str, str]]
    links: list[Link]


def _sample(links):
    unique = {link.text: link for link in links if len(link.text.split()) >= 4}
    return sorted(unique.values(), key=lambda link: crc32(link.text.encode()))[:_MOST_LINKS]


def commits_to_decisions(repository):
    """Commits whose message names one or two decisions, and that edit no decision themselves."""

    def git(*args):
        return subprocess.check_output(["git", "-C", repository, *args]).decode(errors="replace")

    files = list(filter(_DECISION_FILE.search, git("ls-tree", "-r", "--name-only", "HEAD").split()))
    folder = Counter(PurePosixPath(file).parent for file in files).most_common(1)[0][0]
    documents = {}
    for file in (file for file in files if PurePosixPath(file).parent == folder):
        text = _DECISION_NAME.sub("", git("show", f"HEAD:{file}"))[:60_000]
        heading = re.search(r"(?m)^#+[\s:.\d-]*(\S.*)", text)
        title = heading[1][:200] if heading else "Decision"
        documents.setdefault(_DECISION_FILE.search(file)[1], (title, text))
    editing = set(git("rev-list", "--no-merges", "--full-history", "HEAD", "--", folder).split())
    links = []
    for commit in git("log", "-z", "--no-merges", "--format=%H%B").split("\0"):
        named = frozenset(_DECISION_NAME.findall(commit[40:])) & documents.keys()
        if 0 < len(named) <= 2 and commit[:40] not in editing:
            text = _DECISION_NAME.sub("", _TRAILER.sub("", commit[40:]))
            links.append(Link(text.strip()[:_QUERY_CHARACTERS], frozenset(named)))
    return LinkSet(Path(repository).resolve().parent.name, documents, _sample(links))


def related_tasks(tool, source, scratch):
    """Tasks that another tool's files link as blocker or parent, with every id taken out."""
    store = Store.open(new_repository(scratch).path)
    store.init()
    store.import_from(tool, str(source))
    tasks = [store.task(each.id) for each in store.list_tasks(closed=True, limit=0).items]
    documents = {t.id: (_TASK_NAME.sub("", t.title), _TASK_NAME.sub("", t.body)) for t in tasks}
    links = [
        Link("\n".join(documents[task.id])[:_QUERY_CHARACTERS], answers, task.id)
        for task in tasks
        if (answers := frozenset(filter(None, [task.parent, *task.blocked_by])))
    ]
    return LinkSet(Path(scratch).name, documents, _sample(links))

"""The records that bear on a piece of work. A claim prints them, and loads no more of a brief."""

from collections.abc import Sequence

from devtwin.briefing.selection import Budget, Selection, catalogue
from devtwin.model.project import Project
from devtwin.model.record import Record
from devtwin.verbs.session import Session


def records_for(
    session: Session, *, about: str | None = None, tasks: Sequence[str] = (), whole: bool = False
) -> list[Record]:
    """The records of a brief for that work, with no room given to personal settings.

    `whole` is for a reader who prints all their text, and keeps to the bytes of `context brief`.
    """
    selection = selection_for(session, session.project, about, tasks, ())
    return selection.whole(Budget()) if whole else selection.quoted()


def selection_for(
    session: Session,
    project: Project,
    about: str | None,
    tasks: Sequence[str | int],
    typed_paths: Sequence[str],
) -> Selection:
    state, checker, focus = session.state, session.checker(project), None
    if about or tasks or typed_paths:
        from devtwin.search.focus import Focus
        from devtwin.search.indexing import fields_of
        from devtwin.verbs.lookup import find_task
        from devtwin.verbs.records.sources import split_place

        texts = [about or ""]
        for card in (find_task(session, task) for task in tasks):
            texts += [*(each.text for each in fields_of(state, card)[:-1]), card.id[4:]]
        paths = [split_place(session.git, each).path or "" for each in typed_paths]
        focus = Focus(session.board, state, checker, "\n".join(texts), paths)
    return Selection(state, checker, catalogue(session.board, state, project), focus)

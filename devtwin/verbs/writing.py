"""Makes a verb of a step that adds events to the draft."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from devtwin.verbs.session import Session

P = ParamSpec("P")
T = TypeVar("T")


def writes(
    show: Callable[[Session, str], T],
) -> Callable[[Callable[Concatenate[Session, P], str]], Callable[Concatenate[Session, P], T]]:
    """The step returns an id. The verb commits, and returns that item as it now stands.

    A batch calls the bare step, which `operations` finds as `verb.__wrapped__`.
    """

    def decorate(
        step: Callable[Concatenate[Session, P], str],
    ) -> Callable[Concatenate[Session, P], T]:
        @wraps(step)
        def verb(session: Session, /, *args: P.args, **kwargs: P.kwargs) -> T:
            with session.write():
                item_id = step(session, *args, **kwargs)
            return show(session, item_id)

        return verb

    return decorate

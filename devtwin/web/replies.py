"""What an action answers, and how a form that is sent again gets the first answer."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from devtwin.model.errors import Code, DevtwinError

_KEPT = 1000


class Button(NamedTuple):
    label: str
    #: The action that it posts the fields to. With no fields it is a link to a page.
    path: str
    fields: Mapping[str, str] | None = None


class Done(NamedTuple):
    notice: str
    #: The page to go to. Without one the browser stays where it is.
    location: str | None = None
    undo: Button | None = None


class Replies:
    """A form keeps its token until a reply has reached it. No page outlives the server's key."""

    def __init__(self) -> None:
        self._given: dict[str, tuple[int, Done]] = {}

    def once(self, form: Mapping[str, str], act: Callable[[], Done]) -> Done:
        token, content = form.get("token", "")[:64], hash(frozenset(form.items()))
        if token not in self._given:
            done = act()
            if token:
                self._given[token] = content, done
            if len(self._given) > _KEPT:
                self._given.pop(next(iter(self._given)), None)
            return done
        first_content, done = self._given[token]
        if content != first_content:
            raise DevtwinError(
                Code.OUTDATED,
                f"the first try did arrive ({done.notice}), so these changes were not saved",
                button=Button("Open it", done.location) if done.location else None,
            )
        return done

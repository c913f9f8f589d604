"""People and agents by their short names, unless two would look alike."""

from collections.abc import Iterable

from devtwin.model.actor import means, short_name


class Names:
    """It learns each name that a page shows."""

    def __init__(self, reader: str) -> None:
        self._reader = reader
        self._sharing: dict[str, set[str]] = {}
        #: Grows when a name that was short has to become long.
        self.clashes = 0
        self.shown(reader)

    def shown(self, name: str) -> str:
        if (short := short_name(name, self._reader)) == name:
            return name
        sharing = self._sharing.setdefault(short.casefold(), set())
        if (folded := name.casefold()) not in sharing:
            self.clashes += len(sharing) == 1
            sharing.add(folded)
        return short if len(sharing) == 1 else name

    def learn(self, names: Iterable[str]) -> None:
        for name in set(names):
            self.shown(name)

    def meant(self, typed: str, known: Iterable[str]) -> str:
        """The known name that is shown as the typed one, or else the first that it can mean."""
        fitting = [name for name in known if means(typed, name)]
        exact = (name for name in fitting if typed in (name, self.shown(name)))
        return next(exact, fitting[0] if fitting else typed)

"""Finds in the repository the files, folders and symbols that an imported text names."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from devtwin.evidence.ties import is_lost
from devtwin.model.markup import DOCUMENTS
from devtwin.model.record import tied_path
from devtwin.search.names import paths_named, symbols_named
from devtwin.verbs.session import Session

_MOST_TIES = 40
#: A folder with more files than this, such as `src`, says nothing about where a text applies.
_WIDEST_FOLDER = 50
_MOST_PARSED = 4
_FILE_BYTES = 512 * 1024
_SEARCHED_BYTES = 64 * 1024 * 1024
_CODE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|[ch](?:pp)?|cc|cs|rb|php|kts?|swift|(?:ba)?sh)$"
)
_NOT_OWN_CODE = re.compile(r"(?i)(?:^|[/._])(?:tests?|spec|fixtures?|vendor|node_modules|min)[/._]")
# Only a first sieve, so that few files need parsing.
_MAY_DEFINE = re.compile(
    rb"(?m)\b(?:def|class|function|func|fn|fun|struct|interface|enum|type|trait|module|object|record"
    rb"|const|let|var|val) +(?:\([^()\n]{1,80}\) |self\.)?(\w+)|^[ \t]*+(\w++) ?[:=]"
    rb"|\b(\w++)(?=\((?:[^;\n]{0,200}\{$|[^;\n]{0,200}\n[ \t]*\{|$))"
)


class Ties:
    def __init__(self, session: Session) -> None:
        self._worktree, self._folder = session.worktree, session.project.path
        self._declared: dict[str, Sequence[str]] = {}
        self._places: dict[str, str | None] = {}

    def of(
        self, text: str, earlier: Sequence[str] = (), document: str | None = None
    ) -> tuple[str, ...]:
        """An earlier tie to what is gone stays for as long as the text names it."""
        if self._worktree is None:
            return tuple(earlier)
        paths = paths_named(text)
        symbols = symbols_named(text) if "`" in text or "()" in text else ()
        found = {name: self._place(name, document) for name in paths}
        files = [place for place in found.values() if place]
        found |= {name: self._definition(name, files) for name in symbols}
        if not (found and (earlier or any(found.values()))):
            return ()
        unfound = tuple(re.sub(r"^[./]+", "", n).replace("::", ".") for n in found if not found[n])
        lost = [t for t in earlier if _ends_in(t, unfound) and is_lost(self._worktree, t)]
        # What it names first or most often is what it is about.
        names = sorted(filter(found.get, found), key=lambda n: (-text.count(n), text.find(n), n))
        ties = [
            place for name in names if (place := found[name]) and not _is_neighbour(place, document)
        ]
        return tuple(sorted(list(dict.fromkeys(lost + ties))[:_MOST_TIES]))

    @cached_property
    def _files(self) -> list[str]:
        assert self._worktree
        listed = self._worktree.git_at_root("ls-files")
        return [path for path in listed if "#" not in path and not path.startswith('"')]

    @cached_property
    def _folder_sizes(self) -> Counter[str]:
        """Each folder, with its slash, to the number of files in and below it."""
        return Counter(f[: slash.end()] for f in self._files for slash in re.finditer("/", f))

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        places: dict[str, list[str]] = {}
        for place in (*self._files, *self._folder_sizes):
            places.setdefault(_last_name(place), []).append(place)
        return places

    def _place(self, name: str, document: str | None) -> str | None:
        """From the project or the root; or else the one path that ends so."""
        if document and name.startswith("../"):
            name = os.path.normpath(os.path.join(os.path.dirname(document), name))
        if name not in self._places:
            ending = f"/{name.lstrip('/')}"
            namesakes = self._by_last_name.get(_last_name(name), ())
            fits = [each for each in namesakes if f"/{tied_path(each)}".endswith(ending)]
            exact = (f"{self._folder}{ending}", ending[1:])
            fits = [each for path in exact for each in fits if tied_path(each) == path][:1] or fits
            is_telling = len(fits) == 1 and self._folder_sizes[fits[0]] <= _WIDEST_FOLDER
            self._places[name] = fits[0] if is_telling else None
        return self._places[name]

    @cached_property
    def _defining_files(self) -> dict[str, list[str]]:
        """Each name to the files that seem to define it."""
        assert self._worktree
        definers: dict[str, list[str]] = {}
        room = _SEARCHED_BYTES
        for file in filter(_CODE.search, self._files):
            size = self._worktree.size_on_disk(file) or 0
            if size <= min(_FILE_BYTES, room) and not _NOT_OWN_CODE.search(file):
                room -= size
                code = self._worktree.read_disk(file) or b""
                for name in set(map(b"".join, _MAY_DEFINE.findall(code))):
                    definers.setdefault(name.decode(), []).append(file)
        return definers

    def _definition(self, name: str, named_files: Iterable[str]) -> str | None:
        """Its one definition, or its one in the files that the text names."""
        ending = "." + name.replace("::", ".")
        definers = self._defining_files.get(ending.rpartition(".")[2], [])
        for files in ([file for file in named_files if file in definers], definers):
            found = {
                f"{file}#{symbol}"
                for file in (files if len(files) <= _MOST_PARSED else ())
                for symbol in self._symbols(file)
                if f".{os.path.splitext(file)[0].replace('/', '.')}.{symbol}".endswith(ending)
            }
            if len(found) == 1:
                return found.pop()
        return None

    def _symbols(self, file: str) -> Sequence[str]:
        from devtwin.evidence.syntax.symbols import declared

        assert self._worktree
        if file not in self._declared:
            self._declared[file] = declared(file, self._worktree.read_disk(file) or b"") or ()
        return self._declared[file]


def _last_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def _ends_in(tie: str, names: tuple[str, ...]) -> bool:
    symbol = tie.partition("#")[2]
    return tie.rstrip("/").endswith(names) or any(
        symbol and n.endswith(f".{symbol}") for n in names
    )


def _is_neighbour(place: str, document: str | None) -> bool:
    """Decisions name each other and their own folder all the time."""
    is_prose = place.endswith((*DOCUMENTS, "/"))
    return bool(document and is_prose and os.path.dirname(place) == os.path.dirname(document))

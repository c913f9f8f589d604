"""The constants that a symbol names and the functions that it calls."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from devtwin.evidence.imports import Modules, Project, imports, likeliest
from devtwin.evidence.scopes import (
    MOST_CONSTANTS,
    constants_in,
    enclosed_in,
    is_inside,
    meanings,
    through_bases,
)
from devtwin.evidence.syntax.languages import related_endings
from devtwin.evidence.syntax.reading import SELF, Depth, Reading, beginnings, paired
from devtwin.evidence.syntax.symbols import parts_of, tree_of
from devtwin.evidence.syntax.tree import Tree, lineage

# How many files are asked for one name.
_MOST_FILES = 64
_MOST_RIVALS = 8
# A name that is a constant's by its spelling: `MAX_SIZE`, `Config.MAX_SIZE` or `kMaxSize`.
_PLAINLY_CONSTANT = r"(?a)(?:\w+\.)*?(?:[A-Z][A-Z\d_]{2,}|k[A-Z]\w+)\b(?!\.[A-Z])"
# What these give is a value, and no object.
_ARITHMETIC = frozenset(
    "abs Duration float float64 int int64 len max min pow round sum timedelta".split()
)
# Java and Kotlin use each other's classes.
_ALSO_ENDING = {".java": ".kt", ".kt": ".java"}

Lookup = Callable[[str], Iterable[str]]


class Definition(NamedTuple):
    path: str
    name: str


class Uses:
    """Follows names through one version of a project.

    Where no import leads to a name, it is looked for in the files that `containing` gives for a
    word, or that `named` gives for a file's name.
    """

    def __init__(self, project: Project, containing: Lookup, named: Lookup) -> None:
        self._project, self._modules = project, Modules(project)
        self._containing, self._files_named = cache(containing), cache(named)
        self._readings: dict[tuple[Definition, Depth], Reading | None] = {}
        self._found: dict[tuple[Definition, str], tuple[Definition, ...]] = {}
        #: The files that the constants found so far came from, or through.
        self.files: set[str] = set()

    def reading(self, symbol: Definition, depth: Depth = Depth.ALL) -> Reading | None:
        if (key := (symbol, depth)) not in self._readings:
            parts = parts_of(tree, symbol.name) if (tree := self._tree(symbol.path)) else []
            if tree and tree.language.compiled and depth != Depth.ALL:
                # A field often shares its name with the method that sets it.
                parts = [each for each in parts if each.declaration.kind != "function"] or parts
            self._readings[key] = Reading(parts, depth) if parts else None
        return self._readings[key]

    def _tree(self, path: str) -> Tree | None:
        return tree_of(path, text) if (text := self._project.text(path)) else None

    def callee(self, user: Definition, name: str) -> Definition | None:
        """The function of the user's own file that a name means."""
        tree = self._tree(user.path)
        assert tree
        for each in meanings(tree, user.name, name, in_classes=tree.language.implicit_self):
            if found := tree.by_name.get(each):
                is_other = found[0].kind == "function" and not _overlap(each, user.name)
                return Definition(user.path, each) if is_other else None
        return None

    def constants(self, user: Definition, name: str) -> list[Definition]:
        """The constants that a name means, and those that their values name in turn."""
        found = dict.fromkeys(self._named(user, name))
        if not found or self._is_of_an_object(user, name):
            found.update(dict.fromkeys(self._only_one(user, name)))
        found.update(dict.fromkeys(self._of_its_class(user, name)))
        found = found or dict.fromkeys(self._in_its_module(user, name))
        pending = list(found)
        while pending and len(found) < MOST_CONSTANTS:
            constant = pending.pop(0)
            reading = self.reading(constant, Depth.VALUE)
            names = reading.names if reading else {}
            # In `app = Flask(settings)`, what the object is made of is not its value.
            maker, is_called = next(iter(names.items()), ("", False))
            is_made = is_called and maker.rpartition(".")[2] not in _ARITHMETIC
            is_object = is_made and not _is_capitalised(constant.name)
            for inner in filter(_is_capitalised, names) if is_object else names:
                fresh = [each for each in self._named(constant, inner) if each not in found]
                found.update(dict.fromkeys(fresh))
                pending += fresh
        return [each for each in found if each != user and self._matters(user, each)]

    def depth_for(self, user: Definition) -> Depth:
        """The place of an enum's member matters only to code that asks for it."""
        tokens = reading.tokens if (reading := self.reading(user)) else []
        return Depth.VALUE_AND_PLACE if any("counting" in t.role for t in tokens) else Depth.VALUE

    def _matters(self, user: Definition, constant: Definition) -> bool:
        tree = self._tree(constant.path)
        declared = tree.by_name.get(constant.name) if tree else None
        is_bare = tree and declared and "ordinal" in tree.role(declared[0].node)
        has_value = not (is_bare and declared and declared[0].value is None)
        return has_value or self.depth_for(user) == Depth.VALUE_AND_PLACE

    def _of_its_class(self, user: Definition, name: str) -> list[Definition]:
        """`Settings.size` for `settings.size`, where `settings = Settings()`."""
        owner, _, member = name.rpartition(".")
        objects = self._named(user, owner) if owner else ()
        if objects and "." in owner and objects == self._named(user, owner.rpartition(".")[0]):
            return []
        return [
            each
            for made in objects
            if (reading := self.reading(made, Depth.VALUE))
            for maker, is_called in islice(reading.names.items(), 1)
            if is_called
            for each in self._named(made, f"{maker}.{member}")
            if each.name.endswith(f".{member}")
        ]

    def shortest(self, user: Definition, name: str) -> str:
        """`LIMITS` for `LIMITS.get`, where the rest is no part of the constant's name."""
        found = () if self._is_of_an_object(user, name) else self._named(user, name)
        while found and "." in name and self._named(user, name.rpartition(".")[0]) == found:
            if self._of_its_class(user, name):
                break
            name = name.rpartition(".")[0]
        plain = None if found else re.match(_PLAINLY_CONSTANT, name)
        return plain[0] if plain else name

    def _is_of_an_object(self, user: Definition, name: str) -> bool:
        """`settings.LIMIT`, where the name leads only as far as `settings = Settings()`."""
        plain = re.match(_PLAINLY_CONSTANT, name)
        owner = plain[0].rpartition(".")[0] if plain and name[0].islower() else ""
        found = self._named(user, owner) if owner else ()
        return bool(found) and found == self._named(user, name)

    def value(self, user: Definition, name: str) -> str | None:
        """A digest of what a name stands for. None if that is no constant."""
        depth = self.depth_for(user)
        readings = (self.reading(each, depth) for each in self.constants(user, name))
        if not (values := [reading.untyped for reading in readings if reading]):
            return self._unparsed_value(user, name)
        return paired(*("".join(v[n : n + 16] for v in values).encode() for n in (0, 16)))

    def _unparsed_value(self, user: Definition, name: str) -> str | None:
        """By its text, where the grammar lost its way in the part of the file that gives it."""
        tree = self._tree(user.path)
        if not (tree and tree.root.has_error and re.fullmatch(_PLAINLY_CONSTANT, name)):
            return None
        word = name.rpartition(".")[2].encode()
        for given in re.finditer(rb"\b%b\s*+=(?!=)([^,;}]{0,300})" % word, tree.data):
            node = tree.root.descendant_for_byte_range(*given.span())
            if any(each.is_error for each in lineage(node)):
                return paired(*[b"".join(given[1].split())] * 2)
        return None

    def is_declared_beside(self, user: Definition, name: str) -> bool:
        """Whether the user's own file has a constant of that name. This reads no other."""
        return bool((tree := self._tree(user.path)) and constants_in(tree, user.name, name))

    def _named(self, user: Definition, name: str) -> tuple[Definition, ...]:
        if (user, name) not in self._found:
            found = self._search(user.path, user.name, name, set())
            others = (e for e in found if e.path != user.path or not is_inside(e.name, user.name))
            self._found[user, name] = tuple(others)
        return self._found[user, name]

    def _only_one(self, user: Definition, name: str) -> tuple[Definition, ...]:
        """The project's one constant of that name, as from a base class or another source root."""
        tree, name = self._tree(user.path), name.removeprefix(f"{SELF}.")
        word, is_plain = name.rpartition(".")[2], re.fullmatch(_PLAINLY_CONSTANT, name)
        if not tree or tree.language.data or not (is_plain or word.isupper()):
            return ()
        if any(each.startswith(f"{word}:") for each in tree.enclosed):
            return ()
        here = {each.name for each in tree.constants_by_last_name.get(word, ())}
        if here or not is_plain:
            # It is inherited, or an object's, as in `parent::LIMIT` and `settings.LIMIT`.
            is_reached = tree.language.implicit_self if name == word else not name[0].isupper()
            members = (each for each in here if "." in each and not is_inside(each, user.name))
            others = [Definition(user.path, each) for each in members]
            return tuple(others) if is_reached and len(here) == 1 else ()
        given = re.compile(
            rb"%b\b[^\n=(]{0,40}=(?!=)|define\s+%b\b" % (word.encode(), word.encode())
        )
        endings, found = tuple(related_endings(tree.language)), set[Definition]()
        texts = ((p, self._project.text(p)) for p in self._containing(word) if p.endswith(endings))
        paths = (path for path, text in texts if text and given.search(text.data))
        for path in islice(paths, _MOST_RIVALS):
            declared = (
                other.constants_by_last_name.get(word, ()) if (other := self._tree(path)) else ()
            )
            found.update(Definition(path, each.name) for each in declared)
        # `Child.LIMIT` may be declared as `Parent.LIMIT`.
        exact = {each for each in found if _is_end_of(name, each.name)}
        is_member = name[0].isupper() or self._is_of_an_object(user, name)
        found = exact if exact or not is_member else found
        self.files.update(each.path for each in found if len(found) == 1)
        return tuple(found) if len(found) == 1 else ()

    def _in_its_module(self, user: Definition, name: str) -> list[Definition]:
        """In Swift, the files of any folder see each other's globals and extensions."""
        tree, reading = self._tree(user.path), self.reading(user)
        if not (tree and reading and tree.language.name == "swift"):
            return []
        for start in islice(beginnings(name), 2):
            word = start.rpartition(".")[2]
            if not word[:1].islower() or word == SELF or reading.names.get(start):
                continue
            meant = list(meanings(tree, user.name, start, in_classes=True))
            if not tree.by_name.keys().isdisjoint(meant):
                break
            given = re.compile(
                rb"(?m)(?:(?:^(?:\w+ )*|static )(?:let|var)|case) %b\b" % word.encode()
            )
            texts = ((p, self._project.text(p)) for p in self._containing(word))
            paths = [p for p, text in texts if text and given.search(text.data)][:_MOST_RIVALS]
            found = [
                (Definition(path, each.name), each.kind)
                for path in paths
                if (other := self._tree(path))
                for each in other.declarations
                if each.name in meant or (start.startswith(SELF) and each.name.endswith(f".{word}"))
            ]
            if [kind for _, kind in found] == ["constant"]:
                self.files.add(found[0][0].path)
                return [found[0][0]]
        return []

    def _search(
        self,
        path: str,
        scope: str,
        name: str,
        seen: set[tuple[str, str]],
        is_inherited: bool = False,
        is_elsewhere: bool = False,
    ) -> list[Definition]:
        if (path, name) in seen or len(seen) >= _MOST_FILES or (tree := self._tree(path)) is None:
            return []
        seen.add((path, name))
        if is_inside(name, "default") and tree.marked["default"]:
            name = tree.text(tree.marked["default"][0]) + name.removeprefix("default")
        if len(seen) == 1 and (enclosed := enclosed_in(tree, scope, name)):
            return [Definition(path, each) for each in enclosed]
        # What `require` gives is a module, and the name may go on into it.
        is_module = any(name.startswith(f"{each.get('alias')}.") for each in tree.imports)
        here = [Definition(path, e) for e in constants_in(tree, scope, name) if not is_module]
        for inherited in () if here else through_bases(tree, scope, name, is_inherited):
            if more := self._search(path, scope, inherited, seen, is_inherited=True):
                return more
        # What is imported may also be added to here, or have a fallback.
        if tree.language.data or name.startswith(f"{SELF}.") or (here and not imports(tree, name)):
            return here
        # Such languages pass on no name that they import, so that leads on only to a base.
        if tree.language.packages and tree.language.compiled and is_elsewhere:
            return here
        origins = self._modules.origins(path, tree, name)
        for other, there in chain(origins, () if here else self._by_file_name(path, tree, name)):
            if other == path and not tree.language.compiled:
                continue
            if more := self._search(other, scope, there, seen, is_inherited, other != path):
                self.files.add(other)
                return here + more
        return here

    def _by_file_name(self, path: str, tree: Tree, name: str) -> Iterator[tuple[str, str]]:
        """`Limits.size` is in the file `Limits`, where a namespace or module spans folders.

        What `a.h` only declares gets its value in `a.c`.
        """
        owner, (stem, ending) = name.partition(".")[0], posixpath.splitext(path)
        declared = tree.by_name.get(owner, ()) if ending.startswith(".h") else ()
        if any(each.kind == "prototype" and "(" not in tree.text(each.node) for each in declared):
            for each in (".c", ".cc", ".cpp"):
                found = list(self._files_named(posixpath.basename(stem) + each))
                yield from ((other, name) for other in likeliest(found, path, tree))
        if tree.language.packages and owner != name and owner[:1].isupper():
            endings = filter(None, (ending, _ALSO_ENDING.get(ending)))
            found = [other for each in endings for other in self._files_named(owner + each)]
            yield from ((other, name) for other in likeliest(found, path, tree))


def _is_capitalised(name: str) -> bool:
    return any(part.lstrip("_")[:1].isupper() for part in name.split("."))


def _is_end_of(name: str, qualified: str) -> bool:
    return f".{qualified}".endswith(f".{name}") or name.endswith(f".{qualified}")


def _overlap(one: str, other: str) -> bool:
    return is_inside(one, other) or is_inside(other, one)

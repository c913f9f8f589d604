"""Which of the project's files a name may come from, by the conventions that languages share.

No build file is read: a module is looked for in each folder around the file that imports it.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

from devtwin.evidence.lines import Text
from devtwin.evidence.syntax.languages import Language, related_endings
from devtwin.evidence.syntax.tree import PARSED_BYTES, Tree

_SOURCE_FOLDERS = ("", "src", "lib", "include", "packages", "crates")
_INDEXES = ("__init__", "index", "mod", "lib", "main")
# Ways to say "from the project's root".
_ROOTS = ("crate", "@", "~", "#")
_MOST_NEIGHBOURS = 300
# A cheap first look at what a file may declare, so that few of a folder's files are parsed.
_DECLARING = re.compile(
    rb"(?m)^(?:const|var) \(.*+(?:\n[ \t/].*+|\n$)*+|^\w[^\n=(]{0,200}=|^[ \t]*+[A-Z]\w*+ *+="
    rb"|\b(?:class|enum|struct|interface|object|module|record|extension|trait) +[\w:]+"
)

Path = tuple[str, ...]


class Project(Protocol):
    def text(self, path: str) -> Text | None: ...

    def names_in(self, folder: str) -> list[str]: ...


class Import(NamedTuple):
    #: The name that it goes by in this file; empty where all of a module's names come in.
    local: str
    target: Path


class Modules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._names_in = cache(lambda folder: frozenset(project.names_in(folder)))
        self._declaring = cache(self._files_declaring)

    def origins(self, path: str, tree: Tree, name: str) -> Iterator[tuple[str, str]]:
        """Each file that a name in this one may come from, with the name that it has there."""
        folder, words = posixpath.dirname(path), tuple(name.split("."))
        bearing = [
            (local, target, target + words[local.count(".") + 1 if local else 0 :])
            for local, target in sorted(_imports(tree), key=lambda each: not each.local)
            if not local or f"{name}.".startswith(f"{local}.")
        ]
        # What is imported may be a module or a class of this very file.
        for _, target, whole in bearing if tree.language.compiled else ():
            for inner in (whole[n:] for n in range(len(target))):
                if ".".join(inner[: len(inner) - len(words) + 1]) in tree.by_name:
                    yield path, ".".join(inner)
        for local, target, whole in bearing:
            if local or tree.language.name == "rust":
                yield from self._split(path, tree, whole)
            else:
                yield from self._holding(path, tree, target, words)
                # A static import opens a class, which its file names too.
                if tree.language.packages and target and target[-1][:1].isupper():
                    yield from self._holding(path, tree, target, (target[-1], *words))
        if len(words) > 1 and (words[0] in ("crate", "super") or path.endswith(".rs")):
            yield from self._split(path, tree, words)
        if tree.language.packages:
            yield from ((other, name) for other in self._declaring(folder, tree.language, words[0]))
            if len(words) > 1 and words[0][:1].isupper():
                yield from self._split(path, tree, words)

    def _split(self, path: str, tree: Tree, words: Path) -> Iterator[tuple[str, str]]:
        """In `a.b.C.D`, the module may end after any word, and C may name a file and a class."""
        for cut in range(min(len(words) - 1, 12), 0, -1):
            for other, name in self._holding(path, tree, words[:cut], words[cut:]):
                yield other, name
                if tree.language.packages:
                    yield other, ".".join(words[cut - 1 :])

    def _holding(
        self, path: str, tree: Tree, module: Path, name: Path
    ) -> Iterator[tuple[str, str]]:
        endings = related_endings(language := tree.language)
        for base in self._bases(path, tree, module):
            folder, last = posixpath.split(base)
            # TypeScript imports `a.ts` as `a.js`.
            stem = last.removesuffix(".js") if last.endswith(".js") else last
            files = [last] if last.endswith((*endings, ".json")) else []
            files += [stem + ending for ending in endings]
            found = [posixpath.join(folder, f) for f in files if f in self._names_in(folder)]
            if last in self._names_in(folder) or not base:
                for inner in (base, posixpath.join(base, "src")):
                    indexes = (index + ending for index in _INDEXES for ending in endings)
                    found += [
                        posixpath.join(inner, f) for f in indexes if f in self._names_in(inner)
                    ]
                found += self._declaring(base, language, name[0]) if language.packages else ()
            if found:
                yield from ((other, ".".join(name)) for other in dict.fromkeys(found))
                return

    def _bases(self, path: str, tree: Tree, module: Path) -> Iterator[str]:
        """Where a module may be, less its ending, nearest first."""
        folder = posixpath.dirname(path)
        if module[:1] in (("self",), ("super",)):
            # In Rust, the modules inside `a.rs` are in the folder `a`.
            stem = posixpath.splitext(path)[0]
            folder = folder if posixpath.basename(stem) in _INDEXES else stem
            module = (
                ".",
                *(".." if word == "super" else word for word in module if word != "self"),
            )
        if module[:1] in ((".",), ("..",)):
            base = posixpath.normpath(posixpath.join(folder, *module))
            yield from (
                [] if base.startswith(("..", "/")) else [base.removeprefix("./") * (base != ".")]
            )
            return
        module = module[1:] if module and module[0] in _ROOTS else module
        # `$lib/a` and `@app/a` are aliases, whose first word may or may not be a folder.
        is_alias = bool(module) and module[0].startswith(("@", "#", "~", "$"))
        module = (module[0][1:], *module[1:]) if is_alias else module
        # A package's path may begin with a domain or a vendor that is no folder.
        is_all_domain = tree.language.name == "go" and "." in "".join(module[:1])
        tries = len(module) + is_all_domain if tree.language.packages or is_alias else 1
        for skipped in range(tries):
            root: str | None = folder
            while root is not None:
                for inner in _SOURCE_FOLDERS:
                    if not inner or inner in self._names_in(root):
                        yield posixpath.join(root, inner, *module[skipped:]).rstrip("/")
                root = posixpath.dirname(root) if root else None

    def _files_declaring(self, folder: str, language: Language, word: str) -> list[str]:
        endings = tuple(related_endings(language))
        names = sorted(name for name in self._names_in(folder) if name.endswith(endings))
        paths = (posixpath.join(folder, name) for name in names[:_MOST_NEIGHBOURS])
        texts = ((path, self._project.text(path)) for path in paths)
        return [
            path for path, text in texts if text and word.encode() in _declared_words(text.data)
        ]


def imports(tree: Tree, name: str) -> bool:
    """Whether the file imports something by that very name."""
    return any(each.local == name.partition(".")[0] for each in _imports(tree))


def likeliest(others: list[str], path: str, tree: Tree) -> list[str]:
    """Of files of one name, the one whose folders are most like a file's own and its imports."""
    known = {*re.split("[/.]", path), *(word for each in _imports(tree) for word in each.target)}
    return sorted(others, key=lambda other: len(set(re.split("[/.]", other)) - known))[:1]


@lru_cache(maxsize=1024)
def _declared_words(data: bytes) -> frozenset[bytes]:
    found = _DECLARING.findall(data) if len(data) <= PARSED_BYTES else []
    return frozenset(re.findall(rb"\w+", b" ".join(found)))


@lru_cache(maxsize=128)
def _imports(tree: Tree) -> list[Import]:
    found = []
    for captures in tree.imports:
        named = captures.get("from") or captures.get("package") or ""
        module = _module(named, is_shell=tree.language.name == "bash")
        if "import" in captures:
            text = captures["import"].removeprefix("import ").replace(".Companion.", ".")[:4000]
            for words, alias in _spelled_out(text):
                if words[-1] == "*":
                    found.append(Import("", module + words[:-1]))
                else:
                    found.append(Import(alias or words[-1], module + words))
                    found += [] if alias or module else [Import(".".join(words), words)]
        elif alias := captures.get("alias"):
            # A default export is often known by the same name on both sides.
            found += [Import(alias, module), Import(alias, (*module, alias))]
            found.append(Import(alias, (*module, "default")))
        elif module:
            found.append(Import(module[-1] if "package" in captures else "", module))
    return list(dict.fromkeys(found))


def _module(text: str, *, is_shell: bool) -> Path:
    if text[:1] in "\"'<`" or "/" in text or text.endswith(".sh"):
        # A shell script often names its own folder by a variable.
        text = re.sub("[\"'<>`]", "", text[:1000])
        text = re.sub(r"^.*\$[^/]*", ".", text) if is_shell else text
        return tuple(filter(None, text.split("/")))
    dots = len(text) - len(text.lstrip("."))
    return (".",) * bool(dots) + ("..",) * (dots - 1) + tuple(re.findall(r"\w+", text))


def _spelled_out(text: str) -> Iterator[tuple[Path, str | None]]:
    """`a::{b, c as d}` as `a b` and `a c`, the second with its alias."""
    prefixes: list[Path] = [()]
    words: Path = ()
    alias: str | None = None
    is_alias = False
    for token in [*re.findall(r"[\w$]+|::|[{},*:]", text), ","]:
        if token == "{":
            prefixes.append(prefixes[-1] + words)
            words = ()
        elif token in (",", "}"):
            if words and (path := prefixes[-1] + (() if words == ("self",) else words)):
                yield path, alias
            words, alias, is_alias = (), None, False
            prefixes = prefixes[:-1] or [()] if token == "}" else prefixes
        elif token in ("as", ":"):
            is_alias = True
        elif is_alias:
            alias = token
        elif token != "::":
            words += (token,)

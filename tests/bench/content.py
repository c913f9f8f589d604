"""Seeded tasks and records, in the words of a real source tree: Python's standard library."""

import ast
import random
import re
import shutil
import sysconfig
from functools import cache
from pathlib import Path
from typing import NamedTuple

from devtwin.model.vocabulary import Kind

_LIBRARY = Path(sysconfig.get_path("stdlib"))
_PACKAGES = "asyncio concurrent email http importlib json logging multiprocessing urllib xml"
_VERBS = "Fix Add Remove Document Test Refactor Speed-up Check".split()


class Item(NamedTuple):
    number: int
    title: str
    body: str
    status: str
    priority: str
    tags: list[str]
    blocker: int | None


class Note(NamedTuple):
    title: str
    body: str
    kind: str
    path: str
    source: str


def copy_source_tree(target):
    for package in _PACKAGES.split():
        shutil.copytree(
            _LIBRARY / package, target / package, ignore=shutil.ignore_patterns("__pyc*")
        )
    (target / "UNCITED.txt").write_text("No record cites this.\n")
    (target / "README.md").write_text("# Library\n\nParts of Python's standard library.\n")


def copy_other_modules(target):
    """The rest of the library, without its tests and data. Yields every function's symbol."""
    unwanted = ("__pyc*", "test*", "*_test", "site-packages", "encodings", "lib2to3", "config-*")
    ignore = shutil.ignore_patterns(*unwanted, "*.so", "*.whl")
    shutil.copytree(_LIBRARY, target, ignore=ignore, dirs_exist_ok=True)
    for path in sorted(target.rglob("*.py")):
        tree, file = ast.parse(path.read_bytes()), path.relative_to(target)
        classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
        for prefix, scope in [("", tree), *((f"{node.name}.", node) for node in classes)]:
            functions = (node for node in scope.body if isinstance(node, ast.FunctionDef))
            yield from (f"{file}#{prefix}{node.name}" for node in functions)


@cache
def _functions_and_sentences():
    functions, sentences = [], []
    for path in sorted(p for name in _PACKAGES.split() for p in (_LIBRARY / name).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.FunctionDef):
                functions.append((str(path.relative_to(_LIBRARY)), node.lineno, node.end_lineno))
                prose = " ".join((ast.get_docstring(node) or "").split())
                sentences += re.findall(r"[A-Z][a-zA-Z0-9_ ,]{25,140}\.", prose)
    return functions, sentences


def _text(chance, most_sentences):
    return " ".join(
        chance.choices(_functions_and_sentences()[1], k=chance.randint(1, most_sentences))
    )


def tasks(count, open_count=None):
    """All are open, unless `open_count` says that only the last so many are."""
    chance, functions = random.Random(1), _functions_and_sentences()[0]
    for number in range(1, count + 1):
        path = chance.choice(functions)[0]
        status = chance.choices(["ready", "backlog", "in-progress"], [80, 18, 2])[0]
        yield Item(
            number,
            f"{chance.choice(_VERBS)} {_text(chance, 1)[:60].lower().rstrip('. ')}",
            _text(chance, 8) + (f" See {path}." if chance.random() < 0.3 else ""),
            status if number > count - (open_count or count) else "done",
            chance.choices(["high", "normal", "low"], [2, 6, 2])[0],
            [path.split("/")[0]],
            chance.randrange(1, number) if number > 1 and chance.random() < 0.15 else None,
        )


def records(count):
    """A third cite a whole file, and the rest a function's lines."""
    chance, functions = random.Random(2), _functions_and_sentences()[0]
    for number in range(count):
        path, first, last = chance.choice(functions)
        source = path if number % 3 == 0 else f"{path}:{first}-{last}"
        yield Note(
            _text(chance, 1).rstrip("."),
            _text(chance, 6),
            chance.choice(list(Kind)[1:]),
            path,
            source,
        )

"""The languages in which symbols can be cited. Each is a row here and a file in `queries/`."""

import importlib
import os
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter


class Language(NamedTuple):
    title: str
    endings: str
    #: The grammar is the package `tree_sitter_NAME`.
    name: str
    #: Its files in `queries/`, if that is not one file of its name.
    queries: str = ""
    #: The package's function that gives the grammar.
    function: str = "language"
    #: What opens a comment or a string that may run over many lines.
    openers: str = '/* """'
    #: Line ends mean nothing, and macros defeat the grammar: tokens count, and the tree does not.
    flat: bool = False
    #: A method is called by its bare name within its class.
    implicit_self: bool = False
    #: The files of a folder see each other's names without importing them.
    packages: bool = False
    #: Symbols are keys, and a key takes in every key below it, wherever that stands.
    data: bool = False

    @property
    def compiled(self) -> bool:
        """A declared type decides what a value is."""
        return self.flat or self.name in ("go", "rust", "java", "kotlin", "swift")

    @property
    def preprocessed(self) -> bool:
        return self.flat or self.name == "swift"


MARKDOWN = Language("Markdown", ".md .markdown .mdx", "")
_SCRIPT = Language("JavaScript", ".js .jsx .mjs .cjs", "javascript", openers="/* `")
_TYPED = _SCRIPT._replace(title="TypeScript", name="typescript")
_CPP = ".h .cc .cpp .cxx .hh .hpp .hxx"
LANGUAGES = (
    Language("Python", ".py .pyi", "python", openers="''' \"\"\""),
    _SCRIPT._replace(queries="script jsx javascript"),
    _TYPED._replace(
        endings=".ts .mts .cts", queries="script typescript", function="language_typescript"
    ),
    _TYPED._replace(endings=".tsx", queries="script jsx typescript", function="language_tsx"),
    Language("Go", ".go", "go", openers="/* `", packages=True),
    Language("Rust", ".rs", "rust"),
    Language("Java", ".java", "java", implicit_self=True, packages=True),
    Language("C", ".c", "c", flat=True),
    # A header may be either, and the grammar of C++ reads both.
    Language("C++", _CPP, "cpp", "c cpp", flat=True, implicit_self=True),
    Language("C#", ".cs", "c_sharp", flat=True, implicit_self=True, packages=True),
    Language("Ruby", ".rb .rake", "ruby", openers="=begin", implicit_self=True, packages=True),
    Language("PHP", ".php", "php", function="language_php", packages=True),
    Language("Kotlin", ".kt .kts", "kotlin", implicit_self=True, packages=True),
    Language("Swift", ".swift", "swift", implicit_self=True, packages=True),
    Language("shell", ".sh .bash", "bash", openers=""),
    MARKDOWN,
    Language("YAML", ".yml .yaml", "yaml", openers="", data=True),
    Language("TOML", ".toml", "toml", data=True),
    Language("JSON", ".json .jsonc", "json", data=True),
)
_BY_ENDING = {ending: each for each in LANGUAGES for ending in each.endings.split()}
_INTERPRETERS = {b"sh": ".sh", b"bash": ".sh", b"python": ".py", b"ruby": ".rb", b"node": ".js"}


def language_of(path: str, data: bytes = b"") -> Language | None:
    """By the file's ending or, for a script without one, by its `#!` line."""
    ending = os.path.splitext(path)[1].lower()
    if not ending and data.startswith(b"#!"):
        words = data[:200].partition(b"\n")[0].replace(b"/", b" ").split()
        programs = (_INTERPRETERS.get(word.rstrip(b"0123456789.")) for word in words)
        ending = next(filter(None, programs), "")
    return _BY_ENDING.get(ending)


@cache
def related_endings(language: Language) -> list[str]:
    """The endings of the files that one of this language can import, its own first."""
    family = (language.queries or language.name).split()[0]
    related = (each for each in LANGUAGES if family in (each.queries or each.name).split())
    return list(dict.fromkeys(" ".join(each.endings for each in (language, *related)).split()))


@cache
def grammar_of(language: Language) -> "tree_sitter.Language":
    import tree_sitter

    package = importlib.import_module(f"tree_sitter_{language.name}")
    return tree_sitter.Language(getattr(package, language.function)())


def patterns_of(language: Language) -> Iterator[str]:
    for name in (language.queries or language.name).split():
        with open(f"{os.path.dirname(__file__)}/queries/{name}.scm", encoding="utf-8") as file:
            yield from (line for line in file if not line.startswith(";"))

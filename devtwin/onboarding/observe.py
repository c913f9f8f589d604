"""Makes a few short records from a project's files. Nothing here touches a disk or runs a tool."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from devtwin.model.errors import BadLineError, DevtwinError
from devtwin.model.text import clip, decoded, inert, unix_lines
from devtwin.model.vocabulary import Kind
from devtwin.onboarding import commands
from devtwin.onboarding.document import Block, parse_document
from devtwin.onboarding.manifests import parse, text_at
from devtwin.onboarding.summary import first_lead_in, opening_prose, project_name
from devtwin.onboarding.tools import TOOLS, Tool

#: The folders of a project whose files may be wanted.
FOLDERS = ("", ".github", ".github/workflows", ".circleci", "docs")
BODY_BYTES = 900
_FILE_BYTES = 1024 * 1024
_MOST_WORKFLOWS = 4

_READMES = " ".join(
    f"{folder}readme{ending}"
    for folder in ("", ".github/", "docs/")
    for ending in (".md", ".markdown", ".rst", ".adoc", ".txt", "")
)
_CI = re.compile(r"\.github/workflows/.*\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml")
_CI_FOR_CHANGES = re.compile(
    r"(?<![a-z])(?:ci|tests?|build|main|lint|checks?|maven|gradle)(?![a-z])"
)
_CI_FOR_OTHER_ENDS = re.compile(
    "release|deploy|publish|doc|page|codeql|stale|label|nightly|bench|fuzz|bot|claude|copilot|scorecard"
)

Parsed = TypeVar("Parsed")


class Observation(NamedTuple):
    """A record to be."""

    #: Names it from run to run, so that a changed one supersedes its earlier version.
    slot: str
    kind: Kind
    title: str
    body: str
    #: Paths relative to the project's folder.
    sources: tuple[str, ...]


class Observed(NamedTuple):
    observations: list[Observation]
    #: Each file that could not be understood, with the reason.
    skipped: dict[str, str]


def wanted(names: Collection[str]) -> list[str]:
    """The files whose content onboarding needs."""
    found = (_first(names, patterns) for patterns in (_READMES, *(tool.files for tool in TOOLS)))
    return sorted([*filter(None, found), *_workflows(names)])


def _first(names: Collection[str], patterns: str) -> str:
    own = sorted(name for name in names if not name.startswith("../"))
    return next((n for each in patterns.split() for n in own if fnmatchcase(n.lower(), each)), "")


def _workflows(names: Collection[str]) -> list[str]:
    found = [n for n in sorted(names) if _CI.fullmatch(n) and not _CI_FOR_OTHER_ENDS.search(n)]
    found.sort(key=lambda name: (not _CI_FOR_CHANGES.search(name.lower()), len(name)))
    return found[:_MOST_WORKFLOWS]


def observe(
    files: Mapping[str, bytes], names: Collection[str], docs: Sequence[str], fallback_name: str
) -> Observed:
    """The same files always give the same records. `../x` names a file in any folder above."""
    skipped: dict[str, str] = {}

    def read(path: str, parser: Callable[[str, str], Parsed]) -> Parsed | None:
        try:
            if len(files.get(path, b"")) <= _FILE_BYTES:
                return parser(path, unix_lines(decoded(files[path]))) if path in files else None
            skipped[path] = "it is larger than the limit of 1 MiB"
        except DevtwinError as error:
            line = f"line {error.line}: " if isinstance(error, BadLineError) else ""
            skipped[path] = line + error.message
        except RecursionError:
            skipped[path] = "it is nested too deeply"
        return None

    readme_path = _first(names, _READMES)
    readme = read(readme_path, parse_document)
    located = ((tool, _first(names, tool.files)) for tool in TOOLS)
    tools = [
        (tool, path, data) for tool, path in located if (data := read(path, parse)) is not None
    ]
    found = list(_identity(readme_path, readme, tools, fallback_name))
    for path in dict.fromkeys(docs):
        if path != readme_path and (document := read(path, parse_document)) is not None:
            title = next((block.text for block in document if block.level and block.text), path)
            text = "\n".join(block.text for block in document if not block.level)
            body = opening_prose(document) or text or "The document has no prose."
            found.append(Observation(f"doc:{path}", Kind.BRIEF, title, body, (path,)))

    runs = {p: read(p, lambda _, text: list(commands.in_ci(text))) or [] for p in _workflows(names)}
    in_ci = commands.chosen(line for lines in runs.values() for line in lines)
    cited = tuple(path for path, lines in runs.items() if set(lines) & set(in_ci))
    in_readme = commands.chosen(commands.in_readme(readme or []), first=True)
    lower_case = {name.lower() for name in names}
    declared = [each for tool in tools for each in _toolchain(*tool, lower_case)]
    known = in_ci + [line for each in declared for line in each.body.split("\n")]
    if in_ci:
        found.append(
            Observation("commands:ci", Kind.COMMAND, "What CI runs", "\n".join(in_ci), cited)
        )
    found += declared
    if set(map(commands.purpose, in_readme)) - set(map(commands.purpose, known)):
        found.append(_listed("readme", readme_path, in_readme))
    return Observed(list(map(_finished, found)), dict(sorted(skipped.items())))


def _finished(observation: Observation) -> Observation:
    # Composed, so that a search finds an accented word however the file spelled it.
    title, body = (normalize("NFC", inert(text)) for text in (observation.title, observation.body))
    return observation._replace(title=clip(title, 120), body=clip(body, BODY_BYTES))


def _identity(
    path: str, readme: list[Block] | None, tools: list[tuple[Tool, str, Any]], fallback_name: str
) -> Iterator[Observation]:
    declared = (text_at(data, *tool.title) for tool, _, data in tools)
    title = project_name(readme or []) or next(filter(None, declared), fallback_name or "Project")
    described = [(text_at(data, *tool.description), file) for tool, file, data in tools]
    if readme is not None:
        described.insert(0, (opening_prose(readme, title), path))
        described.append((first_lead_in(readme) or "The README gives no description.", path))
    for description, file in [each for each in described if each[0]][:1]:
        yield Observation("brief", Kind.BRIEF, title, description, (file,))


def _listed(slot: str, path: str, lines: list[str]) -> Observation:
    title = f"Commands in {path} (declared, not run)"
    return Observation(f"commands:{slot}", Kind.COMMAND, title, "\n".join(lines), (path,))


def _toolchain(tool: Tool, path: str, data: Any, names: Collection[str]) -> Iterator[Observation]:
    lines = tool.commands(data, names)
    version = text_at(data, *tool.version)
    requires = [f"Requires {tool.runtime or tool.name} {version}"] * bool(version)
    slot, body = f"toolchain:{tool.name.lower()}", "\n".join(requires + lines)
    if lines and tool.name.islower():
        yield _listed(tool.name, path, lines)
    elif lines:
        title = f"{tool.name}: build and test (declared, not run)"
        yield Observation(slot, Kind.COMMAND, title, body, (path,))
    elif requires:
        yield Observation(slot, Kind.ENVIRONMENT, f"{tool.name}: requirements", body, (path,))

"""Makes a few short records from a project's files. Nothing here touches a disk or runs a tool."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from unicodedata import normalize

from devtwin.model.text import clip, inert
from devtwin.onboarding import go, node, python, rust
from devtwin.onboarding.document import Document, parse_document
from devtwin.onboarding.fitting import short
from devtwin.onboarding.guides import agent_gist, contributing_gist
from devtwin.onboarding.introduction import (
    any_prose,
    first_heading,
    opening_prose,
    project_name,
)
from devtwin.onboarding.makefile import make_commands
from devtwin.onboarding.manifest import Manifest
from devtwin.onboarding.observation import Files, Observation, Observed
from devtwin.onboarding.reading import Reader, locate
from devtwin.onboarding.shell_commands import readme_commands

BODY_BYTES = 900

#: The manifests of one language, by path.
_Manifests = dict[str, Manifest]


def wanted(names: Iterable[str]) -> list[str]:
    """The files whose content onboarding needs."""
    return sorted(locate(names).values())


def observe(
    files: Files, names: Collection[str], docs: Sequence[str], fallback_name: str
) -> Observed:
    """The records to keep. The same files always give the same records, in the same slots."""
    reader = Reader(files)
    paths = locate(files.keys() & set(names))
    languages = _read_manifests(reader, paths, {name.lower() for name in names})
    manifests = {path: found for each in languages.values() for path, found in each.items()}
    readme_path = paths.get("readme")
    readme = _read_document(reader, readme_path) or []
    makefile = paths.get("makefile")
    declared = [
        *_commands("make", makefile, reader.parse(makefile, make_commands)),
        *(record for name, each in languages.items() for record in _toolchain(name, each)),
    ]
    known = [line for record in declared for line in record.body.split("\n")]
    observations = [
        *_identity(readme_path, readme, manifests, fallback_name),
        *_extra_documents(reader, [path for path in docs if path != readme_path]),
        *declared,
        *_commands("readme", readme_path, readme_commands(readme, known)),
        *_guides(reader, paths),
    ]
    return Observed(
        [_finished(observation) for observation in observations],
        dict(sorted(reader.skipped.items())),
    )


def _finished(observation: Observation) -> Observation:
    # Composed, so that a search finds an accented word however the file spelled it.
    title, body = (normalize("NFC", inert(text)) for text in (observation.title, observation.body))
    return observation._replace(title=title, body=clip(body, BODY_BYTES))


def _read_document(reader: Reader, path: str | None) -> Document | None:
    return reader.parse(path, partial(parse_document, path or ""))


def _read_manifests(
    reader: Reader, paths: Mapping[str, str], names: Collection[str]
) -> dict[str, _Manifests]:
    parsers: dict[str, dict[str, Callable[[str], Manifest]]] = {
        "Python": {
            "pyproject": partial(python.read_pyproject, names=names),
            "setup.cfg": python.read_setup_cfg,
            "setup.py": python.read_setup_py,
            "pytest": python.read_pytest_ini,
            "tox": python.read_tox,
            "nox": python.read_noxfile,
        },
        "Node": {"node": partial(node.read_package, names=names)},
        "Rust": {"rust": rust.read_cargo},
        "Go": {"go": go.read_module},
    }
    return {
        language: {
            paths[role]: manifest
            for role, parser in roles.items()
            if (manifest := reader.parse(paths.get(role), parser))
        }
        for language, roles in parsers.items()
    }


def _identity(
    readme_path: str | None, readme: Document, manifests: _Manifests, fallback_name: str
) -> Iterator[Observation]:
    declared_name = next((found.name for found in manifests.values() if found.name), "")
    title = project_name(readme) or short(declared_name or fallback_name, 80) or "Project"
    described = [(path, found.description) for path, found in manifests.items()]
    if readme_path:
        described.insert(0, (readme_path, opening_prose(readme, title)))
        described.append((readme_path, "The README gives no description."))
    for path, description in described:
        if description:
            yield Observation("brief", "brief", title, description, (path,))
            return


def _extra_documents(reader: Reader, docs: Sequence[str]) -> Iterator[Observation]:
    for path in dict.fromkeys(docs):
        if (document := _read_document(reader, path)) is not None:
            title = short(first_heading(document) or path, 120)
            body = opening_prose(document) or any_prose(document) or "The document has no prose."
            yield Observation(f"doc:{path}", "brief", title, body, (path,))


def _commands(slot: str, path: str | None, lines: list[str] | None) -> Iterator[Observation]:
    if path and lines:
        title = f"Commands in {path} (declared, not run)"
        yield Observation(f"commands:{slot}", "command", title, "\n".join(lines), (path,))


def _toolchain(language: str, manifests: _Manifests) -> Iterator[Observation]:
    """One record for a language, citing only the files that add something to it."""
    requires: tuple[str, ...] = ()
    commands: dict[str, str] = {}
    notes: list[str] = []
    sources = []
    for path, manifest in manifests.items():
        added = {
            line: _purpose(line)
            for line in manifest.commands
            if _purpose(line) not in commands.values()
        }
        if added or manifest.notes or (manifest.requires and not requires):
            sources.append(path)
        requires = requires or manifest.requires
        commands |= added
        notes += manifest.notes
    if not sources:
        return
    lines = [f"Requires {', '.join(requires)}"] if requires else []
    lines += [*sorted(commands, key=lambda line: commands[line] != "install"), *notes]
    kind, title = "command", f"{language}: build and test (declared, not run)"
    if not commands:
        kind, title = "environment", f"{language}: requirements"
    yield Observation(f"toolchain:{language.lower()}", kind, title, "\n".join(lines), (*sources,))


def _purpose(command: str) -> str:
    """The same word for commands that two Python files spell differently."""
    if command.startswith(("pip install", "uv sync", "poetry install", "pdm install")):
        return "install"
    return "pytest" if command.endswith(" run pytest") else command


def _guides(reader: Reader, paths: Mapping[str, str]) -> Iterator[Observation]:
    gists = {"agents": agent_gist, "claude": agent_gist, "contributing": contributing_gist}
    seen = {""}
    for role, gist_of in gists.items():
        path = paths.get(role)
        if path and (gist := gist_of(_read_document(reader, path) or [])) not in seen:
            seen.add(gist)
            yield Observation(f"guide:{role}", "fact", f"From {path}", gist, (path,))

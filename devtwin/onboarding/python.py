"""Reads the files that describe a Python project. None of them is imported or run."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from devtwin.onboarding.fitting import listed, short
from devtwin.onboarding.manifest import (
    Manifest,
    parse_toml,
    requirement,
    table_at,
    text_at,
    texts_at,
    value_at,
)

_LOCK_FILES = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_DEVELOPMENT = ("dev", "develop", "development", "test", "tests", "testing")
_CHECKERS = {"ruff": "ruff check", "black": "black --check .", "pyright": "pyright"}
_SETUP_ARGUMENT = re.compile(
    r"""\b(name|description|python_requires) ?= ?(["'])([^\n]{1,400}?)\2\s{0,80}[,)]"""
)
_NOX_SESSION = re.compile(r"@(?:nox\.)?session\b")


def read_pyproject(text: str, names: Collection[str]) -> Manifest:
    data = parse_toml(text)
    tools = table_at(data, "tool")
    project = table_at(data, "project") or table_at(tools, "poetry")
    manager = next((tool for lock, tool in _LOCK_FILES.items() if lock in names), "") or next(
        (tool for tool in ("poetry", "uv") if tool in tools), ""
    )
    version = text_at(project, "requires-python") or text_at(project, "dependencies", "python")
    run = f"{manager} run " if manager else ""
    scripts = [
        f"{name} ({text_at(project, 'scripts', name)})" for name in table_at(project, "scripts")
    ]
    return Manifest(
        name=text_at(project, "name"),
        description=text_at(project, "description"),
        requires=requirement("Python", version),
        commands=(
            *([_install(data, manager)] if project or manager else []),
            *(run + command for command in _checks(data)),
        ),
        notes=(f"Entry points: {listed(scripts, 120)}",) if scripts else (),
    )


def _install(data: dict[str, Any], manager: str) -> str:
    extras = [name for name in _DEVELOPMENT if value_at(data, *_extra(name))][:1]
    groups = [name for name in _DEVELOPMENT if value_at(data, "dependency-groups", name)]
    if manager == "uv":
        # uv installs the dev group unasked.
        options = [f"--group {name}" for name in groups if name != "dev"]
        return " ".join(["uv sync", *options, *(f"--extra {name}" for name in extras)])
    if manager:
        return f"{manager} install"
    target = f"'.[{extras[0]}]'" if extras else "."
    return " ".join([f"pip install -e {target}", *(f"--group {name}" for name in groups)])


def _extra(name: str) -> tuple[str, ...]:
    return "project", "optional-dependencies", name


def _checks(data: dict[str, Any]) -> list[str]:
    tools = table_at(data, "tool")
    checks = ["pytest"] if "pytest" in tools or _depends_on_pytest(data) else []
    checks += [command for tool, command in _CHECKERS.items() if tool in tools]
    if "mypy" in tools:
        has_targets = any(key in table_at(tools, "mypy") for key in ("files", "packages"))
        checks.append("mypy" if has_targets else "mypy .")
    if "tox" in tools:
        checks.append(_tox(texts_at(tools, "tox", "env_list") or texts_at(tools, "tox", "envlist")))
    return checks


def _depends_on_pytest(data: dict[str, Any]) -> bool:
    names: list[str] = []
    for group in _DEVELOPMENT:
        names += texts_at(data, *_extra(group)) + texts_at(data, "dependency-groups", group)
        names += table_at(data, "tool", "poetry", "group", group, "dependencies")
    names += table_at(data, "tool", "poetry", "dev-dependencies")
    return any(name.startswith("pytest") for name in names)


def read_setup_cfg(text: str) -> Manifest:
    sections = _ini(text)
    return Manifest(
        name=text_at(sections, "metadata", "name"),
        description=text_at(sections, "metadata", "description"),
        requires=requirement("Python", text_at(sections, "options", "python_requires")),
        commands=("pytest",) if "tool:pytest" in sections else (),
    )


def read_setup_py(text: str) -> Manifest:
    call = text[max(text.rfind("setup("), 0) :]
    literals = {key: value for key, _, value in reversed(_SETUP_ARGUMENT.findall(call))}
    return Manifest(
        name=text_at(literals, "name"),
        description=text_at(literals, "description"),
        requires=requirement("Python", text_at(literals, "python_requires")),
        commands=("pip install -e .",),
    )


def read_pytest_ini(text: str) -> Manifest:
    return Manifest(commands=("pytest",))


def read_tox(text: str) -> Manifest:
    sections = _ini(text)
    commands = ["pytest"] if "pytest" in sections else []
    if "tox" in sections or "testenv" in sections:
        declared = value_at(sections, "tox", "env_list") or value_at(sections, "tox", "envlist")
        commands.append(_tox(str(declared or "").split("\n")))
    return Manifest(commands=tuple(commands))


def _tox(environments: Iterable[str]) -> str:
    names = [name.strip(", ") for name in environments if name.strip(", ")]
    return f"tox  # environments: {listed(names, 110)}" if names else "tox"


def read_noxfile(text: str) -> Manifest:
    sessions = []
    decorated = False
    name = ""
    for line in text.split("\n"):
        decorated = decorated or bool(_NOX_SESSION.match(line))
        if decorated and line.startswith("def "):
            sessions.append(name or short(line[4:].partition("(")[0], 40))
            decorated, name = False, ""
        elif decorated and (given := re.search(r"""\bname=["']([\w.-]{1,40})""", line)):
            name = given[1]
    return Manifest(commands=(f"nox  # sessions: {listed(sessions, 110)}" if sessions else "nox",))


def _ini(text: str) -> dict[str, dict[str, str]]:
    # configparser takes quadratic time on long runs of blanks and on many faulty lines.
    sections: dict[str, dict[str, list[str]]] = {}
    section: dict[str, list[str]] = {}
    value: list[str] = []
    for line in text.split("\n"):
        content = line.partition(" #")[0].strip()
        if not content or content.startswith(("#", ";")):
            continue
        if line[0].isspace():
            value.append(content)
        elif content.startswith("["):
            section = sections.setdefault(content.strip("[]"), {})
        else:
            key, *value = (part.strip() for part in re.split("[=:]", content, maxsplit=1))
            section[key.lower()] = value
    return {
        name: {key: "\n".join(lines) for key, lines in keys.items()}
        for name, keys in sections.items()
    }

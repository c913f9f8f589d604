"""What a tool's own file declares. Nothing is imported or run, and any value may be misshapen."""

import json
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from devtwin.model.errors import invalid
from devtwin.model.text import clip, inline

_EVERYDAY = "test tests check build all lint typecheck format fmt dev start run serve ci".split()
_DEVELOPMENT = ("dev", "test", "tests", "testing")
_NODE_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NODE_LOCKS |= {"package-lock.json": "npm", "npm-shrinkwrap.json": "npm"}
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_RUNS_BY_ITSELF = re.compile(r"\W|(?:pre|post)(?!ttier|view)|(?:install|version)$")
_RULE = re.compile(
    r"(?m)^(?:#+ *(?P<above>.*)\n)?(?:(?:\.PHONY.*|\[.*\])\n)?@?(?P<name>[^\W_][\w-]*)"
    r"(?P<parameters> [^:\n]*)?::?(?![:=])[^#=\n]*(?:#+ *(?P<beside>.*))?$"
)


def parse(path: str, text: str) -> Any:
    """The data of a JSON or TOML file, and the text of any other."""
    try:
        if path.lower().endswith(".toml"):
            # tomllib takes quadratic time over a dotted key.
            if sum(line.count(".") ** 2 for line in text.split("\n")) > 1_000_000:
                raise RecursionError
            return tomllib.loads(text)
        return json.loads(text) if path.lower().endswith(".json") else text
    except ValueError as error:
        form = path.rpartition(".")[2].upper()
        raise invalid(f"it is not valid {form}: {clip(inline(str(error)), 160)}") from None


def table_at(data: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def text_at(data: object, *places: str) -> str:
    """What stands at the first of these: dotted keys in data, patterns with a group in text."""
    for place in places:
        if "(" in place:
            value = isinstance(data, str) and (found := re.search(place, data)) and found[1]
        else:
            *tables, key = place.split(".")
            value = table_at(data, *tables).get(key)
        if value and isinstance(value, str):
            return clip(inline(value), 400)
    return ""


def _locked(locks: Mapping[str, str], names: Collection[str]) -> list[str]:
    """The managers that have a lock file here, or else in the workspace around this folder."""
    own, around = (
        [tool for lock, tool in locks.items() if up + lock in names] for up in ("", "../")
    )
    return own or around


def _tasks(runner: str, purposes: Mapping[str, str]) -> list[str]:
    """A line for each everyday task with what it does, and then the names of the others."""
    main = [name for name in _EVERYDAY if name in purposes][:6] or list(purposes)[:4]
    lines = [f"{runner} {n}  # {clip(inline(purposes[n]), 80)}".removesuffix("  # ") for n in main]
    others = ", ".join(name for name in purposes if name not in main)
    return lines + [f"Also: {clip(others, 160)}"] * bool(others)


def recipes(runner: str, text: str) -> list[str]:
    """Of a Makefile or a justfile."""
    purposes: dict[str, str] = {}
    text = re.sub(r"(?ms)^define .*?(?:^endef|\Z)", "", text)
    for rule in _RULE.finditer("\n".join(line[:300] for line in text.split("\n"))):
        if runner == "just" or not re.search("[=$(]", rule["parameters"] or ""):
            purpose = (rule["beside"] or rule["above"] or "").strip("#=-*? ")
            purpose = purpose.removeprefix(f"{rule['name']}:")
            purposes[rule["name"]] = purposes.get(rule["name"]) or purpose
    return _tasks(runner, purposes)


def scripts(runner: str, package: object) -> list[str]:
    """Of package.json or composer.json, without the hooks."""
    declared = {
        name: script if isinstance(script, str) else ""
        for name, script in table_at(package, "scripts").items()
        if not _RUNS_BY_ITSELF.match(name) and "no test specified" not in str(script)
    }
    return _tasks(runner, declared)


def node(package: object, names: Collection[str]) -> list[str]:
    declared, locked = text_at(package, "packageManager").split("@")[0], _locked(_NODE_LOCKS, names)
    candidates = locked or list(_NODE_LOCKS.values())
    usual = locked[0] if locked else "pnpm" if "pnpm-workspace.yaml" in names else "npm"
    manager = declared if declared in candidates else usual
    tasks = scripts(f"{manager} run", package)
    return [f"{manager} install", *tasks] if tasks else []


def python(pyproject: object, names: Collection[str]) -> list[str]:
    tools, groups = table_at(pyproject, "tool"), table_at(pyproject, "dependency-groups")
    extras = table_at(pyproject, "project", "optional-dependencies")
    manager = [*_locked(_PYTHON_LOCKS, names), *(t for t in ("poetry", "uv") if t in tools), ""][0]
    extra, group = (next((n for n in _DEVELOPMENT if n in each), "") for each in (extras, groups))
    if manager == "uv":
        lines = ["uv sync" + f" --extra {extra}" * bool(extra)]
    elif manager:
        lines = [f"{manager} install"]
    elif "setup.py" in names or table_at(pyproject, "project"):
        target = f"'.[{extra}]'" if extra else "."
        lines = [f"pip install -e {target}" + f" --group {group}" * bool(group)]
    else:
        lines = ["pip install -r requirements.txt"] * ("requirements.txt" in names)
    run = f"{manager} run " * bool(manager)
    lines += [f"{run}pytest"] * ("pytest" in str(pyproject) or "pytest.ini" in names)
    lines += [f"{run}ruff check"] * ("ruff" in tools)
    lines += ["tox"] * ("tox" in tools or "tox.ini" in names) + ["nox"] * ("noxfile.py" in names)
    return lines

"""The command lines that build, test or check a project, from its CI and its README."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from devtwin.model.errors import invalid
from devtwin.onboarding.document import Block
from devtwin.onboarding.manifests import table_at, text_at
from devtwin.onboarding.tools import TOOLS

_MOST_COMMANDS = 8
_MOST_JOBS = 200
_MOST_STEPS = 2000
_LONGEST_LINE = 300

_PREFIX = (
    r"(?P<folder>cd \S+ && )?(?:[A-Z_][A-Z_0-9]*=\S* )*(?:timeout \d+\w? )?"
    r"(?:(?:uv|poetry|pdm|hatch|pipenv) run (?:--?\S+ )*|uvx |npx |python[\d.]* -m |\S*venv/bin/)?"
)
_OTHERS = (
    r"\./configure|meson \w+|(?:bazel|swift|mix|deno|zig) (?:build|test)"
    r"|(?:\./|(?:\./)?(?:scripts?|bin|tools)/)(?:run[-_]?)?(?i:test|build|check|lint)[\w.-]*"
)
_TYPED = {tool.name: tool.typed for tool in TOOLS} | {"": _OTHERS}
_NOT_FOR_PEOPLE = re.compile(
    r"(?i)[$|<>`]|\.github/|/tmp/|skip|Visual Studio|--target \S+-\S+-|GOOS="
    r"|\b(?:deploy|publish|upload|sudo)"
)
_RUNS_A_PART = re.compile(r" (?:\./)?(?:tests?|spec)/\w| (?:--projects|-pl|--package|-run)[ =]")
_FROM_MATRIX = re.compile(r"\$\{\{ *matrix\.([\w.-]+) *(?:\|\| *'([^']*)' *)?\}\}")
_SHARD = re.compile(r"(?i)(?:\w+[-_])?(?:part(?:ition)?|shard|split|chunk|slice|group)\w*")
_NOT_LINUX = {"macOS": re.compile("(?i)macos|darwin|xcode"), "Windows": re.compile("(?i)windows")}
_DEVELOPING = re.compile(
    r"(?i)develop|contribut|\bbuild|compil|\btest(?:s|ing)?\b|source|hacking|local"
)
_WARNING = re.compile(r"(?i)\b(?:never|not|don['’]t|avoid|instead of|wrong|bad)\b|❌")


def purpose(line: str) -> tuple[str, str] | None:
    """The tool that a line runs and what it asks of it, if that is to build, test or check."""
    for tool, typed in _TYPED.items():
        if found := re.match(rf"{_PREFIX}(?P<asked>{typed})(?: |$)", line):
            return tool, (found["folder"] or "") + found["asked"].replace(" run ", " ")
    return None


def chosen(lines: Iterable[str], *, first: bool = False) -> list[str]:
    """The shortest or the first form of each, without those that only make sense in a script."""
    forms: dict[tuple[str, str], str] = {}
    for line in lines:
        is_usable = not _NOT_FOR_PEOPLE.search(line if first else line.replace("$", ""))
        if not line[_LONGEST_LINE:] and is_usable and (asked := purpose(line)):
            known = forms.setdefault(asked, line)
            forms[asked] = known if first else min(known, line, key=_oddness)
    # If only a line with variables runs the whole, one that runs a part must not stand in for it.
    forms = {asked: line for asked, line in forms.items() if "$" not in line}
    kept = sorted(forms.values(), key=lambda line: (line.startswith("cd "), ":" in line))
    return [line for line in forms.values() if line in kept[:_MOST_COMMANDS]]


def _oddness(line: str) -> tuple[bool, bool, bool, int]:
    return bool(_RUNS_A_PART.search(line)), "$" in line, "  # on " in line, len(line)


def in_readme(document: Sequence[Block]) -> Iterator[str]:
    """Only under a heading about development: elsewhere, commands show how to use the product."""
    section, is_warned = 0, False
    for block in document:
        if block.level and (not section or block.level <= section):
            section = block.level * bool(_DEVELOPING.search(block.text))
        if block.tag != "pre":
            is_warned = bool(_WARNING.search(block.text.rpartition(". ")[2]))
            spans = _WARNING.split(block.text)[0].split("`")[1:-1:2]
            # A lone word in backticks names a tool more often than it gives a command.
            yield from (span for span in spans if section and " " in span)
        elif section and not is_warned:
            yield from _script_lines(block.text)


def in_ci(text: str) -> Iterator[str]:
    """What GitHub Actions runs for a change, or what GitLab or CircleCI run."""
    from devtwin.model.yaml_text import parse_yaml

    try:
        config = parse_yaml(text)
    except ValueError:
        raise invalid("it is not valid YAML") from None
    events = table_at(config).get("on", "push")
    names = events if isinstance(events, list | dict) else [events]
    on_tags = table_at(events, "push").keys() == {"tags"}
    if not any(e in names for e in ("pull_request", "workflow_call", *["push"] * (not on_tags))):
        return
    jobs = list((table_at(config, "jobs") or table_at(config)).values())
    steps = (step for job in jobs[:_MOST_JOBS] for step in _steps_in_one_run(job, config))
    for script, folder, platform in islice(steps, _MOST_STEPS):
        for line in _script_lines(script, folder):
            yield f"{line}  # on {platform}" if platform else line


def _steps_in_one_run(job: Any, config: Any) -> Iterator[tuple[str, str, str]]:
    """Each step's script and folder, and its platform unless that is Linux."""
    values = _one_run(table_at(job, "strategy", "matrix"))

    def value(used: re.Match[str]) -> str:
        # One shard of the tests must not stand for them all, so its line keeps the variable.
        stays = not values or _SHARD.fullmatch(used[1])
        return used[0] if stays else text_at(values, used[1]) or used[2] or ""

    def filled(text: str) -> str:
        return _FROM_MATRIX.sub(value, text[:4000])

    platform = _platform(filled(text_at(job, "runs-on")))
    places = ("working-directory", "defaults.run.working-directory")
    for step in _steps(job):
        folder = text_at(step, *places) or text_at(job, *places) or text_at(config, *places)
        run = table_at(step, "run").get("command") or table_at(step).get("run")
        yield filled(run) if isinstance(run, str) else "", filled(folder), platform


def _platform(value: object) -> str:
    """Of a runner's name, or of an entry of a matrix. Linux has none."""
    text = value if isinstance(value, str) else text_at(value, "os", "runner", "platform")
    return next((name for name, pattern in _NOT_LINUX.items() if pattern.search(text)), "")


def _one_run(matrix: dict[str, Any]) -> dict[str, Any]:
    """The values of a matrix's first combination on Linux, or else of its very first."""
    if not all(isinstance(each, list) and each for each in matrix.values()):
        return {}
    lists = {key: sorted(each[:100], key=_platform) for key, each in matrix.items()}
    values = {key: each[0] for key, each in lists.items() if key not in ("include", "exclude")}
    for more in map(table_at, lists.get("include", [])[: None if values else 1]):
        # As texts, since comparing nested aliases could take for ever.
        if all(text_at(more, key) == text_at(values, key) for key in more.keys() & values.keys()):
            values = more | values
    return values


def _steps(job: Any) -> list[Any]:
    script, steps = table_at(job).get("script"), table_at(job).get("steps")
    if isinstance(script, list):
        return [{"run": "\n".join(line for line in script[:100] if isinstance(line, str))}]
    return steps if isinstance(steps, list) else [{"run": script}]


def _script_lines(script: str, folder: str = "") -> Iterator[str]:
    lines = [" ".join(line.split()) for line in script.replace("\\\n", " ").split("\n")]
    is_counterexample = False
    for line in [each[2:] for each in lines if each.startswith(("$ ", "% "))] or lines:
        if not line or line.startswith("#"):
            is_counterexample = bool(_WARNING.match(line.lstrip("# ")))
        elif moved := re.fullmatch(r"(?:mkdir .* && )?cd (\S+)", line):
            folder = "" if moved[1] in ("..", "-") or "git clone" in script else moved[1]
        elif not is_counterexample:
            line = f"cd {folder} && " * bool(folder) + line.partition(" #")[0]
            yield re.sub(r"^cd \./? && ", "", line)

"""Picks from a document the shell commands that build, test or check a project."""

import re
from collections.abc import Iterable, Iterator

from devtwin.onboarding.document import Block, Document
from devtwin.onboarding.fitting import leading, sentences, short

_COMMANDS_BYTES = 340

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "shell-session", "sh-session", "text")
_PREFIX = re.compile(
    r"(?:[A-Z_][A-Z_0-9]*=\S* |cd \S+ && )*"
    r"(?:(?:uv|poetry|pdm|hatch|pipenv) run (?:--?\S+ )*|uvx |npx |python[\d.]* -m |\S*venv/bin/)?"
)
_DEVELOPS = re.compile(
    r"(?:make|just|pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pre-commit|jest|vitest|eslint"
    r"|tsc|ctest|cmake|ninja|meson|golangci-lint|autoreconf|\./configure|\./gradlew|mvn|bazel"
    r"|uv sync|(?:poetry|pdm) install|hatch (?:test|build|fmt)|maturin (?:develop|build)"
    r"|(?:uv )?pip3? install (?:\S+ )*?(?:-e|--editable|-r|--group)"
    r"|cargo (?:\+\S+ )?(?:build|test|check|clippy|fmt|nextest|xtask|bench)"
    r"|go (?:build|test|vet|generate)"
    r"|(?:npm|pnpm|yarn|bun) (?:run )?(?:test|build|lint|check|typecheck|format|ci)[\w:-]*"
    r"|(?:\./|(?:\./)?(?:scripts?|bin|tools)/)(?:run[-_]?)?(?:test|build|check|lint|install)[\w.-]*"
    r")(?: |$)"
)
_DEVELOPING = re.compile(
    r"develop|contribut|build|compil|\btest(?:s|ing)?\b|from source|hacking", re.IGNORECASE
)
_PLAINLY_BUILDS = re.compile(r"\b(?:make|npm|pnpm|yarn|cargo|go) test\b|make check|\./configure")
_NEGATION = re.compile(
    r"\b(?:never|not|don['’]t|avoid|forbidden|instead of|wrong|bad)\b|❌", re.IGNORECASE
)
_PROHIBITION = re.compile(
    r"\b(?:never|(?:do|must|should) not|don['’]ts?|avoid|forbidden|not to do)"
    r"(?: (?:do|run|use|these|this|the following|any of|commands|patterns|practices))*\W{0,3}$",
    re.IGNORECASE,
)


def readme_commands(document: Document, known: Iterable[str]) -> list[str]:
    """Commands under headings about development, unless other records give them all.

    Elsewhere in a README, commands show how to use the product.
    """
    relevant = []
    open_headings: dict[int, bool] = {}
    for block in document:
        if block.kind == "heading":
            open_headings = {level: v for level, v in open_headings.items() if level < block.level}
            open_headings[block.level] = bool(_DEVELOPING.search(block.text))
        if (
            (block.kind != "code" and "`" not in block.text)
            or any(open_headings.values())
            or _PLAINLY_BUILDS.search(block.text)
        ):
            relevant.append(block)
    commands = commands_in(relevant)
    return commands if set(map(_bare, commands)) - set(map(_bare, known)) else []


def commands_in(document: Document) -> list[str]:
    """Lines that build, test or check, with at most two forms of each."""
    forms: dict[str, dict[str, str]] = {}
    for line in _candidates(document):
        command = line.partition(" #")[0].rstrip()
        prefix = _PREFIX.match(command)
        rest = command[prefix.end() :] if prefix else command
        if len(command) <= 120 and (tool := _DEVELOPS.match(rest)):
            name = tool[0].strip().removeprefix("./")
            seen = forms.setdefault(rest if name in ("make", "just") else name, {})
            if len(seen) < 2:
                seen.setdefault(_bare(command), short(line, 130))
    return leading((line for seen in forms.values() for line in seen.values()), _COMMANDS_BYTES)


def with_prohibitions(document: Document) -> Iterator[tuple[Block, str]]:
    """Each block with the "Never: " that it stands under, without which it says the opposite."""
    heading = lead_in = ""
    for block in document:
        forbids = len(block.text) < 80 and _PROHIBITION.search(block.text)
        label = f"{block.text.rstrip(':')}: " if forbids else ""
        if block.kind == "heading":
            heading, lead_in = "" if re.search(r"(?i)\bdo'?s?\b and", label) else label, ""
        elif block.kind == "paragraph":
            lead_in = "" if block.text.endswith(".") else label
        yield block, (lead_in or heading) if block.kind in ("item", "code") else ""


def _bare(line: str) -> str:
    return line.partition(" #")[0].strip().removeprefix("./").replace(" run test", " test")


def _candidates(document: Document) -> Iterator[str]:
    for block, prohibition in with_prohibitions(document):
        if prohibition:
            continue
        if block.kind != "code":
            yield from _quoted_commands(block.text)
        elif block.language in _SHELLS:
            yield from _typed_lines(block.text)


def _quoted_commands(text: str) -> Iterator[str]:
    for sentence in sentences(text):
        negation = _NEGATION.search(sentence)
        advised = sentence[: negation.start()] if negation else sentence
        # A lone word in backticks names a tool more often than it gives a command.
        yield from (span for span in advised.split("`")[1:-1:2] if " " in span or "/" in span)


def _typed_lines(code: str) -> Iterator[str]:
    lines = [" ".join(line.split())[:300] for line in code.replace("\\\n", " ").split("\n")]
    prompted = [line[2:] for line in lines if line.startswith(("$ ", "% "))]
    is_counterexample = False
    for line in prompted or lines:
        if not line or line.startswith("#"):
            is_counterexample = bool(_NEGATION.match(line.lstrip("# ")))
        elif not is_counterexample:
            yield line

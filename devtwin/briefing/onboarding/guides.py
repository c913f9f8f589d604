"""The gist of a guide for contributors or agents: its commands, its rules and its topics."""

import re
from collections.abc import Iterator

from devtwin.briefing.onboarding.document import Document
from devtwin.briefing.onboarding.fitting import leading, listed, sentences, short
from devtwin.briefing.onboarding.introduction import opening_prose

_GIST_BYTES = 760
_COMMANDS_BYTES = 340

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "shell-session", "sh-session", "text")
_PREFIX = re.compile(
    r"(?:[A-Z_][A-Z_0-9]*=\S* |cd \S+ && )*"
    r"(?:(?:uv|poetry|pdm|hatch|pipenv) run (?:--?\S+ )*|uvx |npx |python[\d.]* -m |\S*venv/bin/)?"
)
_DEVELOPS = re.compile(
    r"(?:make|just|pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pre-commit|jest|vitest|eslint"
    r"|tsc|ctest|cmake|ninja|meson|golangci-lint|\./configure|\./gradlew|mvn|bazel|uv sync"
    r"|(?:poetry|pdm) install|hatch (?:test|build|fmt)|maturin (?:develop|build)"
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
_RULE = re.compile(
    r"\b(?:must|never|always|do not|don['’]t(?! (?:have|need|know|worry|hesitate|want|be))|avoid"
    r"|prefer|make sure|ensure|required?s?|should|before (?:committing|pushing|submitting))\b",
    re.IGNORECASE,
)
_ABOUT_CHANGES = re.compile(
    r"\b(?:tests?|commits?|changelog|lint\w*|format\w*|style|branch|sign(?:ed)?-off|coverage"
    r"|docstrings?|type hints|dependenc\w+|pull requests?|PRs?)\b",
    re.IGNORECASE,
)
_NOT_ABOUT_CODE = re.compile(
    r"conduct|licen[cs]e|certificate|report|question|sponsor|releas|security|help", re.IGNORECASE
)
_POINTER = re.compile(r"(?:(?:see|read|follow)\b.{0,30}?)?\W*(?:AGENTS|CLAUDE)\.md.{0,40}", re.I)


def readme_commands(document: Document) -> list[str]:
    """Commands under headings about development: elsewhere they show how to use the product."""
    relevant = []
    open_headings: dict[int, bool] = {}
    for block in document:
        if block.kind == "heading":
            open_headings = {level: v for level, v in open_headings.items() if level < block.level}
            open_headings[block.level] = bool(_DEVELOPING.search(block.text))
        elif any(open_headings.values()) or (block.kind == "code" and _runs_tests(block.text)):
            relevant.append(block)
    return _commands(relevant)


def agent_gist(document: Document) -> str:
    """Empty if the file only points at the other agent file."""
    blocks = [block for block in document if not _POINTER.fullmatch(block.text)]
    said = [block for block in blocks if block.kind in ("paragraph", "item", "quote", "row")]
    commands = _commands([block for block in blocks if block.kind == "code"])
    whole = [f"- {block.text}" for block in said] + _command_lines(commands)
    if leading(whole, _GIST_BYTES) == whole:
        return "\n".join(whole)
    rules = [rule for rule in _statements(blocks) if _RULE.search(rule)]
    rules.sort(key=lambda rule: not re.search(r"(?i)\b(?:never|must|always|do not)\b", rule))
    return _gist(blocks, _commands(blocks), rules or [opening_prose(blocks)])


def contributing_gist(document: Document) -> str:
    """Empty if the guide has nothing about changing the code."""
    relevant = []
    heading = ""
    for block in document:
        heading = block.text if block.kind == "heading" else heading
        if not _NOT_ABOUT_CODE.search(heading):
            relevant.append(block)
    commands = _commands(relevant)
    statements = list(_statements(relevant))
    rules = [s for s in statements if _ABOUT_CHANGES.search(s)]
    if len(statements) > 6:
        rules = [rule for rule in rules if _RULE.search(rule)]
    return _gist([], commands, rules[:4])


def _gist(document: Document, commands: list[str], rules: list[str]) -> str:
    topics = [block.text for block in document if block.level == 2 and block.text]
    end = _command_lines(commands) + ([f"Sections: {listed(topics)}"] if topics else [])
    room = _GIST_BYTES - len("\n".join(end).encode())
    lines = (f"- {short(rule, 200)}" for rule in dict.fromkeys(rules) if rule)
    return "\n".join(leading(lines, room) + end)


def _command_lines(commands: list[str]) -> list[str]:
    return ["Commands (declared, not run):", *commands] if commands else []


def _statements(document: Document) -> Iterator[str]:
    """Sentences that still make sense when taken out of their paragraph."""
    for block in document:
        if block.kind in ("paragraph", "item", "quote"):
            for sentence in sentences(block.text):
                leans = sentence.startswith(("This ", "It ", "That ", "They ", "These ", "If so"))
                if not leans and not sentence.endswith((":", "?")) and len(sentence) <= 200:
                    yield sentence


def _runs_tests(code: str) -> bool:
    return bool(re.search(r"\b(?:make|npm|pnpm|yarn|cargo|go) test\b", code))


def _commands(document: Document) -> list[str]:
    """Lines that build, test or check, with at most two forms of each."""
    forms: dict[str, dict[str, str]] = {}
    for line in _candidates(document):
        command = line.partition(" #")[0].rstrip()
        prefix = _PREFIX.match(command)
        rest = command[prefix.end() :] if prefix else command
        if len(command) <= 120 and (tool := _DEVELOPS.match(rest)):
            name = tool[0].strip()
            seen = forms.setdefault(rest if name in ("make", "just") else name, {})
            if len(seen) < 2:
                seen.setdefault(command, short(line, 130))
    return leading((line for seen in forms.values() for line in seen.values()), _COMMANDS_BYTES)


def _candidates(document: Document) -> Iterator[str]:
    for block in document:
        if block.kind != "code":
            # A lone word in backticks names a tool more often than it gives a command.
            yield from (span for span in block.text.split("`")[1::2] if " " in span or "/" in span)
        elif block.language in _SHELLS:
            lines = [" ".join(line.split()) for line in block.text.replace("\\\n", " ").split("\n")]
            prompted = [line[2:] for line in lines if line.startswith(("$ ", "% "))]
            yield from (line[:300] for line in prompted or lines)

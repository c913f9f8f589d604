"""The gist of a guide for contributors or agents: its commands, its rules and its topics."""

import re
from collections.abc import Iterator

from devtwin.onboarding.document import Document
from devtwin.onboarding.fitting import leading, listed, sentences, short
from devtwin.onboarding.introduction import opening_prose
from devtwin.onboarding.shell_commands import commands_in, with_prohibitions

_GIST_BYTES = 760

_RULE = re.compile(
    r"\b(?:must|never|always|do not|don['’]t(?! (?:have|need|know|worry|hesitate|want|be))|avoid"
    r"|prefer|make sure|ensure|required?s?|should|before (?:committing|pushing|submitting))\b",
    re.IGNORECASE,
)
_ABOUT_CHANGES = re.compile(
    r"\b(?:tests?|commits?|changelog|lint\w*|format\w*|style|branch|sign(?:ed)?-off|coverage"
    r"|docstrings?|type hints|dependenc\w+|PRs?|pull requests?)\b",
    re.IGNORECASE,
)
_NOT_ABOUT_CODE = re.compile(
    r"conduct|licen[cs]e|certificate|report|question|sponsor|releasing|getting help", re.IGNORECASE
)
_FILLER = re.compile(
    r"\bwelcomes?\b|\bthanks?\b|^(?:See|Whether|For example|This|It|That|They|These|If so)\b"
)
_IMPORT = re.compile(r"@(?:\./)?(?:AGENTS|CLAUDE)\.md\b", re.IGNORECASE)
_PREAMBLE = re.compile(
    r"(?:(?:please )?(?:see|read|follow|refer to)\b.{0,40}?)?\W{0,3}(?:AGENTS|CLAUDE)\.md"
    r"\W{0,3}(?:(?:for|first|instead)\b[^.]{0,60}\.?)?|This file provides guidance[^:]{0,120}|",
    re.IGNORECASE,
)


def agent_gist(document: Document) -> str:
    """Empty if the file only points at the other agent file."""
    blocks = [block._replace(text=_IMPORT.sub("", block.text).strip()) for block in document]
    blocks = [block for block in blocks if not _PREAMBLE.fullmatch(block.text)]
    statements = [
        f"- {prohibition}{block.text}"
        for block, prohibition in with_prohibitions(blocks)
        if block.kind not in ("heading", "code")
    ]
    coded = commands_in([b for b in blocks if b.kind == "code" or "`" not in b.text])
    whole = statements + _command_lines(coded)
    if leading(whole, _GIST_BYTES) == whole:
        return "\n".join(whole)
    rules = [rule for rule in _statements(blocks) if _RULE.search(rule)]
    rules.sort(key=lambda rule: not re.search(r"(?i)\b(?:never|must|always|do not)\b", rule))
    return _gist(blocks, commands_in(blocks), rules or [opening_prose(blocks)])


def contributing_gist(document: Document) -> str:
    """Empty if the guide has nothing about changing the code."""
    relevant = []
    heading = ""
    for block in document:
        heading = block.text if block.level > 1 else heading
        if not _NOT_ABOUT_CODE.search(heading):
            relevant.append(block)
    commands = commands_in(relevant)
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
    for block, prohibition in with_prohibitions(document):
        if block.kind in ("paragraph", "item", "quote"):
            for sentence in sentences(block.text):
                is_whole = len(sentence) <= 200 and not sentence.endswith((":", "?"))
                if is_whole and not _FILLER.search(sentence):
                    yield prohibition + sentence

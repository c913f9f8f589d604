"""Real formatters, set to another width and style than the projects use."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from devtwin import DevtwinError
from devtwin.evidence.syntax.symbols import declared
from devtwin.model.source import Source
from tests.support.checkout import Checkout

# Code inside a string is part of that string's value, so Prettier is told to leave it.
_PRETTIER = (
    "prettier --no-config --no-editorconfig --write --log-level silent "
    "--embedded-language-formatting off"
)
_SCRIPT = (
    f"{_PRETTIER} --print-width 50 --use-tabs --no-semi --jsx-single-quote --arrow-parens avoid "
    "--quote-props consistent --trailing-comma all",
)
_CLANG = (
    "clang-format -i --style='{BasedOnStyle: Microsoft, ColumnLimit: 60, SortIncludes: Never}'",
)
#: Laid beside the files. Of RuboCop's and swift-format's rules, only those for layout are on.
_SETTINGS = {
    ".rubocop.yml": {
        "AllCops": {"DisabledByDefault": True, "TargetRubyVersion": 3.1, "UseCache": False},
        "Layout": {"Enabled": True},
        # It changes what a heredoc holds.
        "Layout/HeredocIndentation": {"Enabled": False},
        "Layout/IndentationWidth": {"Width": 4},
        "Layout/LineLength": {"Max": 60},
        "Layout/DotPosition": {"EnforcedStyle": "trailing"},
        "Layout/SpaceInsideParens": {"EnforcedStyle": "space"},
        "Style/StringLiterals": {"EnforcedStyle": "double_quotes"},
        "Style/TrailingCommaInArrayLiteral": {"EnforcedStyleForMultiline": "consistent_comma"},
        "Style/TrailingCommaInHashLiteral": {"EnforcedStyleForMultiline": "consistent_comma"},
    },
    ".swift-format": {
        "lineLength": 60,
        "indentation": {"spaces": 3},
        "lineBreakBeforeEachArgument": True,
        "lineBreakBeforeControlFlowKeywords": True,
        "rules": {"DoNotUseSemicolons": True, "NoParensAroundConditions": True},
    },
}
FORMATTERS = {
    "Python": (
        "black -q -l 60 --config /dev/null",
        "ruff format -q --isolated --line-length 140 --config format.quote-style=\\'single\\' "
        "--config format.indent-style=\\'tab\\' --config format.skip-magic-trailing-comma=true",
    ),
    "JavaScript": _SCRIPT,
    "TypeScript": _SCRIPT,
    "Go": ("gofmt -w",),
    "Rust": ("rustfmt --edition 2021 --config max_width=60,hard_tabs=true",),
    "Java": (f"{_PRETTIER} --plugin prettier-plugin-java --print-width 60 --tab-width 4",),
    "C": _CLANG,
    "C++": _CLANG,
    "C#": _CLANG,
    "Ruby": ("rubocop --autocorrect",),
    "PHP": (f"{_PRETTIER} --plugin @prettier/plugin-php --print-width 60 --use-tabs",),
    "Kotlin": ("ktfmt --google-style --do-not-remove-unused-imports",),
    "Swift": ("swift-format --in-place",),
    "shell": ("shfmt -w -i 3 -bn -ci -sr -fn -ln bash",),
    "YAML": (f"{_PRETTIER} --print-width 50 --tab-width 4 --single-quote",),
    "TOML": ("taplo format --no-auto-config -o column_width=40 -o indent_tables=true",),
    "JSON": (f"{_PRETTIER} --print-width 30 --use-tabs",),
}


def lacking(language):
    """Its formatters that are not on PATH."""
    return {name for each in FORMATTERS[language] if not shutil.which(name := each.split()[0])}


def formatted(command, files):
    """A file that the formatter cannot read comes back as it was."""
    program, *options = shlex.split(command)
    if not (found := shutil.which(program)):
        return files
    if program == "rustfmt":
        # Given a path, it would look for the file of each `mod`.
        runs = {
            path: subprocess.run([found, *options], input=text, capture_output=True, text=True)
            for path, text in files.items()
        }
        return {path: run.stdout or files[path] for path, run in runs.items()}
    with tempfile.TemporaryDirectory() as scratch:
        for name, settings in _SETTINGS.items():
            Path(scratch, name).write_text(json.dumps(settings))
        paths = {path: Path(scratch, f"{n}{Path(path).suffix}") for n, path in enumerate(files)}
        for path, text in files.items():
            paths[path].write_text(text)
        # Prettier looks for its plug-ins from the current folder.
        folder = Path(found).parent if program == "prettier" else scratch
        subprocess.run([found, *options, *paths.values()], cwd=folder, capture_output=True)
        return {path: copy.read_text() for path, copy in paths.items()}


def untidy_go(text):
    """gofmt has no options and has seen these files, so it is given something to do."""
    literal = r"""("(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'|//.*|/\*[\s\S]*?\*/)"""
    return re.sub(literal + r"|[ \t]+", lambda match: match[1] or "  ", text)


def measure(language, project_files, files, show):
    """Every symbol is cited, and checked in each file that a formatter then changed."""
    counts = Counter()
    files = {path: untidy_go(text) for path, text in files.items()} if language == "Go" else files
    before = Checkout({**project_files, **files})
    sources = []
    for path, text in files.items():
        for name in declared(path, text.encode()) or ():
            try:
                sources.append(before.cite(path, name))
            except DevtwinError as error:
                counts["uncitable"] += 1
                show(f"uncitable: {error}", Source("file", path, symbol=name), before, before)
    for command in FORMATTERS[language]:
        tidied = {p: text for p, text in formatted(command, files).items() if text != files[p]}
        after = before.with_files(tidied)
        for source in (each for each in sources if each.path in tidied):
            verdict = after.verdict(source)
            counts["formatted"] += 1
            counts["text changed"] += not after.text(source.path).matches(source)
            if not (verdict and verdict.path):
                counts["flagged"] += 1
                show(f"flagged after {command.split()[0]}", source, before, after)
    return counts

"""Real formatters, set to another width and style than the projects use."""

import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from devtwin import DevtwinError
from devtwin.evidence.syntax.symbols import declared
from tests.support.checkout import Checkout

_PRETTIER = "prettier --no-config --no-editorconfig --write --log-level silent"
_SCRIPT = (
    f"{_PRETTIER} --print-width 50 --use-tabs --no-semi --jsx-single-quote --arrow-parens avoid "
    "--quote-props consistent --trailing-comma all",
)
_CLANG = ("clang-format -i --style={BasedOnStyle:Microsoft,ColumnLimit:60,SortIncludes:Never}",)
FORMATTERS = {
    "Python": (
        "black -q -l 60 --config /dev/null",
        "ruff format -q --isolated --line-length 140 --config format.quote-style='single' "
        "--config format.indent-style='tab' --config format.skip-magic-trailing-comma=true",
    ),
    "JavaScript": _SCRIPT,
    "TypeScript": _SCRIPT,
    "Go": ("gofmt -w",),
    "Rust": ("rustfmt --edition 2021 --config max_width=60,hard_tabs=true",),
    "Java": (f"{_PRETTIER} --plugin prettier-plugin-java --print-width 60 --tab-width 4",),
    "C": _CLANG,
    "C++": _CLANG,
    "C#": _CLANG,
    "PHP": (f"{_PRETTIER} --plugin @prettier/plugin-php --print-width 60 --use-tabs",),
    "shell": ("shfmt -w -i 3 -bn -ci -sr -fn -ln bash",),
    "YAML": (f"{_PRETTIER} --print-width 50 --tab-width 4 --single-quote",),
    "TOML": ("taplo format --no-auto-config -o column_width=40 -o indent_tables=true",),
    "JSON": (f"{_PRETTIER} --print-width 30 --use-tabs",),
}


def formatted(command, files):
    program, *options = command.split()
    options = [re.sub(r"([:,])", r"\1 ", o) if o.startswith("--style") else o for o in options]
    found = shutil.which(program)
    # Prettier looks for its plug-ins from the current folder.
    folder = Path(found).parent if program == "prettier" else None
    with tempfile.TemporaryDirectory() as scratch:
        paths = {path: Path(scratch, f"{n}{Path(path).suffix}") for n, path in enumerate(files)}
        for path, text in files.items():
            paths[path].write_text(text)
        if program == "rustfmt":
            # Given a path, it would look for the file of each `mod`.
            runs = {
                p: subprocess.run([found, *options], input=t, capture_output=True, text=True)
                for p, t in files.items()
            }
            return {path: run.stdout or files[path] for path, run in runs.items()}
        subprocess.run([found, *options, *paths.values()], cwd=folder, capture_output=True)
        return {path: copy.read_text() for path, copy in paths.items()}


def untidy_go(text):
    """gofmt has no options and has seen these files, so it is given something to do."""
    literal = r"""("(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)*'|//.*|/\*[\s\S]*?\*/)"""
    return re.sub(literal + r"|[ \t]+", lambda match: match[1] or "  ", text)


def measure(language, project_files, files, show):
    """Every symbol of the files is cited, and checked after they are formatted."""
    counts = Counter()
    commands = [each for each in FORMATTERS.get(language, ()) if shutil.which(each.split()[0])]
    files = {path: untidy_go(text) for path, text in files.items()} if language == "Go" else files
    before, sources = Checkout({**project_files, **files}), []
    for path, text in files.items() if commands else ():
        for name in declared(path, text.encode()) or ():
            try:
                sources.append(before.cite(path, name))
            except DevtwinError:
                counts["refused"] += 1
    for command in commands:
        after = Checkout({**project_files, **formatted(command, files)})
        for source in sources:
            verdict = after.verdict(source)
            counts["symbols"] += 1
            counts["reformatted"] += not after.text(source.path).matches(source)
            if not (verdict and verdict.path):
                counts["flagged"] += 1
                show(f"flagged after {command.split()[0]}", source, before, after)
    return counts

"""Cites every function at old commits, moves on, and compares the labels with Python's `ast`.

make bench-freshness REPO="path other/path" ARGS="--lines --show"
"""

import argparse
import ast
import json
import os
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tests.support.world import Clone, isolated_environment


class Function(NamedTuple):
    path: str
    name: str
    first: int
    last: int
    text: tuple[bytes, ...]


class Snapshot:
    """The oracle's view of a checkout. It shares no code with devtwin."""

    def __init__(self, clone):
        self.files, self.unparsed, self.other_names = {}, set(), set()
        self.by_name, self.by_text = defaultdict(list), defaultdict(list)
        for path in filter(None, clone.git("ls-files", "-z", "*.py").split("\0")):
            if (clone.path / path).is_symlink():
                continue
            self.files[path] = data = (clone.path / path).read_bytes().replace(b"\r\n", b"\n")
            try:
                self._collect(path, ast.parse(data), "", data.split(b"\n"))
            except (SyntaxError, ValueError):
                self.unparsed.add(path)

    def _collect(self, path, node, prefix, lines):
        for child in ast.iter_child_nodes(node):
            is_function = isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function:
                first = min(each.lineno for each in [child, *child.decorator_list])
                text = tuple(lines[first - 1 : child.end_lineno])
                function = Function(path, prefix + child.name, first, child.end_lineno, text)
                self.by_name[path, function.name].append(function)
                self.by_text[text].append(function)
            elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
                self.other_names.add((path, prefix + child.id))
            elif isinstance(child, ast.ClassDef):
                self.other_names.add((path, prefix + child.name))
            named = is_function or isinstance(child, ast.ClassDef)
            self._collect(path, child, f"{prefix}{child.name}." if named else prefix, lines)


def is_unchanged(function, by_name, old, new):
    """The same text under the same name, or else in one place where it was not before."""
    if namesakes := new.by_name.get((function.path, function.name)):
        texts = [each.text for each in namesakes]
        return texts == [function.text] if by_name else function.text in texts
    before = {(each.path, each.name) for each in old.by_text[function.text]}
    homes = [each for each in new.by_text[function.text] if (each.path, each.name) not in before]
    same_name = sum(each.name == function.name for each in homes) == 1
    if by_name or same_name:
        return same_name
    paths = {each.path for each in homes}
    return len(paths) == 1 or function.path in paths


def cite(clone, snapshot, lines_only):
    """A record for each function: by name, or by its lines where the name is not enough."""
    cited = {}
    for key, namesakes in snapshot.by_name.items():
        for each in namesakes:
            by_name = len(namesakes) == 1 and key not in snapshot.other_names and not lines_only
            place = f"#{each.name}" if by_name else f":{each.first}-{each.last}"
            cited[f"function {len(cited)}"] = each, by_name, f"file:{each.path}{place}"
    batch = (
        {"command": "record add", "title": title, "kind": "fact", "source": [source]}
        for title, (_, _, source) in cited.items()
    )
    store = clone.store()
    store.init(sync=False)
    store.batch("\n".join(map(json.dumps, batch)))
    return cited


def judge(clone, cited, old, new, show):
    counts = Counter()
    for record in clone.store().list_records(kind="fact", limit=0).items:
        if record.title not in cited:
            continue
        function, by_name, source = cited[record.title]
        if function.path in new.unparsed:
            continue
        unchanged = is_unchanged(function, by_name, old, new)
        counts["unchanged" if unchanged else "changed"] += 1
        if unchanged:
            counts["whole file"] += old.files[function.path] != new.files.get(function.path)
        if unchanged != (record.freshness == "current"):
            counts[fault := "false alarm" if unchanged else "missed"] += 1
            if show:
                head = clone.git("rev-parse", "--short", "HEAD")
                since = record.sources[0].commit[:7]
                print(f"  {fault}: {source} {since}..{head} {record.sources[0].moved_to or ''}")
    return counts


def replay(repository, scratch, args):
    """From each of a few evenly spaced commits to the next of them, and to the last."""
    commits = Clone(repository).git("rev-list", "--first-parent", "--reverse", "HEAD").split()
    steps = range(args.starts + 1)
    stops = list(dict.fromkeys(commits[(len(commits) - 1) * n // args.starts] for n in steps))
    counts = Counter()
    for place, start in enumerate(stops[:-1]):
        clone = Clone(scratch / str(place))
        Clone(scratch).git("clone", "-q", "--shared", "--no-checkout", repository, clone.path)
        clone.git("remote", "remove", "origin")
        clone.git("checkout", "-q", "--detach", start)
        old = Snapshot(clone)
        cited = cite(clone, old, args.lines)
        for later in dict.fromkeys([stops[place + 1], stops[-1]]):
            clone.git("checkout", "-q", "--detach", later)
            counts += judge(clone, cited, old, Snapshot(clone), args.show)
    return counts


def row(name, counts):
    def share(key):
        return f"{counts[key]:,} ({counts[key] / max(counts['unchanged'], 1):.2%})"

    cells = [f"{counts[key]:,}" for key in ("changed", "missed", "unchanged")]
    return "| " + " | ".join([name, *cells, share("false alarm"), share("whole file")]) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--starts", type=int, default=7, help="how many old commits (default 7)")
    parser.add_argument("--lines", action="store_true", help="cite ranges of lines, not names")
    parser.add_argument("--show", action="store_true", help="list each wrong label")
    args = parser.parse_args()
    if args.starts < 1:
        parser.error("--starts must be 1 or more")
    if others := [str(path) for path in args.repositories if not (path / ".git").exists()]:
        parser.error(f"not the root of a git repository: {', '.join(others)}")
    warnings.simplefilter("ignore")
    print("| Project | Changed | Missed | Unchanged | False alarms | With a whole-file hash |")
    print("|---|--:|--:|--:|--:|--:|")
    total = Counter()
    for repository in map(Path.resolve, args.repositories):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder).resolve()
            with patch.dict(os.environ, isolated_environment(scratch / "home"), clear=True):
                counts = replay(repository, scratch, args)
        print(row(repository.name, counts), flush=True)
        total += counts
    print(row("All", total))
    if not total:
        sys.exit("nothing was compared: a history needs Python functions and two commits")
    sys.exit(total["missed"] > 0 or total["false alarm"] > total["unchanged"] / 100)


if __name__ == "__main__":
    main()

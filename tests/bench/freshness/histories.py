"""Cites functions at old commits, moves on, and compares each label with the oracle's."""

import random
import re
import subprocess
import tempfile
from collections import Counter
from functools import partial
from itertools import pairwise

from devtwin.evidence.cite import Citer
from devtwin.evidence.files import Files
from devtwin.evidence.locate import locate
from devtwin.git.objects import Objects
from devtwin.git.repository import Repository
from devtwin.git.worktree import Worktree
from devtwin.model.source import RemarkKind, Source
from tests.bench.freshness import oracle
from tests.bench.freshness.citing import cited
from tests.bench.freshness.formatters import FORMATTERS, formatted
from tests.bench.freshness.projects import sample

#: How many commits before the last one each stretch begins and ends.
_STOPS = (450, 300, 150, 0)


class Stretch:
    """The oracle's view of two commits."""

    def __init__(self, language, old, new):
        self.language, self.old, self.new = language, old, new

    def _alike(self, files, path, function):
        found = oracle.functions(self.language, path, files[path]) if path in files else []
        if found is None:
            return None
        named = [each for each in found if each.name == function.name]
        # Indentation alone can lose the class around a function, but does not rename it.
        scopes = [set(each.scope.split(".")) - {""} for each in (function, *named)]
        is_lexed = self.language not in oracle.PARSED
        if is_lexed and len(named) == 1 and (scopes[0] <= scopes[1] or scopes[1] <= scopes[0]):
            return named
        return [each for each in named if each.scope == function.scope]

    def _says_the_same(self, path, then, now):
        """A lexer cannot tell which signs are a matter of style, so a formatter is asked."""
        if now.form is None:
            return None
        if then.form == now.form or self.language in oracle.PARSED:
            return then.form == now.form
        if oracle.vocabulary(then.form) != oracle.vocabulary(now.form):
            return False
        both = {f"old/{path}": self.old[path], f"new/{path}": self.new[path]}
        tidied = formatted(FORMATTERS[self.language][0], both)
        old, new = ([f.form for f in self._alike(tidied, each, then)] for each in both)
        if old and old == new:
            return True
        # Only a parser knows whether such brackets matter.
        return None if oracle.ungrouped(then.form) == oracle.ungrouped(now.form) else False

    def is_unchanged(self, path, function):
        """The same, in its file or in one other that lacked it. None if that is unknown."""
        if (here := self._alike(self.new, path, function)) is None:
            return None
        if here:
            return len(here) == 1 and self._says_the_same(path, function, here[0])
        if path in self.new and oracle.is_overlooked(self.language, path, self.new[path], function):
            return True
        named = re.compile(rf"\b{re.escape(function.name)}(?!\w)")
        suspects = (
            p for p, text in self.new.items() if text != self.old.get(p) and named.search(text)
        )
        homes = [
            other
            for other in suspects
            if [f.form for f in self._alike(self.new, other, function) or ()] == [function.form]
            and not self._alike(self.old, other, function)
        ]
        # Of several new copies, the oracle cannot tell whether one is this function.
        return None if homes[1:] else bool(homes)

    def _values(self, files, paths, name):
        found = (
            oracle.constants(self.language, p, files[p]).get(name, ()) for p in paths if p in files
        )
        return sorted(oracle.form_of(self.language, value) for values in found for value in values)

    def has_new_value(self, name, paths=None):
        if paths is None:
            changed = (p for p in {*self.old, *self.new} if self.old.get(p) != self.new.get(p))
            named = re.compile(rf"\b{re.escape(name)}\b")
            paths = [p for p in changed if named.search(self.old.get(p, "") + self.new.get(p, ""))]
        return self._values(self.old, paths, name) != self._values(self.new, paths, name)

    def rests_on_a_new_value(self, name, depth=3):
        """Whether that constant has one, or another in capitals that it is defined through."""
        homes = [path for path, text in self.old.items() if name in text][:20]
        inner = set(re.findall(r"\b[A-Z]\w+", " ".join(self._values(self.old, homes, name))))
        further = (self.rests_on_a_new_value(each, depth - 1) for each in inner - {name} if depth)
        return self.has_new_value(name) or any(further)

    def names_a_changed_constant(self, path, function):
        """One of its own file that is written in capitals, and is still there."""
        words = oracle.words(self.language, self.old[path])
        names = {
            w.text for w in words if function.first <= w.line < function.end and w.text.isupper()
        }
        kept = (
            n
            for n in names
            if len(n) > 2
            and self._values(self.old, [path], n)
            and self._values(self.new, [path], n)
        )
        return any(self.has_new_value(name, [path]) for name in kept)


def measure(history, size, most, show):
    language, counts = history.project.language, Counter()
    commits = history.git("rev-list", "--first-parent", history.project.version).decode().split()
    stops = dict.fromkeys(commits[min(back, len(commits) - 1)] for back in _STOPS)
    for start, end in pairwise(stops):
        stretch = Stretch(language, history.files(start), history.files(end))
        # In a file that has not changed, there is nothing to get wrong.
        changed = {
            path: text for path, text in stretch.old.items() if stretch.new.get(path) != text
        }
        files = sample(changed, size)
        sites = [
            (p, f)
            for p, text in files.items()
            for f in oracle.alone_of_their_name(language, p, text)
        ]
        with tempfile.TemporaryDirectory() as scratch:
            then = _checked_out(history, start, scratch)
            cite, now = partial(_cite, Citer(then, "")), then.at(end)
            for path, function in random.Random(1).sample(sites, min(len(sites), most)):
                if not (source := cited(cite, then, path, function)):
                    counts["uncitable"] += 1
                    show("uncitable", Source("file", path, symbol=function.name), then, then)
                    continue
                verdict = locate(now, source)
                outcomes = _outcomes(stretch, path, function, verdict)
                counts.update(outcomes)
                if outcomes[-1] not in ("changed", "unchanged"):
                    said = ", ".join([outcomes[-1], verdict.label, *map(str, verdict.remarks)])
                    show(f"{said} in {start[:8]}..{end[:8]}", source, then, now)
    return counts


def _cite(citer, path, name):
    return citer.cite(Source("file", path, symbol=name))


def _checked_out(history, commit, folder):
    for command in (
        ("clone", "-q", "--shared", "-n", history.path, "."),
        ("checkout", "-q", commit),
    ):
        subprocess.run(["git", "-C", folder, *command], check=True, capture_output=True)
    repository = Repository(folder)
    objects = Objects(repository)
    return Files(Worktree(repository, lambda: objects))


def _outcomes(stretch, path, function, verdict):
    if (is_unchanged := stretch.is_unchanged(path, function)) is None:
        return ["undecided"]
    if not is_unchanged or stretch.names_a_changed_constant(path, function):
        return ["changed", "missed"] if verdict.path else ["changed"]
    # Where devtwin blames another constant, the oracle looks whether that has a new value.
    blamed = (remark.name for remark in verdict.remarks if remark.kind == RemarkKind.CONSTANT)
    if any(stretch.rests_on_a_new_value(word) for name in blamed for word in name.split(".")):
        return ["changed"]
    return ["unchanged"] if verdict.path else ["unchanged", "false alarm"]

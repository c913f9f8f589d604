"""Two clones edit, branch, merge, revert and write records at random, against a plain model.

Every edit gives one function a value that it never had, so the model needs no git: a checkout is
the set of edits that it has, and a write waits for the edit that it was made about.
"""

import random
import shutil
import time
from dataclasses import dataclass, field
from itertools import count

import pytest

from tests.support.branching import KINDS, constraint, merge, seen
from tests.support.world import Clone

FUNCTIONS = range(4)
STALE = "needs-revalidation"


@dataclass
class Line:
    """A branch, or the main line as one clone last pulled it."""

    values: dict
    edits: set = field(default_factory=set)
    #: The edits that it has beyond the main line that it began on.
    own: set = field(default_factory=set)

    def copy(self):
        return Line(dict(self.values), set(self.edits), set(self.own))


@dataclass
class Note:
    id: str
    function: int
    #: Each value that it was bound to, and the edits that wait for or end it.
    values: set
    starts: set
    ends: set = field(default_factory=set)


class Machine:
    def __init__(self, team, seed):
        self.team, self.chance, self.numbers = team, random.Random(seed), count(100)
        ana = team.join("ana")
        self.main = Line(dict(zip(FUNCTIONS, FUNCTIONS, strict=True)), set(FUNCTIONS))
        self.save(ana, self.main)
        ana.commit()
        ana.git("push", "-q")
        self.notes, self.successors, self.reverted = {}, {}, set()
        for function in [*FUNCTIONS, *FUNCTIONS]:
            self.add(ana, self.main, function)
        ana.store().share()
        self.clones = [ana, team.join("ben")]
        self.server = team.clone("server")
        self.branches, self.owners, self.merges = {}, {}, []
        #: What each clone has checked out: a branch's name, or None for its own main.
        self.at = dict.fromkeys(self.clones)
        self.pulled = {clone: self.main.copy() for clone in self.clones}
        ana.git("worktree", "add", "-q", "--detach", team.folder / "watcher")
        self.watcher = Clone(team.folder / "watcher")

    def save(self, clone, line):
        for name, functions in (("a.py", FUNCTIONS[:3]), ("b.py", FUNCTIONS[3:])):
            parts = (f"def f{n}():\n    return {line.values[n]}\n" for n in functions)
            clone.write(name, "\n\n".join(parts))

    def source(self, function):
        return f"{'a' if function < 3 else 'b'}.py#f{function}"

    def line(self, clone):
        return self.branches[self.at[clone]] if self.at[clone] else self.pulled[clone]

    def add(self, clone, line, function, target=None):
        title, value = f"note {next(self.numbers)}", line.values[function]
        if target:
            record = clone.store().supersede(
                title, targets=[self.notes[target].id], sources=[self.source(function)]
            )
            self.successors.setdefault(target, []).append(title)
        else:
            record = constraint(clone, title, self.source(function))
        self.notes[title] = Note(record.id, function, {value}, {value})

    def exists(self, title, line):
        note, heirs = self.notes[title], self.successors.get(title, ())
        has_arrived = not line.edits.isdisjoint(note.starts | note.ends)
        return has_arrived or any(self.exists(heir, line) for heir in heirs)

    def expected(self, line):
        labels = {}
        for title, note in self.notes.items():
            heirs = self.successors.get(title, ())
            if not self.exists(title, line):
                labels |= {} if note.ends or heirs else {title: "pending"}
            elif line.edits.isdisjoint(note.ends) and not any(self.exists(h, line) for h in heirs):
                labels[title] = "current" if line.values[note.function] in note.values else STALE
        return labels

    def assert_right(self, clone, line):
        expected = self.expected(line)
        assert seen(clone) == expected
        failing = {record.title for record in clone.store().check().items}
        assert failing == {title for title, label in expected.items() if label == STALE}

    def branch(self, clone):
        """Off main as this clone has it, or stacked on the branch in hand."""
        if self.at[clone] and self.chance.random() < 0.7:
            self.switch(clone, None)
        name = f"topic-{next(self.numbers)}"
        self.branches[name], self.owners[name] = self.line(clone).copy(), clone
        clone.git("checkout", "-q", "-b", name)
        self.at[clone] = name
        self.edit(clone)

    def switch(self, clone, name):
        clone.git("checkout", "-q", name or "main")
        self.at[clone] = name

    def wander(self, clone):
        own = [name for name in self.branches if self.owners[name] is clone]
        self.switch(clone, self.chance.choice([None, *own]))

    def edit(self, clone):
        """Change a function, write about it before or after the commit, and push."""
        if not self.at[clone]:
            return self.branch(clone)
        line, function = self.line(clone), self.chance.choice(FUNCTIONS)
        line.values[function] = edit = next(self.numbers)
        line.edits.add(edit)
        line.own.add(edit)
        self.save(clone, line)
        if commits_first := self.chance.random() < 0.6:
            clone.commit(f"edit {edit}")
        for _ in range(self.chance.randrange(3)):
            self.write(clone, line, function)
        if not commits_first:
            self.assert_right(clone, line)
            clone.commit(f"edit {edit}")
        clone.git("push", "-q", "origin", self.at[clone], env={"DEVTWIN_HOOKS": "off"})
        return None

    def write(self, clone, line, function):
        labels, edit = self.expected(line), line.values[function]
        stale = [t for t in labels if labels[t] == STALE and self.notes[t].function == function]
        action = self.chance.choice(
            ["add", "revalidate", "supersede", "retire"] if stale else ["add"]
        )
        title = self.chance.choice(stale) if action != "add" else None
        if action == "revalidate":
            clone.store().revalidate(self.notes[title].id)
            self.notes[title].values.add(edit)
            self.notes[title].starts.add(edit)
        elif action == "retire":
            clone.store().retire(self.notes[title].id)
            self.notes[title].ends.add(edit)
        else:
            self.add(clone, line, function, title)

    def merge(self, _):
        """On the server, unless it conflicts. The branch is then deleted everywhere."""
        if not self.branches:
            return
        name, server = self.chance.choice(sorted(self.branches)), self.server
        before = server.git("rev-parse", "HEAD")
        server.git("fetch", "-q", "--prune")
        if not merge(server, f"origin/{name}", self.chance.choice(KINDS), status=None):
            for operation in ("rebase", "cherry-pick"):
                server.git(operation, "--abort", status=None)
            server.git("checkout", "-q", "-f", "-B", "main", before)
            return
        self.main.edits |= self.branches[name].edits
        self.publish(before)
        self.delete(name)

    def revert(self, _):
        if not self.merges:
            return
        before, self.merges = self.merges[-1], []
        # A shallow clone tells by commits' dates what came before it, and they are whole seconds.
        time.sleep(1)
        self.server.git("checkout", "-q", before, "--", "a.py", "b.py")
        self.server.commit("revert")
        self.publish(None)

    def publish(self, before):
        text = self.server.read("a.py") + self.server.read("b.py")
        values = [int(line.split()[1]) for line in text.splitlines() if "return" in line]
        self.main.values = dict(zip(FUNCTIONS, values, strict=True))
        self.merges += [before] if before else []
        self.server.git("push", "-q", "origin", "main")

    def abandon(self, _):
        if self.branches:
            self.delete(self.chance.choice(sorted(self.branches)))

    def delete(self, name):
        owner = self.owners[name]
        if self.at[owner] == name:
            self.switch(owner, None)
        owner.git("branch", "-q", "-D", name)
        self.server.git("push", "-q", "origin", f":{name}")
        del self.branches[name]

    def pull(self, clone):
        self.switch(clone, None)
        clone.git("pull", "-q", "--prune")
        self.pulled[clone] = self.main.copy()

    def step(self):
        clone = self.chance.choice(self.clones)
        weights = {
            self.branch: 3,
            self.edit: 4,
            self.merge: 4,
            self.pull: 3,
            self.wander: 1,
            self.revert: 1,
            self.abandon: 0.5,
        }
        [action] = self.chance.choices(list(weights), list(weights.values()))
        action(clone)
        for each in (clone, *(other for other in self.clones if other is not clone)):
            each.store().share()
        for each in self.clones:
            self.assert_right(each, self.line(each))
        # A third checkout jumps among all the branches, so what it has kept is always out of date.
        name = self.chance.choice([None, *sorted(self.branches)])
        self.watcher.git("fetch", "-q", "--prune")
        self.watcher.git("checkout", "-q", "--detach", f"origin/{name or 'main'}")
        self.assert_right(self.watcher, self.branches[name] if name else self.main)

    def finish(self):
        for clone in self.clones:
            shutil.rmtree(clone.path / ".git/devtwin/arrivals", ignore_errors=True)
            self.assert_right(clone, self.line(clone))
            clone.git("fetch", "-q", "--prune")
        self.team.sync_all()
        for name, options in (("full", ()), ("shallow", ("--depth", "1"))):
            self.assert_right(self.team.join(name, *options), self.main)


def run(team, seed, steps):
    machine = Machine(team, seed)
    for _ in range(steps):
        machine.step()
    machine.finish()


def test_every_checkout_is_told_what_is_true_of_its_own_code(team):
    run(team, 1, 15)


@pytest.mark.stress
@pytest.mark.parametrize("seed", range(2, 14))
def test_the_same_for_longer(team, seed):
    run(team, seed, 40)

"""Clones with wrong clocks make every kind of write and sync in any order, and end as one."""

import json
import shutil
from contextlib import suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from devtwin import DevtwinError, brief
from devtwin.model.events import EVENT_TYPES
from devtwin.model.times import now
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.store import layout
from devtwin.store.reader import Reader
from devtwin.verbs.undo import undo, undoable
from tests.support.world import Clone, Team
from tests.sync.erasure import reaches, traces
from tests.sync.scenes import LOG, TRACKING, assert_sound

SKEWS = {"ana": timedelta(), "ben": timedelta(days=400), "cat": timedelta(hours=-30)}
# What a user can be told for an honest request that the board no longer allows.
REFUSALS = {"CLAIMED", "CLOSED", "CYCLE", "INVALID_INPUT", "NOTHING_READY", "SUPERSEDED", "RETIRED"}

TASK_WRITES = {
    "create": lambda s, a, b, n: s.create(f"task {n}", blocked_by=[a][: n % 2]),
    "retitle": lambda s, a, b, n: s.edit(a, title=f"title {n}", body=f"body {n}"),
    "prioritise": lambda s, a, b, n: s.edit(a, priority=list(Priority)[n % 4]),
    "set status": lambda s, a, b, n: s.edit(a, status=list(TaskStatus)[n % 5]),
    "assign": lambda s, a, b, n: s.edit(a, assignee=f"person {n}"),
    "tag": lambda s, a, b, n: s.edit(a, tags=[f"t{n % 2}"], untag=[f"t{1 - n % 2}"]),
    "block": lambda s, a, b, n: s.edit(a, blocked_by=[b]),
    "unblock": lambda s, a, b, n: s.edit(a, unblock=[b]),
    "adopt": lambda s, a, b, n: s.edit(a, parent=b),
    "comment": lambda s, a, b, n: s.comment(a, f"comment {n}"),
    "claim": lambda s, a, b, n: s.claim(a, take=bool(n % 2)),
    "claim by push": lambda s, a, b, n: s.claim(a, take=True, sync=True),
    "release": lambda s, a, b, n: s.release(a, force=True),
    "close": lambda s, a, b, n: s.close(a),
    "reopen": lambda s, a, b, n: s.reopen(a),
    "decide": lambda s, a, b, n: s.answer(s.ask(f"why {n}?").id, "because", decision=True),
    "quote": lambda s, a, b, n: s.comment(a, f"as in: {s.task(b).body}"),
    "branch": lambda s, a, b, n: noted(s, "task.branch", id=a, branch=f"work-{n}"),
    "merge": lambda s, a, b, n: noted(s, "task.merge", id=a, commit=f"{n:040x}"),
    "undo": lambda s, a, b, n: undone(s, lambda: s.edit(a, title=f"undone {n}")),
    "batch": lambda s, a, b, n: s.batch(json.dumps({"command": "task add", "title": f"line {n}"})),
}
RECORD_WRITES = {
    "add": lambda s, a, b, n: s.add_record(f"fact {n}", kind="fact", sources=["src/export.py:1-3"]),
    "supersede": lambda s, a, b, n: s.supersede(f"heir {n}", targets=[a]),
    "supersede by": lambda s, a, b, n: s.supersede_by(b, targets=[a]),
    "keep private": lambda s, a, b, n: s.add_record(f"fact {n}", kind="fact", private=True),
    "publish": lambda s, a, b, n: s.share_record(a),
    "confirm": lambda s, a, b, n: s.confirm(a),
    "dispute": lambda s, a, b, n: s.dispute(a, note=f"note {n}"),
    "retire": lambda s, a, b, n: s.retire(a),
    "revalidate": lambda s, a, b, n: s.revalidate(a, sources=[f"src/search.py:1-{n % 9 + 1}"]),
    "draft": lambda s, a, b, n: draft_on_changed_code(s, n),
    "restore": lambda s, a, b, n: s.restore(s.retire(a).id),
    "document": lambda s, a, b, n: noted(s, "record.document", id=a, text=f"whole {n}"),
    "track": lambda s, a, b, n: noted(s, "record.track", id=a),
    "undo": lambda s, a, b, n: undone(s, lambda: s.dispute(a, note=f"undone {n}")),
    "onboard": lambda s, a, b, n: s.onboard(folder="src"),
}
names = st.sampled_from(sorted(SKEWS))
picks = st.integers(0, 3)


def noted(store, kind, **fields):
    """An event that devtwin logs by itself, when it sees a branch move or imports a file."""
    with store.write() as draft:
        draft.add(EVENT_TYPES[kind](**fields))


def undone(store, write):
    with undoable(store) as versions:
        write()
    undo(store, versions)


def draft_on_changed_code(store, number):
    record = store.add_record(f"aging {number}", kind="fact", sources=["docs/style.md"])
    path = Path(store.git.root, "docs/style.md")
    text = path.read_text()
    path.write_text("Changed.\n")
    store.draft_verdict(record.id, verdict="obsolete", note="It says something else")
    path.write_text(text)


def logged_events(store):
    """The shared events by their write and their place in it, which a purge does not change."""
    store.sync()
    reader = Reader(store.log, store.state.tips)
    files = [f for f in store.log.added(store.state.tips.values(), ()) if layout.is_entry(f.path)]
    events = [each for file in files for each in reader.entry(file).events]
    by_place = {(each.clock, each.actor, each.time, each.position): each for each in events}
    assert len(by_place) == len(events)
    return by_place


def entries(store):
    return {
        (*place, each.event.type, each.event.id) for place, each in logged_events(store).items()
    }


class Clones(RuleBasedStateMachine):
    def __init__(self, start, folder, types_seen):
        super().__init__()
        shutil.copytree(start, folder)
        self.folder, self.types_seen = folder, types_seen
        self.remote = Clone(folder / "atlas.git")
        self.clones = {name: Clone(folder / name) for name in SKEWS}
        for clone in self.clones.values():
            clone.git("config", "devtwin.home", self.remote.path.resolve())
        self.stores = {name: clone.store() for name, clone in self.clones.items()}
        for name, store in self.stores.items():
            store.clock = lambda skew=SKEWS[name]: now() + skew
        self.shown = {name: entries(store) for name, store in self.stores.items()}
        self.numbers = count()
        self.secrets, self.purged, self.private = [], set(), {name: set() for name in SKEWS}

    def look(self, name):
        """Whatever a clone has acknowledged or shown, it shows from then on."""
        now_shown = entries(self.stores[name])
        assert now_shown >= self.shown[name]
        self.shown[name] = now_shown
        state = self.stores[name].state
        assert all(map(state.record, self.private[name]))
        self.private[name].update(state.private_ids)

    def write(self, name, change, cards, first, second):
        ids = [card.id for card in sorted(cards, key=lambda card: (card.title, card.project))]
        if ids:
            try:
                change(
                    self.stores[name],
                    ids[first % len(ids)],
                    ids[second % len(ids)],
                    next(self.numbers),
                )
            except DevtwinError as error:
                assert error.code.removeprefix("DEVTWIN_") in REFUSALS, error.code
            self.look(name)

    @rule(
        name=names,
        kinds=st.lists(st.sampled_from(list(TASK_WRITES)), min_size=1, max_size=3),
        first=picks,
        second=picks,
    )
    def write_tasks(self, name, kinds, first, second):
        for kind in kinds:
            state = self.stores[name].state
            self.write(
                name, TASK_WRITES[kind], state.open_tasks + state.closed_tasks, first, second
            )

    @rule(
        name=names,
        kinds=st.lists(st.sampled_from(list(RECORD_WRITES)), min_size=1, max_size=2),
        first=picks,
        second=picks,
    )
    def write_records(self, name, kinds, first, second):
        for kind in kinds:
            facts = [card for card in self.stores[name].state.live_records if card.kind == "fact"]
            self.write(name, RECORD_WRITES[kind], facts, first, second)

    @rule(name=names, shared=st.booleans())
    def leak(self, name, shared):
        store, secret = self.stores[name], f"secret-{next(self.numbers)}-x"
        store.create("a leak", body=f"use {secret} here")
        store.add_record("a leak", kind="fact", body=secret, sources=["src/export.py:1-3"])
        self.secrets.append(secret)
        for each in [store, *self.stores.values()] if shared else ():
            each.share()
        self.look(name)

    @rule(name=names, pick=picks)
    def purge(self, name, pick):
        secret = self.secrets[pick % len(self.secrets)] if self.secrets else "secret-none"
        try:
            self.stores[name].purge(text=secret)
        except DevtwinError as error:
            assert error.code == "DEVTWIN_NOT_FOUND"
        else:
            self.purged.add(secret)
            assert traces(self.clones[name], secret) == []
        self.look(name)

    @rule(name=names, how=st.sampled_from(["sync", "sync", "fetch", "push"]))
    def share(self, name, how):
        if how == "sync":
            self.stores[name].share()
        else:
            self.clones[name].git(*(["push"] if how == "push" else ["fetch", "--prune"]))
        self.look(name)

    @rule(
        name=names, harm=st.sampled_from(["wipe", "rewind", "lose the checkpoint", "lose the refs"])
    )
    def suffer(self, name, harm):
        if harm == "lose the checkpoint":
            with suppress(FileNotFoundError):
                (self.clones[name].path / ".git/devtwin/checkpoint.jsonl").unlink()
            self.stores[name].board.reopen()
        elif harm == "lose the refs":
            for ref in (LOG, TRACKING):
                self.clones[name].git("update-ref", "-d", ref)
            self.clones[name].git("gc", "-q", "--prune=now")
        else:
            words = ["-d", LOG] if harm == "wipe" else [LOG, LOG + "~"]
            self.remote.git("update-ref", *words, status=None)
        self.look(name)

    def teardown(self):
        stores = list(self.stores.values())
        for store in stores + stores[:-1]:
            store.share()
        acknowledged = set().union(*self.shown.values())
        assert [entries(store) for store in stores] == [acknowledged] * len(stores)
        for secret in self.purged:
            assert not reaches(self.remote, secret)
            assert not any(traces(clone, secret) for clone in self.clones.values())
        for name, clone in self.clones.items():
            for record in self.stores[name].state.private_ids:
                assert not reaches(self.remote, record)
            (clone.path / ".git/devtwin/private.log").unlink(missing_ok=True)
        assert_sound(*self.clones.values())
        events, state = logged_events(stores[0]), stores[0].state
        for logged in events.values():
            self.types_seen.append(logged.event.type)
            in_history = (each.order for each in state.history(logged.event.id))
            assert logged.event.type == "project.bind" or logged.order in in_history
        assert state.problems.items() == []
        for store in stores:
            store.sync()
            store.clock = now
        assert len({tuple(each.ids for each in brief(store).conflicts) for store in stores}) == 1
        shutil.rmtree(self.folder)


def starting_point(tmp_path):
    team = Team(tmp_path / "start")
    for clone in team.clones(len(SKEWS)):
        clone.git("remote", "set-url", "origin", "../atlas.git")
    for title in ("one", "two", "three"):
        clone.store().create(title)
        clone.store().add_record(title, kind="fact", sources=["src/search.py:1-2"])
    clone.store().share()
    team.sync_all()
    return team.folder


def converge(tmp_path, runs, steps):
    """Returns the type of each event that was written."""
    start, types_seen, numbers = starting_point(tmp_path), [], count()
    run_state_machine_as_test(
        lambda: Clones(start, tmp_path / f"run-{next(numbers)}", types_seen),
        settings=settings(max_examples=runs, stateful_step_count=steps, phases=[Phase.generate]),
    )
    return types_seen


def test_clones_converge_and_keep_every_acknowledged_write(tmp_path):
    assert len(converge(tmp_path, runs=7, steps=30)) > 200


def test_the_machine_knows_a_write_for_every_type_of_event(tmp_path):
    clones = Clones(starting_point(tmp_path), tmp_path / "run", types_seen := [])
    clones.write_tasks("ana", list(TASK_WRITES), 0, 1)
    clones.write_records("ben", list(RECORD_WRITES), 0, 1)
    clones.leak("cat", shared=False)
    clones.purge("cat", 0)
    clones.teardown()
    assert set(types_seen) == EVENT_TYPES.keys()

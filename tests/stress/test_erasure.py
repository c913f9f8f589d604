"""Purges and private writes beside other writers, with kills in the middle."""

import random
import signal
import time
from itertools import count

import pytest

from tests.stress.crowd import Ledger, kill, scaled, start
from tests.sync.erasure import reaches, traces

pytestmark = pytest.mark.stress


def test_kills_during_purges_and_private_writes(team, ledger, tmp_path):
    clones, chance = team.clones(3), random.Random(1)
    purged, kept = (
        Ledger(tmp_path / "purged"),
        {c: Ledger(tmp_path / f"{c.path.name}.kept") for c in clones},
    )
    kills, gits, cut_off, span = scaled(150), 0, 0, 0.0

    def work(clone, round_, secret):
        store = clone.store()
        kept[clone].note(store.add_record(f"private-{round_}", kind="fact", private=True).title)
        store.purge(text=secret)
        purged.note(secret)
        store.share()

    def work_on(clone, round_, secret):
        work(clone, round_, secret)
        for number in count():
            ledger.write(clone.store(), f"{round_}.{number}")

    for round_ in range(kills + 1):
        purger, offline, _ = chance.sample(clones, 3)
        secret = f"secret-{round_}-x"
        task = purger.store().create(f"leak {round_}", body=f"use {secret} here")
        ledger.note(task.title)
        if round_ % 3:
            purger.store().share()
            offline.store().share()
            ledger.note(offline.store().create(f"copy {round_}", body=task.body + "!").title)
        if chance.random() < 0.3:
            purger.git("gc", "-q")
        if not round_:
            began = time.monotonic()
            work(purger, round_, secret)
            span = time.monotonic() - began
            continue
        victim = start(work_on, purger, round_, secret)
        time.sleep(chance.uniform(0, span))
        gits += kill(victim, with_its_gits=chance.random() < 0.5)
        assert victim.exitcode == -signal.SIGKILL
        purger.run(*chance.choice([["sync"], ["brief"]]))
        # A purge that was not acknowledged has happened whole, or not at all.
        if secret not in purger.store().task(task.id).body:
            cut_off += secret not in purged.lines()
            purged.note(secret)
            assert traces(purger, secret) == []

    team.sync_all()
    secrets = set(purged.lines())
    revived = {s for s in secrets if reaches(team.remote, s) or any(traces(c, s) for c in clones)}
    for clone in clones:
        own = {each.title for each in clone.store().list_records(limit=0).items if each.private}
        assert own >= set(kept[clone].lines())
        (clone.path / ".git/devtwin/private.log").unlink(missing_ok=True)
    story = (
        f"{kills} kills ({gits} gits too), {len(secrets)} purges ({cut_off} finished by the next "
        f"command), {len(revived)} revived, {sum(len(k.lines()) for k in kept.values())} private"
    )
    ledger.audit(story, team.join("newcomer"), *clones)
    assert (revived, traces(team.remote, "private-")) == (set(), [])
    team.remote.git("fsck", "--strict", "--no-dangling")

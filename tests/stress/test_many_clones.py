"""Many clones and one remote, which is raced to, wiped and rewound."""

import random
import shutil
import time

import pytest

from devtwin import DevtwinError
from tests.stress.crowd import Ledger, meanwhile, scaled, together
from tests.support.world import Clone
from tests.sync.scenes import LOG
from tests.sync.test_convergence import converge

pytestmark = pytest.mark.stress


def write_and_sync(ledger, times):
    def work(clone):
        store = clone.store()
        for number in range(times):
            ledger.write(store, f"{clone.path.name} {number}")
            store.share()

    return work


def test_thirty_two_clones_race_to_one_remote(team, ledger, tmp_path):
    clones = [team.join(f"clone{number}") for number in range(max(scaled(32), 4))]
    team.remote.git("config", "receive.denyNonFastForwards", "true")
    began = time.monotonic()
    together(write_and_sync(ledger, scaled(10)), clones)
    took = time.monotonic() - began
    # Each sync said that it had sent its write, so the remote alone must have them all.
    assert team.join("newcomer").titles() == sorted(ledger.lines())

    task, winners = team.shared_task("contested"), Ledger(tmp_path / "winners")

    def claim(clone):
        try:
            winners.note(clone.store().claim(task.id, sync=True).assignee)
        except DevtwinError as error:
            assert error.code == "DEVTWIN_CLAIMED"

    together(claim, clones)
    team.sync_all()
    story = f"{len(clones)} clones in {took:.0f} s, then {len(winners.lines())} winner of a claim"
    ledger.audit(story, *team.members)
    assert winners.lines() == list(clones[0].store().state.task(task.id).claimants)
    assert len(winners.lines()) == 1
    team.remote.git("fsck", "--strict")


@pytest.mark.parametrize("harm", ["wiped", "rewound"])
def test_a_remote_that_keeps_losing_writes(team, ledger, harm):
    clones, chance = team.clones(4), random.Random(1)

    def damage():
        time.sleep(chance.uniform(0, 0.5))
        words = ["-d", LOG] if harm == "wiped" else [LOG, f"{LOG}~{chance.randint(1, 5)}"]
        team.remote.git("update-ref", *words, status=None)
        chance.choice(clones).git("fetch", "--prune", status=None)

    with meanwhile(damage) as rounds:
        together(write_and_sync(ledger, scaled(50)), clones)
    if harm == "wiped":
        shutil.rmtree(team.url)
        clones[0].git("init", "-q", "--bare", team.url)
        clones[0].git("push", "--no-verify", "origin", "main")
    team.sync_all()
    ledger.audit(f"A remote {harm} {rounds[0]} times", team.join("newcomer"), *clones)
    team.remote.git("fsck", "--strict")


def test_a_clone_and_its_copy_both_go_on(team, ledger):
    (ana,) = team.clones(1)
    ledger.write(ana.store(), "unshared when it was copied")
    team.members.append(Clone(shutil.copytree(ana.path, team.folder / "copy")))
    together(write_and_sync(ledger, scaled(100)), team.members)
    team.sync_all()
    ledger.audit("A copied clone", *team.members)


def test_many_more_runs_of_the_state_machine(tmp_path):
    events = converge(tmp_path, runs=scaled(60), steps=50)
    print(f"\nThe state machine, {scaled(60)} runs: {len(events):,} events, all in every clone")
    assert events

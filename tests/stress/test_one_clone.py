"""Many writers, kills and a full disk, in one clone."""

import random
import shutil
import signal
import subprocess
import sys
import time
from itertools import count

import pytest

from tests.stress.crowd import kill, meanwhile, scaled, start, together
from tests.stress.full_disk import starve
from tests.support.world import ROOT, Clone
from tests.sync.scenes import within_file_size

pytestmark = pytest.mark.stress


def test_sixteen_writers_beside_gc_and_pack_refs(repo, ledger):
    def write(writer):
        store = repo.store(f"writer {writer}")
        for number in range(scaled(200)):
            ledger.write(store, f"{writer}.{number}")

    # Either may be refused a lock that a writer or the other holds.
    def gc():
        repo.git("gc", "-q", "--prune=now", status=None)

    def pack_refs():
        repo.git("pack-refs", "--all", status=None)
        time.sleep(0.02)

    began = time.monotonic()
    with meanwhile(gc, pack_refs) as rounds:
        together(write, range(16))
    story = (
        f"16 writers, {rounds[0]:,} gc, {rounds[1]:,} pack-refs, {time.monotonic() - began:.0f} s"
    )
    titles = ledger.audit(story, repo)
    numbers = sorted(card.num for card in repo.store().state.open_tasks)
    assert numbers == list(range(1, len(titles) + 1)) == list(range(1, 16 * scaled(200) + 1))


def test_kills_during_writes_and_syncs(team, ledger):
    ana, ben = team.clones(2)
    chance, other = random.Random(1), ben.store()

    def work(round_):
        store = ana.store()
        for number in count():
            ledger.write(store, f"{round_}.{number}")
            if round_ % 2:
                store.share()

    kills, gits, slowest = scaled(500), 0, 0.0
    for round_ in range(kills):
        if round_ % 2:
            ledger.write(other, f"ben {round_}")
            other.share()
        began = time.monotonic()
        ledger.write(ana.store(), f"ana {round_}")
        # However fast the machine is, the kill falls within the first few writes or syncs.
        span = (time.monotonic() - began) * (6 if round_ % 2 else 3)
        victim = start(work, round_)
        time.sleep(chance.uniform(0, min(span, 1)))
        gits += kill(victim, with_its_gits=chance.random() < 0.5)
        assert victim.exitcode == -signal.SIGKILL
        command = chance.choice([["task", "add", f"next {round_}"], ["sync"], ["brief"]])
        began = time.monotonic()
        ana.run(*command)
        slowest = max(slowest, time.monotonic() - began)
        if command[0] == "task":
            ledger.note(command[-1])
    team.sync_all()
    ledger.audit(f"{kills} kills ({gits} gits too), slowest next command {slowest:.1f} s", ana, ben)
    team.remote.git("fsck", "--strict")


def test_a_full_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    private = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=16m tmpfs "$0"'
    if not shutil.which("unshare") or subprocess.run([*private, mount, disk]).returncode:
        pytest.skip("this machine allows no private tmpfs; the test of a size limit stands in")
    story = f'{mount} && exec "$1" -m tests.stress.full_disk "$0" "$2"'
    print(Clone(ROOT).call(*private, story, disk, sys.executable, tmp_path).stdout, end="")


def test_a_limit_on_the_size_of_files(tmp_path):
    starve("A limit on file size", tmp_path, tmp_path / "disk", within_file_size)

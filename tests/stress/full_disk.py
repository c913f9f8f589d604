"""Writes and syncs with ever more room, from none. As a program, it runs on a small tmpfs."""

import json
import os
import sys
from pathlib import Path

from tests.stress.crowd import Ledger
from tests.support.world import Clone, Team

_STEPS = 24


def starve(story, folder, disk, run_short_of_room):
    team, ledger = Team(folder / "team"), Ledger(folder / "starved")
    (ben,) = team.clones(1)
    ben.git("clone", "-q", team.url, disk / "ana")
    ana = Clone(disk / "ana").known_as("ana")
    ana.store().init()
    team.members.append(ana)
    refused = 0
    for step in range(_STEPS):
        ledger.write(ben.store(), f"from ben {step}")
        ben.store().share()
        # Random text does not compress, so the room runs out at each stage of a write in turn.
        add = ["task", "add", f"from ana {step}", "--body", os.urandom(3000).hex()]
        for command in (add, ["sync"], ["brief"]):
            done = run_short_of_room(ana, step, ["devtwin", *command, "--json"])
            answer = json.loads(done.stdout)
            if not answer["ok"]:
                assert command != ["brief"], answer
                assert answer["error"]["code"] in ("DEVTWIN_WRITE_FAILED", "DEVTWIN_SYNC_FAILED")
                refused += 1
            elif command == add:
                ledger.note(add[2])
    team.sync_all()
    titles = ledger.audit(f"{story}, {refused} commands refused", ana, ben)
    assert titles == sorted(ledger.lines())
    assert refused and len(titles) > _STEPS


def _with_pages_free(clone, pages, command):
    filler, room = clone.path.parent / "filler", os.statvfs(clone.path)
    filler.write_bytes(bytes((room.f_bavail - pages) * room.f_frsize))
    done = clone.call(*command, status=None)
    filler.unlink()
    return done


if __name__ == "__main__":
    starve("A full tmpfs", Path(sys.argv[2]), Path(sys.argv[1]), _with_pages_free)

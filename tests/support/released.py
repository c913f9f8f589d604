"""The released version, 0.1.0: a board that it wrote, and its code for a teammate to run."""

import subprocess
import sys
import tempfile
from functools import cache

import pytest

from tests.support.world import ROOT, Clone, new_repository

COMMIT = "d3c7647"
BOARD = ROOT / "fixtures" / "format-1" / "board.fast-import"


def released_board(path):
    """Atlas with the board that fixtures/format-1/write.sh wrote."""
    clone = new_repository(path, files=None)
    clone.git("fast-import", "--quiet", stdin=BOARD.read_text())
    clone.git("reset", "-q", "--hard")
    clone.write(".env", "MODE=dev\n")
    return clone


@cache
def _released_code():
    archive = subprocess.run(["git", "archive", COMMIT, "devtwin"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks the released commit {COMMIT}")
    folder = tempfile.TemporaryDirectory(prefix="devtwin-released-")
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive.stdout, check=True)
    return folder


class Released(Clone):
    """A clone whose `run`, `json` and `error` use 0.1.0, as in `Released(ben.path).run("sync")`."""

    def run(self, *args, **settings):
        start = (
            f"import sys; sys.path.insert(0, {_released_code().name!r}); "
            "from devtwin.__main__ import main; main()"
        )
        return self.call(sys.executable, "-c", start, *args, **settings).stdout

"""Two clones and a real Gitea, over HTTP on the loopback interface."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import pytest

from tests.support.world import ROOT, Clone, new_repository
from tests.sync.erasure import SECRET, reaches, traces
from tests.sync.scenes import LOG, assert_sound

pytestmark = pytest.mark.forge

# Taken on import: the tests' own environment has none of the settings that micromamba may need.
_ENVIRONMENT = dict(os.environ)
_SETTINGS = """\
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DOMAIN = 127.0.0.1
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[repository]
ENABLE_PUSH_CREATE_USER = true
[cron.update_checker]
ENABLED = false
"""


@pytest.fixture
def gitea():
    tools = ROOT / ".tools" / "gitea"
    places = f"{os.environ['PATH']}{os.pathsep}{tools / 'bin'}"
    if not shutil.which("gitea", path=places):
        if not shutil.which("micromamba"):
            pytest.skip("needs gitea on PATH, or micromamba to fetch it from conda-forge")
        fetch = ["micromamba", "create", "-qy", "-p", tools, "-c", "conda-forge", "gitea"]
        fetched = subprocess.run(fetch, env=_ENVIRONMENT, capture_output=True, text=True)
        if fetched.returncode:
            pytest.skip(f"micromamba could not fetch gitea: {fetched.stderr.strip()[-300:]}")
    return shutil.which("gitea", path=places)


@pytest.fixture
def url(gitea, tmp_path, home):
    """Of a private repository that the first push makes. Git's credential store can sign in."""
    server, password = Clone(tmp_path / "forge"), secrets.token_hex(12)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = server.write("app.ini", _SETTINGS.format(folder=server.path, port=port))
    program = (gitea, "--config", settings, "--work-path", server.path)
    server.call(*program, "migrate")
    account = f"--username ana --password {password} --email ana@example.com"
    server.call(
        *program, "admin", "user", "create", *account.split(), "--must-change-password=false"
    )
    (home / ".git-credentials").write_text(f"http://ana:{password}@127.0.0.1%3a{port}\n")
    server.git("config", "--global", "credential.helper", "store")
    with (
        open(server.path / "output", "w") as output,
        server.start(*program, "web", stdout=output, stderr=output) as process,
    ):
        try:
            for _ in range(600):
                assert process.poll() is None, server.read("output")
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/ana/atlas.git"
        finally:
            # Its data is thrown away, so there is no reason to wait for an orderly shutdown.
            process.kill()


def test_a_purge_goes_through_gitea(url, tmp_path):
    ana = new_repository(tmp_path / "atlas")
    ana.git("remote", "add", "origin", url)
    ana.git("push", "-u", "origin", "main")
    ana.store().init()
    ana.store().create("deploy", body=f"log in with {SECRET}")
    ana.store().share()
    ana.git("clone", "-q", url, tmp_path / "ben")
    ben = Clone(tmp_path / "ben").known_as("ben")
    ben.store().init()
    ben.store().comment(1, f"written offline, and it quotes {SECRET}")
    (hosted,) = map(Clone, (tmp_path / "forge").rglob("atlas.git"))
    assert reaches(hosted)

    ana.run("purge", "--text", "-", "--yes", stdin=SECRET)
    ana.run("sync")
    assert not reaches(hosted)
    ben.run("sync")
    ana.git("pull")
    assert ana.store().task(1).comments[0].text == "written offline, and it quotes [erased]"
    ana.git("clone", "-q", "--mirror", url, tmp_path / "mirror.git")
    assert not reaches(hosted)
    assert traces(ana) == traces(ben) == traces(Clone(tmp_path / "mirror.git")) == []
    assert_sound(ana, ben)


def test_two_clones_share_a_board_through_gitea(url, tmp_path):
    ana = new_repository(tmp_path / "atlas")
    ana.git("remote", "add", "origin", url)
    ana.git("push", "-u", "origin", "main")
    ana.run("init")
    ana.run("task", "add", "port the tests")
    assert "shared 2 writes" in ana.call("git", "push").stderr
    assert ana.git("ls-remote", "origin", LOG).split() == [ana.tip(), LOG]

    ana.git("clone", "-q", url, tmp_path / "ben")
    ben = Clone(tmp_path / "ben").known_as("ben")
    assert ben.run("init").startswith("Joined")
    ana.run("brief")
    ana.run("task", "edit", "1", "--priority", "high")
    ben.run("task", "add", "the build is red")
    ben.git("push")
    ana.git("pull")
    assert [change["task"]["title"] for change in ana.json("brief")["changed"]] == [
        "the build is red"
    ]
    ana.git("push")

    racing = [clone.start("devtwin", "task", "claim", "1", "--sync") for clone in (ana, ben)]
    said = [process.communicate()[1] for process in racing]
    assert sorted(process.returncode for process in racing) == [0, 1], said
    assert "is claimed by" in "".join(said)

    ana.git("config", "devtwin.remoteRef", "refs/heads/devtwin")
    ana.run("sync")
    assert "refs/heads/devtwin" in ben.run("sync")
    assert ben.json("task", "show", "1")["priority"] == "high"
    assert_sound(ana, ben)

    ben.git("config", "credential.helper", "")
    assert "could not read Username" in ben.error("sync")["message"]

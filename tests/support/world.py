"""Real repositories and real processes, cut off from the user's HOME and git config."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from devtwin import Store

ROOT = Path(__file__).parents[2]
ATLAS = ROOT / "fixtures" / "atlas"
BIN = Path(sys.executable).parent


def isolated_environment(home):
    """Only what a fresh account would have, and `devtwin` on its PATH."""
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(
        "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    kept = ("TMPDIR", "LD_LIBRARY_PATH", "DEVTWIN_SAMPLES", "PYTEST_CURRENT_TEST")
    return {
        **{name: os.environ[name] for name in kept if name in os.environ},
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "LANG": "C.UTF-8",
        "DEVTWIN_DEBUG": "1",
    }


def git_version():
    words = subprocess.check_output(["git", "version"], text=True).split()
    return tuple(map(int, words[2].split(".")[:2]))


class Clone:
    """A worktree, and the commands that its user types there."""

    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, folder):
        return Clone(self.path / folder)

    def start(self, *command, env=None, **settings):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.path,
            env=os.environ | (env or {}),
            encoding="utf-8",
            errors="surrogateescape",
            **pipes | settings,
        )

    def call(self, *command, stdin="", env=None, status=0):
        """Run a program to its end. A `status` of None accepts any."""
        process = self.start(*command, env=env)
        out, err = process.communicate(stdin, timeout=240)
        assert "Traceback" not in err, err
        assert status in (None, process.returncode), f"{command}: {process.returncode}\n{out}{err}"
        return subprocess.CompletedProcess(command, process.returncode, out, err)

    def git(self, *args, **settings):
        return self.call("git", *args, **settings).stdout.strip()

    def run(self, *args, **settings):
        """The text that a devtwin command prints."""
        return self.call("devtwin", *args, **settings).stdout

    def json(self, *args, **settings):
        """The `result` of a devtwin command."""
        return json.loads(self.run(*args, "--json", **settings))["result"]

    def error(self, *args, status=1, **settings):
        """The `error` of a devtwin command that must fail and write nothing."""
        before = self.tip()
        answer = json.loads(self.run(*args, "--json", status=status, **settings))
        assert self.tip() == before
        return answer["error"]

    def paste(self, command, **settings):
        return self.call("sh", "-c", command, **settings).stdout

    def store(self, identity=None):
        """The library, which is quicker than a process for setting a scene."""
        return Store.open(self.path, identity=identity)

    def tip(self):
        return self.git("rev-parse", "-q", "--verify", "refs/devtwin/log", status=None)

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.path / name).read_text()

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def commit(self, message="work"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def worktree(self, name):
        self.git("worktree", "add", "-q", "-b", name, self.path.parent / name)
        return Clone(self.path.parent / name)

    def titles(self):
        return sorted(task.title for task in self.store().list_tasks(closed=True, limit=0).items)

    def known_as(self, name):
        with open(self.path / self.git("rev-parse", "--git-path", "config"), "a") as config:
            config.write(f"[user]\nname = {name.title()}\nemail = {name}@example.com\n")
        return self


def new_repository(path, *init_options, files=ATLAS):
    """A repository with one commit of `files`, or with none if that is None. No board yet."""
    if files:
        shutil.copytree(files, path)
    Path(path).mkdir(parents=True, exist_ok=True)
    clone = Clone(path)
    clone.git("init", "-q", *init_options)
    clone.known_as("ana")
    if files:
        clone.commit("start")
    return clone


class Team:
    """A bare remote that holds Atlas, and clones of it."""

    NAMES = ("ana", "ben", "cat", "dan")

    def __init__(self, folder, *init_options):
        self.folder = Path(folder)
        self.url = self.folder / "atlas.git"
        self.url.mkdir(parents=True)
        self.remote = Clone(self.url)
        self.remote.git("init", "-q", "--bare", *init_options)
        self.remote.git("config", "uploadpack.allowFilter", "true")
        seed = new_repository(self.folder / "seed", *init_options)
        seed.git("push", "-q", self.url, "main")
        self.members = []

    def clone(self, name, *options):
        """A plain clone, in which devtwin has not run."""
        Clone(self.folder).git("clone", "-q", *options, f"file://{self.url}", name)
        return Clone(self.folder / name).known_as(name)

    def join(self, name, *options):
        clone = self.clone(name, *options)
        store = clone.store()
        if not store.init().joined:
            store.share()
        self.members.append(clone)
        return clone

    def clones(self, count):
        return [self.join(name) for name in self.NAMES[:count]]

    def sync_all(self):
        for clone in self.members + self.members[:-1]:
            clone.store().share()

    def shared_task(self, title, **fields):
        task = self.members[0].store().create(title, **fields)
        self.sync_all()
        return task


class CopiedTeam(Team):
    """The same, made at a tenth of the cost by copying a model team, as it began or has joined.

    A member is copied only while the remote is just as it was when the model's member joined.
    """

    def __init__(self, folder, models):
        begun, self._joined = models
        self.folder, self.members = Path(shutil.copytree(begun, folder)), []
        self.url = self.folder / "atlas.git"
        self.remote, self._before_the_first = Clone(self.url), _settings_and_refs(self.url)

    def join(self, name, *options):
        model = self._joined
        then = self._before_the_first if name == self.NAMES[0] else _settings_and_refs(model.url)
        if options or name not in self.NAMES or _settings_and_refs(self.url) != then:
            return super().join(name, *options)
        if name == self.NAMES[0]:
            shutil.rmtree(self.url)
            shutil.copytree(model.url, self.url)
        clone = Clone(shutil.copytree(model.folder / name, self.folder / name))
        self.members.append(clone)
        clone.replace(".git/config", str(model.folder), str(self.folder))
        return clone


def _settings_and_refs(bare):
    paths = (path for name in ("config", "hooks/*", "refs/**/*") for path in bare.glob(name))
    return {path.relative_to(bare): path.read_bytes() for path in paths if path.is_file()}

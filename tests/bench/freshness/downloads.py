"""Gets each project once, with git or its own package manager, and reads its files."""

import re
import subprocess
import sys
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path

from tests.bench.freshness.projects import Origin


def _text(data):
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _run(*command, cwd=None, stdin=None):
    run = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True)
    if run.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{_text(run.stderr)}")
    return run.stdout


class Package:
    """A source archive, which is read without being unpacked."""

    def __init__(self, project, cache):
        self.project, self._cache = project, Path(cache).resolve()
        name = f"{project.name}-{project.version}".replace("/", "-")
        self._folder = self._cache / project.origin / name
        if not self._folder.exists():
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._cache) as scratch:
                _run(*self._download_command(), cwd=scratch)
                Path(scratch).rename(self._folder)

    def _download_command(self):
        name, version = self.project.name, self.project.version
        if self.project.origin == Origin.PYPI:
            pip = (sys.executable, "-m", "pip", "download", "--no-deps")
            return *pip, "--no-binary", name, f"{name}=={version}"
        if self.project.origin == Origin.NPM:
            return "npm", "pack", "--ignore-scripts", f"{name}@{version}"
        if self.project.origin == Origin.DEBIAN_DEV:
            return "apt-get", "download", f"{name}={version}"
        # Debian's own revision changes with each fix, and leaves the upstream archive as it is.
        apt = self._apt_options()
        listed = _run("apt-cache", *apt, "showsrc", name).decode()
        offered = re.search(rf"(?m)^Version: ({re.escape(version)}-\S+)", listed)
        wanted = f"{name}={offered[1] if offered else version}"
        return "apt-get", *apt, "source", "--download-only", "--tar-only", wanted

    def _apt_options(self):
        """The system's archives, asked for source packages, with none of its settings changed."""
        home = self._cache / "apt"
        folders = {"Etc::sourceparts": "parts", "State::lists": "lists", "Cache": "."}
        options = [f"-oDir::{key}={home / name}" for key, name in folders.items()]
        if not list(home.glob("lists/*Sources*")):
            for name in folders.values():
                (home / name).mkdir(parents=True, exist_ok=True)
            for each in Path("/etc/apt").glob("**/*"):
                if each.suffix in (".list", ".sources") and "/debian" in (text := each.read_text()):
                    text = re.sub(r"(?m)^(Types: )?deb(?=\s)", r"\g<0>-src", text)
                    (home / "parts" / each.name).write_text(text)
            _run("apt-get", *options, "update")
        return [*options, "--only-source"]

    def files(self):
        """The content of each file in the project's language."""
        (archive,) = (p for p in self._folder.iterdir() if ".debian." not in p.name)
        is_deb = archive.suffix == ".deb"
        data = _run("dpkg-deb", "--fsys-tarfile", archive) if is_deb else archive.read_bytes()
        with tarfile.open(fileobj=BytesIO(data)) as tar:
            return {
                entry.name.partition("/")[2]: _text(tar.extractfile(entry).read())
                for entry in tar
                if entry.isfile() and self.project.reads(entry.name, entry.size)
            }


class History:
    """A project's clone, which is only read."""

    def __init__(self, project, cache):
        self.project, self.path = project, Path(cache, project.origin, project.name).resolve()
        if not self.path.exists():
            _run("git", "clone", "--bare", f"https://github.com/{project.name}", self.path)

    def git(self, *args, stdin=None):
        return _run("git", "-C", self.path, *args, stdin=stdin)

    def files(self, commit):
        """The content of each file in the project's language."""
        blobs = {}
        for entry in self.git("ls-tree", "-rlz", commit).decode().split("\0")[:-1]:
            facts, path = entry.split("\t", 1)
            mode, _, blob, size = facts.split()
            if mode.startswith("100") and size.isdigit() and self.project.reads(path, int(size)):
                blobs[path] = blob
        printed = self.git(
            "cat-file", "--batch", stdin="".join(f"{b}\n" for b in blobs.values()).encode()
        )
        files, at = {}, 0
        for path in blobs:
            start = printed.index(b"\n", at) + 1
            at = start + int(printed[at:start].split()[2]) + 1
            files[path] = _text(printed[start : at - 1])
        return files


def downloaded(project, cache):
    return (History if project.origin == Origin.GIT else Package)(project, cache)

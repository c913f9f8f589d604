"""The public repositories that are measured. The rules were not tuned on those held out."""

import random
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

ENDINGS = {
    "Python": (".py",),
    "JavaScript": (".js", ".jsx", ".mjs"),
    "TypeScript": (".ts", ".tsx"),
    "Go": (".go",),
    "Rust": (".rs",),
    "Java": (".java",),
    "C": (".c", ".h"),
    "C++": (".cc", ".cpp", ".h"),
    "C#": (".cs",),
    "Ruby": (".rb",),
    "PHP": (".php",),
    "Kotlin": (".kt",),
    "Swift": (".swift",),
    "shell": (".sh", ".bash"),
    "YAML": (".yml", ".yaml"),
    "TOML": (".toml",),
    "JSON": (".json",),
}
DATA = ("YAML", "TOML", "JSON")
_NOT_SOURCE = re.compile(
    r"(^|/)(android|dist|vendor|third_party|fixtures?|testdata|gtest[^/]*|googletest[^/]*)/|lock\.|\.min\."
)
_FILE_BYTES = 200_000


class Project(NamedTuple):
    language: str
    name: str
    commit: str
    is_held_out: bool = False


PROJECTS = [
    Project("Python", "pallets/flask", "2ac89889"),
    Project("Python", "encode/httpx", "ae1b9f66"),
    Project("Python", "psf/requests", "1f6589ec", True),
    Project("JavaScript", "expressjs/express", "a3714473"),
    Project("JavaScript", "axios/axios", "23a25af0", True),
    Project("TypeScript", "pmndrs/zustand", "f094eebe"),
    Project("TypeScript", "immerjs/immer", "061c242", True),
    Project("Go", "spf13/cobra", "adbc881"),
    Project("Go", "gin-gonic/gin", "dcaa4296", True),
    Project("Rust", "serde-rs/json", "827a315"),
    Project("Rust", "tokio-rs/bytes", "d5c8ad3", True),
    Project("Java", "google/gson", "9835b6f90"),
    Project("Java", "jhy/jsoup", "46b62086", True),
    Project("C", "akheron/jansson", "a8b3c59"),
    Project("C", "redis/hiredis", "29ea279", True),
    Project("C++", "google/leveldb", "78a352f"),
    Project("C++", "jbeder/yaml-cpp", "c3f8112", True),
    Project("C#", "serilog/serilog", "60935b4d"),
    Project("C#", "FluentValidation/FluentValidation", "ea299fe5", True),
    Project("Ruby", "rack/rack", "8bf4eb07"),
    Project("Ruby", "sinatra/sinatra", "cb22afd7", True),
    Project("PHP", "Seldaek/monolog", "57eb1028"),
    Project("PHP", "guzzle/guzzle", "2779e868", True),
    Project("Kotlin", "square/kotlinpoet", "be2de914"),
    Project("Kotlin", "ajalt/clikt", "fa2e48c5", True),
    Project("Swift", "apple/swift-argument-parser", "2f77f2fc"),
    Project("Swift", "Alamofire/Alamofire", "7595cbcf", True),
    Project("shell", "nvm-sh/nvm", "b17550a"),
    Project("shell", "bats-core/bats-core", "d22e41f", True),
    Project("YAML", "pallets/flask", "2ac89889"),
    Project("YAML", "gin-gonic/gin", "dcaa4296", True),
    Project("TOML", "pallets/flask", "2ac89889"),
    Project("TOML", "psf/requests", "1f6589ec", True),
    Project("JSON", "pmndrs/zustand", "f094eebe"),
    Project("JSON", "axios/axios", "23a25af0", True),
]


class History:
    """A project's clone, which is only read."""

    def __init__(self, project, folder):
        self.project, self.path = project, Path(folder, project.name).resolve()
        if not self.path.exists():
            url = f"https://github.com/{project.name}"
            subprocess.run(["git", "clone", "-q", "--bare", url, self.path], check=True)

    def git(self, *args, stdin=None):
        command = ["git", "-C", self.path, *args]
        return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout

    def files(self, commit):
        """The content of each file in the project's language."""
        blobs = {}
        for entry in self.git("ls-tree", "-rlz", commit).decode().split("\0")[:-1]:
            facts, path = entry.split("\t", 1)
            mode, _, blob, size = facts.split()
            is_source = path.endswith(ENDINGS[self.project.language])
            if is_source and mode.startswith("100") and int(size) <= _FILE_BYTES:
                blobs[path] = blob
        printed = self.git(
            "cat-file", "--batch", stdin="".join(f"{b}\n" for b in blobs.values()).encode()
        )
        files, at = {}, 0
        for path in blobs:
            start = printed.index(b"\n", at) + 1
            at = start + int(printed[at:start].split()[2]) + 1
            text = printed[start : at - 1].decode("utf-8-sig", errors="replace")
            files[path] = text.replace("\r\n", "\n")
        return files


def sources(files):
    """Without what is generated, copied in or broken on purpose."""
    return {path: text for path, text in files.items() if not _NOT_SOURCE.search(path)}


def sample(files, size, seed=1):
    """Whole files in a fixed random order, until they have that many bytes."""
    paths, chosen = sorted(sources(files)), {}
    random.Random(seed).shuffle(paths)
    for path in paths:
        if size > 0:
            chosen[path] = files[path]
            size -= len(files[path])
    return chosen

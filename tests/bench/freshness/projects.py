"""The public projects that are measured: packages for formatters and seeds, git for histories.

A held-out project is one that nobody looked at while writing the rules. Once a result on it has
led to a fix, it is a development project, and another takes its place.
"""

import random
import re
from enum import StrEnum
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
#: Generated, copied in or broken on purpose.
_NOT_SOURCE = re.compile(
    r"(?i)(^|/)(build|dist|vendor|third_?party|fixtures?|testdata|(g|google)test[^/]*)/"
    r"|lock\.|\.min\.|\.d\.ts$|fuzz|crash"
)
_FILE_BYTES = 200_000


class Origin(StrEnum):
    PYPI = "pypi"
    NPM = "npm"
    #: The upstream archive of a source package of Debian 12.
    DEBIAN = "debian"
    #: A library of Debian 12 that is shipped as source.
    DEBIAN_DEV = "debian-dev"
    GIT = "git"


class Project(NamedTuple):
    language: str
    origin: Origin
    name: str
    #: Or a commit.
    version: str
    is_held_out: bool = False

    def __str__(self):
        return f"{self.language}: {self.name} {self.version}"

    def reads(self, path, size):
        return path.endswith(ENDINGS[self.language]) and size <= _FILE_BYTES


PYPI, NPM, DEBIAN, DEBIAN_DEV, GIT = Origin
HELD_OUT = True
PROJECTS = [
    Project("Python", PYPI, "flask", "3.1.3"),
    Project("Python", PYPI, "httpx", "0.28.1"),
    Project("Python", PYPI, "requests", "2.34.2"),
    Project("Python", PYPI, "rich", "15.0.0", HELD_OUT),
    Project("Python", GIT, "pallets/flask", "2ac89889"),
    Project("Python", GIT, "encode/httpx", "ae1b9f66"),
    Project("Python", GIT, "psf/requests", "1f6589ec"),
    Project("Python", GIT, "Textualize/rich", "42899d8a", HELD_OUT),
    Project("JavaScript", NPM, "express", "5.3.0"),
    Project("JavaScript", NPM, "axios", "1.21.1"),
    Project("JavaScript", NPM, "ws", "8.23.0", HELD_OUT),
    Project("JavaScript", GIT, "expressjs/express", "a3714473"),
    Project("JavaScript", GIT, "axios/axios", "23a25af0"),
    Project("JavaScript", GIT, "websockets/ws", "a2f4e7c0", HELD_OUT),
    Project("TypeScript", NPM, "immer", "11.2.10"),
    Project("TypeScript", NPM, "react-native-gesture-handler", "3.5.0"),
    Project("TypeScript", NPM, "mobx", "7.1.3", HELD_OUT),
    Project("TypeScript", GIT, "pmndrs/zustand", "f094eebe"),
    Project("TypeScript", GIT, "immerjs/immer", "061c242"),
    Project("TypeScript", GIT, "mobxjs/mobx", "01211a69", HELD_OUT),
    Project("Go", DEBIAN, "golang-github-spf13-cobra", "1.6.1"),
    Project("Go", DEBIAN, "golang-github-gin-gonic-gin", "1.8.1"),
    Project("Go", DEBIAN, "golang-github-go-chi-chi", "5.0.7", HELD_OUT),
    Project("Go", GIT, "spf13/cobra", "adbc881"),
    Project("Go", GIT, "gin-gonic/gin", "dcaa4296"),
    Project("Go", GIT, "go-chi/chi", "735ae2b8", HELD_OUT),
    Project("Rust", DEBIAN, "rust-serde-json", "1.0.87"),
    Project("Rust", DEBIAN, "rust-bytes", "1.2.1"),
    Project("Rust", DEBIAN_DEV, "librust-miniz-oxide-dev", "0.6.2-1"),
    Project("Rust", DEBIAN, "rust-indexmap", "1.9.2", HELD_OUT),
    Project("Rust", GIT, "serde-rs/json", "827a315"),
    Project("Rust", GIT, "tokio-rs/bytes", "d5c8ad3"),
    Project("Rust", GIT, "indexmap-rs/indexmap", "0a553502", HELD_OUT),
    Project("Java", DEBIAN, "jackson-core", "2.14.1"),
    Project("Java", DEBIAN, "jsoup", "1.15.3"),
    Project("Java", DEBIAN, "libcommons-codec-java", "1.15", HELD_OUT),
    Project("Java", GIT, "google/gson", "9835b6f90"),
    Project("Java", GIT, "jhy/jsoup", "46b62086"),
    Project("Java", GIT, "apache/commons-codec", "8dcd16b7", HELD_OUT),
    Project("C", DEBIAN, "jansson", "2.14"),
    Project("C", DEBIAN, "hiredis", "0.14.1"),
    Project("C", DEBIAN, "libuv1", "1.44.2", HELD_OUT),
    Project("C", GIT, "akheron/jansson", "a8b3c59"),
    Project("C", GIT, "redis/hiredis", "29ea279"),
    Project("C", GIT, "libuv/libuv", "6179e7af", HELD_OUT),
    Project("C++", DEBIAN, "leveldb", "1.23"),
    Project("C++", DEBIAN, "yaml-cpp", "0.7.0+dfsg"),
    Project("C++", DEBIAN, "re2", "20220601+dfsg", HELD_OUT),
    Project("C++", GIT, "google/leveldb", "78a352f"),
    Project("C++", GIT, "jbeder/yaml-cpp", "c3f8112"),
    Project("C++", GIT, "google/re2", "972a15ce", HELD_OUT),
    Project("C#", PYPI, "pythonnet", "3.0.5"),
    Project("C#", DEBIAN, "dnlib", "2.1"),
    Project("C#", DEBIAN, "newtonsoft-json", "6.0.8+dfsg", HELD_OUT),
    Project("C#", GIT, "serilog/serilog", "60935b4d"),
    Project("C#", GIT, "FluentValidation/FluentValidation", "ea299fe5"),
    Project("C#", GIT, "JamesNK/Newtonsoft.Json", "09bb545d", HELD_OUT),
    Project("Ruby", DEBIAN, "rake", "13.0.6"),
    Project("Ruby", DEBIAN, "ruby-sinatra", "3.0.5"),
    Project("Ruby", DEBIAN, "ruby-faraday", "1.1.0", HELD_OUT),
    Project("Ruby", GIT, "rack/rack", "8bf4eb07"),
    Project("Ruby", GIT, "sinatra/sinatra", "cb22afd7"),
    Project("Ruby", GIT, "lostisland/faraday", "59334e0e", HELD_OUT),
    Project("PHP", DEBIAN, "php-monolog", "2.9.1"),
    Project("PHP", DEBIAN, "php-guzzlehttp-psr7", "2.4.5"),
    Project("PHP", DEBIAN, "php-twig", "3.5.1", HELD_OUT),
    Project("PHP", GIT, "Seldaek/monolog", "57eb1028"),
    Project("PHP", GIT, "guzzle/guzzle", "2779e868"),
    Project("PHP", GIT, "twigphp/Twig", "f3db1d1a", HELD_OUT),
    Project("Kotlin", NPM, "expo-modules-core", "58.0.7"),
    Project("Kotlin", DEBIAN, "kotlinx-coroutines", "1.0.1"),
    Project("Kotlin", NPM, "react-native-screens", "4.30.1", HELD_OUT),
    Project("Kotlin", GIT, "square/kotlinpoet", "be2de914"),
    Project("Kotlin", GIT, "ajalt/clikt", "fa2e48c5"),
    Project("Kotlin", GIT, "software-mansion/react-native-screens", "8fe8b874", HELD_OUT),
    Project("Swift", NPM, "expo-modules-core", "58.0.7"),
    Project("Swift", NPM, "@capacitor/ios", "8.6.0"),
    Project("Swift", NPM, "lottie-ios", "4.6.1", HELD_OUT),
    Project("Swift", GIT, "apple/swift-argument-parser", "2f77f2fc"),
    Project("Swift", GIT, "Alamofire/Alamofire", "7595cbcf"),
    Project("Swift", GIT, "onevcat/Kingfisher", "410984bf", HELD_OUT),
    Project("shell", NPM, "bats", "1.13.0"),
    Project("shell", DEBIAN, "shunit2", "2.1.8"),
    Project("shell", DEBIAN, "rear", "2.7+dfsg"),
    Project("shell", DEBIAN, "dracut", "059", HELD_OUT),
    Project("shell", GIT, "nvm-sh/nvm", "b17550a"),
    Project("shell", GIT, "bats-core/bats-core", "d22e41f"),
    Project("shell", GIT, "scop/bash-completion", "85661b25", HELD_OUT),
    Project("YAML", DEBIAN, "golang-github-gin-gonic-gin", "1.8.1"),
    Project("YAML", DEBIAN, "php-monolog", "2.9.1"),
    Project("YAML", DEBIAN, "ruby-faraday", "1.1.0", HELD_OUT),
    Project("TOML", PYPI, "flask", "3.1.3"),
    Project("TOML", PYPI, "httpx", "0.28.1"),
    Project("TOML", PYPI, "rich", "15.0.0", HELD_OUT),
    Project("TOML", DEBIAN, "rust-indexmap", "1.9.2", HELD_OUT),
    Project("JSON", NPM, "immer", "11.2.10"),
    Project("JSON", NPM, "axios", "1.21.1"),
    Project("JSON", NPM, "mobx", "7.1.3", HELD_OUT),
    Project("JSON", NPM, "ws", "8.23.0", HELD_OUT),
]


def sources(files):
    return {path: text for path, text in files.items() if not _NOT_SOURCE.search(path)}


def sample(files, size):
    """Whole files in a fixed random order, until they have that many bytes and are five or more."""
    paths, chosen, most = sorted(sources(files)), {}, size / 5
    random.Random(1).shuffle(paths)
    for path in paths:
        if size > 0:
            chosen[path] = files[path]
            size -= min(len(files[path]), most)
    return chosen

"""Where a remote's URLs lead."""

import os
import re

from devtwin.git.repository import Repository

_URL = re.compile(r"(\w[\w+.-]*)://(?:[^/]*@)?(\[[^]]*\]|[^/:]*)(:\d*)?(.*)", re.DOTALL)
_SCP = re.compile(r"(?:[^/:]*@)?([^/:]+):(.*)", re.DOTALL)
_HOW_TO_CONNECT = ("receivepack", "proxy", "proxyauthmethod", "vcs")
_STAND_IN = "devtwin-board"


def place(repository: Repository, url: str) -> str:
    """The repository that a URL names, whatever the protocol, and without user or password."""
    if match := _URL.fullmatch(url):
        scheme, host, port, path = match.groups("")
        if scheme != "file":
            is_another_site = scheme.startswith("http") and port not in (":80", ":443")
            return _on_host(host + port * is_another_site, path.partition("?")[0])
        from urllib.parse import unquote

        url = unquote(path)
    elif match := _SCP.fullmatch(url):
        return _on_host(*match.groups())
    path = os.path.realpath(os.path.join(repository.root, os.path.expanduser(url)))
    return path.removesuffix("/.git")


def _on_host(host: str, path: str) -> str:
    return f"{host.lower()}/{path.strip('/').removesuffix('.git')}"


def _rewritten(repository: Repository, url: str, rule: str = "insteadof") -> str | None:
    matches = [
        (len(start), key[4 : -len(rule) - 1] + url[len(start) :])
        for key, starts in repository.config.items()
        if key.startswith("url.") and key.endswith(f".{rule}")
        for start in starts
        if url.startswith(start)
    ]
    return max(matches, key=lambda match: match[0])[1] if matches else None


def _urls(repository: Repository, name: str) -> list[str]:
    """Like git, this takes a name that is no remote's for a URL."""
    return repository.config.get(f"remote.{name}.url", [name])


def _place_of_typed(repository: Repository, url: str) -> str:
    return place(repository, _rewritten(repository, url) or url)


def fetch_place(repository: Repository, name: str) -> str:
    return _place_of_typed(repository, _urls(repository, name)[0])


def leads_to(repository: Repository, url: str, name: str) -> bool:
    """Whether the URL is that of the repository which the remote is fetched from."""
    return _place_of_typed(repository, url) == fetch_place(repository, name)


def without_login(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)


def push_urls(repository: Repository, name: str) -> list[str]:
    urls = _urls(repository, name)
    rewritten = list(filter(None, (_rewritten(repository, url, "pushinsteadof") for url in urls)))
    return repository.config.get(f"remote.{name}.pushurl") or rewritten or urls


def push_target(repository: Repository, name: str) -> tuple[list[str], str]:
    """Options for git, and a remote, with which a push goes only where `name` is fetched from."""
    urls = push_urls(repository, name)
    same = [url for url in urls if leads_to(repository, url, name)]
    if len(urls) == len(same) == 1:
        return [], name
    url = (same or _urls(repository, name))[0]
    settings = {key: repository.setting(f"remote.{name}.{key}") for key in _HOW_TO_CONNECT}
    options = []
    for key, value in {**settings, "url": url, "pushurl": url}.items():
        options += ["-c", f"remote.{_STAND_IN}.{key}={value}"] if value else []
    return options, _STAND_IN

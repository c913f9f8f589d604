"""Runs the real `devtwin web`, and talks to it as its own pages do."""

import json
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    text: str

    def json(self):
        return json.loads(self.text)


class Server:
    def __init__(self, process, url):
        #: The URL ends in a slash, so `server.url + "board"` is a page.
        self.process, self.url = process, url
        parts = urlsplit(url)
        self.port, self.root, self.origin = parts.port, parts.path, f"http://{parts.netloc}"

    def request(self, method, path, body=None, **headers):
        """A path with no leading slash lies below the key."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path if path[:1] == "/" else self.root + path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, dict(response.getheaders()), response.read().decode())
        finally:
            connection.close()

    def get(self, path=""):
        """The HTML of a page that must be there."""
        reply = self.request("GET", path)
        assert reply.status == 200, reply.text
        return reply.text

    def post(self, path, /, **form):
        return self.request("POST", path, urlencode(form), Origin=self.origin)


@contextmanager
def web_server(clone, *options, open_browser=False, env=None):
    """Serves a clone on a free port. At the end it must stop cleanly, having printed no error."""
    quiet = () if open_browser else ("--no-open",)
    process = clone.start("devtwin", "web", *quiet, *options, env=env)
    try:
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), url + process.communicate(timeout=60)[1]
        yield Server(process, url)
    finally:
        process.terminate()
        errors = process.communicate(timeout=60)[1]
        print(errors, end="")
    assert (process.returncode, errors) == (0, "")

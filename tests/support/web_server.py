"""Runs the real `devtwin web`, and talks to it as its own pages do."""

import json
import logging
import socket
import threading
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


@contextmanager
def web_thread(clone):
    """The same pages from this process, which has imported and compiled everything already."""
    import uvicorn

    from devtwin.web.app import application
    from devtwin.web.site import Site

    site, errors = Site(clone.store(), actor=None), []
    config = uvicorn.Config(application(site), log_config=None, lifespan="off", ws="none")
    server, handler = uvicorn.Server(config), logging.Handler(logging.ERROR)
    handler.emit = lambda record: errors.append(handler.format(record))
    logging.getLogger("uvicorn").addHandler(handler)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        serving = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{site.key}/"
        serving.start()
        try:
            yield Server(None, url)
        finally:
            server.should_exit = True
            serving.join(60)
            logging.getLogger("uvicorn").removeHandler(handler)
    assert errors == []

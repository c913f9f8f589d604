"""Drives Debian's Firefox over Marionette, as Playwright drives only a build of its own."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

BACKSPACE = "\ue003"
_PREFERENCES = {
    "marionette.port": 0,
    # So that it asks nothing of any other machine.
    "network.dns.disabled": True,
}


def eventually(look, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", timeouts={"implicit": 15_000})

    def _receive(self):
        size = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(size)))

    def send(self, command, **arguments):
        message = json.dumps([0, 0, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def _find(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        return element

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self._find(selector), text=text)

    def click(self, selector):
        self.send("ElementClick", id=self._find(selector))

    def read(self, selector, name="innerText"):
        return self.send("GetElementProperty", id=self._find(selector), name=name)


@contextmanager
def firefox(program, profile, environment):
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as process:
        try:
            noted = profile / "MarionetteActivePort"
            port = int(eventually(lambda: noted.exists() and noted.read_text(), 120))
            with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.kill()

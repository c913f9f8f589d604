"""Git's own HTTP backend on 127.0.0.1, behind a guard that answers as hosts and proxies do."""

import os
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        rules, name = self.server, path.split("/")[1]
        refs = re.findall(rb"[0-9a-f]{40} [0-9a-f]{40} (refs/[^\0\s]+)", body.partition(b"PACK")[0])
        if name in rules.need_login:
            return self._answer(401, {"WWW-Authenticate": 'Basic realm="git"'}, b"")
        if "receive-pack" in self.path and name in rules.read_only:
            return self._answer(403, {"Content-Type": "text/plain"}, b"Permission to it denied.\n")
        if not all(ref.decode().startswith(rules.pushable) for ref in refs):
            return self._answer(403, {}, b"")
        variables = {
            "GIT_PROJECT_ROOT": str(rules.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "someone",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        backend = ["git", "http-backend"]
        out = subprocess.run(backend, input=body, env=os.environ | variables, capture_output=True)
        head, _, content = out.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._answer(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def _answer(self, status, headers, content):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def git_server(folder):
    """Serves the bare repositories in a folder. Its rules can be changed as it runs."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.url = folder, f"http://127.0.0.1:{server.server_port}"
        server.read_only, server.need_login, server.pushable = set(), set(), "refs/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()

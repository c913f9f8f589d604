"""Listens on the loopback address, opens the browser, and runs until it is stopped."""

import gc
import os
import signal
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn

from devtwin.model.errors import DevtwinError
from devtwin.web.app import application
from devtwin.web.site import Site


def serve(site: Site, port: int, announce: Callable[[str], None], *, open_browser: bool) -> None:
    config = uvicorn.Config(
        application(site),
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    # Uvicorn passes a signal on once it has stopped. As an exception it lets us tidy up.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{site.key}/"
        if open_browser:
            _open(url, stack.enter_context(tempfile.TemporaryDirectory(prefix="devtwin-")))
        announce(url)
        # A large board is many small lists that live long, so collect seldom.
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise DevtwinError(
            "PORT_UNAVAILABLE",
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}",
            remedy="devtwin web",
        ) from None
    # Without this a small response waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _open(url: str, private_folder: str) -> None:
    """By way of a file, since every user of the machine can read the browser's command line."""
    door = Path(private_folder, "devtwin.html")
    door.write_text(
        f'<!doctype html><meta http-equiv="refresh" content="0;url={url}">'
        f'<title>devtwin</title><a href="{url}">Open devtwin</a>\n'
    )
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()

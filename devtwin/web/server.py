"""Listens on the loopback address, opens the browser, and runs until it is stopped."""

import gc
import os
import signal
import socket
import tempfile
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn

from devtwin import posix
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.web.app import application
from devtwin.web.site import Site

_LAST_SECONDS = 2


def serve(site: Site, port: int, announce: Callable[[str], None], *, open_browser: bool) -> None:
    config = uvicorn.Config(
        application(site),
        log_level="error" if os.environ.get("DEVTWIN_DEBUG") else "critical",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
    server = uvicorn.Server(config)
    for ending in posix.ENDING_SIGNALS:
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{site.key}/"
        if open_browser:
            _open(url, stack.enter_context(tempfile.TemporaryDirectory(prefix="devtwin-")))
        announce(url)
        # A page makes thousands of short-lived tuples. Still, collect the old generations soon:
        # an outdated state that a cycle keeps alive holds a file open.
        gc.freeze()
        gc.set_threshold(10_000, 2, 2)
        gc.enable()
        # In a thread, since uvicorn itself would wait for as long as a sync stalls.
        serving = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        serving.start()
        with suppress(KeyboardInterrupt):
            while serving.is_alive():
                time.sleep(1)
        server.should_exit = True
        serving.join(_LAST_SECONDS)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise DevtwinError(
            Code.PORT_UNAVAILABLE,
            f"cannot listen on port {port}: {os.strerror(error.errno or 0)}",
            remedy=Remedy("web"),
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

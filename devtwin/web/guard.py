"""Keeps out other users of this machine and other websites, before any route sees a request."""

import re
from secrets import compare_digest

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# A body at its limit is sent twice, as seen and as typed, and encoding a form can make it sixfold.
MOST_BYTES = 4 * 1024 * 1024

# Any port, so that an ssh tunnel works. Any other name could be someone else's, pointed here.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # The key is in the address, which so must never reach another site.
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}


class Guard:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_asset = scope["path"].startswith(f"/{self._key}/static/")
        headers = _HEADERS | {"cache-control": "private, max-age=86400" if is_asset else "no-store"}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = [(name.encode(), value.encode()) for name, value in headers.items()]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        app = self._refusal(scope) or self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host, reads = headers.get("host", ""), scope["method"] in ("GET", "HEAD")
        own_origin = f"http://{host}"
        key = scope["path"][1:].partition("/")[0].encode(errors="replace")
        if not (_OWN_HOST.fullmatch(host) and compare_digest(key, self._key.encode())):
            return PlainTextResponse(
                "Open the whole address that `devtwin web` printed. Each run has a new one.\n", 403
            )
        if headers.get("origin", own_origin if reads else None) != own_origin:
            return PlainTextResponse("Only devtwin's own pages may send this.\n", 403)
        length = headers.get("content-length", "")
        if not reads and ("transfer-encoding" in headers or int(length or 0) > MOST_BYTES):
            return PlainTextResponse("The limit for a text is 256 KiB; shorten it.\n", 413)
        return None

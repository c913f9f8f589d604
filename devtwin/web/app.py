"""Every route, behind the guard."""

import re
from contextlib import suppress
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from devtwin.model.errors import Code, DevtwinError, explained
from devtwin.web.guard import Guard
from devtwin.web.pages import activity, brief, inbox, judging, purging, records, tasks
from devtwin.web.routes import failure
from devtwin.web.site import Site


def application(site: Site) -> ASGIApp:
    modules = (inbox, judging, tasks, records, purging, brief, activity)
    routes = [each for m in modules for each in vars(m).values() if isinstance(each, Route)]
    app = Starlette(
        routes=[
            Route("/change-token", lambda _: PlainTextResponse(site.change_token.now())),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            *routes,
        ],
        exception_handlers=dict.fromkeys((DevtwinError, HTTPException, OSError, 500), _failed),
    )

    async def in_its_project(scope: Scope, receive: Receive, send: Send) -> None:
        chosen = site
        if named := re.match(r"/[^/]+/in/([^/]+)/", scope["path"]):
            # Then no route matches, and the page is not found.
            with suppress(DevtwinError):
                chosen = await run_in_threadpool(site.other, named[1])
        await app({**scope, "site": chosen, "root_path": chosen.root}, receive, send)

    return Guard(in_its_project, site.key)


def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        missing = DevtwinError(Code.NOT_FOUND, "there is no such page")
        return failure(request, missing, error.status_code)
    return failure(request, explained(error), None if isinstance(error, DevtwinError) else 500)

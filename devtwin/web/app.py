"""Every route, behind the guard."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from devtwin.model.errors import Code, DevtwinError, explained
from devtwin.web.guard import Guard
from devtwin.web.pages import activity, brief, inbox, records, tasks
from devtwin.web.routes import failure
from devtwin.web.site import Site


def application(site: Site) -> ASGIApp:
    modules = (inbox, tasks, records, brief, activity)
    routes = [each for m in modules for each in vars(m).values() if isinstance(each, Route)]
    app = Starlette(
        routes=[
            Route("/pulse", lambda _: PlainTextResponse(site.pulse.now())),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
            *routes,
        ],
        exception_handlers=dict.fromkeys((DevtwinError, HTTPException, OSError, 500), _failed),
    )
    app.state.site = site
    return Guard(app, site.key)


def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        missing = DevtwinError(Code.NOT_FOUND, "there is no such page")
        return failure(request, missing, error.status_code)
    return failure(request, explained(error), None if isinstance(error, DevtwinError) else 500)

"""The two kinds of route. A page fills a template; an action writes, and answers in JSON."""

from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.text import inert, inline
from devtwin.sync.remote import sync_remote
from devtwin.verbs.session import Session
from devtwin.verbs.undo import undoable
from devtwin.web.buttons import button
from devtwin.web.replies import Button, Done
from devtwin.web.sentences import sentence
from devtwin.web.site import Lane, Site
from devtwin.web.templating import render
from devtwin.web.visit import Visit

#: What a page gives its template, or else the path of another page to go to.
Contents = Callable[[Visit], dict[str, Any] | str]
Act = Callable[[Visit], Done]

_STATUS = {Code.NOT_FOUND: 404, Code.OUTDATED: 409, Code.TOO_LARGE: 413}


def page(path: str, template: str, *, worktree: bool = False) -> Callable[[Contents], Route]:
    def decorate(contents: Contents) -> Route:
        def endpoint(request: Request) -> Response:
            site: Site = request.scope["site"]
            with site.session("read", worktree=worktree) as session:
                visit = Visit(session, request, {})
                site.highest_num = session.state.highest_num
                frame = {
                    "visit": visit,
                    "change_token": visit.change_token,
                    "remote": sync_remote(session.git),
                    "unshared": session.state.unshared,
                }
                if isinstance(values := contents(visit), str):
                    return RedirectResponse(site.root + values)
                return HTMLResponse(render(template, site, frame | values))

        return Route(path, endpoint)

    return decorate


def action(path: str, lane: Lane = "write") -> Callable[[Act], Route]:
    def decorate(act: Act) -> Route:
        def run(request: Request, form: dict[str, str]) -> Response:
            site: Site = request.scope["site"]
            with site.session(lane) as session:
                try:
                    done = site.replies.once(form, lambda: act(Visit(session, request, form)))
                except DevtwinError as error:
                    return failure(request, error, session=session)
            undo = done.undo and done.undo._asdict()
            notice = inline(done.notice)
            return JSONResponse({"notice": notice, "location": done.location, "undo": undo})

        async def endpoint(request: Request) -> Response:
            try:
                text = (await request.body()).decode()
                form = parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=1000)
            except (ValueError, ClientDisconnect):
                raise invalid("this is not a form in UTF-8") from None
            return await run_in_threadpool(run, request, dict(form))

        return Route(path, endpoint, methods=["POST"])

    return decorate


def with_undo(act: Act) -> Act:
    def acting(visit: Visit) -> Done:
        with undoable(visit.session) as versions:
            done = act(visit)
        fields = {item: str(version) for item, version in versions.items()}
        return done._replace(undo=Button("Undo", "/undo", fields) if fields else None)

    return acting


def failure(
    request: Request, error: DevtwinError, status: int | None = None, session: Session | None = None
) -> Response:
    status = status or _STATUS.get(error.code, 400)
    details: dict[str, Any] = error.details
    offer: Button | None = details.get("button") or button(error.remedy, session)
    said = {
        "message": sentence(error.message),
        "offer": offer and offer._asdict(),
        "remedy": inline(error.remedy) if error.remedy and not offer else None,
    }
    if request.method != "POST":
        values = said | {"status": status}
        return HTMLResponse(render("error.html", request.scope["site"], values), status)
    now = details.get("now", {})
    shown = {name: inert(text) for name, text in details.get("shown", now).items()}
    return JSONResponse(
        said | {"now": now, "shown": shown, "preview": details.get("preview")}, status
    )

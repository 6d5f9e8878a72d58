"""The console's routes, and what holds for all of them: sign-in, headers and error pages."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeAlias

from aiohttp import web
from aiohttp.typedefs import Handler

from sayso.base.errors import Invalid, NotFound, Refused, SaysoError, Unauthorized
from sayso.base.sharing import sharing
from sayso_bot.console import audit_page, insights_page, question_page, run_pages, signing_in
from sayso_bot.console.background import BACKGROUND, Background
from sayso_bot.console.rendering import render
from sayso_bot.console.visit import Visit
from sayso_bot.service.app import Service
from sayso_bot.slack.console_links import PATH

Page: TypeAlias = Callable[[Visit], Awaitable[web.StreamResponse]]
Open: TypeAlias = Callable[[web.Request, Service], Awaitable[web.StreamResponse]]

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ERRORS = {
    Invalid: (400, "That cannot be shown"),
    Unauthorized: (401, "Sign in from Slack"),
    Refused: (403, "Not for you"),
    NotFound: (404, "Not found"),
}


async def _no_page(_: Visit) -> web.Response:
    raise NotFound("The console has no such page.")


PAGES: dict[str, Page] = {
    "{slash:/?}": run_pages.runs,
    "/runs": run_pages.runs,
    "/runs/{id}": run_pages.run,
    "/runs/{id}/result": run_pages.result,
    "/runs/{id}/steps/{seq:[0-9]{1,9}}": run_pages.step,
    "/questions/{id}": question_page.question,
    "/questions/{id}/download": question_page.whole,
    "/insights": insights_page.insights,
    "/audit": audit_page.audit,
    "/audit/export": audit_page.export,
    "/{other:.+}": _no_page,
}


def mount(app: web.Application, service_of: Callable[[web.Request], Awaitable[Service]]) -> None:
    def serving(work: Open) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            return await sharing(_with_error_pages, work, request, await service_of(request))

        return handle

    app[BACKGROUND] = background = Background()
    app.on_shutdown.append(background.close)
    app.on_response_prepare.append(_add_headers)
    app.router.add_static(f"{PATH}/static", Path(__file__).parent / "static")
    app.router.add_get(f"{PATH}/sign-in", serving(signing_in.confirm))
    app.router.add_post(f"{PATH}/sign-in", serving(signing_in.sign_in))
    app.router.add_post(f"{PATH}/sign-out", serving(signing_in.sign_out))
    for path, page in PAGES.items():
        app.router.add_get(PATH + path, serving(_signed_in(page)))


def _signed_in(page: Page) -> Open:
    async def show(request: web.Request, service: Service) -> web.StreamResponse:
        me = await service.engine.sign_ins.session(request.cookies.get(signing_in.COOKIE, ""))
        visit = Visit(request, service, me, await me.person())
        try:
            if "\0" in request.path + "".join(request.query.values()):
                raise Invalid("The address holds a NUL.")
            return await page(visit)
        except (Invalid, Refused, NotFound) as error:
            status, title = _told_as(error)
            return await visit.page("error.html", status, title=title, error=error)

    return show


async def _with_error_pages(
    work: Open, request: web.Request, service: Service
) -> web.StreamResponse:
    try:
        return await work(request, service)
    except SaysoError as error:
        status, title = _told_as(error)
        root = service.presenter.console.path
        return await render("error.html", status, root=root, title=title, error=error)


def _told_as(error: SaysoError) -> tuple[int, str]:
    found = (told for kind, told in _ERRORS.items() if isinstance(error, kind))
    return next(found, (503, "Not available just now"))


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    if f"{request.path}/".startswith(f"{PATH}/"):
        response.headers.update(_HEADERS)
        if request.path.startswith(f"{PATH}/static/"):
            response.headers["Cache-Control"] = "no-cache"

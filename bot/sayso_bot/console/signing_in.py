"""From the link that `/sayso console` gives to a cookie, and out again."""

from urllib.parse import urlsplit

from aiohttp import web

from sayso.base.errors import Refused
from sayso.interface.views import SIGNED_IN_SECONDS
from sayso_bot.console.rendering import render
from sayso_bot.service.app import Service

COOKIE = "sayso_console"


async def confirm(request: web.Request, service: Service) -> web.Response:
    """It only shows a button, so that a link's preview cannot use the link up."""
    link = request.query.get("token", "")
    invited = await service.engine.sign_ins.offered_to(link)
    root = service.presenter.console.path
    return await render("sign_in.html", 200, root=root, invited=invited, link=link)


async def sign_in(request: web.Request, service: Service) -> web.Response:
    _require_own_page(request, service)
    link = (await request.post()).get("token") or request.query.get("token", "")
    return await accept(request, service, str(link))


async def accept(request: web.Request, service: Service, link: str) -> web.Response:
    console, sign_ins = service.presenter.console, service.engine.sign_ins
    token = await sign_ins.accept(link)
    await sign_ins.end(request.cookies.get(COOKIE, ""))
    response = _to_start(service)
    proxied = request.headers.get("X-Forwarded-Proto", "").lower().startswith("https")
    response.set_cookie(
        COOKIE,
        token,
        max_age=SIGNED_IN_SECONDS,
        path=console.path,
        httponly=True,
        samesite="Lax",  # `Strict` would keep it from a link that is followed out of Slack.
        secure=proxied or console.url.startswith("https:"),
    )
    return response


async def sign_out(request: web.Request, service: Service) -> web.Response:
    _require_own_page(request, service)
    return await leave(request, service)


async def leave(request: web.Request, service: Service) -> web.Response:
    await service.engine.sign_ins.end(request.cookies.get(COOKIE, ""))
    response = _to_start(service)
    response.del_cookie(COOKIE, path=service.presenter.console.path)
    return response


def _to_start(service: Service) -> web.Response:
    return web.Response(status=303, headers={"Location": service.presenter.console.path})


def _require_own_page(request: web.Request, service: Service) -> None:
    """Or another site could sign its visitors in as somebody else."""
    ours = (request.host, urlsplit(service.presenter.console.url).netloc)
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2] not in ours:
        raise Refused("Only the console's own pages can sign you in or out.")

"""Keeps the console signed in as whoever is being played. Only the demo has this route."""

from aiohttp import web

from sayso.base.errors import Invalid, Unauthorized
from sayso_bot.api.server import SERVICE
from sayso_bot.console import signing_in
from sayso_bot.playground.about import Companion
from sayso_bot.slack.console_links import PATH

CONSOLE = Companion("Console", PATH, f"{PATH}/play")


async def play(request: web.Request) -> web.Response:
    service = await request.app[SERVICE]
    try:
        link = await service.engine.sign_ins.offer(request.query.get("user", ""))
    except (Invalid, Unauthorized):  # A guest must not stay signed in as the role before.
        response = await signing_in.leave(request, service)
    else:
        response = await signing_in.accept(request, service, link)
    response.set_status(204)
    return response

"""The aiohttp application, and the socket that it listens on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from aiohttp import web

from sayso.errors import Invalid

if TYPE_CHECKING:
    from sayso_bot.service import Service

# The demo's Slack is served by this same application, so it listens before the service exists.
SERVICE = web.AppKey("service", asyncio.Future["Service"])


def application() -> web.Application:
    app = web.Application()
    app[SERVICE] = asyncio.get_running_loop().create_future()
    app.router.add_get("/health", _health)
    app.router.add_post("/slack/events", _slack_events)
    return app


async def service_of(request: web.Request) -> "Service":
    return await asyncio.shield(request.app[SERVICE])


async def _health(request: web.Request) -> web.Response:
    await service_of(request)
    return web.json_response({"status": "ok"})


async def _slack_events(request: web.Request) -> web.StreamResponse:
    return await (await service_of(request)).slack_events(request)


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[str]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise Invalid(
                f"Cannot listen on {host}:{port} ({error.strerror}). "
                "Choose another port with SAYSO_PORT, or with --port for the demo."
            ) from None
        yield f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()

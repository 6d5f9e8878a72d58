"""The aiohttp application, and the socket that it listens on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from sayso.base.errors import Invalid, Refused
from sayso.interface import Engine
from sayso.records.runs import DEFAULT_ORG
from sayso_bot.api import dispatch, mcp_route, openapi
from sayso_bot.api.routes import ROUTES
from sayso_bot.console import site as console
from sayso_bot.service.app import Service

# The demo's Slack is served by this same application, so it listens before the service exists.
SERVICE = web.AppKey("service", asyncio.Future[Service])


def application() -> web.Application:
    app = web.Application(middlewares=[dispatch.errors_as_json])
    app[SERVICE] = asyncio.get_running_loop().create_future()
    app.router.add_get("/health", _health)
    app.router.add_get("/health/ready", _ready)
    app.router.add_get("/metrics", _metrics)
    app.router.add_get("/openapi.json", _openapi)
    app.router.add_post("/slack/events", _slack_events)
    app.router.add_post("/mcp", _mcp)
    app.router.add_post("/triggers/{name}", _delivery)
    for route in (route for routes in ROUTES for route in routes.all):
        app.router.add_route(route.method, route.path, dispatch.serving(route, _engine))
    console.mount(app, _service)
    return app


async def _service(request: web.Request) -> Service:
    return await asyncio.shield(request.app[SERVICE])


async def _engine(request: web.Request) -> Engine:
    return (await _service(request)).engine


async def _health(request: web.Request) -> web.Response:
    await _service(request)
    return web.json_response({"status": "ok"})


async def _ready(request: web.Request) -> web.Response:
    checks = await (await _service(request)).readiness()
    ready = all(checks.values())
    body = {"status": "ok" if ready else "unavailable", "checks": checks}
    return web.json_response(body, status=200 if ready else 503)


async def _metrics(request: web.Request) -> web.Response:
    service = await _service(request)
    me = await dispatch.authenticate(request, service.engine, "read")
    me.require_whole("Metrics are")
    if me.caller.org != DEFAULT_ORG:
        raise Refused(f"Metrics cover every org, so they need a key of the org {DEFAULT_ORG}.")
    return web.Response(
        body=await service.metrics.read(), content_type="text/plain", charset="utf-8"
    )


async def _openapi(_: web.Request) -> web.Response:
    return web.json_response(await asyncio.to_thread(openapi.document))


async def _mcp(request: web.Request) -> web.Response:
    return await mcp_route.handle(request, await _engine(request))


async def _delivery(request: web.Request) -> web.Response:
    org, name = request.query.get("org", DEFAULT_ORG), request.match_info["name"]
    engine = await _engine(request)
    taken = await engine.receive(org, name, request.headers, request.content.iter_any())
    return web.json_response(taken.model_dump(), status=202 if taken.outcome == "started" else 200)


async def _slack_events(request: web.Request) -> web.StreamResponse:
    return await (await _service(request)).slack_events(request)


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

"""`/mcp`: hands a request from aiohttp to the `mcp` package, which speaks ASGI."""

import asyncio
import importlib
import sys
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from aiohttp import web

from sayso.base.errors import Invalid
from sayso.base.sizes import LIMITS
from sayso.base.values import encode
from sayso.interface import Engine
from sayso_bot.api import dispatch

Message = MutableMapping[str, Any]
Asgi = Callable[
    [Message, Callable[[], Awaitable[Message]], Callable[[Message], Awaitable[None]]],
    Awaitable[None],
]


async def handle(request: web.Request, engine: Engine) -> web.Response:
    LIMITS.set(limits := engine.settings.limits)
    me = await dispatch.authenticate(request, engine, "run")
    # Read as any other request is, so that no number is rounded and no repeated key is dropped.
    body = encode(await dispatch.read_body(request, limits))
    gateway = sys.modules.get("sayso_bot.api.gateway")
    if not hasattr(gateway, "Gateway"):
        try:  # It takes a good part of a second, which clicks must not wait for.
            await asyncio.to_thread(importlib.import_module, "sayso_bot.api.gateway")
        except ModuleNotFoundError:
            raise Invalid("MCP needs its extra. In your clone, run: pip install '.[mcp]'") from None
    from sayso_bot.api.gateway import Gateway

    def listens() -> bool:
        return request.transport is not None and not request.transport.is_closing()

    async with Gateway(me, engine.clock, listens).serving(len(body)) as app:
        return await _respond(app, request, body)


async def _respond(app: Asgi, request: web.Request, body: bytes) -> web.Response:
    """Replies are never streamed, so a whole body goes each way."""
    headers = [(name.lower(), value) for name, value in request.raw_headers]
    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": b"",
        "headers": [each for each in headers if each[0] != b"content-length"],
    }
    incoming = asyncio.Queue[Message]()
    incoming.put_nowait({"type": "http.request", "body": body})
    sent: list[Message] = []

    async def send(message: Message) -> None:
        sent.append(message)

    await app(scope, incoming.get, send)
    start, *parts = sent
    return web.Response(
        status=start["status"],
        headers=[(name.decode(), value.decode()) for name, value in start["headers"]],
        body=b"".join(part.get("body", b"") for part in parts),
    )

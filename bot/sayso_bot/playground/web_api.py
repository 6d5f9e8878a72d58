"""The HTTP side of the Web API: arguments, tokens, faults and the log of calls."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from .faults import Fault, Faults
from .methods import METHODS, files
from .protocol import Json, RateLimited, SlackError
from .responses import Responses
from .sockets import Sockets
from .state import State
from .workspace import APP_TOKEN, BOT_TOKEN

CALLS_KEPT = 10_000
CONNECT = "apps.connections.open"
RESPOND = "response_url"


@dataclass(frozen=True)
class Call:
    method: str
    args: Json
    time: float
    """By `time.monotonic`."""
    error: str | None


class WebApi:
    def __init__(self, state: State, sockets: Sockets, responses: Responses) -> None:
        self.faults = Faults()
        self.calls: deque[Call] = deque(maxlen=CALLS_KEPT)
        self._state = state
        self._sockets = sockets
        self._responses = responses

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/slack/api/{method}", self._call, allow_head=False),
            web.post("/slack/api/{method}", self._call),
            web.post("/slack/respond/{token}", self._respond),
            web.post("/slack/upload/{id}", self._upload),
        ]

    async def _call(self, request: web.Request) -> web.Response:
        method = request.match_info["method"]
        response = await self._serve(request, method, partial(self._perform, request, method))
        response.headers["x-oauth-scopes"] = ",".join(sorted(self._state.scopes))
        return response

    async def _respond(self, request: web.Request) -> web.Response:
        use = partial(self._responses.use, request.match_info["token"])
        return await self._serve(request, RESPOND, use)

    async def _upload(self, request: web.Request) -> web.Response:
        content = await request.content.read()
        if not files.receive(self._state, request.match_info["id"], content):
            raise web.HTTPBadRequest
        return web.Response(text=f"OK - {len(content)}")

    def _perform(self, request: web.Request, method: str, args: Json) -> Json:
        if method != CONNECT and method not in METHODS:
            raise SlackError("unknown_method")
        _check_token(request, args, APP_TOKEN if method == CONNECT else BOT_TOKEN)
        self._state.origin = f"{request.scheme}://{request.host}"
        if method == CONNECT:
            return {"url": self._sockets.new_url()}
        if method == "chat.postMessage":
            self.faults.pace(str(args.get("channel")))
        elif method == "chat.update":
            self.faults.pace_update()
        return METHODS[method](self._state, args)

    async def _serve(
        self, request: web.Request, method: str, perform: Callable[[Json], Json]
    ) -> web.Response:
        args: Json = {}
        try:
            args = await _arguments(request)
            if fault := self.faults.take(method, args.get("channel")):
                return await self._suffer(request, fault, args, perform)
            body = perform(args)
        except SlackError as refusal:
            self._log(method, args, refusal.error)
            return _refusal(method, refusal)
        self._log(method, args, None)
        await self._state.archive.sync()
        return web.json_response({"ok": True, **body})

    async def _suffer(
        self, request: web.Request, fault: Fault, args: Json, perform: Callable[[Json], Json]
    ) -> web.Response:
        if fault.error == "ratelimited":
            raise RateLimited(fault.retry_after)
        if fault.error not in ("http_503", "drop", "hang"):
            raise SlackError(fault.error)
        if fault.error == "drop":
            perform(args)
        self._log(fault.method, args, fault.error)
        if fault.error == "hang":
            await self.faults.healed()
        if fault.error != "http_503" and request.transport:
            request.transport.abort()
        return web.Response(status=503, text="<h1>Unavailable</h1>", content_type="text/html")

    def _log(self, method: str, args: Json, error: str | None) -> None:
        self.calls.append(Call(method, args, time.monotonic(), error))
        self._state.changes.announce()


async def _arguments(request: web.Request) -> Json:
    """slack_sdk uses the query string, a form or JSON, depending on the method."""
    if request.content_type != "application/json" or not request.can_read_body:
        return {**request.query, **await request.post()}
    try:
        body = await request.json()
    except ValueError:
        raise SlackError("invalid_json") from None
    if not isinstance(body, dict):
        raise SlackError("json_not_object")
    return {**request.query, **body}


def _check_token(request: web.Request, args: Json, expected: str) -> None:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ") or args.get("token")
    if not token:
        raise SlackError("not_authed")
    if token != expected:
        known = token in (APP_TOKEN, BOT_TOKEN)
        raise SlackError("not_allowed_token_type" if known else "invalid_auth")


def _refusal(method: str, refusal: SlackError) -> web.Response:
    if isinstance(refusal, RateLimited):
        headers = {"Retry-After": f"{refusal.retry_after:g}"}
        return web.json_response(refusal.body, status=429, headers=headers)
    if method == RESPOND:
        spent = refusal.error in ("expired_url", "used_url")
        return web.json_response(refusal.body, status=404 if spent else 400)
    return web.json_response(refusal.body)

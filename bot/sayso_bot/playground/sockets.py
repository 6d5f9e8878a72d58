"""Socket Mode."""

import asyncio
import secrets
import uuid

from aiohttp import WSCloseCode, WSMsgType, web

from .protocol import Json
from .state import State
from .workspace import APP


class Sockets:
    def __init__(self, state: State) -> None:
        self.opened = 0
        self.blocked = False
        self._state = state
        self._tickets: set[str] = set()
        self._open: set[web.WebSocketResponse] = set()
        self._live: list[web.WebSocketResponse] = []
        self._acks: dict[str, asyncio.Future[Json]] = {}

    @property
    def connected(self) -> bool:
        return bool(self._live)

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/slack/socket/{ticket}", self._serve)]

    def new_url(self) -> str:
        ticket = secrets.token_hex(12)
        self._tickets.add(ticket)
        return f"ws{self._state.origin.removeprefix('http')}/slack/socket/{ticket}"

    def mute(self) -> None:
        self._live.clear()
        self._state.changes.announce()

    async def close(self) -> None:
        await asyncio.gather(*(ws.close(code=WSCloseCode.GOING_AWAY) for ws in self._open))

    async def send(self, kind: str, payload: Json, attempt: int) -> Json:
        """Send an envelope, and return the payload of its ack."""
        if not self._live:
            raise ConnectionError("the bot is not connected")
        id = str(uuid.uuid4())
        is_event = kind == "events_api"
        envelope: Json = {"type": kind, "envelope_id": id, "payload": payload}
        envelope["accepts_response_payload"] = not is_event
        if is_event:
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        # Slack picks any one connection. Taking turns shows up a bot that counts on which.
        self._live.append(self._live.pop(0))
        self._acks[id] = asyncio.get_running_loop().create_future()
        try:
            await self._live[-1].send_json(envelope)
            return await self._acks[id]
        finally:
            del self._acks[id]

    async def _serve(self, request: web.Request) -> web.WebSocketResponse:
        if self.blocked:
            raise web.HTTPForbidden
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(request.match_info["ticket"])
        ws = web.WebSocketResponse(autoping=False, timeout=0.5)
        await ws.prepare(request)
        self._open.add(ws)
        try:
            await self._greet(ws)
            await self._listen(ws)
        except ConnectionError:
            pass  # The bot went away while we were writing to it.
        finally:
            self._open.remove(ws)
            self._live = [other for other in self._live if other is not ws]
            self._state.changes.announce()
        return ws

    async def _greet(self, ws: web.WebSocketResponse) -> None:
        hello = {"type": "hello", "num_connections": len(self._open)}
        await ws.send_json({**hello, "connection_info": {"app_id": APP}})
        self._live.append(ws)
        self.opened += 1
        self._state.changes.announce()

    async def _listen(self, ws: web.WebSocketResponse) -> None:
        async for frame in ws:
            if ws not in self._live:
                continue
            if frame.type is WSMsgType.PING:
                await ws.pong(frame.data)
            elif frame.type is WSMsgType.TEXT:
                ack = frame.json()
                waiting = self._acks.get(ack.get("envelope_id"))
                if waiting and not waiting.done():
                    waiting.set_result(ack.get("payload") or {})

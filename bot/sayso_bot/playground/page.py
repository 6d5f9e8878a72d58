"""The web page: its files, the endpoints for what a visitor does, and its live updates."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, assert_never

from aiohttp import WSCloseCode, web
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from .delivery import Ack, Delivery
from .markup import escape, linkify
from .people import People
from .scene import scene
from .state import State
from .surfaces import Message, View
from .workspace import BOT_USER, COMMAND

STATIC = Path(__file__).parent / "static"
# The page never treats text as HTML. Should it slip, the browser still runs and loads nothing else.
POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
FRAME_SECONDS = 0.05

Entry = str | list[str] | None


class Send(BaseModel):
    do: Literal["send"]
    user: str
    channel: str
    text: str = Field(min_length=1, max_length=40_000)
    thread_ts: str | None = None


class Act(BaseModel):
    do: Literal["act"]
    user: str
    surface: str
    """The `ts` of a message, or the id of a view."""
    block_id: str
    action_id: str
    entry: Entry = None
    entries: dict[str, Entry] = {}


class Shortcut(BaseModel):
    do: Literal["shortcut"]
    user: str
    ts: str


class Submit(BaseModel):
    do: Literal["submit"]
    user: str
    entries: dict[str, Entry]


class Navigate(BaseModel):
    do: Literal["close", "open_home"]
    user: str


class Advance(BaseModel):
    do: Literal["advance"]
    seconds: float = Field(gt=0, le=366 * 86_400)


Deed = Send | Act | Shortcut | Submit | Navigate | Advance
DEED: TypeAdapter[Deed] = TypeAdapter(Annotated[Deed, Field(discriminator="do")])


class Page:
    def __init__(self, state: State, people: People, delivery: Delivery) -> None:
        self._state = state
        self._people = people
        self._delivery = delivery
        self._watchers: set[web.WebSocketResponse] = set()

    def routes(self) -> list[web.AbstractRouteDef]:
        return [
            web.get("/", self._index),
            web.get(r"/archives/{channel}/{message:p\d+}", self._index),
            web.get("/playground/live", self._live),
            web.post("/playground/do", self._do),
            web.static("/playground/static", STATIC),
        ]

    async def close(self) -> None:
        await asyncio.gather(*(ws.close(code=WSCloseCode.GOING_AWAY) for ws in self._watchers))

    async def _index(self, request: web.Request) -> web.FileResponse:
        headers = {"Content-Security-Policy": POLICY, "Cache-Control": "no-cache"}
        return web.FileResponse(STATIC / "index.html", headers=headers)

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        ws = web.WebSocketResponse(timeout=0.5)
        await ws.prepare(request)
        self._watchers.add(ws)
        updates = asyncio.create_task(self._update(ws, request.query.get("user", "")))
        try:
            async for _ in ws:
                pass  # The page sends nothing; reading is how we learn that it has gone.
        finally:
            self._watchers.remove(ws)
            updates.cancel()
        return ws

    async def _update(self, ws: web.WebSocketResponse, user: str) -> None:
        with suppress(ConnectionError):
            while True:
                change = self._state.changes.upcoming()
                await ws.send_str(json.dumps(scene(self._state, user, self._delivery.connected)))
                await asyncio.sleep(FRAME_SECONDS)  # A burst of changes makes one update.
                await change.wait()

    async def _do(self, request: web.Request) -> web.Response:
        # Another site can make a browser post a form here, but not JSON.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType
        self._state.origin = self._state.origin or f"{request.scheme}://{request.host}"
        try:
            ack = await self._perform(DEED.validate_json(await request.read()))
        except ValidationError as invalid:
            return web.json_response({"ok": False, "error": invalid.errors()[0]["msg"]}, status=400)
        except LookupError:
            return web.json_response({"ok": False, "error": "that is no longer there"}, status=404)
        return web.json_response({"ok": ack.ok, "error": ack.error})

    async def _perform(self, deed: Deed) -> Ack:
        match deed:
            case Send():
                return await self._send(deed)
            case Act():
                surface = self._surface(deed.user, deed.surface)
                return await self._people.act(
                    deed.user, surface, deed.block_id, deed.action_id, deed.entry, deed.entries
                )
            case Shortcut():
                if not isinstance(message := self._surface(deed.user, deed.ts), Message):
                    raise LookupError(deed.ts)
                return await self._people.shortcut(deed.user, message)
            case Submit():
                return await self._people.submit(deed.user, deed.entries)
            case Navigate():
                go = self._people.close if deed.do == "close" else self._people.open_home
                return await go(deed.user)
            case Advance():
                return await self._advance(deed.seconds)
            case _:
                assert_never(deed)

    async def _send(self, deed: Send) -> Ack:
        text = linkify(escape(deed.text.strip()), self._state.workspace)
        if not text.startswith("/"):
            return await self._people.say(deed.user, deed.channel, text, deed.thread_ts)
        name, *rest = text.split(maxsplit=1)
        if name.lower() == "/invite" and BOT_USER in text:
            return self._people.invite_bot(deed.user, deed.channel)
        if name.lower() != COMMAND:
            return Ack(False, error=f"the only commands here are {COMMAND} and /invite @sayso")
        if deed.thread_ts:
            return Ack(False, error=f"{COMMAND} cannot be used in a thread")
        return await self._people.command(deed.user, deed.channel, "".join(rest))

    async def _advance(self, seconds: float) -> Ack:
        if self._state.about.clock is None:
            return Ack(False, error="this clock cannot be moved")
        await self._state.about.clock.advance(seconds)
        self._state.changes.announce()
        return Ack(True)

    def _surface(self, user: str, id: str) -> Message | View:
        for view in self._state.views.all():
            if (view.id, view.user) == (id, user):
                return view
        for channel in self._state.workspace.channels_of(user):
            message = self._state.history.find(channel.id, id)
            if message and message.only_for in (None, user):
                return message
        raise LookupError(id)

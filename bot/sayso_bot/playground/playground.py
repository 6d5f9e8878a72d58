"""The playground as its host and the tests see it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

from aiohttp import web

from .about import About
from .delivery import Delivery, Endpoint
from .faults import Fault
from .page import Page
from .people import People
from .responses import Responses
from .sockets import Sockets
from .state import State
from .surfaces import Message, View
from .web_api import Call, WebApi

T = TypeVar("T")


class Playground(People):
    """A local Slack.

    Messages and Home tabs persist in the file at `path`, if there is one. `scopes` are the bot's;
    by default it has all that the methods need.
    """

    def __init__(
        self, path: Path | None = None, scopes: set[str] | None = None, about: About | None = None
    ) -> None:
        state = State(path, scopes, about or About())
        self._sockets = Sockets(state)
        super().__init__(state, Delivery(self._sockets), Responses(state))
        self._api = WebApi(state, self._sockets, self._responses)
        self._page = Page(state, self, self._delivery)

    # Serving

    def mount(self, app: web.Application) -> None:
        """Add the routes: `/`, `/archives/…`, `/playground/…` and `/slack/…`."""
        app.add_routes([*self._api.routes(), *self._sockets.routes(), *self._page.routes()])
        app.add_routes(self.files.routes())
        app.on_shutdown.append(self._shut_down)

    @asynccontextmanager
    async def serving(self, port: int = 0) -> AsyncIterator[str]:
        """Serve on loopback, and give the address."""
        app = web.Application()
        self.mount(app)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
            self._state.origin = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self._state.origin
        finally:
            await runner.cleanup()

    @property
    def api_url(self) -> str:
        """The `base_url` for a Slack client, while `serving`."""
        return f"{self._state.origin}/slack/api/"

    def send_over_http(self, request_url: str, signing_secret: str) -> None:
        """Deliver commands, clicks and events as signed requests, in place of Socket Mode."""
        self._delivery.transport = Endpoint(request_url, signing_secret)
        self._state.changes.announce()

    async def _shut_down(self, app: web.Application) -> None:
        self.heal()
        await asyncio.gather(self._sockets.close(), self._page.close())

    # Looking

    def messages(
        self, channel: str | None = None, *, thread_ts: str | None = None
    ) -> list[Message]:
        """Messages, oldest first. With `thread_ts`, only the replies in that thread."""
        return [
            m
            for m in self._state.history.all()
            if not m.only_for and channel in (None, m.channel) and thread_ts in (None, m.thread_ts)
        ]

    def ephemerals(self, user: str) -> list[Message]:
        return [message for message in self._state.history.all() if message.only_for == user]

    def modal(self, user: str) -> View | None:
        return self._state.views.modal(user)

    def home(self, user: str) -> View | None:
        return self._state.views.home(user)

    @property
    def calls(self) -> list[Call]:
        """The latest Web API calls. A post to a response URL has the method `response_url`."""
        return list(self._api.calls)

    @property
    def connections(self) -> int:
        """How many sockets were ever opened."""
        return self._sockets.opened

    @property
    def is_connected(self) -> bool:
        return self._sockets.connected

    async def until(self, condition: Callable[[], T | None], timeout: float = 10) -> T:
        """Return the first truthy value of `condition`, which is tried after each change here."""
        try:
            async with asyncio.timeout(timeout):
                return await self._state.changes.until(condition)
        except TimeoutError:
            raise TimeoutError(f"still waiting after {timeout:g} s\n{self._dump()}") from None

    async def connected(self, timeout: float = 10) -> None:
        await self.until(lambda: self._sockets.connected, timeout)

    def _dump(self) -> str:
        lines = [
            f"{m.channel} {m.ts} thread={m.thread_ts} only_for={m.only_for} {m.content!r}"
            for m in self._state.history.all()[-50:]
        ]
        lines += [f"view of {view.user}: {view.content!r}" for view in self._state.views.all()]
        lines += [f"{c.method} failed: {c.error}" for c in self.calls[-50:] if c.error]
        return "\n".join(lines)

    # Breaking

    def fail(
        self,
        method: str,
        error: str,
        *,
        times: int | None = 1,
        channel: str | None = None,
        retry_after: float = 1,
    ) -> None:
        """Make the next calls of a method fail; with `times=None`, all of them until `heal`.

        `error` is the name of a Slack error, or one of:

        - `ratelimited`: HTTP 429, with `Retry-After`
        - `http_503`: an HTML error page
        - `drop`: the call takes effect, but the connection is cut before the reply
        - `hang`: no effect and no reply; `heal` cuts the connection
        """
        self._api.faults.plan(Fault(method, error, times, channel, retry_after))

    def heal(self) -> None:
        self._api.faults.heal()
        self._sockets.blocked = False

    def block_sockets(self) -> None:
        """Refuse new sockets until `heal`, as a firewall might. The Web API still works."""
        self._sockets.blocked = True

    def mute_socket(self) -> None:
        """Make the open sockets go silent without closing. New ones work."""
        self._sockets.mute()

    @property
    def enforce_rates(self) -> bool:
        """Whether over a post a second in a channel, or 50 updates a minute, gives 429."""
        return self._api.faults.enforce_rates

    @enforce_rates.setter
    def enforce_rates(self, enforce: bool) -> None:
        self._api.faults.enforce_rates = enforce

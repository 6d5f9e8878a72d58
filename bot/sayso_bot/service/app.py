"""The service: the engine, Slack and HTTP, wired together in one process."""

import asyncio
import gc
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Unavailable
from sayso.config.config import Config
from sayso.interface import Engine
from sayso_bot.environment import Environment, open_engine
from sayso_bot.service import logs
from sayso_bot.service.metrics import Metrics
from sayso_bot.service.reloading import Reloader, Source
from sayso_bot.slack import checks, connection
from sayso_bot.slack.console_links import ConsoleLinks
from sayso_bot.slack.digest import digest
from sayso_bot.slack.directory import SlackDirectory, patiently
from sayso_bot.slack.incoming.app import bolt_app
from sayso_bot.slack.incoming.home import Home
from sayso_bot.slack.incoming.listeners import Listeners
from sayso_bot.slack.rate_limits import RateLimits
from sayso_bot.slack.sender import SlackSender
from sayso_bot.slack.views.overviews import Overviews
from sayso_bot.slack.views.presenter import Presenter


@dataclass(frozen=True)
class Service:
    engine: Engine
    directory: SlackDirectory
    presenter: Presenter
    bolt: AsyncApp
    listeners: Listeners
    metrics: Metrics
    stack: AsyncExitStack
    socket: SocketModeClient | None
    """None when Slack calls over HTTP."""

    def reload_from(self, source: Source) -> None:
        sweep = Reloader(self.engine, self.directory, source).sweep
        self.stack.enter_context(self.engine.every_second("Reloading", sweep))

    async def readiness(self) -> dict[str, bool]:
        try:
            await asyncio.wait_for(self.engine.probe(), 2)
            delivery = await asyncio.wait_for(self.engine.delivers(), 2)
        except (Unavailable, TimeoutError):
            database = delivery = False
        else:
            database = True
        hears = not self.socket or await self.socket.is_connected()
        return {
            "database": database,
            "slack": hears and not await self.directory.is_locked_out(),
            "timers": self.engine.keeps_time(),
            "delivery": delivery,
        }

    async def slack_events(self, request: web.Request) -> web.StreamResponse:
        if self.socket:
            raise web.HTTPNotFound
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError):
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await self.bolt.async_dispatch(parsed))


@asynccontextmanager
async def running(
    config: Config,
    environment: Environment,
    *,
    clock: Clock | None = None,
    rate_limits: RateLimits | None = None,
) -> AsyncIterator[Service]:
    """Check the tokens and channels, and only then begin to work."""
    clock, rate_limits = clock or Clock(), rate_limits or RateLimits()
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(connection.web_client(environment))
        workspace = await connection.identify(client)
        socket_url = await connection.socket_url(client, environment)
        directory = SlackDirectory(client, workspace, clock)
        stack.push_async_callback(directory.close)
        with patiently():
            problems = checks.missing_scopes(workspace)
            problems = problems or await checks.channel_problems(config, directory)
        if problems:
            raise Invalid(problems)
        engine = await stack.enter_async_context(open_engine(config, environment, directory, clock))
        metrics = Metrics(engine)
        stack.enter_context(engine.subscribe(metrics.on_event))
        stack.enter_context(engine.subscribe(logs.on_event))
        own_url = f"http://127.0.0.1:{environment.sayso_port}"
        console = ConsoleLinks(environment.sayso_public_url, own_url)
        presenter = Presenter(directory, workspace, clock, console)
        sender = SlackSender(client, presenter, rate_limits, partial(digest, engine, presenter))
        await stack.enter_async_context(engine.add_sender(sender))
        home = Home(engine, Overviews(presenter), client, rate_limits)
        await stack.enter_async_context(home.kept_current())
        listeners = Listeners()
        stack.push_async_callback(listeners.finish)
        signing_secret, socket = environment.slack_signing_secret, None
        bolt = bolt_app(engine, client, presenter, sender, home, listeners, signing_secret)
        if socket_url and environment.slack_app_token:
            connecting = connection.socket(bolt, environment.slack_app_token, socket_url)
            socket = await stack.enter_async_context(connecting)
        yield Service(engine, directory, presenter, bolt, listeners, metrics, stack, socket)


def favour_latency() -> None:
    """Tune the interpreter for a process that is only this service."""
    # A full collection would walk every library's objects, while clicks wait.
    gc.freeze()
    gc.set_threshold(20_000, 10, 50)
    # SQLite's thread has to win the interpreter back after every row.
    sys.setswitchinterval(0.000_2)


async def until_stopped() -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()

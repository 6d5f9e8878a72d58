"""The engine as a terminal command holds it: on the same database as the service."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

from sayso.base.clock import Clock
from sayso.base.errors import AlreadyWorking, Invalid
from sayso.config.config import Config
from sayso.interface import Engine, Session, sqlite_path
from sayso.records.runs import DEFAULT_ORG, Caller
from sayso_bot.environment import Environment, open_engine

ResultT = TypeVar("ResultT")

_BARE = {"policies": {"default": {"approvers": ["key:cli"]}}}


def terminal(engine: Engine, org: str = DEFAULT_ORG, user: str | None = None) -> Session:
    """Whoever can open the database administers sayso. The audit says that it was the terminal."""
    who = user or "key:cli"
    return engine.session(Caller(who=who, key="key:cli", route="terminal", org=org, operator=True))


def with_database(
    work: Callable[[Engine], Awaitable[ResultT]],
    *,
    existing: bool = False,
    instead: Path | None = None,
) -> ResultT:
    """Reads no configuration, so that a broken file cannot keep a key from being revoked."""
    environment = Environment.read()
    if instead:
        environment.sayso_database_url = f"sqlite:///{instead}"
    path = sqlite_path(environment.sayso_database_url)
    # Or a backup in the wrong folder would make an empty database, and copy that.
    if existing and path and not path.exists():
        raise Invalid(
            f"There is no database {path}. "
            "Run this in the service's folder, or set SAYSO_DATABASE_URL."
        )

    async def run() -> ResultT:
        async with open_engine(Config.of(_BARE), environment, None, Clock(), work=False) as engine:
            return await work(engine)

    return asyncio.run(run())


def with_engine(
    config: Path | None,
    work: Callable[[Engine], Awaitable[ResultT]],
    *,
    people: bool = False,
    reads: bool = False,
) -> ResultT:
    """With `people`, Slack is asked who is who, if there is a token for it.

    One that only `reads` runs imports no action and compiles no definition.
    """

    async def run() -> ResultT:
        async with AsyncExitStack() as stack:
            directory = None
            if people and environment.slack_bot_token:
                from sayso_bot.slack.connection import identify, web_client
                from sayso_bot.slack.directory import SlackDirectory, patiently

                client = await stack.enter_async_context(web_client(environment))
                directory = SlackDirectory(client, await identify(client), Clock())
                stack.enter_context(patiently())
            opening = open_engine(loaded, environment, directory, Clock(), work=False)
            return await work(await stack.enter_async_context(opening))

    environment = Environment.read(config)
    loaded = (Config.load_settings if reads else Config.load)(environment.sayso_config)
    return asyncio.run(run())


@asynccontextmanager
async def working(engine: Engine) -> AsyncIterator[bool]:
    """Advance runs here, unless a service is doing that. Yields whether it is done here."""
    async with AsyncExitStack() as stack:
        here = False
        # On a shared database it would take over calls of the services, and then exit.
        if not engine.maintenance.shared:
            with suppress(AlreadyWorking):
                await stack.enter_async_context(engine.working(in_passing=True))
                here = True
        yield here
        if here:
            await engine.settle()

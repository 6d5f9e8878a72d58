"""Tries everything that the service relies on, and says how to fix what does not work."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import TypeAlias

from sayso.actions.models.openai import OpenAIModel
from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Problem, SaysoError
from sayso.base.masking import Masker
from sayso.config.config import Config
from sayso.config.model_uses import model_uses, users
from sayso_bot.cli.model_check import ModelCheck
from sayso_bot.environment import Environment, open_engine
from sayso_bot.slack import checks, connection
from sayso_bot.slack.directory import SlackDirectory, patiently

Check: TypeAlias = Callable[[], Awaitable[str]]


@dataclass(frozen=True)
class Finding:
    what: str
    ok: bool
    detail: str


@dataclass
class Doctor:
    environment: Environment
    stack: AsyncExitStack = field(default_factory=AsyncExitStack)
    model_key: str | None = None
    alone: bool = False
    """It is known that no service is running."""

    async def examine(self) -> AsyncGenerator[Finding]:
        """A check is left out when one that it builds on has failed."""
        checks: list[tuple[str, Check, list[str]]] = [
            ("Configuration", self.configuration, []),
            ("Database", self.database, ["Configuration"]),
            ("Actions", self.actions, ["Database"]),
            ("Bot token", self.bot_token, []),
            ("Connection", self.connection, ["Bot token"]),
            ("Scopes", self.scopes, ["Bot token"]),
            ("Channels", self.channels, ["Configuration", "Scopes"]),
            ("People and groups", self.people, ["Configuration", "Scopes"]),
            ("Model", self.model, ["Configuration"]),
        ]
        passed: set[str] = set()
        async with self.stack:
            self.stack.enter_context(patiently())
            for what, check, needs in checks:
                if passed.issuperset(needs):
                    try:
                        yield Finding(what, True, await check())
                        passed.add(what)
                    except SaysoError as error:
                        yield Finding(what, False, str(error))

    async def configuration(self) -> str:
        self.config = Config.load(self.environment.sayso_config)
        return f"{len(self.config.catalog.definitions)} definitions"

    async def database(self) -> str:
        opening = open_engine(self.config, self.environment, None, Clock(), work=False)
        self.maintenance = (await self.stack.enter_async_context(opening)).maintenance
        name = await self.maintenance.check_database()
        self.model_key = self.maintenance.model_key()
        self.alone = not await self.maintenance.is_served()
        return name

    async def actions(self) -> str:
        _require_none(await self.maintenance.check_actions())
        return "their secrets are set, and their hosts allowed"

    async def bot_token(self) -> str:
        self.client = await self.stack.enter_async_context(connection.web_client(self.environment))
        self.workspace = await connection.identify(self.client)
        self.directory = SlackDirectory(self.client, self.workspace, Clock())
        return f"works in {self.workspace.url}"

    async def connection(self) -> str:
        return await checks.way_in(self.client, self.environment, alone=self.alone)

    async def scopes(self) -> str:
        _require_none(checks.missing_scopes(self.workspace))
        return checks.granted_scopes(self.workspace)

    async def channels(self) -> str:
        _require_none(await checks.channel_problems(self.config, self.directory))
        return "the bot is in each"

    async def people(self) -> str:
        _require_none(await checks.people_problems(self.config, self.directory))
        return "all found" + "; name some `operators`, to hear of failures" * (
            not self.config.settings.operators
        )

    async def model(self) -> str:
        environment = self.environment
        if not (self.model_key or environment.openai_api_key or environment.openai_base_url):
            if not (needy := users(model_uses(self.config))):
                return "none is set up, and none is needed"
            raise Invalid(
                f"No model is set up, so {needy} would fail. "
                "Set OPENAI_API_KEY, or OPENAI_BASE_URL for your own server."
            )
        model = OpenAIModel(environment.openai_api_key, environment.openai_base_url)
        self.stack.push_async_callback(model.close)
        try:
            return await ModelCheck(self.config, model, self.model_key).run()
        except SaysoError as error:
            masker = Masker([*environment.secrets, self.model_key or ""])
            raise Invalid(masker.mask(str(error))) from None


def _require_none(problems: list[Problem]) -> None:
    if problems:
        raise Invalid(problems)

"""Tries everything that the service relies on, and says how to fix what does not work."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import TypeAlias

from sayso.actions.llm import LlmAction
from sayso.actions.models.base import Prompt
from sayso.actions.models.openai import OpenAIModel
from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Problem, SaysoError
from sayso.base.masking import Masker
from sayso.config.config import Config
from sayso.records.effects import Tool
from sayso.records.transcript import Message
from sayso_bot.environment import Environment, open_engine
from sayso_bot.slack import checks, connection
from sayso_bot.slack.directory import SlackDirectory, patiently

Check: TypeAlias = Callable[[], Awaitable[str]]

_PING = Tool(
    name="ping", description="Answer a ping.", parameters={"type": "object", "properties": {}}
)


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
        socket = await connection.socket_url(self.client, self.environment)
        return "Socket Mode" if socket else "HTTP; only a request from Slack can test its secret"

    async def scopes(self) -> str:
        _require_none(checks.missing_scopes(self.workspace))
        return "all granted"

    async def channels(self) -> str:
        _require_none(await checks.channel_problems(self.config, self.directory))
        return "the bot is in each"

    async def people(self) -> str:
        _require_none(await checks.people_problems(self.config, self.directory))
        return "all found" + "; name some `operators`, to hear of failures" * (
            not self.config.settings.operators
        )

    async def model(self) -> str:
        environment, settings = self.environment, self.config.settings
        if not (self.model_key or environment.openai_api_key or environment.openai_base_url):
            if not (users := _model_users(self.config)):
                return "none is set up, and none is needed"
            raise Invalid(
                f"No model is set up, so {', '.join(users)} would fail. "
                "Set OPENAI_API_KEY, or OPENAI_BASE_URL for your own server."
            )
        model = OpenAIModel(environment.openai_api_key, environment.openai_base_url)
        self.stack.push_async_callback(model.close)
        prompt = Prompt(None, [Message(role="user", text="Call the tool ping.")], [_PING])
        try:
            async with asyncio.timeout(seconds := settings.limits.model_seconds):
                completion = await model.complete(prompt, settings.model, self.model_key)
        except TimeoutError:
            raise Invalid(f"No reply within {seconds:g} s. Raise limits.model_seconds.") from None
        except SaysoError as error:
            fix = "Check OPENAI_API_KEY, OPENAI_BASE_URL, and `model` in sayso.yaml."
            masker = Masker([*environment.secrets, self.model_key or ""])
            raise Invalid(f"{masker.mask(str(error))}\n{fix}") from None
        if not completion.reply.calls:
            raise Invalid(
                f"{settings.model.name} answered in words, and called no tool. Choose a model that "
                "can; a local server may need a chat template that passes tools on."
            )
        return f"{settings.model.name} called a tool"


def _require_none(problems: list[Problem]) -> None:
    if problems:
        raise Invalid(problems)


def _model_users(config: Config) -> list[str]:
    catalog = config.catalog
    users = [name for name, each in catalog.actions.items() if isinstance(each.parsed, LlmAction)]
    return users + [name for name, each in catalog.definitions.items() if each.parsed.needs_model()]

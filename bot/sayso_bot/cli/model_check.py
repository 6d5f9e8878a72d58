"""Tries each model that the configuration names, with the tools that it will really be given."""

import asyncio
from dataclasses import dataclass

from sayso.actions.models.base import Prompt, RequestRefused, TooLong
from sayso.actions.models.openai import OpenAIModel
from sayso.base.errors import Invalid, NotDone, SaysoError
from sayso.config.config import Config
from sayso.config.model_uses import ModelUse, model_uses, users
from sayso.records.effects import Tool
from sayso.records.transcript import Message, Reply

_PING = Tool(
    name="ping", description="Answer a ping.", parameters={"type": "object", "properties": {}}
)
_MOST_NAMES = 40
_CHECK = "Check OPENAI_API_KEY, OPENAI_BASE_URL, and `model` in sayso.yaml."


@dataclass(frozen=True)
class ModelCheck:
    config: Config
    model: OpenAIModel
    key: str | None

    async def run(self) -> str:
        """Nothing that a model calls here is run."""
        uses = list(model_uses(self.config))
        names = list(dict.fromkeys(each.model for each in uses))
        found = []
        for name in names or [self.config.settings.model.name]:
            own = [each for each in uses if each.model == name]
            found.append(await self._try_model(name, own))
        return "; ".join(found)

    async def _try_model(self, name: str | None, uses: list[ModelUse]) -> str:
        called, with_tools = name or "The model", [each for each in uses if each.tools]
        only_writes = bool(uses) and not with_tools
        try:
            reply = await self._ask(name, [] if only_writes else [_PING])
        except SaysoError as error:
            about_name = isinstance(error, RequestRefused) or (
                isinstance(error, NotDone) and not name
            )
            raise Invalid(f"{error}\n{await self._offer() if about_name else ''}{_CHECK}") from None
        if only_writes:
            return f"{called} answered"
        if not reply.calls:
            raise Invalid(
                f"{called} answered in words, and called no tool. Choose a model that can; a "
                "local server may need a chat template that passes tools on."
            )
        if refusals := [line for each in with_tools for line in await self._refusals(each)]:
            raise Invalid("\n".join(refusals))
        return f"{called} called a tool" + (
            f", and takes those of {users(with_tools)}" * bool(uses)
        )

    async def _refusals(self, use: ModelUse) -> list[str]:
        if not (together := await self._refusal(use.model, use.tools)):
            return []
        alone = [
            f"{use.user}: The tool {tool.name} was refused. Change its inputs, or the model. {why}"
            for tool in use.tools
            if (why := await self._refusal(use.model, [tool]))
        ]
        return alone or [f"{use.user}: Its tools were refused when given together. {together}"]

    async def _refusal(self, name: str | None, tools: list[Tool]) -> str | None:
        try:
            await self._ask(name, tools)
        except (RequestRefused, TooLong) as error:
            return str(error)
        return None

    async def _ask(self, name: str | None, tools: list[Tool]) -> Reply:
        text = "Call the tool ping." if _PING in tools else "This is a test. Say OK."
        prompt = Prompt(name, [Message(role="user", text=text)], tools)
        settings = self.config.settings
        try:
            async with asyncio.timeout(seconds := settings.limits.model_seconds):
                return (await self.model.complete(prompt, settings.model, self.key)).reply
        except TimeoutError:
            raise Invalid(f"No reply within {seconds:g} s. Raise limits.model_seconds.") from None

    async def _offer(self) -> str:
        try:
            async with asyncio.timeout(self.config.settings.limits.model_seconds):
                names = await self.model.offered(self.key)
        except TimeoutError:
            return ""
        more = f", and {len(names) - _MOST_NAMES} older ones" * (len(names) > _MOST_NAMES)
        return f"The server offers: {', '.join(names[:_MOST_NAMES])}{more}.\n" if names else ""

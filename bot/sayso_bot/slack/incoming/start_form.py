"""The submitted start form. One with files may take longer than Slack waits."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial

from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid, LimitPassed, Problem
from sayso.base.ids import new_id
from sayso.base.sharing import sharing
from sayso.base.values import JsonObject
from sayso.interface import Engine
from sayso.language.table_files import rows
from sayso.records.runs import Caller, Run
from sayso_bot.slack import downloads
from sayso_bot.slack.directory import patiently
from sayso_bot.slack.errors import Failure, Kind
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.views import modals
from sayso_bot.slack.views.forms import Form, has_files

PROMPT_SECONDS = 1.5
_RETRY_SECONDS = (1, 5, 30)


@dataclass(frozen=True)
class _Refusal:
    error: Invalid
    by_input: dict[str, str]


@dataclass(frozen=True)
class StartForm:
    engine: Engine
    replies: Replies

    async def on_submit(self, ack: AsyncAck, body: JsonObject, view: JsonObject) -> None:
        user = body["user"]["id"]
        if not has_files(view["state"]["values"]):
            return await self.replies.to_submission(ack, _errors(self._start(view, user)))
        with_files = asyncio.ensure_future(sharing(self._start, view, user))
        if (await asyncio.wait([with_files], timeout=PROMPT_SECONDS))[0]:
            return await self.replies.to_submission(ack, _errors(with_files))
        return await self._report_later(ack, user, _name(view), with_files)

    async def _start(self, view: JsonObject, user: str) -> Run | _Refusal:
        state, channel = view["state"]["values"], modals.kept(view)["channel"]
        me = self.engine.session(Caller(who=user, route="modal", channel=channel))
        with patiently() if has_files(state) else nullcontext():
            form = Form((await me.definitions.to_start(_name(view))).inputs or {})
            try:
                given = form.read(state)
                for name, file in form.files(state).items():
                    given[name] = await self._table(name, file, form.schema)
                return await me.runs.start(_name(view), given, key=view["id"])
            except Invalid as error:
                if by_input := form.errors(error):
                    return _Refusal(error, by_input)
                raise

    async def _table(self, name: str, file: JsonObject, inputs: JsonObject) -> list[JsonObject]:
        limits = self.engine.settings.limits
        try:
            content = await downloads.download(self.replies.client, file, limits)
        except (Invalid, LimitPassed) as error:
            raise Invalid([Problem(str(error), (name,))]) from None
        return await rows.load(name, file.get("name", name), content, inputs, limits)

    async def _report_later(
        self, ack: AsyncAck, user: str, name: str, starting: Awaitable[Run | _Refusal]
    ) -> None:
        """The form stays open behind a notice, so it never looks sent before the run is stored.

        Messages say the same, since the person may close it, or this process may be stopped.
        """
        reading = (
            f"Reading your files for {name}. A message will say how it went. "
            "If none comes, sayso was stopped: send the form again."
        )
        notice: JsonObject = {"external_id": new_id("notice")}
        await ack(response_action="push", view=modals.explanation(reading) | notice)
        await self._message(user, reading)
        try:
            outcome = await starting
        except Exception as error:
            outcome_text = f"{name} was not started. {await self.replies.explain(error)}"
        else:
            if isinstance(outcome, _Refusal):
                outcome_text = f"{name} was not started. {outcome.error}"
            else:
                outcome_text = f"Started {name} as {outcome.id}."
                notice["clear_on_close"] = True
        await self._message(user, outcome_text)
        update = partial(
            self.replies.client.views_update,
            external_id=notice["external_id"],
            view=modals.explanation(outcome_text) | notice,
        )
        await self._persist(lambda: self.replies.quietly(update()))

    async def _message(self, user: str, text: str) -> None:
        await self._persist(partial(self.replies.post, user, text))

    async def _persist(self, call: Callable[[], Awaitable[Failure | None]]) -> None:
        for seconds in _RETRY_SECONDS:
            failure = await call()
            if not failure or (failure.kind is not Kind.PASSING and failure.retry_after is None):
                return
            await asyncio.sleep(failure.retry_after or seconds)
        await call()


def _name(view: JsonObject) -> str:
    return str(modals.kept(view)["name"])


async def _errors(starting: Awaitable[Run | _Refusal]) -> dict[str, str] | None:
    outcome = await starting
    return outcome.by_input if isinstance(outcome, _Refusal) else None

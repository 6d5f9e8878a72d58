"""`/sayso`."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from slack_bolt.async_app import AsyncAck

from sayso.base.errors import Invalid, NotFound
from sayso.base.principals import is_email, is_user
from sayso.base.specs import unknown
from sayso.base.values import JsonObject
from sayso.interface import SERVICE, Engine, Session
from sayso.interface.views import LINK_SECONDS
from sayso.records.runs import Caller, Run
from sayso_bot.slack import downloads
from sayso_bot.slack.incoming import dates, parsing, starting
from sayso_bot.slack.incoming.buttons import retry, revoke
from sayso_bot.slack.incoming.finding import find
from sayso_bot.slack.incoming.replies import Replies
from sayso_bot.slack.views import blocks, grants, help, modals, run_messages
from sayso_bot.slack.views.blocks import Block, Message
from sayso_bot.slack.views.overviews import Overviews
from sayso_bot.slack.views.pending import MOST_CARDS, pending
from sayso_bot.slack.views.presenter import Presenter

_ACK_BY_SECONDS = 2.5


@dataclass(frozen=True)
class Command:
    me: Session
    rest: str
    key: str
    """The same only when Slack delivers the same command again."""
    mentions: dict[str, str | None]


@dataclass(frozen=True)
class Reply:
    message: Message | None = None
    public: bool = False
    modal: Block | None = None


Handler: TypeAlias = Callable[[Command], Awaitable[Reply]]


class Commands:
    def __init__(self, engine: Engine, presenter: Presenter, replies: Replies) -> None:
        self._presenter = presenter
        self._engine, self._directory = engine, presenter.directory
        self._overviews, self._replies = Overviews(presenter), replies
        self._handlers: dict[str, Handler] = {
            "run": self._run,
            "status": self._status,
            "find": self._find,
            "pending": self._pending,
            "trace": self._trace,
            "console": self._console,
            "cancel": self._cancel,
            "retry": self._retry,
            "away": self._away,
            "back": self._back,
            "grants": self._grants,
            "list": self._list,
            "help": self._help,
        }

    async def on_command(self, ack: AsyncAck, body: JsonObject) -> None:
        replying = asyncio.create_task(self._reply(body))
        prompt, _ = await asyncio.wait([replying], timeout=_ACK_BY_SECONDS)
        if not prompt:
            await ack("Still working on that…")
        reply = await replying
        audience = "in_channel" if reply.public else "ephemeral"
        if prompt:
            how = blocks.INERT | {"response_type": audience}
            await ack(reply.message.arguments() | how if reply.message else "")
        elif reply.message:
            await self._replies.respond(body, reply.message, response_type=audience)
        if reply.modal:
            await self._replies.open(body, reply.modal)

    async def _reply(self, body: JsonObject) -> Reply:
        user, channel = body["user_id"], body["channel_id"]
        # The bot cannot post in other people's direct messages, so it uses the person's own.
        direct = channel[0] == "D" or body.get("channel_name", "").startswith("mpdm-")
        caller = Caller(who=user, route="command", channel=user if direct else channel)
        try:
            word, rest = parsing.first_word(parsing.clean(body.get("text", "")))
            word = word.lower().strip("-–—") or "help"
            if word not in self._handlers:
                raise Invalid(self._unknown_command(word, rest))
            await (me := self._engine.session(caller)).person()
            command = Command(me, rest, body["trigger_id"], parsing.mentions(body.get("text", "")))
            return await self._handlers[word](command)
        except Exception as error:
            return Reply(blocks.just_text(await self._replies.explain(error)))

    def _unknown_command(self, word: str, rest: str) -> str:
        names = self._engine.session(SERVICE).definitions.stamps()
        if word in map(str.lower, names):
            return f"To start {word}, type: /sayso run {word} {rest}".strip()
        return unknown("command", word, self._handlers)

    async def _run(self, command: Command) -> Reply:
        name, rest = parsing.first_word(command.rest)
        if not name:
            return await self._list(command)
        caller, channel = command.me.caller, command.me.caller.channel or ""
        definition = await command.me.definitions.to_start(name)
        private = channel == caller.who or definition.converses
        if not private and (fault := await self._directory.channel_fault(channel)):
            raise Invalid(fault)
        names = {
            id: name or await self._directory.label(id) for id, name in command.mentions.items()
        }
        read = starting.read(rest, names, definition.inputs, self._engine.settings.limits)
        if read.needs_form:
            doubt = blocks.just_text(f"{read.doubt} Check it in the form.") if read.doubt else None
            takes_files = downloads.allowed(self._presenter.workspace)
            return Reply(doubt, modal=modals.starting(definition, read.given, channel, takes_files))
        run = await command.me.runs.start(definition.name, read.given, key=command.key)
        # In a channel the run's status message is the reply.
        return Reply(run_messages.started_in_private(run) if run.channel == caller.who else None)

    async def _status(self, command: Command) -> Reply:
        me, caller, (word, _) = command.me, command.me.caller, parsing.first_word(command.rest)
        if word.lower() == "all":
            found = await me.overviews.status(None)
            return Reply(await self._overviews.status(found, everywhere=True))
        here = await self._directory.addresses(caller.channel or "")
        run = await self._readable_run(command, "status") if word else None
        its_own = run is None or (run.channel in here and not run.private)
        public = its_own and caller.channel != caller.who
        overviews = replace(self._overviews, shown_in=caller.channel if public else None)
        if run is None:
            found = await me.overviews.status(here)
            return Reply(await overviews.status(found, everywhere=False), public)
        summary, asked = await me.overviews.run(run)
        return Reply(await overviews.one_run(summary, await me.runs.outline(run), asked), public)

    async def _find(self, command: Command) -> Reply:
        return Reply(await find(self._presenter, command.me, command.rest))

    async def _pending(self, command: Command) -> Reply:
        found = await command.me.overviews.pending([], MOST_CARDS)
        return Reply(await pending(self._presenter, found, []))

    async def _trace(self, command: Command) -> Reply:
        run = await self._readable_run(command, "trace")
        return Reply(run_messages.trace(run, await command.me.runs.trace(run)))

    async def _console(self, command: Command) -> Reply:
        url = self._presenter.console.sign_in(
            await self._engine.sign_ins.offer(command.me.caller.who)
        )
        small_print = blocks.context(
            f"It works once, for {LINK_SECONDS // 60} minutes",
            "whoever opens it is signed in as you",
        )
        link = blocks.link(url, "Open the console")
        return Reply(
            Message(f"Open the console: {url}", [blocks.rich(blocks.line(link)), small_print])
        )

    async def _cancel(self, command: Command) -> Reply:
        run = await self._readable_run(command, "cancel")
        under_way = await command.me.runs.cancel(run.id)
        text = f"Cancelled {run.id}. Only its clean-up steps, if any, will still start."
        if under_way:
            text += f" Already under way, and too late to stop: {', '.join(under_way)}."
        return Reply(blocks.just_text(text))

    async def _retry(self, command: Command) -> Reply:
        run = await self._readable_run(command, "retry")
        return Reply(blocks.just_text(await retry(command.me, run.id)))

    async def _away(self, command: Command) -> Reply:
        found = re.fullmatch(r"(\S+)\s+(?:(?:until|till|for)\s+)?(.+)", command.rest, re.IGNORECASE)
        if found and found[1].startswith("@"):
            raise Invalid(
                f"Slack knows no {found[1][:60]}. Pick the name from the list that @ opens."
            )
        if not found or not (is_user(found[1]) or is_email(found[1])):
            raise Invalid("Say who covers, and until when: /sayso away @someone until 31 Jan")
        cover = await command.me.person(found[1])
        zone = (await self._directory.profile(command.me.caller.who)).timezone
        until = dates.end_of(found[2], self._engine.clock.now(), zone)
        await command.me.covers.away(cover.id, until)
        text = f"{cover.name} may answer for you while you are away."
        ends = blocks.context(f"Until {blocks.when(until - 1)}", "`/sayso back` ends it early")
        return Reply(Message(text, [*blocks.just_text(text).blocks, ends]))

    async def _back(self, command: Command) -> Reply:
        await command.me.covers.back()
        return Reply(blocks.just_text("Welcome back. Nobody answers for you any more."))

    async def _grants(self, command: Command) -> Reply:
        word, rest = parsing.first_word(command.rest)
        if not word:
            return Reply(grants.listed(await command.me.grants.live()))
        if word.lower() != "revoke" or not rest:
            raise Invalid("Type /sayso grants to list them, or /sayso grants revoke GRANT.")
        return Reply(blocks.just_text(await revoke(command.me, rest.strip("`.,"))))

    async def _list(self, command: Command) -> Reply:
        allowed = await command.me.definitions.startable()
        return Reply(help.startable(allowed, self._engine.clock.now()))

    async def _help(self, _: Command) -> Reply:
        return Reply(help.commands())

    async def _readable_run(self, command: Command, verb: str) -> Run:
        word, _ = parsing.first_word(command.rest)
        if not word:
            raise Invalid(f"Say which run: /sayso {verb} RUN. /sayso status lists them.")
        try:
            return await command.me.runs.find(word.rstrip(".,"))
        except NotFound:
            text = f"There is no run {word[:60]!r} that you may see. /sayso status lists runs."
            raise NotFound(text) from None

"""What a person can do in Slack. The page and the tests both act through this."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from . import forms, payloads
from .blockkit import controls
from .delivery import Ack, Delivery, Kind
from .form_files import FormFiles
from .history import Draft
from .protocol import Json, SlackError, new_file_id
from .responses import Responses
from .state import State
from .surfaces import Message, View, labels
from .workspace import BOT_USER, COMMAND, TEAM, Channel


class People:
    """What Slack would stop gives an `Ack` that is not ok; what is not there, a `LookupError`."""

    trigger_seconds: float = 3
    ack_seconds: float = 3

    def __init__(self, state: State, delivery: Delivery, responses: Responses) -> None:
        self.workspace = state.workspace
        self.files = FormFiles(state)
        self._state = state
        self._delivery = delivery
        self._responses = responses

    def dm(self, user: str) -> str:
        return self.workspace.dm(user).id

    async def command(self, user: str, channel: str, text: str = "") -> Ack:
        """Type `/sayso text`. The text reaches the bot as given."""
        person = self.workspace.users[user]
        if person.team_id != TEAM:
            return Ack(False, error=f"people from another organisation cannot use {COMMAND}")
        if refusal := self._cannot_write(user, channel):
            return refusal
        payload = payloads.command(person, self._channel(channel), text) | self._trigger(user)
        payload["response_url"] = self._responses.new_url(user, channel)
        ack = await self.deliver("slash_commands", payload)
        if ack.body.get("response_type") == "in_channel":
            self._state.history.post(channel, Draft(f"{COMMAND} {text}".strip()), user=user)
        try:
            if ack.body.get("text") or ack.body.get("blocks"):
                self._responses.reply(user, channel, ack.body)
        except SlackError as refused:
            return _rejected(ack, refused)
        await self._state.archive.sync()
        return ack

    def invite_bot(self, user: str, channel: str) -> Ack:
        if refusal := self._cannot_write(user, channel):
            return refusal
        if BOT_USER not in (members := self._channel(channel).members):
            members.append(BOT_USER)
            self._state.history.post(
                channel, Draft(f"added <@{BOT_USER}> to the channel"), user=user
            )
        return Ack(True)

    async def click(self, user: str, message: Message | View, label: str) -> Ack:
        """Press a button as this snapshot has it, stale or not, and confirm if it asks."""
        for block, element in controls(message.blocks):
            if label in labels(element):
                return await self.act(user, message, block["block_id"], element["action_id"], label)
        raise LookupError(f"no button {label!r}; there are {message.buttons}")

    async def act(
        self,
        user: str,
        surface: Message | View,
        block_id: str,
        action_id: str,
        entry: object = None,
        entries: Mapping[str, Any] | None = None,
    ) -> Ack:
        """Press a button or make a choice (`entry`), while the inputs hold `entries`."""
        found = {(b["block_id"], e["action_id"]): (b, e) for b, e in controls(surface.blocks)}
        block, element = found[block_id, action_id]
        values = forms.fill(surface.blocks, self.files.looked_up(surface.blocks, entries or {}))
        if not labels(element):
            values[block_id][action_id] = forms.entered(element, entry)
        payload = self._interaction("block_actions", user) | self._trigger(user)
        payload["actions"] = [payloads.action(block, element, entry, self._state.history.next_ts())]
        if isinstance(surface, View):
            payload["container"] = {"type": "view", "view_id": surface.id}
            payload["view"] = surface.payload(values)
        else:
            payload |= payloads.in_message(surface, self._channel(surface.channel))
            payload["state"] = {"values": values}
            payload["response_url"] = self._responses.new_url(user, surface.channel, surface.ts)
        return await self.deliver("interactive", payload)

    async def submit(self, user: str, entries: Mapping[str, Any] | None = None) -> Ack:
        """Fill in the top modal, by label or block id, and submit it."""
        view = self._top_modal(user)
        if "submit" not in view.definition:
            raise LookupError(f"the modal {view.title!r} has no submit button")
        values = forms.fill(view.blocks, self.files.looked_up(view.blocks, entries or {}))
        errors = forms.objections(view.blocks, values)
        self._state.views.show_errors(view, errors)
        if errors:
            return Ack(False, error="some fields need another look")
        payload = self._interaction("view_submission", user) | self._trigger(user)
        ack = await self.deliver("interactive", payload | {"view": view.payload(values)})
        try:
            if ack.ok:
                self._follow(view, ack.body)
        except SlackError as refused:
            return _rejected(ack, refused)
        return ack

    async def close(self, user: str) -> Ack:
        """Close the top modal. The bot hears of it only if it asked to."""
        view = self._top_modal(user)
        cleared = bool(view.definition.get("clear_on_close"))
        if cleared:
            self._state.views.clear(user)
        else:
            self._state.views.close(view)
        if not view.definition.get("notify_on_close"):
            return Ack(True)
        closed = {"view": view.payload(), "is_cleared": cleared}
        return await self.deliver("interactive", self._interaction("view_closed", user) | closed)

    async def say(
        self, user: str, channel: str, text: str, thread_ts: str | None = None, *, file: str = ""
    ) -> Ack:
        """Post a message, perhaps with a `file` so named. The bot hears its DMs and mentions."""
        if refusal := self._cannot_write(user, channel):
            return refusal
        if thread_ts and not self._state.history.find(channel, thread_ts):
            raise LookupError(f"no message {thread_ts} in {channel}")
        attached = {"id": new_file_id(), "name": file, "title": file, "text": ""}
        message = self._state.history.post(
            channel, Draft(text), user=user, thread_ts=thread_ts, files=[attached] if file else []
        )
        return await self._announce(message)

    async def edit(self, message: Message, text: str) -> Ack:
        """Have its author change a message. If it mentions the bot, the bot hears of it again."""
        return await self._announce(self._state.history.edit(message, Draft(text)))

    async def _announce(self, message: Message) -> Ack:
        await self._state.archive.sync()
        author, channel = self.workspace.users[message.user], self._channel(message.channel)
        event = payloads.heard(message, author, channel, self._state.scopes)
        return (
            await self.deliver("events_api", payloads.event(event, message.ts))
            if event
            else Ack(True)
        )

    async def shortcut(self, user: str, message: Message) -> Ack:
        """Choose the app's shortcut on a message, which works even where the bot is no member."""
        person, channel = self.workspace.users[user], self._channel(message.channel)
        if message.only_for or user not in channel.members or "commands" not in self._state.scopes:
            raise LookupError(f"{user} is offered no shortcut on that message")
        if person.team_id != TEAM:
            return Ack(False, error="people from another organisation cannot use this app")
        payload = payloads.shortcut(person, message, channel, self._state.history.next_ts())
        payload["response_url"] = self._responses.new_url(user, channel.id)
        return await self.deliver("interactive", payload | self._trigger(user))

    async def open_home(self, user: str) -> Ack:
        event: Json = {"type": "app_home_opened", "user": user, "channel": self.dm(user)}
        event["tab"] = "home"
        if home := self._state.views.home(user):
            event["view"] = home.payload()
        ts = self._state.history.next_ts()
        return await self.deliver("events_api", payloads.event(event, ts))

    async def deliver(self, kind: Kind, payload: Json) -> Ack:
        """Send any payload. Nothing is done with the body of its ack."""
        return await self._delivery.send(kind, payload, self.ack_seconds)

    async def redeliver(self) -> Ack:
        """Send the last payload again, unchanged. An event is marked as a retry."""
        kind, payload, attempt = self._last()
        return await self._delivery.send(kind, payload, self.ack_seconds, attempt + 1)

    @property
    def last_payload(self) -> Json:
        return self._last()[1]

    def _last(self) -> tuple[Kind, Json, int]:
        if self._delivery.last is None:
            raise LookupError("nothing has been sent to the bot yet")
        return self._delivery.last

    def _follow(self, view: View, body: Json) -> None:
        """Do what the ack of a submission asks."""
        views = self._state.views
        match body.get("response_action"):
            case None:
                views.close(view)
            case "clear":
                views.clear(view.user)
            case "update":
                views.update(view, body.get("view"))
            case "push":
                views.push(view.user, body.get("view"))
            case "errors":
                inputs = {block["block_id"] for block in view.blocks if block["type"] == "input"}
                if not body.get("errors") or not inputs.issuperset(body["errors"]):
                    raise SlackError("invalid_arguments", "errors must name input blocks")
                views.show_errors(view, body["errors"])
            case other:
                raise SlackError("invalid_arguments", f"unknown response_action: {other}")

    def _cannot_write(self, user: str, channel: str) -> Ack | None:
        place = self._channel(channel)
        if user not in place.members or place.is_archived:
            return Ack(False, error=f"you cannot write in #{place.name}")
        return None

    def _channel(self, id: str) -> Channel:
        if channel := self.workspace.channel(id):
            return channel
        raise LookupError(f"no channel {id}")

    def _top_modal(self, user: str) -> View:
        if view := self._state.views.modal(user):
            return view
        raise LookupError(f"{user} has no modal open")

    def _interaction(self, type: str, user: str) -> Json:
        return payloads.interaction(type, self.workspace.users[user])

    def _trigger(self, user: str) -> Json:
        return {"trigger_id": self._state.views.new_trigger(user, self.trigger_seconds)}


def _rejected(ack: Ack, refusal: SlackError) -> Ack:
    return replace(ack, ok=False, error=f"Slack refused the reply: {'; '.join(refusal.args)}")

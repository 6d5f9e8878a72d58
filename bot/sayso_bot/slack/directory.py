"""The engine's directory, answered by Slack and remembered for a minute."""

import asyncio
import copy
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from cachetools import TTLCache
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient

from sayso.base.clock import Clock
from sayso.base.errors import Unavailable
from sayso.base.principals import is_channel, is_email, is_group, is_user
from sayso.base.values import JsonObject
from sayso.policies.directory import Profile
from sayso.records.effects import Person
from sayso_bot.slack.connection import Workspace
from sayso_bot.slack.errors import FAILURES, Failure, Kind, failure_of

log = logging.getLogger(__name__)

ResultT = TypeVar("ResultT")

_REMEMBER_SECONDS = 60
ACK_SECONDS = 2.4
"""What lookups may take of the three seconds in which Slack wants an acknowledgement."""
_DEADLINE = ContextVar[list[float]]("deadline")
_LARGEST_PAGE = 999
_PROBE_SECONDS = 0.5


@contextmanager
def lookups_within(seconds: float) -> Iterator[None]:
    """One deadline for all lookups of a block. Outside any, each has `ACK_SECONDS`."""
    token = _DEADLINE.set(deadline := [time.monotonic() + seconds])
    try:
        yield
    finally:
        deadline.clear()  # Tasks that the block started have inherited it.
        _DEADLINE.reset(token)


def patiently() -> AbstractContextManager[None]:
    """For start-up and the terminal, where no click is waiting."""
    return lookups_within(600)


class SlackDirectory:
    def __init__(self, client: AsyncWebClient, workspace: Workspace, clock: Clock) -> None:
        self._client, self._workspace = copy.copy(client), workspace
        # A lookup changes nothing, so unlike a post it can wait out a 429 and be sent again.
        self._client.retry_handlers = [AsyncRateLimitErrorRetryHandler(max_retry_count=5)]
        self._lookups = TTLCache[str, asyncio.Task[Any]](50_000, _REMEMBER_SECONDS, clock.now)
        self._channel_ids: dict[str, str] = {}

    async def profile(self, user: str) -> Profile:
        found = await self._one("user", user, lambda: self._client.users_info(user=user))
        details = found.get("profile", {})
        name = details.get("display_name") or found.get("real_name") or found.get("name") or user
        enterprise = found.get("enterprise_user", {}).get("enterprise_id")
        ours = found.get("team_id") == self._workspace.team_id or (
            enterprise is not None and enterprise == self._workspace.enterprise_id
        )
        flags = ("deleted", "is_bot", "is_restricted", "is_ultra_restricted", "is_stranger")
        person = Person(id=user, name=name, email=details.get("email"))
        return Profile(person, ours and not any(map(found.get, flags)), found.get("tz") or "UTC")

    async def members(self, name: str) -> frozenset[str]:
        if is_group(name):
            return frozenset((await self.group(name)).get("users", []))
        if not is_channel(name):
            return frozenset(filter(is_user, [await self.identify(name)]))
        if (channel := await self.channel_id(name)) is None:
            return frozenset()
        fetch = self._client.conversations_members
        look_up = partial(_every_page, "members", fetch, channel=channel, limit=_LARGEST_PAGE)
        return frozenset(await self._remembered(f"members:{channel}", channel, look_up) or [])

    async def identify(self, name: str) -> str:
        """The id of a user or a group that is named by e-mail or handle; else the name itself."""
        if is_email(name):
            user = await self._one(
                "user", name, lambda: self._client.users_lookupByEmail(email=name)
            )
            return str(user.get("id", name))
        return str((await self.group(name)).get("id", name)) if name.startswith("@") else name

    async def label(self, name: str) -> str:
        """A name to print that notifies nobody."""
        try:
            if is_group(name) and (handle := (await self.group(name)).get("handle")):
                return f"@{handle}"
            if name.startswith(("C", "G")) and (channel := await self.channel(name)):
                return f"#{channel['name']}"
            who = await self.identify(name)
            return (await self.profile(who)).person.name if is_user(who) else name
        except Unavailable:
            return name

    async def group(self, name: str) -> JsonObject:
        fetch = self._client.usergroups_list
        groups = await self._in_every_team("usergroups", "user groups", fetch, include_users=True)
        return _only(name, [each for each in groups if name in (each["id"], f"@{each['handle']}")])

    async def channel(self, channel_id: str, *, afresh: bool = False) -> JsonObject:
        """Empty if it does not exist, or is private and the bot is not in it."""
        if afresh:
            self._lookups.pop(f"channel:{channel_id}", None)
        return await self._one(
            "channel", channel_id, lambda: self._client.conversations_info(channel=channel_id)
        )

    async def channel_id(self, name: str, *, afresh: bool = False) -> str | None:
        """A name is looked for among the bot's own channels, until it has been found once."""
        if name.startswith("#") and name not in self._channel_ids:
            if afresh:
                self._lookups.pop("channels:channels", None)
            listed = await self._joined()
            if found := _only(name, [each for each in listed if f"#{each['name']}" == name]):
                self._channel_ids[name] = found["id"]
        return self._channel_ids.get(name) if name.startswith("#") else name

    async def shared(self, user: str) -> list[str]:
        """The channels that both someone and the bot are in, in each way of writing them."""
        theirs, own = await asyncio.gather(self._joined(user), self._joined())
        ids = {each["id"] for each in theirs}
        names = {f"#{each['name']}": each["id"] for each in own} | self._channel_ids
        both = ids & set(names.values())
        return [*both, *(name for name, id in names.items() if id in both)]

    async def _joined(self, user: str | None = None) -> list[JsonObject]:
        """By default, the bot's own channels."""
        return await self._in_every_team(
            "channels",
            f"the channels of {user}" if user else "channels",
            self._client.users_conversations,
            types="public_channel,private_channel",
            exclude_archived=True,
            limit=_LARGEST_PAGE,
            user=user,
        )

    async def channel_fault(self, channel: str) -> str | None:
        if channel.startswith("D"):  # Only a post can tell, as no scope of the app reads these.
            return None
        channel_id = await self.channel_id(channel) or await self.channel_id(channel, afresh=True)
        found = await self.channel(channel_id) if channel_id else {}
        if channel_id and not found.get("is_member"):  # Someone may have just invited the bot.
            found = await self.channel(channel_id, afresh=True)
        if not found:
            return (
                f"sayso cannot find {channel} among its channels. Check the name, and that it is "
                "neither archived nor a group message. Then type /invite @sayso there."
            )
        if found.get("is_archived"):
            return f"#{found['name']} is archived. Unarchive it, or name another channel."
        if not found.get("is_member"):
            return f"sayso is not in #{found['name']}. Type /invite @sayso there, and try again."
        return None

    async def addresses(self, channel_id: str) -> list[str]:
        """The ways in which settings may write this channel."""
        if not is_channel(channel_id):
            return [channel_id]
        name = (await self.channel(channel_id)).get("name")
        known = [each for each, found in self._channel_ids.items() if found == channel_id]
        return list({channel_id, *known, *([f"#{name}"] if name else [])})

    async def is_locked_out(self) -> bool:
        """Whether Slack has stopped taking the token. An open socket does not show that."""

        async def look_up() -> bool:
            try:
                await self._client.auth_test()
            except FAILURES as error:
                if (failure := failure_of(error)).kind is Kind.LOCKED_OUT:
                    log.error("Slack refused SLACK_BOT_TOKEN %s", failure)
                    return True
            return False

        with suppress(Unavailable), lookups_within(_PROBE_SECONDS):
            return bool(await self._remembered("token", "the token", look_up))
        return False

    async def _one(self, field: str, name: str, fetch: Callable[[], Awaitable[Any]]) -> JsonObject:
        async def look_up() -> JsonObject:
            return dict((await fetch())[field])

        return await self._remembered(f"{field}:{name}", name, look_up) or {}

    async def _in_every_team(
        self, field: str, name: str, fetch: Callable[..., Awaitable[Any]], **given: Any
    ) -> list[Any]:
        async def look_up() -> list[Any]:
            # An org-wide token must say which workspace it means.
            teams: list[Any] = self._workspace.org_teams or [None]
            lists = [await _every_page(field, fetch, **given, team_id=team) for team in teams]
            return list({each["id"]: each for listed in lists for each in listed}.values())

        return await self._remembered(f"{field}:{name}", name, look_up) or []

    async def _remembered(
        self, key: str, name: str, look_up: Callable[[], Awaitable[ResultT]]
    ) -> ResultT | None:
        async def attempt() -> ResultT | Unavailable | None:
            try:
                return await look_up()
            except FAILURES as error:
                if (failure := failure_of(error)).kind is Kind.ABSENT:
                    return None
                self._lookups.pop(key, None)
                return _unavailable(name, failure)

        task = self._lookups.get(key) or self._lookups.setdefault(
            key, asyncio.create_task(attempt())
        )
        if not task.done():
            # A lookup that misses the deadline goes on, so that the next try finds its answer.
            deadline = _DEADLINE.get(None)
            await asyncio.wait(
                [task], timeout=deadline[0] - time.monotonic() if deadline else ACK_SECONDS
            )
        found: ResultT | Unavailable | None = (
            task.result() if task.done() else _unavailable(name, Failure("too slow", Kind.PASSING))
        )
        if isinstance(found, Unavailable):
            raise found
        return found

    async def close(self) -> None:
        for task in list(self._lookups.values()):
            task.cancel()


async def _every_page(field: str, fetch: Callable[..., Awaitable[Any]], **given: Any) -> list[Any]:
    return [each async for page in await fetch(**given) for each in page[field]]


def _only(name: str, found: list[JsonObject]) -> JsonObject:
    """A guess between two workspaces could let the wrong people approve."""
    if len(found) > 1:
        ids = ", ".join(each["id"] for each in found)
        raise Unavailable(f"Several workspaces have a {name}. Name one by its id: {ids}.")
    return found[0] if found else {}


def _unavailable(name: str, failure: Failure) -> Unavailable:
    """Also when it is permanent, so that nothing is decided without the answer."""
    again = " Please try again." * (failure.kind is Kind.PASSING)
    return Unavailable(f"sayso could not look up {name} in Slack {failure}{again}")

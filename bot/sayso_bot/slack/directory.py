"""The engine's directory, answered by Slack and remembered for a minute."""

import asyncio
import copy
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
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
from sayso_bot.slack.connection import FAILURES, Workspace, error_code

ResultT = TypeVar("ResultT")

_REMEMBER_SECONDS = 60
ACK_SECONDS = 2.4
"""What lookups may take of the three seconds in which Slack wants an acknowledgement."""
_DEADLINE = ContextVar[list[float]]("deadline")
_ABSENT = ("user_not_found", "user_not_visible", "users_not_found", "channel_not_found")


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
        return frozenset(await self._all("members", channel, fetch, channel=channel))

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
        groups = await self._all(
            "usergroups", "user groups", self._client.usergroups_list, include_users=True
        )
        return next((each for each in groups if name in (each["id"], f"@{each['handle']}")), {})

    async def channel(self, channel_id: str, *, afresh: bool = False) -> JsonObject:
        """Empty if it does not exist, or is private and the bot is not in it."""
        if afresh:
            self._lookups.pop(f"channel:{channel_id}", None)
        return await self._one(
            "channel", channel_id, lambda: self._client.conversations_info(channel=channel_id)
        )

    async def channel_id(self, name: str) -> str | None:
        # Listing a large workspace is slow, so a name is looked up once.
        if name.startswith("#") and name not in self._channel_ids:
            kinds = "public_channel,private_channel"
            listed = await self._all(
                "channels",
                "channels",
                self._client.conversations_list,
                types=kinds,
                exclude_archived=True,
            )
            self._channel_ids |= {
                f"#{each['name']}": each["id"] for each in listed if f"#{each['name']}" == name
            }
        return self._channel_ids.get(name) if name.startswith("#") else name

    async def channel_fault(self, channel: str) -> str | None:
        channel_id = await self.channel_id(channel)
        found = await self.channel(channel_id) if channel_id else {}
        if channel_id and not found.get("is_member"):  # Someone may have just invited the bot.
            found = await self.channel(channel_id, afresh=True)
        if not found:
            return (
                f"sayso cannot find {channel}. Check the name, and that it is not archived. "
                "If it is private, /invite @sayso there."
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

    async def _one(self, field: str, name: str, fetch: Callable[[], Awaitable[Any]]) -> JsonObject:
        async def look_up() -> JsonObject:
            return dict((await fetch())[field])

        return await self._remembered(f"{field}:{name}", name, look_up) or {}

    async def _all(
        self, field: str, name: str, fetch: Callable[..., Awaitable[Any]], **given: Any
    ) -> list[Any]:
        async def look_up() -> list[Any]:
            paging = {} if field == "usergroups" else {"limit": 1_000}
            return [each async for page in await fetch(**given, **paging) for each in page[field]]

        return await self._remembered(f"{field}:{name}", name, look_up) or []

    async def _remembered(
        self, key: str, name: str, look_up: Callable[[], Awaitable[ResultT]]
    ) -> ResultT | None:
        async def attempt() -> ResultT | Unavailable | None:
            try:
                return await look_up()
            except FAILURES as error:
                if error_code(error) in _ABSENT:
                    return None
                self._lookups.pop(key, None)
                return _unavailable(name, error_code(error))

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
            task.result() if task.done() else _unavailable(name, "too slow")
        )
        if isinstance(found, Unavailable):
            raise found
        return found

    async def close(self) -> None:
        for task in list(self._lookups.values()):
            task.cancel()


def _unavailable(name: str, cause: str) -> Unavailable:
    return Unavailable(f"sayso could not look up {name} in Slack ({cause}). Please try again.")

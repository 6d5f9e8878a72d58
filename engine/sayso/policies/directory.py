"""How the engine learns about people. The service injects a directory that asks Slack."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from sayso.base.errors import Invalid, NoSlack, Refused, Unavailable
from sayso.base.principals import is_email, is_key, is_user
from sayso.records.effects import Person


@dataclass(slots=True)
class Profile:
    person: Person
    full_member: bool
    """False for guests, outsiders, bots, deactivated accounts and unknown ids."""
    timezone: str = "UTC"


class Directory(Protocol):
    """Its methods raise `Unavailable` when they cannot tell."""

    async def profile(self, user: str) -> Profile: ...

    async def members(self, name: str) -> frozenset[str]:
        """The ids behind an e-mail address, a group or a channel."""
        ...

    async def channel_fault(self, channel: str) -> str | None:
        """Why no card could be posted there, with the fix."""
        ...


class NoDirectory:
    """For an engine with no Slack: every user id is a member, and nothing else can be resolved."""

    async def profile(self, user: str) -> Profile:
        return Profile(Person(id=user, name=user), full_member=is_user(user))

    async def members(self, name: str) -> frozenset[str]:
        raise NoSlack(
            f"Without Slack, sayso cannot tell who is behind {name}. "
            "Set SLACK_BOT_TOKEN, or name people by their member ids."
        )

    async def channel_fault(self, channel: str) -> str | None:
        return None


async def includes(directory: Directory, names: Iterable[str], who: str) -> bool:
    """Whether an id, an e-mail address, a group or a channel among `names` stands for someone."""
    names, failure = list(names), None
    if who in names or is_key(who):
        return who in names
    for name in names:
        try:
            if is_email(name) and (email := (await directory.profile(who)).person.email):
                found = email.lower() == name  # One lookup, however many addresses are listed.
            else:
                found = not (is_user(name) or is_key(name)) and who in await directory.members(name)
        except Unavailable as error:
            found, failure = False, error
        if found:
            return True
    if failure:
        raise failure
    return False


async def find_person(directory: Directory, who: str) -> Person:
    """The key or full member behind an id or an e-mail address."""
    if is_key(who):
        return Person(id=who, name=who)
    found = await directory.members(who.lower()) if is_email(who) else {who}
    if len(found) != 1 or not is_user(user := min(found)):
        raise Invalid(f"{who[:100]!r} is not the id or e-mail address of a workspace member.")
    profile = await directory.profile(user)
    if not profile.full_member:
        raise Refused(f"{profile.person.name} is not a full member of this workspace.")
    return profile.person

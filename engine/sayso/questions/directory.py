"""How the engine learns about people. The service injects a directory that asks Slack."""

from dataclasses import dataclass
from typing import Protocol

from sayso.effects import Person
from sayso.errors import Unavailable
from sayso.principals import is_user


@dataclass(frozen=True)
class Profile:
    person: Person
    full_member: bool
    """False for guests, outsiders, bots, deactivated accounts and unknown ids."""
    timezone: str = "UTC"


class Directory(Protocol):
    """Both methods raise `Unavailable` when they cannot tell."""

    async def profile(self, user: str) -> Profile: ...

    async def members(self, name: str) -> frozenset[str]:
        """The ids behind an e-mail address, a group or a channel."""
        ...


class NoDirectory:
    """For an engine with no Slack: every user id is a member, and nothing else can be resolved."""

    async def profile(self, user: str) -> Profile:
        return Profile(Person(id=user, name=user), full_member=is_user(user))

    async def members(self, name: str) -> frozenset[str]:
        raise Unavailable(f"Without Slack, sayso cannot tell who is behind {name}.")

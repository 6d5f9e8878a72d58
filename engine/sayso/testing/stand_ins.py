"""What stands in for the time, the model and Slack's people."""

from collections.abc import Iterable, Mapping

from sayso.actions.models.base import Completion, ModelSettings, Prompt
from sayso.base.clock import Clock, parse_duration
from sayso.base.errors import ActionFailed, Invalid
from sayso.base.principals import is_channel, is_email, is_group, is_user
from sayso.base.specs import unknown
from sayso.base.values import Json, dumps
from sayso.policies.directory import Profile
from sayso.records.effects import Person
from sayso.records.transcript import Reply, ToolCall


class MovableClock(Clock):
    """Stands still, at the given moment or at the present one, until it is moved."""

    def __init__(self, at: float | None = None) -> None:
        self._now = super().now() if at is None else at

    def now(self) -> float:
        return self._now

    def advance(self, by: str | float) -> None:
        """Move forward by seconds, or by a duration such as `4h`."""
        self._now += parse_duration(by) if isinstance(by, str) else by


def call(name: str, /, **arguments: Json) -> ToolCall:
    return ToolCall(id="", name=name, arguments=dumps(arguments))


class ScriptedModel:
    """Gives its turns in order. A turn is text, a `call`, or a list of calls."""

    def __init__(self, *turns: str | ToolCall | list[ToolCall]) -> None:
        self.turns = list(turns)
        self.prompts: list[Prompt] = []
        """What it has been asked."""

    async def complete(
        self, prompt: Prompt, settings: ModelSettings, key: str | None
    ) -> Completion:
        self.prompts.append(prompt)
        if not self.turns:
            raise ActionFailed("The scripted model has no turn left.")
        if isinstance(turn := self.turns.pop(0), str):
            return Completion(Reply(text=turn))
        return Completion(Reply(calls=turn if isinstance(turn, list) else [turn]))

    async def close(self) -> None:
        pass


class People:
    """A workspace's full members, by e-mail address or id, each with their groups and channels."""

    def __init__(self, members: Mapping[str, Iterable[str]]) -> None:
        self._people: dict[str, Person] = {}
        self._behind: dict[str, set[str]] = {}
        for number, (name, places) in enumerate(members.items()):
            if is_user(name):
                person = Person(id=name, name=name)
            elif is_email(name):
                person = Person(id=f"UTEST{number}", name=name, email=name.lower())
            else:
                raise Invalid(f"{name!r} is neither an e-mail address nor a member id.")
            places = [places] if isinstance(places, str) else list(places)
            for place in places:
                if not (is_group(place) or is_channel(place)):
                    raise Invalid(f'{place!r} is no group or channel. Write "@handle" or "#name".')
            self._people[person.id] = person
            for each in (name, *places):
                self._behind.setdefault(each.lower(), set()).add(person.id)

    def id_of(self, name: str) -> str:
        known = {each.name.lower(): each.id for each in self._people.values()}
        if name.lower() not in known:
            raise Invalid(unknown("person", name, known))
        return known[name.lower()]

    async def profile(self, user: str) -> Profile:
        return Profile(self._people.get(user, Person(id=user, name=user)), user in self._people)

    async def members(self, name: str) -> frozenset[str]:
        return frozenset(self._behind.get(name.lower(), ()))

    async def channel_fault(self, channel: str) -> str | None:
        return None

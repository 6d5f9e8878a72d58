"""Saves the actions and definitions that are registered without a file, once they check out."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from sayso.actions.python import PythonAction
from sayso.actions.registry import parse_written
from sayso.actions.source import SEPARATOR
from sayso.base.clock import Clock
from sayso.base.errors import Invalid, NotFound, Problem, Refused, TooLate
from sayso.base.specs import unknown
from sayso.base.values import Json, JsonObject, fingerprint, plain
from sayso.config.catalog import Catalog, Written
from sayso.config.checks import problems_of
from sayso.kinds.registry import parse_definition
from sayso.records import events
from sayso.records.runs import Caller
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.store.change import Change

Registered: TypeAlias = Literal["action", "definition"]


@dataclass(frozen=True)
class Definitions:
    resources: Resources
    catalogs: Catalogs
    clock: Clock

    async def save(
        self, type: Registered, given: Json, caller: Caller, replacing: str | None = None
    ) -> str:
        """Returns its name. Sending the same one twice is harmless."""
        source = plain(given, f"The {type}", self.catalogs.limits, "definition_bytes")
        name, added = _parse(type, source)
        if replacing not in (None, name):
            raise Invalid(f"This would rename {replacing} to {name}. Create {name} instead.")

        def checked(change: Change) -> JsonObject:
            catalog = self._editable(caller.org, type, name, must_exist=bool(replacing))
            present = catalog.part(type).get(name)
            if not replacing and present and present.source != source:
                raise TooLate(f"There is already a different {type} {name!r}. Replace it with PUT.")
            after = catalog.plus(added)
            limits = self.catalogs.limits
            broken = [
                replace(problem, source=f"It would break {user}")
                for user in after.users(name)
                for problem in problems_of(user, after, limits)
            ]
            if problems := problems_of(name, after, limits) or broken:
                raise Invalid(problems)
            what = {type: name, "version": fingerprint(source)}
            change.record(events.Registered(at=self.clock.now(), by=caller, what=what))
            self.catalogs.expect(added)
            return dict(source)

        await self.resources.save(caller.org, type, name, checked)
        return name

    async def delete(self, type: Registered, name: str, caller: Caller) -> None:
        """Runs under way keep the version that they began with."""

        def checked(change: Change) -> None:
            if users := self._editable(caller.org, type, name, must_exist=True).users(name):
                raise TooLate(f"{name} is used by {', '.join(users)}. Change that first.")
            change.record(events.Unregistered(at=self.clock.now(), by=caller, what={type: name}))

        await self.resources.save(caller.org, type, name, checked)

    def _editable(self, org: str, type: Registered, name: str, *, must_exist: bool) -> Catalog:
        files = self.catalogs.files(org)
        if files.has(name) or name.partition(SEPARATOR)[0] in files.sources:
            raise Refused(f"{name} comes from a file in the configuration folder. Edit it there.")
        catalog = self.catalogs.live(org)
        if must_exist and name not in (known := catalog.part(type)):
            raise NotFound(unknown(type, name, known))
        return catalog


def _parse(type: Registered, source: Json) -> tuple[str, Catalog]:
    if type == "definition":
        definition = parse_definition(source)
        return definition.name, Catalog({}, {definition.name: Written(source, definition)}, {})
    action = parse_written(source)
    if isinstance(action, PythonAction):
        message = "A Python action is a function in a file under config/actions."
        raise Invalid([Problem(message, ("kind",))])
    return action.action_name, Catalog({action.action_name: Written(source, action)}, {}, {})

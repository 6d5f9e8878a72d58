"""What a page is given: who is looking, and at what."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from aiohttp import web

from sayso.base.errors import Invalid
from sayso.base.specs import Spec, parse
from sayso.interface import Session
from sayso.records.effects import Person
from sayso_bot.console.rendering import render
from sayso_bot.service.app import Service

SpecT = TypeVar("SpecT", bound=Spec)


@dataclass(frozen=True)
class Visit:
    request: web.Request
    service: Service
    me: Session
    person: Person

    @property
    def root(self) -> str:
        return self.service.presenter.console.path

    @property
    def given(self) -> dict[str, str]:
        """The query, less the fields that a form sent empty."""
        return {key: text.strip() for key, text in self.request.query.items() if text.strip()}

    def asked(self, spec: type[SpecT]) -> SpecT:
        """Other keys are left to the page, or were added by whatever passed the link on."""
        given = {key: text for key, text in self.given.items() if key in spec.model_fields}
        for key in ("requester", "approver", "who"):
            if given.get(key, "").lower() == "me":
                given[key] = self.person.id
        return parse(spec, given)

    def number(self, key: str) -> int | None:
        text = self.given.get(key)
        if text is not None and not (text.isascii() and text.isdigit() and len(text) < 10):
            raise Invalid(f"{key} must be a whole number, not {text[:60]!r}.")
        return None if text is None else int(text)

    def gives_any(self, spec: type[Spec]) -> bool:
        return any(key in spec.model_fields for key in self.given)

    async def names(self, people: Iterable[str]) -> dict[str, str]:
        ids = list(set(people))
        found = await asyncio.gather(*map(self.service.directory.label, ids))
        return dict(zip(ids, found, strict=True))

    async def page(self, template: str, status: int = 200, **values: object) -> web.Response:
        common = {
            "root": self.root,
            "person": self.person,
            "operator": self.me.caller.operator,
            "given": self.given,
            "now": self.service.engine.clock.now(),
        }
        return await render(template, status, **common, **values)


def download(name: str, text: str, type: str = "text/plain") -> web.Response:
    return web.Response(text=text, content_type=type, headers=attachment(name))


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}

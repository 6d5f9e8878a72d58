"""What a transition reads beyond its run, without waiting for the store.

Most transitions need none of it, and most answers are "there is none". So a transition is given
that answer, and its questions are put to the store afterwards. It is computed again only if one
of the answers was wrong.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection

from msgspec import Struct

from sayso.base.values import Json
from sayso.records.grants import Grant
from sayso.records.questions import Question
from sayso.store.store import Store

Standing = Callable[[str], Awaitable[list[Grant]]]
"""Gives the grants of a scope that may be used now."""


class Reads(Struct):
    _known: dict[tuple[str, ...], Json] = {}
    assumed: set[tuple[str, ...]] = set()

    def has_mark(self, scope: str, key: str) -> bool:
        return bool(self._read("mark", scope, key))

    def numbered_marks(self, scope: str) -> Collection[int]:
        return self._read("numbered marks", scope) or ()

    def question(self, id: str) -> Question | None:
        """A copy, since the transition may change it and then be computed again."""
        found: Question | None = self._read("question", id)
        return found and Question.from_json(found.to_json())

    def grants(self, scope: str) -> list[Grant]:
        return self._read("grants", scope) or []

    @property
    def assumed_only_marks(self) -> bool:
        return all(what[0] in ("mark", "numbered marks") for what in self.assumed)

    def _read(self, *what: str) -> Json:
        if what not in self._known:
            self.assumed.add(what)
        return self._known.get(what)

    async def verify(self, store: Store, standing: Standing) -> bool:
        """Whether all that was assumed is so. Either way, it is known from now on."""
        assumed, self.assumed = list(self.assumed), set()
        found = await asyncio.gather(*(_fetch(store, standing, *what) for what in assumed))
        self._known.update(zip(assumed, found, strict=True))
        return not any(found)


async def _fetch(store: Store, standing: Standing, type: str, name: str, key: str = "") -> Json:
    if type == "grants":
        return await standing(name)
    if type == "mark":
        return await store.mark((name, key))
    return await (store.question(name) if type == "question" else store.numbered_marks(name))

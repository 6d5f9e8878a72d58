"""An org's secrets."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from sayso.errors import LimitPassed
from sayso.limits import Limits
from sayso.masking import Masker
from sayso.values import Json, plain


@dataclass(frozen=True)
class OrgSecrets:
    values: dict[str, str]
    masker: Masker

    async def admit(self, value: object, what: str, limits: Limits) -> Json:
        """Outside data as sayso keeps it: plain JSON, within the limits, with no secret in it."""

        def copy(within: Limits) -> Json:
            return self.masker.mask(plain(value, what, within))

        try:
            return copy(_small(limits))
        except LimitPassed:
            # Walking a large value takes long enough to hold up clicks.
            return await asyncio.to_thread(copy, limits)


@cache
def _small(limits: Limits) -> Limits:
    return limits.model_copy(update={"value_bytes": min(limits.value_bytes, 20_000)})


class Secrets:
    def __init__(self, hidden: Iterable[str]) -> None:
        self._own = OrgSecrets({}, Masker(hidden))

    async def of(self, org: str) -> OrgSecrets:
        return self._own

"""The caller's absence, and whom they cover for."""

from sayso.interface.parts import Area


class Covers(Area):
    async def away(self, cover: str, until: float) -> None:
        self._rights.require("answer")
        await self._parts.covers.away(self._caller, cover, until)

    async def back(self) -> None:
        self._rights.require("answer")
        await self._parts.covers.back(self._caller)

    def current(self) -> dict[str, str]:
        """Who covers for whom, where the caller is one of the two."""
        covers = self._parts.covers.current().items()
        return {away: by for away, by in covers if self._caller.who in (away, by)}

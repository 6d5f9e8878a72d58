"""The custom tables of the caller's org."""

from sayso.base.values import Json, JsonObject
from sayso.interface.parts import Area
from sayso.records.tables import Operation, Table
from sayso.records.views import AuditView
from sayso.registry import tables


class Tables(Area):
    def get(self, name: str) -> Table:
        return self._to_read().get(name)[1]

    async def rows(self, name: str, limit: int, before: int | None = None) -> dict[int, JsonObject]:
        """By their numbers, newest first."""
        return await self._to_read().rows(name, {}, limit, before)

    async def audit(self, name: str, limit: int, after: int = 0) -> list[AuditView]:
        return list(map(AuditView.of, await self._to_read().audit(name, limit, after)))

    async def create(self, table: Table) -> None:
        await self._to_change().create(table)

    async def delete(self, name: str) -> None:
        await self._to_change().delete(name)

    async def insert(self, name: str, rows: list[JsonObject]) -> list[JsonObject]:
        return await self._to_change().insert(name, rows)

    async def perform(self, operation: Operation) -> Json:
        return await self._to_change().perform(operation)

    def _to_read(self) -> tables.Tables:
        self._rights.require_whole("Tables are")
        return self._parts.tables(self._caller)

    def _to_change(self) -> tables.Tables:
        self._rights.require()
        return self._parts.tables(self._caller)

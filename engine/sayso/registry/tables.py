"""One caller's use of its org's custom tables. Every change is audited."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, TooLate, Unavailable
from sayso.base.sharing import pause, sharing_plain
from sayso.base.specs import unknown
from sayso.base.values import Json, JsonObject
from sayso.records.notices import AuditEntry
from sayso.records.runs import Caller, Run
from sayso.records.tables import Operation, Table, TableChanged, table_subject
from sayso.registry.catalogs import Catalogs
from sayso.registry.resources import Resources
from sayso.store.change import Change
from sayso.store.store import Once, Store
from sayso.store.tables import Edit

_EDITS = "table edits"


@dataclass(frozen=True)
class Tables:
    store: Store
    resources: Resources
    catalogs: Catalogs
    clock: Clock
    caller: Caller
    run: Run | None = None
    key: str | None = None
    """A second change with the same key gives the first one's result."""

    def get(self, name: str) -> tuple[int, Table]:
        resource = self.resources.one(self.caller.org, "table", name)
        return resource.stamp, Table.model_validate(resource.data)

    async def create(self, table: Table) -> None:
        def stored(_: Change) -> JsonObject:
            if table.name in self.resources.of(self.caller.org, "table"):
                raise TooLate(f"There is already a table {table.name!r}.")
            return table.model_dump(by_alias=True)

        await self.resources.save(self.caller.org, "table", table.name, stored)

    async def delete(self, name: str) -> None:
        def dropped(change: Change) -> None:
            self.store.tables.drop(change, id := self.get(name)[0])
            change.record(self._event(id, name, "delete"))

        await self.store.tables.finish(self.get(name)[0])
        await self.resources.save(self.caller.org, "table", name, dropped)

    async def rows(
        self, name: str, where: JsonObject, limit: int, before: int | None = None
    ) -> dict[int, JsonObject]:
        """By their numbers, newest first."""
        id, table = self.get(name)
        return await self.store.tables.rows(id, table.read(where), limit, before)

    async def insert(self, name: str, rows: list[JsonObject]) -> list[JsonObject]:
        table = self.get(name)[1]

        def read(row: JsonObject) -> JsonObject:
            pause()
            return table.read(row, whole=True)

        checked = await sharing_plain(lambda: list(map(read, rows)))
        return await self._edit(name, "write", None, {}, lambda: checked)

    async def perform(self, asked: Operation) -> Json:
        await self.resources.refresh()
        name, where = asked.table, dict(zip(asked.keys, asked.values, strict=True))
        table = self.get(name)[1]
        if asked.operation == "read":
            return await self._read(table, where, list(asked.fields))
        assert isinstance(asked.fields, dict)
        row = where | asked.fields
        if asked.operation == "write":
            return (await self.insert(name, [row]))[0]
        changed = await self._edit(
            name,
            asked.operation,
            table.read(where),
            table.read(asked.fields),
            lambda: [table.read(row, whole=True)] if asked.operation == "upsert" else [],
        )
        return {"count": len(changed), "rows": changed}

    async def _read(self, table: Table, where: JsonObject, names: list[str]) -> list[JsonObject]:
        most, known = self.catalogs.limits.matcher_rows, [each.name for each in table.fields]
        if absent := [name for name in names if name not in known]:
            raise Invalid(unknown(f"field of {table.name}", absent[0], known))
        rows = await self.rows(table.name, where, most + 1)
        self.catalogs.limits.check("matcher_rows", len(rows), "The read finds too many rows")
        return [{name: row[name] for name in names or row} for row in reversed(rows.values())]

    async def audit(self, name: str, limit: int, after: int) -> list[AuditEntry]:
        await self.store.tables.finish(id := self.get(name)[0])
        subject = table_subject(id)
        return await self.store.listings.audit(root_id=subject, after=after, limit=limit)

    async def _edit(
        self,
        name: str,
        operation: str,
        where: JsonObject | None,
        values: JsonObject,
        new_rows: Callable[[], list[JsonObject]],
    ) -> list[JsonObject]:
        id = self.get(name)[0]
        edit = Edit(id, where, values, new_rows, self._event(id, name, operation))

        async def decide(change: Change) -> list[JsonObject]:
            await self.store.tables.finish(id)
            return self.store.tables.edit(change, edit)

        async def recall(rows: list[JsonObject]) -> list[JsonObject]:
            return rows

        root_id = self.run.root_id if self.run else ""
        once = Once(_EDITS, self.key, lambda rows: (root_id, rows), recall) if self.key else None
        rows: list[JsonObject] = await self.store.transact(decide, once)
        with suppress(Unavailable):  # The edit is committed, so it must not be reported as failed.
            await self.store.tables.finish(id)
        return rows

    def _event(self, id: int, name: str, operation: str) -> TableChanged:
        what = {"table": name, "operation": operation}
        run_id = self.run.id if self.run else None
        return TableChanged(
            at=self.clock.now(), by=self.caller, table_id=id, run_id=run_id, what=what
        )

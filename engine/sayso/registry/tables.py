"""One caller's use of its org's custom tables. Every change is audited."""

from collections.abc import Callable
from dataclasses import dataclass

from sayso.base.errors import Invalid, TooLate
from sayso.base.specs import unknown
from sayso.base.values import Json, JsonObject
from sayso.interface.services import Services
from sayso.records.notices import AuditEntry
from sayso.records.runs import Caller, Run
from sayso.records.tables import Operation, Table
from sayso.store.change import Change
from sayso.store.tables import Edit


@dataclass(frozen=True)
class Tables:
    services: Services
    caller: Caller
    run: Run | None = None
    key: str | None = None
    """A second change with the same key gives the first one's result."""

    def get(self, name: str) -> tuple[int, Table]:
        resource = self.services.resources.one(self.caller.org, "table", name)
        return resource.stamp, Table.model_validate(resource.data)

    async def create(self, table: Table) -> None:
        def stored(_: Change) -> JsonObject:
            if table.name in self.services.resources.of(self.caller.org, "table"):
                raise TooLate(f"There is already a table {table.name!r}.")
            return table.model_dump(by_alias=True)

        await self.services.resources.save(self.caller.org, "table", table.name, stored)

    async def delete(self, name: str) -> None:
        def dropped(change: Change) -> None:
            change.drop_table(id := self.get(name)[0])
            change.audit(self._entry(id, name, "delete"))

        await self.services.resources.save(self.caller.org, "table", name, dropped)

    async def rows(
        self, name: str, where: JsonObject, limit: int, before: int | None = None
    ) -> dict[int, JsonObject]:
        """By their numbers, newest first."""
        id, table = self.get(name)
        return await self.services.store.tables.rows(id, table.read(where), limit, before)

    async def insert(self, name: str, rows: list[JsonObject]) -> list[JsonObject]:
        table = self.get(name)[1]
        checked = [table.read(row, whole=True) for row in rows]
        return await self._edit(name, "write", None, {}, lambda: checked)

    async def perform(self, asked: Operation) -> Json:
        await self.services.resources.refresh()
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
        most, known = self.services.limits.matcher_rows, [each.name for each in table.fields]
        if absent := [name for name in names if name not in known]:
            raise Invalid(unknown(f"field of {table.name}", absent[0], known))
        rows = await self.rows(table.name, where, most + 1)
        self.services.limits.check("matcher_rows", len(rows), "The read finds too many rows")
        return [{name: row[name] for name in names or row} for row in reversed(rows.values())]

    async def audit(self, name: str, limit: int, after: int) -> list[AuditEntry]:
        subject = _subject(self.get(name)[0])
        return await self.services.store.listings.audit(root_id=subject, after=after, limit=limit)

    async def _edit(
        self,
        name: str,
        operation: str,
        where: JsonObject | None,
        values: JsonObject,
        new_rows: Callable[[], list[JsonObject]],
    ) -> list[JsonObject]:
        id = self.get(name)[0]
        once = (self.run.root_id, self.key) if self.run and self.key else None
        edit = Edit(id, where, values, new_rows, self._entry(id, name, operation), once)
        return await self.services.store.tables.edit(edit)

    def _entry(self, id: int, name: str, operation: str) -> AuditEntry:
        return AuditEntry.by(
            self.caller,
            "table_changed",
            self.services.clock.now(),
            root_id=_subject(id),
            run_id=self.run and self.run.id,
            data={"table": name, "operation": operation},
        )


def _subject(id: int) -> str:
    return f"table-{id}"

"""Records as rows. A field with no column of its own goes into the row's `details`."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Table

from sayso.records.effects import Record

RecordT = TypeVar("RecordT", bound=Record)


def to_row(record: Record, table: Table) -> dict[str, Any]:
    columns = _columns(table)
    row = {name: value for name, value in vars(record).items() if name in columns}
    if "details" in columns:
        row["details"] = record.model_dump(exclude=columns)
    return row


@cache
def _columns(table: Table) -> set[str]:
    return set(table.columns.keys())


def from_rows(type: type[RecordT], rows: Iterable[Mapping[Any, Any]]) -> list[RecordT]:
    return [type.model_validate({**row, **row.get("details", {})}) for row in rows]

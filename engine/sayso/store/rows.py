"""Records as rows. A field with no column of its own goes into the row's `details`."""

from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Table

from sayso.base.records import Record

RecordT = TypeVar("RecordT", bound=Record)


def to_row(record: Record, table: Table) -> dict[str, Any]:
    details = record.as_dict()
    columns = _columns(type(record), table)
    row = dict(zip(columns, map(details.pop, columns), strict=True))
    row["details"] = details
    return row


@cache
def _columns(type: type[Record], table: Table) -> list[str]:
    return [name for name in type.__struct_fields__ if name in table.c]


def from_rows(type: type[RecordT], rows: Iterable[dict[str, Any]]) -> list[RecordT]:
    whole = (row["details"] | row if "details" in row else row for row in rows)
    return [msgspec.convert(row, type, strict=False) for row in whole]

"""Custom tables: their fields, and what can be done to their rows."""

import re
from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, PositiveInt, model_validator

from sayso.base.clock import iso
from sayso.base.errors import Invalid, Problem
from sayso.base.specs import Mistake, Name, Spec, unknown
from sayso.base.values import Json, JsonObject, Written, read_decimal, shorten
from sayso.records.events import AuditedEvent
from sayso.records.notices import AuditEntry


class Column(Spec):
    model_config = ConfigDict(serialize_by_alias=True)

    name: Name
    type: Literal["text", "integer", "numeric", "boolean", "timestamptz"]
    required: bool = False
    max_length: PositiveInt | None = Field(None, alias="maxLength")

    def read(self, value: Json) -> Json:
        """The one spelling under which a value is stored and looked up."""
        if value is None:
            if self.required:
                raise ValueError("is required.")
            return None
        numeric = self.type in ("integer", "numeric")
        if numeric and isinstance(value, str) and re.fullmatch(r"-?\d{1,30}(\.\d+)?", value):
            value = read_decimal(value)
        if self.type == "timestamptz" and isinstance(value, str):
            moment = datetime.fromisoformat(value)
            return iso(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        if type(value) not in _TYPES[self.type]:
            raise ValueError(f"must be {self.type}, not {shorten(repr(value), 60)}.")
        if self.max_length and isinstance(value, str) and len(value) > self.max_length:
            raise ValueError(f"is longer than its maxLength of {self.max_length}.")
        return value


_TYPES: dict[str, tuple[type, ...]] = {
    "text": (str,),
    "integer": (int,),
    "numeric": (int, float, Written),
    "boolean": (bool,),
    "timestamptz": (),
}


class Table(Spec):
    name: Name
    description: str = ""
    fields: list[Column] = Field(min_length=1, max_length=200)

    @model_validator(mode="after")
    def _names_must_differ(self) -> Self:
        names = [each.name for each in self.fields]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise Mistake("is used twice.", "fields", index, "name")
        return self

    def read(self, given: JsonObject, *, whole: bool = False) -> JsonObject:
        """Check and normalise some of a row's values, or with `whole` a new row."""
        columns = {each.name: each for each in self.fields}
        row, problems = {}, []
        for name, value in (dict.fromkeys(columns) | given if whole else given).items():
            try:
                if name not in columns:
                    raise ValueError(unknown(f"field of {self.name}", name, columns))
                row[name] = columns[name].read(value)
            except (ValueError, OverflowError) as error:
                problems.append(Problem(str(error), (name,)))
        if problems:
            raise Invalid(problems)
        return row


class Operation(Spec):
    table: str
    operation: Literal["read", "write", "update", "upsert"]
    keys: list[str] = []
    values: list[Any] = []
    fields: JsonObject | list[str] = {}
    """What to set. For a read, the names of the fields to return."""

    @model_validator(mode="after")
    def _must_be_complete(self) -> Self:
        if len(self.keys) != len(self.values):
            raise Mistake("must have one value for each of `keys`.", "values")
        if self.operation in ("update", "upsert") and not self.keys:
            raise Mistake("is required, so that no operation changes every row.", "keys")
        if self.operation != "read" and isinstance(self.fields, list):
            raise Mistake("should be a mapping of field names to values.", "fields")
        return self


class TableChanged(AuditedEvent):
    name = "table_changed"
    table_id: int
    run_id: str | None
    what: JsonObject
    """The table and the operation; for a row, its number and its values before and after."""

    def audit(self) -> AuditEntry:
        return super().audit().replace(root_id=table_subject(self.table_id), run_id=self.run_id)

    def details(self) -> JsonObject:
        return self.what


def table_subject(table_id: int) -> str:
    """What stands for a table where an audit entry has its root run."""
    return f"table-{table_id}"

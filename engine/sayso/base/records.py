"""The base of the data that sayso itself makes and stores. What people write is a `Spec`."""

from typing import TYPE_CHECKING, Self

import msgspec

from sayso.base.values import Json, JsonObject, Written


class Record(msgspec.Struct):
    """It is checked when it is read from JSON, and not when it is made, which keeps it cheap.

    With `omit_defaults`, a default is not stored, so that default must never change.
    """

    @classmethod
    def from_json(cls, data: JsonObject) -> Self:
        return msgspec.convert(data, cls, strict=False, str_keys=True)

    def to_json(self) -> JsonObject:
        data: JsonObject = msgspec.to_builtins(self, str_keys=True, builtin_types=(Written,))
        return data

    def as_dict(self) -> JsonObject:
        """Its fields by name, with the records among them left as they are."""
        return msgspec.structs.asdict(self)

    if TYPE_CHECKING:

        def replace(self, **changes: Json) -> Self: ...

    else:  # The method itself, since a wrapper would take longer than the copy.
        replace = msgspec.Struct.__replace__

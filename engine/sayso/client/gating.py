"""What a gated function's call looks like on a card, and what an answer does to the call."""

import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from sayso.client.wire import Asked
from sayso.errors import SaysoError


class NotApproved(SaysoError):
    """The function was not called. `asked` says why."""

    def __init__(self, asked: Asked) -> None:
        super().__init__(f"Not approved. {asked}")
        self.asked = asked


class Denied(NotApproved):
    """Someone answered, and did not approve."""


class GatedCall:
    def __init__(self, function: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self.bound = inspect.signature(function).bind(*args, **kwargs)
        self.bound.apply_defaults()
        self.fields = self._shown()
        self._editable: dict[str, TypeAdapter[Any]] = {}
        hints: dict[str, Any] = {}
        with suppress(NameError):
            hints = typing.get_type_hints(function, include_extras=True)
        for name, value in self.bound.arguments.items():
            # Anything but data, such as a connection, is shown and cannot be edited.
            with suppress(PydanticUserError, ValueError, KeyError):
                adapter = TypeAdapter[Any](hints.get(name, type(value)))
                adapter.validate_json(to_json(self.fields[name]), strict=True)
                if "$defs" not in adapter.json_schema() and (name in hints or value is not None):
                    self._editable[name] = adapter

    @property
    def schema(self) -> dict[str, Any]:
        properties = {name: {"const": shown} for name, shown in self.fields.items()}
        properties |= {name: adapter.json_schema() for name, adapter in self._editable.items()}
        required = [name for name, shown in self.fields.items() if shown not in (None, "")]
        return {"properties": properties, "required": required}

    def settle(self, asked: Asked) -> None:
        """Raise unless the call is approved, and apply what the approvers edited."""
        if not asked:
            raise (Denied if asked.status == "settled" else NotApproved)(asked)
        if self._shown() != self.fields:
            raise SaysoError("The arguments changed while they were being approved.")
        for name, value in (asked.changes or {}).items():
            self.bound.arguments[name] = self._editable[name].validate_python(value)

    def _shown(self) -> dict[str, Any]:
        # An iterator would be used up by being shown.
        return {
            name: repr(value)
            if isinstance(value, Iterator)
            else to_jsonable_python(value, fallback=repr, bytes_mode="base64")
            for name, value in self.bound.arguments.items()
            if name not in ("self", "cls")
        }

"""What a gated function's call looks like on a card, and what an answer does to the call."""

import functools
import inspect
import typing
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_json

from sayso.base.errors import SaysoError
from sayso.base.masking import for_display, unmasked
from sayso.client.showing import own_arguments
from sayso.client.wire import Asked

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class NotApproved(SaysoError):
    """The function was not called. `asked` says why."""

    def __init__(self, asked: Asked) -> None:
        super().__init__(f"Not approved. {asked}")
        self.asked = asked


class Denied(NotApproved):
    """Someone answered, and did not approve."""


def not_approved(asked: Asked) -> NotApproved:
    return (Denied if asked.status == "settled" else NotApproved)(asked)


class GatedCall:
    def __init__(
        self, function: Callable[..., Any], args: Any, kwargs: Any, hide: Collection[str]
    ) -> None:
        self.bound = inspect.signature(function).bind(*args, **kwargs)
        self.bound.apply_defaults()
        hints: dict[str, Any] = {}
        with suppress(NameError):
            hints = typing.get_type_hints(function, include_extras=True)
        self._read = functools.partial(own_arguments, self.bound, hints, hide)
        self._asked = self._read()
        # Masked here, so that the service never holds what it would not show.
        self.fields: dict[str, Any] = for_display(self._asked)
        self._editable: dict[str, TypeAdapter[Any]] = {}
        for name in self.fields:
            value = self.bound.arguments[name]
            if self.bound.signature.parameters[name].kind in _VARIADIC and len(
                self._asked[name]
            ) < len(value):
                continue  # An edit would drop what was left out.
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
            raise not_approved(asked)
        if self._read() != self._asked:
            raise SaysoError("The arguments changed while they were being approved.")
        for name, value in (asked.changes or {}).items():
            edited = unmasked(value, self.fields[name], self._asked[name])
            self.bound.arguments[name] = self._editable[name].validate_python(edited)


def hidden_names(function: Callable[..., Any], hide: str | Collection[str]) -> frozenset[str]:
    """A misspelt name is refused, since the argument that was meant would be shown."""
    names = frozenset([hide] if isinstance(hide, str) else hide)
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    if not takes_any and (unknown := names - parameters.keys()):
        raise TypeError(
            f"hide names {min(unknown)!r}, but {function.__name__} takes: {', '.join(parameters)}."
        )
    return names

"""A tool call that an agent framework has paused, as a card, and what the answer means for it."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sayso.base.errors import Invalid
from sayso.base.masking import for_display, unmasked
from sayso.base.values import Json, JsonObject
from sayso.client.gating import NotApproved
from sayso.client.wire import Asked

_TYPES = {bool: "boolean", int | float: "number", str: "string", list: "array", dict: "object"}


@dataclass(frozen=True)
class Decision:
    asked: Asked
    refusal: str | None = None
    """What the model is told, if the call must not run."""
    edited: JsonObject | None = None
    """All the arguments, if approvers changed any."""


@dataclass(frozen=True)
class PendingCall:
    tool: str
    arguments: JsonObject
    place: Json
    """Tells this call from every other, and is the same after a restart. None if nothing does."""
    editable: Mapping[str, JsonObject] = field(default_factory=dict)
    """The schema of each argument that may be edited."""
    coerced: JsonObject | None = None
    """The arguments as the tool will get them, where the framework says."""

    @property
    def key(self) -> str | None:
        """It holds the arguments, so that no answer covers others that look the same masked."""
        if self.place is None:
            return None
        return json.dumps([self.place, self.tool, self.arguments], sort_keys=True, default=str)

    def fields(self, hide: Collection[str]) -> JsonObject:
        values = self.coerced or self.arguments
        shown: JsonObject = for_display({k: v for k, v in values.items() if k not in hide})
        return shown

    def schema(self, fields: JsonObject) -> JsonObject | None:
        if not fields.keys() & self.editable.keys():
            return None
        return {
            "properties": {k: self.editable.get(k, {"const": v}) for k, v in fields.items()},
            "required": [name for name, shown in fields.items() if shown not in (None, "")],
            "additionalProperties": False,
        }

    def decide(self, asked: Asked, fields: JsonObject) -> Decision:
        if not asked:
            return Decision(asked, refusal=str(NotApproved(asked)))
        try:
            changes = {
                name: unmasked(value, fields[name], self.arguments[name])
                for name, value in (asked.changes or {}).items()
            }
        except Invalid as error:
            return Decision(asked, refusal=f"Not run, since an edit cannot be applied. {error}")
        return Decision(asked, edited=self.arguments | changes if changes else None)


def same_types(arguments: JsonObject) -> dict[str, JsonObject]:
    """Where a tool's schema is not known, an edit keeps each value's type."""
    kinds = {
        name: next((word for kind, word in _TYPES.items() if isinstance(value, kind)), None)
        for name, value in arguments.items()
    }
    return {name: {"type": kind} for name, kind in kinds.items() if kind}

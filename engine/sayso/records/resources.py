"""What is registered while the service runs, as against written in files."""

from typing import Literal, TypeAlias

from sayso.base.records import Record
from sayso.base.values import JsonObject

ResourceType: TypeAlias = Literal[
    "action", "definition", "secret", "webhook", "table", "key", "cover"
]

NO_ORG = ""
"""Holds what is named across all orgs, such as keys and people."""


class Resource(Record):
    stamp: int
    """Counts every write of any resource. Two writers cannot take the same one."""
    org: str
    type: ResourceType
    name: str
    data: JsonObject | None
    """None once it is deleted or replaced."""
    at: float

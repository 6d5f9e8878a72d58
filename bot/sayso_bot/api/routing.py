"""Routes. A handler's signature both validates its request and documents it."""

import inspect
import typing
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from sayso.base.errors import Invalid
from sayso.base.values import Json, JsonObject
from sayso.interface import Scope

Handler: TypeAlias = Callable[..., Awaitable[Any]]
HandlerT = TypeVar("HandlerT", bound=Handler)

LONGEST_WAIT = 300
"""Seconds for which a request may be held."""


@dataclass(frozen=True)
class Route:
    """The handler takes a `Session` and the path's parameters.

    It may also take `query`, `body`, and `once`, which is the request's `Idempotency-Key`.
    """

    method: str
    path: str
    scopes: tuple[Scope, ...]
    """Any one of them will do, as will `admin`."""
    status: int
    handler: Handler

    @property
    def types(self) -> dict[str, Any]:
        return typing.get_type_hints(self.handler, include_extras=True)

    @property
    def summary(self) -> str:
        return inspect.getdoc(self.handler) or ""


@dataclass
class Routes:
    tag: str
    all: list[Route] = field(default_factory=list)

    def __call__(
        self, line: str, *scopes: Scope, status: int = 200
    ) -> Callable[[HandlerT], HandlerT]:
        def register(handler: HandlerT) -> HandlerT:
            method, path = line.split()
            self.all.append(Route(method, path, scopes, status, handler))
            return handler

        return register


def flat_or_under_data(body: Json) -> JsonObject:
    if not isinstance(body, dict):
        raise Invalid("The body must be a JSON object.")
    return body["data"] if list(body) == ["data"] and isinstance(body["data"], dict) else body

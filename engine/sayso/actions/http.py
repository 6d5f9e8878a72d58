"""`kind: http`: a request to another server."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

import httpx
from pydantic import AliasChoices, Field, field_validator, model_validator

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.network import retry_after
from sayso.base.errors import (
    ActionFailed,
    Invalid,
    LimitPassed,
    NotDone,
    OutcomeUnknown,
    ResultLost,
)
from sayso.base.limits import Limits
from sayso.base.specs import Mistake
from sayso.base.values import Json, JsonObject, as_text, dumps, shorten
from sayso.language.templates import Scope, TransportTemplate

_FORM = "application/x-www-form-urlencoded"


class HttpAction(Action):
    takes_secrets = True

    kind: Literal["http"]
    url: TransportTemplate
    http_method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = Field(
        "GET", validation_alias=AliasChoices("http_method", "method")
    )
    headers: TransportTemplate | None = None
    content_type: str = "application/json"

    @field_validator("http_method", mode="before")
    @classmethod
    def _in_capitals(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @model_validator(mode="after")
    def _check_request(self) -> Self:
        starts = ("http://", "https://", "orgconfig:")
        if not isinstance(self.url.source, str) or not self.url.source.startswith(starts):
            raise Mistake("must start with https:// or http://.", "url")
        if self.headers and not isinstance(self.headers.source, dict):
            raise Mistake("should be a mapping of names to values.", "headers")
        if self.approval and self.approval.policies and "http_method" not in self.model_fields_set:
            raise Mistake("A gated HTTP action must state its http_method.", "approval")
        return self

    def harmless(self, approved: bool) -> bool:
        # Someone thought a gated GET worth approving, so it is not taken to be a mere read.
        gated = approved or (self.approval and self.approval.policies)
        return self.http_method in ("GET", "HEAD") and not gated

    def arguments_schema(self) -> JsonObject:
        schema = super().arguments_schema()
        if self.parameters:
            return schema
        query = {"type": "object", "description": "Query string parameters."}
        properties = {**schema["properties"], "query": query}
        return schema | {"properties": properties, "additionalProperties": True}

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        arguments = super().accept(arguments, limits)
        flat = self._flat(arguments)
        if "body" in arguments and flat:
            raise Invalid(f"Give either `body` or flat arguments, not both ({', '.join(flat)}).")
        return arguments

    def require_judgeable(self, arguments: JsonObject) -> None:
        tiered = self.approval and len(self.approval.root) > 1
        if tiered and not self.parameters and not isinstance(arguments.get("body", {}), dict):
            raise Invalid("`body` must be an object, so that the tiers can see its values.")
        names = [*arguments, *self._keys(arguments, "body"), *self._keys(arguments, "query")]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise Invalid(f"{', '.join(sorted(twice))} is given in two places. Give it once.")

    def scope(self, arguments: JsonObject) -> Scope:
        """A gate sees a value wherever in the request it is put."""
        inner = {
            name: arguments[part][name]
            for part in ("query", "body")
            for name in self._keys(arguments, part)
        }
        return super().scope(inner | arguments)

    async def perform(self, call: Call, context: ActionContext) -> Json:
        try:
            request = self._request(call)
        except (httpx.InvalidURL, UnicodeError) as error:
            raise ActionFailed(f"The request is not valid: {error}") from None
        try:
            response = await context.network.send(request, harmless=self.harmless(call.approved))
        except LimitPassed as error:
            raise ResultLost(f"{self.action_name} ran, but: {error}") from None
        return _read(response, request.url.host)

    def _request(self, call: Call) -> httpx.Request:
        arguments, scope = call.arguments, self.scope(call.arguments)
        url = httpx.URL(self.url.render(scope, call.secrets, _percent_encode))
        given = self.headers.render(scope, call.secrets) if self.headers else {}
        headers = httpx.Headers({"User-Agent": "sayso", "Idempotency-Key": call.idempotency_key})
        headers.update(httpx.Headers({k: as_text(v) for k, v in given.items()}, encoding="utf-8"))
        query, body = arguments.get("query"), arguments.get("body", self._flat(arguments))
        query = query if isinstance(query, dict) else {}
        if self.http_method in ("GET", "HEAD") and isinstance(body, dict):
            query, body = body | query, {}
        if fixed := [name for name in query if name in url.params]:
            raise ActionFailed(f"The action's URL already sets {', '.join(fixed)}.")
        url = url.copy_merge_params(list(_pairs(query))) if query else url
        if body == {} and self.http_method in ("GET", "HEAD", "DELETE"):
            return httpx.Request(self.http_method, url, headers=headers)
        headers.setdefault("Content-Type", self.content_type)
        return httpx.Request(self.http_method, url, headers=headers, content=self._encode(body))

    def _encode(self, body: Json) -> str:
        if self.content_type.startswith(_FORM) and isinstance(body, dict):
            return urlencode(list(_pairs(body)))
        return dumps(body) if "json" in self.content_type else as_text(body)

    def _flat(self, arguments: JsonObject) -> JsonObject:
        query = ["query"] if isinstance(arguments.get("query"), dict) else []
        used = {*self.placeholders(), *query, "body"}
        return {name: value for name, value in arguments.items() if name not in used}

    @staticmethod
    def _keys(arguments: JsonObject, name: str) -> list[str]:
        return list(arguments[name]) if isinstance(arguments.get(name), dict) else []


def _percent_encode(text: str) -> str:
    if text in ("", ".", ".."):
        raise ActionFailed(f"{text!r} cannot stand in a URL, because it would change the path.")
    return quote(text, safe="")


def _pairs(values: JsonObject) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from (
            (name, as_text(item)) for item in (value if isinstance(value, list) else [value])
        )


def _read(response: httpx.Response, host: str) -> Json:
    if response.is_success:
        try:
            return json.loads(response.content)
        except (ValueError, RecursionError):
            return response.text or None
    said = shorten(response.text, 2_000)
    message = f"{host} answered {response.status_code}: {said}".rstrip(": ")
    if response.status_code in (408, 429):
        raise NotDone(message, retry_after(response.headers))
    # A server error or a redirect can come after the work was done.
    raise (ActionFailed if response.is_client_error else OutcomeUnknown)(message)

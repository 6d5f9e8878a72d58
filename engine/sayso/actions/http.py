"""`kind: http`: a request to another server."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Self

import httpx
from pydantic import AliasChoices, Field, field_validator, model_validator

from sayso.actions.base import Action, Call
from sayso.actions.context import ActionContext
from sayso.actions.http_reply import read_reply
from sayso.actions.http_request import NO_BODY, ContentType, build_request
from sayso.actions.http_templates import Filling
from sayso.actions.network import basic_credentials, on_sending
from sayso.base.errors import ActionFailed, Invalid, LimitPassed, Problem, ResultLost
from sayso.base.files import has_file_keys
from sayso.base.limits import Limits
from sayso.base.masking import Masker
from sayso.base.specs import Mistake
from sayso.base.values import Json, JsonObject
from sayso.language.templates import Scope, TransportTemplate


class RequestAction(Action):
    """An action whose call is one HTTP request."""

    takes_secrets = True

    url: TransportTemplate
    http_method: Literal["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] = Field(
        "GET", validation_alias=AliasChoices("http_method", "method")
    )
    headers: TransportTemplate | None = None
    content_type: str | None = None
    """By default JSON, or a file's own type. A Content-Type header says the same."""
    reply_type: str | None = None
    """What to read the reply as, for a server that states the wrong type."""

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
        if self.gated and "http_method" not in self.model_fields_set:
            raise Mistake("A gated HTTP action must state its http_method.", "approval")
        return self

    def problems(self) -> Iterator[Problem]:
        for name in ("content_type", "reply_type"):
            if (written := getattr(self, name)) and "/" not in ContentType.parse(written).name:
                yield Problem("must be a whole type, such as application/json.", (name,))

    def harmless(self, approved: bool) -> bool:
        # Someone thought a gated GET worth approving, so it is not taken to be a mere read.
        return self.http_method in ("GET", "HEAD") and not (approved or self.gated)

    async def perform(self, call: Call, context: ActionContext) -> Json:
        try:
            request = self._request(call.arguments, call.secrets, call.idempotency_key)
        except Invalid as error:
            raise ActionFailed(str(error)) from None
        context.unsent = True
        request.extensions["trace"] = on_sending(context.sending)
        try:
            response = await context.network.send(request, harmless=self.harmless(call.approved))
        except LimitPassed as error:
            raise ResultLost(f"{self.action_name} ran, but: {error}") from None
        # A server may echo the URL's password in the form in which it was sent.
        masker = Masker([basic_credentials(request.url)])
        return read_reply(response, request.url.host, masker, self.reply_type)

    @abstractmethod
    def _request(
        self, arguments: JsonObject, secrets: Mapping[str, str] | None, key: str
    ) -> httpx.Request:
        """`secrets` is None while a call is only checked. Raises `Invalid`."""


class HttpAction(RequestAction):
    kind: Literal["http"]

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
        self._request(arguments, None, "")  # Nobody is asked about what could not be sent.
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

    def _request(
        self, arguments: JsonObject, secrets: Mapping[str, str] | None, key: str
    ) -> httpx.Request:
        left_out = dict.fromkeys((self.parameters or {}).get("properties", {}))
        scope = self.scope(arguments)
        scope = left_out | {**scope, "input": left_out | scope["input"]}
        filling = Filling(scope, secrets)
        query, body = arguments.get("query"), arguments.get("body", self._flat(arguments))
        query = query if isinstance(query, dict) else {}
        if self.http_method in ("GET", "HEAD") and isinstance(body, dict):
            if has_file_keys(body):
                raise Invalid(f"A {self.http_method} cannot send a file. Set http_method.")
            query, body = body | query, {}
        if body in ({}, None) and self.http_method in ("GET", "HEAD", "DELETE"):
            body = NO_BODY
        headers = {
            "User-Agent": "sayso",
            "Idempotency-Key": key,
            "Content-Type": None if body is NO_BODY else self.content_type,
            **(filling.headers(self.headers) if self.headers else {}),
        }
        return build_request(self.http_method, filling.url(self.url), query, headers, body)

    def _flat(self, arguments: JsonObject) -> JsonObject:
        query = ["query"] if isinstance(arguments.get("query"), dict) else []
        used = {*self.placeholders(), *query, "body"}
        return {name: value for name, value in arguments.items() if name not in used}

    @staticmethod
    def _keys(arguments: JsonObject, name: str) -> list[str]:
        return list(arguments[name]) if isinstance(arguments.get(name), dict) else []

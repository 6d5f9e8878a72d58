"""The source that reads a description, and the action that each operation becomes."""

import asyncio
from collections.abc import Iterator, Mapping
from typing import Literal

import httpx

from sayso.actions.http import RequestAction
from sayso.actions.http_request import NO_BODY, build_request
from sayso.actions.http_templates import Filling
from sayso.actions.openapi.request import Place, Placed
from sayso.actions.source import Source, SyncContext
from sayso.base.errors import ActionFailed, Invalid, NotDone, Problem
from sayso.base.limits import Limits
from sayso.base.values import JsonObject
from sayso.language.templates import TransportTemplate

_SCHEMES = ("http://", "https://")
_SYNC_SECONDS = 60


class OpenApiSource(Source):
    kind: Literal["openapi"]
    spec: str
    """The description: a URL, or a file's path from the configuration's folder."""
    url: TransportTemplate
    """Never taken from the description, which must not choose where credentials go."""
    headers: TransportTemplate | None = None

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        url = self.url.source
        if not isinstance(url, str) or not url.startswith((*_SCHEMES, "orgconfig:")):
            yield Problem("must start with https:// or http://.", ("url",))
        if self.headers and not isinstance(self.headers.source, dict):
            yield Problem("should be a mapping of names to values.", ("headers",))
        for name, template in (("url", self.url), ("headers", self.headers)):
            if template and list(template.references):
                yield Problem("is the same for every call, so it takes no placeholder.", (name,))

    async def offers(self, context: SyncContext) -> dict[str, JsonObject]:
        # Only a sync needs these, and their libraries are slow to import.
        from sayso.actions.openapi.description import Description
        from sayso.actions.openapi.operations import offers_of

        filling = Filling({}, context.secrets)
        headers = filling.headers(self.headers) if self.headers else {}
        api = build_request("GET", filling.url(self.url), {}, headers)
        fixed = {("header", name.lower()) for name in headers}
        fixed |= {("query", name.lower()) for name in api.url.params}
        fixed |= {("cookie", name) for name in _cookie_names(api.headers.get("Cookie", ""))}
        if self.spec.startswith(_SCHEMES):
            content = await self._fetch(api.url, headers, context)
        else:
            content = self._read(context)
        if not (offers := offers_of(Description(content, context.limits), fixed)):
            raise Invalid(f"{self.spec} has no operations under `paths`.")
        return offers

    def _read(self, context: SyncContext) -> bytes:
        path = context.folder.parent / self.spec
        try:
            size = path.stat().st_size
            context.limits.check("value_bytes", size, "The description has too many bytes")
            return path.read_bytes()
        except OSError as error:
            raise Invalid(f"{path} cannot be read: {error.strerror}. Correct `spec`.") from None

    async def _fetch(self, api: httpx.URL, headers: JsonObject, context: SyncContext) -> bytes:
        request = build_request("GET", self.spec, {}, {"User-Agent": "sayso"})
        if (request.url.scheme, request.url.netloc) == (api.scheme, api.netloc):
            request = build_request("GET", self.spec, {}, {"User-Agent": "sayso", **headers})
        try:
            async with asyncio.timeout(_SYNC_SECONDS):
                response = await context.network.send(request, harmless=True)
        except TimeoutError:
            raise NotDone(f"The description did not arrive within {_SYNC_SECONDS} s.") from None
        if not response.is_success:
            raise ActionFailed(f"{request.url.host} answered {response.status_code} for `spec`.")
        return response.content

    def calling(self, written: JsonObject, tool: str, offer: JsonObject) -> JsonObject:
        if "fault" in offer:
            raise Invalid(offer["fault"])
        address = {key: written[key] for key in ("url", "headers") if key in written}
        request: JsonObject = offer["request"]
        return request | address | {"kind": "openapi-tool"}


class OpenApiTool(RequestAction):
    offered = ("description", "parameters", "path", "places")

    kind: Literal["openapi-tool"]
    path: str
    places: dict[str, Place]
    """By the argument's name."""
    needs_body: bool

    def accept(self, arguments: JsonObject, limits: Limits) -> JsonObject:
        arguments = super().accept(arguments, limits)
        if unplaced := sorted(arguments.keys() - self.places.keys()):
            raise Invalid(f"The operation has no place for {', '.join(unplaced)}.")
        self._request(arguments, None, "")  # Nobody is asked about what could not be sent.
        return arguments

    def _request(
        self, arguments: JsonObject, secrets: Mapping[str, str] | None, key: str
    ) -> httpx.Request:
        placed, filling = Placed(self.places, arguments), Filling({}, secrets)
        base, _, base_query = filling.url(self.url).partition("?")
        path, _, path_query = placed.path(self.path).partition("?")
        query = "&".join(filter(None, [base_query, path_query]))
        url = base.rstrip("/") + path + (query and f"?{query}")
        body = placed.body(self.content_type, self.needs_body)
        headers = {
            "user-agent": "sayso",
            "idempotency-key": key,
            "content-type": None if body is NO_BODY else self.content_type,
            **self._headers(placed, filling),
        }
        return build_request(self.http_method, url, placed.fields("query"), headers, body)

    def _headers(self, placed: Placed, filling: Filling) -> JsonObject:
        written = filling.headers(self.headers) if self.headers else {}
        own = {name.lower(): value for name, value in written.items()}
        given = {name.lower(): value for name, value in placed.headers().items()}
        own_cookies, cookies = str(own.get("cookie") or ""), "; ".join(placed.cookies())
        for name in (own.keys() & given) | (_cookie_names(own_cookies) & _cookie_names(cookies)):
            raise Invalid(f"The source's headers already set {name}. Leave it out.")
        return given | own | {"cookie": "; ".join(filter(None, [own_cookies, cookies])) or None}


def _cookie_names(header: str) -> set[str]:
    return {each.partition("=")[0].strip().lower() for each in header.split(";") if each.strip()}

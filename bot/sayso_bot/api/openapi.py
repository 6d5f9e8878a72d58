"""The OpenAPI document, made from the models that validate requests."""

import re
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from sayso.base.values import JsonObject
from sayso.interface import DeliveryView
from sayso.records.runs import DEFAULT_ORG
from sayso.records.views import View
from sayso_bot.api.routes import ROUTES
from sayso_bot.api.routing import Route


class ErrorDetails(View):
    code: str
    message: str


class Error(View):
    error: ErrorDetails


@cache
def document() -> JsonObject:
    routes = [(group.tag, route) for group in ROUTES for route in group.all]
    wanted: dict[Any, Any] = {"error": Error, "delivery": DeliveryView}
    for _, route in routes:
        wanted |= {(route, part): route.types[part] for part in {"body", "return"} & {*route.types}}
    found, shared = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(type)) for key, type in wanted.items()],
        ref_template="#/components/schemas/{model}",
    )
    content = {key: {"application/json": {"schema": each}} for (key, _), each in found.items()}
    health: JsonObject = {"summary": "Whether the service is up.", "security": []}
    health["responses"] = {"200": {"description": "It is."}}
    paths: JsonObject = {path: {"get": health} for path in ("/health", "/health/ready")}
    for tag, route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, tag, content)
    paths["/triggers/{name}"]["post"] = _delivery(content)
    return {
        "openapi": "3.1.0",
        "info": {"title": "sayso", "version": version("sayso")},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _delivery(content: dict[Any, JsonObject]) -> JsonObject:
    """It is no `Route`, since its sender has no key, and its body is proven before it is read."""
    return {
        "operationId": "deliver_event",
        "tags": ["Triggers"],
        "summary": "Deliver an event to a definition's webhook trigger.",
        "description": "It takes no API key. The trigger's secret proves it.",
        "security": [],
        "parameters": [
            {"name": "name", "in": "path", "required": True, "schema": {"type": "string"}},
            {"name": "org", "in": "query", "schema": {"type": "string", "default": DEFAULT_ORG}},
        ],
        "requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}},
        "responses": {
            "202": {"description": "It started a run.", "content": content["delivery"]},
            "200": {"description": "A duplicate, or ignored.", "content": content["delivery"]},
            "default": {"description": "An error.", "content": content["error"]},
        },
    }


def _operation(route: Route, tag: str, content: dict[Any, JsonObject]) -> JsonObject:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    if query := route.types.get("query"):
        fields = query.model_json_schema()["properties"]
        parameters += [{"name": k, "in": "query", "schema": each} for k, each in fields.items()]
    body = content.get((route, "body"))
    return {
        "operationId": route.handler.__name__,
        "tags": [tag],
        "summary": route.summary,
        "description": f"Scopes: {', '.join([*route.scopes, 'admin'])}.",
        "parameters": parameters,
        **({"requestBody": {"content": body}} if body else {}),
        "responses": {
            str(route.status): {"description": "Done.", "content": content[route, "return"]},
            "default": {"description": "An error.", "content": content["error"]},
        },
    }

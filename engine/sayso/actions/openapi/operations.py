"""From a description to offers: each operation's name, arguments, and where each of them goes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from openapi_pydantic import Encoding, Parameter
from pydantic import ValidationError

from sayso.actions.http_request import ContentType
from sayso.actions.openapi.description import Description
from sayso.actions.openapi.request import FORMS, PATH_SLOT, STYLES
from sayso.actions.openapi.schemas import FILE, Schemas
from sayso.base.errors import Invalid
from sayso.base.values import Json, JsonObject, shorten

_METHODS = ("get", "head", "post", "put", "patch", "delete")
_LONGEST_DESCRIPTION = 1_024
# OpenAPI ignores a parameter with one of the first three names. sayso sets the others.
_OWN_HEADERS = {"accept", "content-type", "authorization", "idempotency-key", "cookie", "host"}
_OWN_HEADERS |= {"content-length", "transfer-encoding"}

Fixed = set[tuple[str, str]]
"""The parameters that the source's file sets: each one's location, and name in small letters."""


@dataclass
class _Argument:
    name: str
    location: str
    schema: JsonObject
    required: bool
    writing: JsonObject = field(default_factory=dict)


def offers_of(description: Description, fixed: Fixed) -> dict[str, JsonObject]:
    """An operation that cannot be a tool offers only its `fault`."""
    found = list(_operations(description))
    ids = Counter(str(operation.get("operationId")) for _, _, operation in found)
    offers: dict[str, JsonObject] = {}
    for method, path, operation in found:
        route = "_".join([method, *re.findall(r"\w+", path.replace("{", "by_"))])
        name = str(operation.get("operationId") or route)
        name = f"{name}_{route}" if ids[name] > 1 else name
        try:
            if name in offers:
                raise Invalid("Two operations have this name. Give each its own operationId.")
            offers[name] = _offer(description, method, path, operation, fixed)
        except Invalid as error:
            offers[name] = {"fault": str(error)}
        except ValidationError as error:
            first = error.errors()[0]
            offers[name] = {"fault": f"{error.title} {first['loc'][0]}: {first['msg']}."}
        except (TypeError, AttributeError, RecursionError) as error:
            offers[name] = {"fault": f"It is not valid OpenAPI: {error}."}
    return offers


def _operations(description: Description) -> Iterator[tuple[str, str, JsonObject]]:
    for path, written in description.resolved(description.root.get("paths")).items():
        item = description.resolved(written) if path.startswith("/") else {}
        for method in (each for each in _METHODS if each in item):
            yield method, path, description.resolved(item[method]) | {"path item": item}


def _offer(
    description: Description, method: str, path: str, operation: JsonObject, fixed: Fixed
) -> JsonObject:
    path, schemas = path.partition("#")[0], Schemas(description)
    arguments = list(_parameters(description, schemas, path, operation, fixed))
    body = description.resolved(operation.get("requestBody"))
    content_type = min(body.get("content") or {}, key=_preference, default=None)
    if content_type:
        arguments += _body(schemas, content_type, body)
    # No clashing argument keeps the bare name, or a gate on that name would miss the other.
    uses = Counter(each.name for each in arguments)
    named = {x.name if uses[x.name] == 1 else f"{x.name}__{x.location}": x for x in arguments}
    if len(named) < len(arguments):
        raise Invalid("Two of its arguments cannot be told apart by name.")
    words = [operation.get("summary"), operation.get("description")]
    text = "\n\n".join(dict.fromkeys(str(each).strip() for each in words if each))
    return {
        "description": shorten(text or f"{method.upper()} {path}", _LONGEST_DESCRIPTION),
        "parameters": _schema(named, bool(body.get("required")), schemas.defs()),
        "read_only": method in ("get", "head"),
        "request": {
            "http_method": method.upper(),
            "path": path,
            "content_type": None if "*" in (content_type or "") else content_type,
            "needs_body": bool(body.get("required")) and method not in ("get", "head"),
            "places": {
                name: {"location": each.location, "name": each.name, **each.writing}
                for name, each in named.items()
            },
        },
    }


def _schema(named: dict[str, _Argument], needs_body: bool, defs: JsonObject) -> JsonObject:
    # A body that may be left out needs its required fields only once it is given.
    optional = [] if needs_body else [name for name, x in named.items() if x.location == "body"]
    together = [name for name in optional if named[name].required]
    schema = {
        "properties": {name: each.schema for name, each in named.items()},
        "required": [
            name for name, each in named.items() if each.required and name not in optional
        ],
        "dependentRequired": together and dict.fromkeys(optional, together),
        "$defs": defs,
    }
    return {"type": "object", **{key: value for key, value in schema.items() if value}}


def _parameters(
    description: Description, schemas: Schemas, path: str, operation: JsonObject, fixed: Fixed
) -> Iterator[_Argument]:
    slots = PATH_SLOT.findall(path)
    undeclared = [{"name": name, "in": "path", "schema": {"type": "string"}} for name in slots]
    shared, own = (each.get("parameters") or [] for each in (operation["path item"], operation))
    given = map(description.resolved, [*undeclared, *shared, *own])
    for written in {(each.get("in"), each.get("name")): each for each in given}.values():
        # Schemas are read apart, since the library would round their numbers.
        keys = ("name", "in", "required", "style", "explode", "description")
        parameter = Parameter.model_validate({key: written[key] for key in keys if key in written})
        name, location = parameter.name, parameter.param_in.value
        is_ours = location == "header" and name.lower() in _OWN_HEADERS
        if (
            is_ours
            or (location, name.lower()) in fixed
            or (location == "path" and name not in slots)
        ):
            continue
        media_type, media = next(iter((written.get("content") or {}).items()), ("", written))
        schema = schemas.field(media.get("schema"))
        if parameter.description:
            schema["description"] = parameter.description
        writing = _writing(location, parameter.style, parameter.explode)
        if "json" in media_type:
            writing["as_json"] = True
        yield _Argument(name, location, schema, parameter.required or location == "path", writing)


def _writing(location: str, style: str | None, explode: bool | None) -> JsonObject:
    if (style := style or STYLES[location][0]) not in STYLES[location]:
        raise Invalid(f"The style {style!r} is not one for a {location}.")
    return {"style": style, "explode": style == "form" if explode is None else explode}


def _preference(content_type: str) -> tuple[bool, ...]:
    kind = ContentType.parse(content_type)
    return kind.name != "application/json", not kind.is_json, kind.name not in FORMS


def _body(schemas: Schemas, content_type: str, body: JsonObject) -> list[_Argument]:
    kind, media = ContentType.parse(content_type), body["content"][content_type] or {}
    has_fields = kind.is_json or kind.name in FORMS or kind.name == "*/*"
    if has_fields and (found := schemas.fields_of(media.get("schema"))):
        fields, required = found
        encodings = (media.get("encoding") or {}) if kind.name in FORMS else {}
        return [
            _Argument(name, "body", schema, name in required, _encoded(encodings.get(name)))
            for name, schema in fields.items()
        ]
    if has_fields or kind.is_json_lines:
        schema = schemas.field(media.get("schema"))
    else:
        schema = {"anyOf": [{"type": "string"}, FILE], "description": f"As {content_type}."}
    return [_Argument("body", "content", schema, bool(body.get("required")))]


def _encoded(written: Json) -> JsonObject:
    encoding = Encoding.model_validate(written or {})
    if encoding.style or encoding.explode is not None:
        return _writing("query", encoding.style, encoding.explode)
    return {"as_json": True} if encoding.contentType == "application/json" else {}

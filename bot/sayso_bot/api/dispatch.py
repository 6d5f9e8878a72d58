"""Takes a request to its handler: the key, then the scope, then the body, and errors as JSON."""

import json
import logging
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel

from sayso.base.errors import Invalid, LimitPassed, Refused, SaysoError, Unauthorized
from sayso.base.json_faults import why_not_json
from sayso.base.limits import Limits
from sayso.base.sharing import pause, sharing, sharing_plain
from sayso.base.sizes import LIMITS, check_json
from sayso.base.specs import parse, unknown
from sayso.base.values import Json, dumps, plain, read_number, without_repeats
from sayso.interface import Engine, Key, Scope, Session
from sayso_bot.api.routing import Route

log = logging.getLogger(__name__)

KEYLESS = web.AppKey("keyless", bool)
"""Set only by the demo."""

_LONGEST_HEADER = 255


_STATUSES = {
    "unauthorized": 401,
    "refused": 403,
    "not_found": 404,
    "conflict": 409,
    "invalid": 400,
    "limit_passed": 413,
    "unavailable": 503,
}


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except SaysoError as error:
        too_fast = isinstance(error, LimitPassed) and error.limit.startswith("starts_")
        return _error(429 if too_fast else _STATUSES.get(error.code, 400), error.code, str(error))
    except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
        if request.match_info.http_exception is None:
            raise
        routes = {
            f"{r.method} {r.resource.canonical}" for r in request.app.router.routes() if r.resource
        }
        message = unknown("route", f"{request.method} {request.path}", routes)
        return _error(error.status, "not_found", message)
    except web.HTTPException:
        raise
    except ConnectionError:
        if request.transport and not request.transport.is_closing():
            raise
        # Nobody is left to read this, but aiohttp would log the error as a fault.
        return _error(400, "invalid", "The client hung up.")
    except Exception:
        log.exception("%s %s failed", request.method, request.path)
        return _error(500, "error", "Something went wrong in sayso, and its log says what.")


def _error(status: int, code: str, message: str) -> web.Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}}.get(status)
    body = {"error": {"code": code, "message": message}}
    return web.json_response(body, status=status, headers=headers)


def serving(route: Route, engine_of: Callable[[web.Request], Awaitable[Engine]]) -> Handler:
    types = route.types

    async def handle(request: web.Request) -> web.Response:
        engine = await engine_of(request)
        LIMITS.set(engine.settings.limits)
        me = await authenticate(request, engine, *route.scopes)
        arguments: dict[str, object] = dict(request.match_info)
        if "once" in types:
            arguments["once"] = _idempotency_key(request.headers)
        if "\0" in request.path + request.query_string:
            raise Invalid("The URL holds a NUL.")
        if "query" in types:
            arguments["query"] = parse(types["query"], dict(request.query))
        if wanted := types.get("body"):
            body = await read_body(request, engine.settings.limits)
            is_model = isinstance(wanted, type) and issubclass(wanted, BaseModel)
            arguments["body"] = parse(wanted, body) if is_model else body
        reply = await route.handler(me, **arguments)
        return web.json_response(reply, status=route.status, dumps=dumps)

    async def shared(request: web.Request) -> web.Response:
        return await sharing(handle, request)

    return shared


async def authenticate(request: web.Request, engine: Engine, *scopes: Scope) -> Session:
    org = request.headers.get("X-Org-Id")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if request.app.get(KEYLESS) and not scheme:
        demo = {"name": "demo", "scopes": ["admin"]} | ({"org": org} if org else {})
        me = engine.session(parse(Key, demo))
    elif scheme.lower() == "bearer" and token:
        me = await engine.authenticate(token.strip())
    else:
        raise Unauthorized("Send `Authorization: Bearer KEY`, with a key from `sayso key create`.")
    if org and org != me.caller.org:
        raise Refused(f"This key belongs to the org {me.caller.org}, and X-Org-Id names another.")
    me.require(*scopes)
    return me


def _idempotency_key(headers: Mapping[str, str]) -> str | None:
    key = headers.get("Idempotency-Key", "")
    if len(key) > _LONGEST_HEADER or not (key.isascii() and key.isprintable()):
        raise Invalid(f"Idempotency-Key must be at most {_LONGEST_HEADER} ASCII characters.")
    return key or None


async def read_body(request: web.Request, limits: Limits) -> Json:
    raw, too_large = bytearray(), "The request has too many bytes"
    limits.check("value_bytes", request.content_length or 0, too_large)
    async for chunk in request.content.iter_any():
        raw += chunk
        limits.check("value_bytes", len(raw), too_large)

    def fields(pairs: list[tuple[str, Json]]) -> Json:
        pause()
        return without_repeats(pairs)

    def read() -> Json:
        check_json(raw.decode("latin-1"), "The request")
        try:
            value = json.loads(
                raw.strip() or "{}", parse_float=read_number, object_pairs_hook=fields
            )
        except ValueError as error:
            raise Invalid(f"The body is not JSON: {why_not_json(bytes(raw), error)}") from None
        except RecursionError:
            what = "The request is nested too deeply"
            raise LimitPassed(what, "json_depth", limits.json_depth) from None
        return plain(value, "The request", limits)

    return await sharing_plain(read)

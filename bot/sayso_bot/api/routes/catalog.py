"""Actions and workflows. A name is its own id."""

from typing import TYPE_CHECKING, TypeAlias, Union

from pydantic import ConfigDict

from sayso.actions.registry import KINDS as ACTION_KINDS
from sayso.base.errors import NotFound
from sayso.base.specs import unknown
from sayso.base.values import Json
from sayso.kinds.registry import KINDS
from sayso.records.views import View
from sayso.registry.definitions import Registered
from sayso_bot.api.pages import Deleted, Page, Paging
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Catalog")

# They arrive as plain JSON, because the registrar validates them and keeps them as written.
if TYPE_CHECKING:
    AnyAction: TypeAlias = Json
    AnyDefinition: TypeAlias = Json
else:
    AnyAction = Union[*ACTION_KINDS.values()]
    AnyDefinition = Union[*KINDS.values()]


class Saved(View):
    """An action or a definition as it was written, with these fields added."""

    model_config = ConfigDict(extra="allow")

    id: str
    read_only: bool
    """It comes from a file."""


class Actions(Page):
    actions: list[Saved]


class Workflows(Page):
    workflows: list[Saved]


def _saved(visit: Visit, type: Registered, name: str) -> Saved:
    library = visit.engine.catalogs
    sources = library.live(visit.org).source[f"{type}s"]
    if name not in sources:
        raise NotFound(unknown(type, name, sources))
    added = {"id": name, "read_only": library.files(visit.org).has(name)}
    return Saved.model_validate(sources[name] | added)


def _page(visit: Visit, type: Registered, query: Paging) -> tuple[list[Saved], str | None]:
    services = visit.engine
    live = services.catalogs.live(visit.org).source[f"{type}s"]
    registered = (x for x in services.resources.of(visit.org, type).values() if x.name in live)
    names, cursor = query.of_names(registered, live)
    return [_saved(visit, type, name) for name in names], cursor


@route("POST /actions", status=201)
async def create_action(visit: Visit, body: AnyAction) -> Saved:
    """Register an action."""
    return _saved(
        visit, "action", await visit.engine.definitions.save("action", body, visit.caller)
    )


@route("GET /actions", "read")
async def list_actions(visit: Visit, query: Paging) -> Actions:
    """List actions."""
    page, cursor = _page(visit, "action", query)
    return Actions(actions=page, next_cursor=cursor)


@route("GET /actions/{id}", "read")
async def get_action(visit: Visit, id: str) -> Saved:
    """Read an action."""
    return _saved(visit, "action", id)


@route("PUT /actions/{id}")
async def replace_action(visit: Visit, id: str, body: AnyAction) -> Saved:
    """Replace an action."""
    await visit.engine.definitions.save("action", _as_written(body), visit.caller, id)
    return _saved(visit, "action", id)


@route("DELETE /actions/{id}")
async def delete_action(visit: Visit, id: str) -> Deleted:
    """Delete an action that no definition uses."""
    await visit.engine.definitions.delete("action", id, visit.caller)
    return Deleted(id=id)


@route("POST /workflows", status=201)
async def create_workflow(visit: Visit, body: AnyDefinition) -> Saved:
    """Register a definition of any kind."""
    name = await visit.engine.definitions.save("definition", body, visit.caller)
    return _saved(visit, "definition", name)


@route("GET /workflows", "read")
async def list_workflows(visit: Visit, query: Paging) -> Workflows:
    """List definitions."""
    page, cursor = _page(visit, "definition", query)
    return Workflows(workflows=[x for x in page if visit.key.covers(x.id)], next_cursor=cursor)


@route("GET /workflows/{id}", "read")
async def get_workflow(visit: Visit, id: str) -> Saved:
    """Read a definition."""
    visit.require_covers(id)
    return _saved(visit, "definition", id)


@route("PUT /workflows/{id}")
async def replace_workflow(visit: Visit, id: str, body: AnyDefinition) -> Saved:
    """Replace a definition. Runs under way keep the version that they began with."""
    await visit.engine.definitions.save("definition", _as_written(body), visit.caller, id)
    return _saved(visit, "definition", id)


@route("DELETE /workflows/{id}")
async def delete_workflow(visit: Visit, id: str) -> Deleted:
    """Delete a definition that no other uses."""
    await visit.engine.definitions.delete("definition", id, visit.caller)
    return Deleted(id=id)


def _as_written(body: Json) -> Json:
    """So that what GET gave can be changed and PUT back."""
    if not isinstance(body, dict):
        return body
    return {key: value for key, value in body.items() if key not in Saved.model_fields}

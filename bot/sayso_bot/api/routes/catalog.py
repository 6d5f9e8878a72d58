"""Actions and workflows. A name is its own id."""

from typing import TYPE_CHECKING, TypeAlias, Union

from pydantic import ConfigDict

from sayso.actions.registry import KINDS as ACTION_KINDS
from sayso.base.values import Json
from sayso.interface import Session, Sources
from sayso.kinds.registry import KINDS
from sayso.records.views import View
from sayso_bot.api.pages import Deleted, Page, Paging
from sayso_bot.api.routing import Routes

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


def _saved(sources: Sources, name: str) -> Saved:
    added = {"id": name, "read_only": sources.is_file(name)}
    return Saved.model_validate(sources.source(name) | added)


def _page(sources: Sources, query: Paging) -> tuple[list[Saved], str | None]:
    names, cursor = query.of_names(sources.stamps())
    return [_saved(sources, name) for name in names], cursor


@route("POST /actions", status=201)
async def create_action(me: Session, body: AnyAction) -> Saved:
    """Register an action."""
    return _saved(me.actions, await me.actions.save(body))


@route("GET /actions", "read")
async def list_actions(me: Session, query: Paging) -> Actions:
    """List actions."""
    page, cursor = _page(me.actions, query)
    return Actions(actions=page, next_cursor=cursor)


@route("GET /actions/{id}", "read")
async def get_action(me: Session, id: str) -> Saved:
    """Read an action."""
    return _saved(me.actions, id)


@route("PUT /actions/{id}")
async def replace_action(me: Session, id: str, body: AnyAction) -> Saved:
    """Replace an action."""
    await me.actions.save(_as_written(body), id)
    return _saved(me.actions, id)


@route("DELETE /actions/{id}")
async def delete_action(me: Session, id: str) -> Deleted:
    """Delete an action that no definition uses."""
    await me.actions.delete(id)
    return Deleted(id=id)


@route("POST /workflows", status=201)
async def create_workflow(me: Session, body: AnyDefinition) -> Saved:
    """Register a definition of any kind."""
    name = await me.definitions.save(body)
    return _saved(me.definitions, name)


@route("GET /workflows", "read")
async def list_workflows(me: Session, query: Paging) -> Workflows:
    """List definitions."""
    page, cursor = _page(me.definitions, query)
    return Workflows(workflows=page, next_cursor=cursor)


@route("GET /workflows/{id}", "read")
async def get_workflow(me: Session, id: str) -> Saved:
    """Read a definition."""
    return _saved(me.definitions, id)


@route("PUT /workflows/{id}")
async def replace_workflow(me: Session, id: str, body: AnyDefinition) -> Saved:
    """Replace a definition. Runs under way keep the version that they began with."""
    await me.definitions.save(_as_written(body), id)
    return _saved(me.definitions, id)


@route("DELETE /workflows/{id}")
async def delete_workflow(me: Session, id: str) -> Deleted:
    """Delete a definition that no other uses."""
    await me.definitions.delete(id)
    return Deleted(id=id)


def _as_written(body: Json) -> Json:
    """So that what GET gave can be changed and PUT back."""
    if not isinstance(body, dict):
        return body
    return {key: value for key, value in body.items() if key not in Saved.model_fields}

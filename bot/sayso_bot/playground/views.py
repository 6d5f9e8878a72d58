"""Each person's stack of modals and Home tab, and the triggers that open a modal."""

import secrets
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Literal

from .archive import Archive, Shelf
from .blockkit import accept_view
from .changes import Changes
from .markup import Reader
from .protocol import SlackError
from .surfaces import View
from .workspace import Workspace

DEEPEST_STACK = 3


@dataclass
class Trigger:
    user: str
    expires: float
    used: bool = False


class Views:
    def __init__(self, workspace: Workspace, archive: Archive, changes: Changes) -> None:
        self._workspace = workspace
        self._shelf = Shelf(archive, View)
        self._changes = changes
        self._triggers: dict[str, Trigger] = {}
        self._stacks: defaultdict[str, list[View]] = defaultdict(list)
        self._homes = {view.user: view for view in self._shelf.restore()}

    def stack(self, user: str) -> list[View]:
        return list(self._stacks[user])

    def modal(self, user: str) -> View | None:
        return next(reversed(self._stacks[user]), None)

    def home(self, user: str) -> View | None:
        return self._homes.get(user)

    def all(self) -> list[View]:
        return [*self._homes.values(), *(v for stack in self._stacks.values() for v in stack)]

    def new_trigger(self, user: str, seconds: float) -> str:
        id = secrets.token_hex(12)
        self._triggers[id] = Trigger(user, time.monotonic() + seconds)
        return id

    def spend_trigger(self, id: str) -> str:
        """Use up a trigger, and return whose it was."""
        trigger = self._triggers.get(id)
        if trigger is None:
            raise SlackError("invalid_trigger_id")
        if trigger.used:
            raise SlackError("exchanged_trigger_id")
        if time.monotonic() >= trigger.expires:
            raise SlackError("expired_trigger_id")
        trigger.used = True
        return trigger.user

    def open(self, user: str, definition: Any) -> View:
        view = self._build(user, definition, "modal")
        self._restack(user, [view])
        return view

    def push(self, user: str, definition: Any) -> View:
        stack = self._stacks[user]
        if not stack:
            raise SlackError("not_found")
        if len(stack) >= DEEPEST_STACK:
            raise SlackError("push_limit_reached")
        view = replace(self._build(user, definition, "modal"), previous_id=stack[-1].id)
        self._restack(user, [*stack, view])
        return view

    def update(self, old: View, definition: Any) -> View:
        if old.definition["type"] == "home":
            return self.publish(old.user, definition)
        return self._swap(self._build(old.user, definition, "modal", old))

    def publish(self, user: str, definition: Any) -> View:
        view = self._build(user, definition, "home", self.home(user))
        self._shelf.put(user, view)
        self._homes[user] = view
        self._changes.announce()
        return view

    def show_errors(self, view: View, errors: dict[str, str]) -> None:
        for current in self._stacks[view.user]:
            if current.id == view.id:
                self._swap(replace(current, errors=errors))

    def close(self, view: View) -> None:
        self._restack(view.user, [v for v in self._stacks[view.user] if v.id != view.id])

    def clear(self, user: str) -> None:
        self._restack(user, [])

    def _swap(self, view: View) -> View:
        self._restack(view.user, [view if v.id == view.id else v for v in self._stacks[view.user]])
        return view

    def _restack(self, user: str, stack: list[View]) -> None:
        self._stacks[user] = stack
        self._changes.announce()

    def _build(
        self, user: str, definition: Any, type: Literal["modal", "home"], old: View | None = None
    ) -> View:
        accepted = accept_view(definition, type)
        id = old.id if old else f"V{secrets.token_hex(5).upper()}"
        taken = (view.definition.get("external_id") for view in self.all() if view.id != id)
        if accepted.get("external_id") and accepted["external_id"] in taken:
            raise SlackError("duplicate_external_id")
        return View(
            id=id,
            user=user,
            hash=secrets.token_hex(8),
            definition=accepted,
            previous_id=old.previous_id if old else None,
            blocks=accepted["blocks"],
            content=Reader(self._workspace).blocks(accepted["blocks"]),
        )

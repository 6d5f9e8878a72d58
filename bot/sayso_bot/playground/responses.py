"""The `response_url` that comes with a command or a click."""

import secrets
from dataclasses import dataclass

from .history import Draft
from .protocol import Json, SlackError, flag, string
from .state import State

USES = 5
LIFETIME = 30 * 60


@dataclass
class Grant:
    user: str
    channel: str
    clicked_ts: str | None
    expires: float
    uses: int = 0


class Responses:
    def __init__(self, state: State) -> None:
        self._state = state
        self._grants: dict[str, Grant] = {}

    def new_url(self, user: str, channel: str, clicked_ts: str | None = None) -> str:
        token = secrets.token_hex(12)
        self._grants[token] = Grant(user, channel, clicked_ts, self._state.now() + LIFETIME)
        return f"{self._state.origin}/slack/respond/{token}"

    def use(self, token: str, body: Json) -> Json:
        grant = self._grants.get(token)
        if grant is None or self._state.now() > grant.expires:
            raise SlackError("expired_url")
        if grant.uses >= USES:
            raise SlackError("used_url")
        grant.uses += 1
        history = self._state.history
        clicked = history.find(grant.channel, grant.clicked_ts or "")
        if clicked and flag(body, "delete_original"):
            history.delete(clicked)
        elif clicked and flag(body, "replace_original", True):
            # The trap of a click: unless told otherwise, a reply overwrites what was clicked.
            history.edit(clicked, Draft.of(body))
        else:
            self.reply(grant.user, grant.channel, body)
        return {}

    def reply(self, user: str, channel: str, body: Json) -> None:
        """Show a reply: privately unless it asks otherwise, even where the bot is no member."""
        self._state.history.post(
            channel,
            Draft.of(body),
            thread_ts=string(body, "thread_ts", "") or None,
            only_for=None if body.get("response_type") == "in_channel" else user,
        )

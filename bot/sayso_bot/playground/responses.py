"""The `response_url` that comes with a command or a click."""

import secrets
from dataclasses import dataclass

from .history import Draft
from .protocol import Json, SlackError, flag, string
from .state import State

USES = 5
LIFETIME = 30 * 60


@dataclass
class ResponseUrl:
    user: str
    channel: str
    clicked_ts: str | None
    expires: float
    uses: int = 0


class Responses:
    def __init__(self, state: State) -> None:
        self._state = state
        self._urls: dict[str, ResponseUrl] = {}

    def new_url(self, user: str, channel: str, clicked_ts: str | None = None) -> str:
        token = secrets.token_hex(12)
        self._urls[token] = ResponseUrl(user, channel, clicked_ts, self._state.now() + LIFETIME)
        return f"{self._state.origin}/slack/respond/{token}"

    def use(self, token: str, body: Json) -> Json:
        url = self._urls.get(token)
        if url is None or self._state.now() > url.expires:
            raise SlackError("expired_url")
        if url.uses >= USES:
            raise SlackError("used_url")
        url.uses += 1
        history = self._state.history
        clicked = history.find(url.channel, url.clicked_ts or "")
        if clicked and flag(body, "delete_original"):
            history.delete(clicked)
        elif clicked and flag(body, "replace_original", True):
            # The trap of a click: unless told otherwise, a reply overwrites what was clicked.
            history.edit(clicked, Draft.of(body))
        else:
            self.reply(url.user, url.channel, body)
        return {}

    def reply(self, user: str, channel: str, body: Json) -> None:
        """Show a reply: privately unless it asks otherwise, even where the bot is no member."""
        self._state.history.post(
            channel,
            Draft.of(body),
            thread_ts=string(body, "thread_ts", "") or None,
            only_for=None if body.get("response_type") == "in_channel" else user,
        )

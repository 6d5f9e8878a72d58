"""All that one person can see, as the page draws it."""

from dataclasses import asdict

from .markup import activate
from .protocol import Json
from .state import State
from .surfaces import Message, View
from .workspace import BOT_USER, COMMAND, SHORTCUT, TEAM, Workspace

MESSAGES_SHOWN = 500
"""In each channel, counting back from the newest."""


def scene(state: State, user: str, bot_connected: bool) -> Json:
    workspace, about = state.workspace, state.about
    if user not in workspace.users or user == BOT_USER:
        user = next(iter(workspace.users))
    channels = workspace.channels_of(user)
    visible = [message for message in state.history.all() if message.only_for in (None, user)]
    home = state.views.home(user)
    return {
        "me": user,
        "bot": {
            "id": BOT_USER,
            "command": COMMAND,
            "shortcut": SHORTCUT,
            "connected": bot_connected,
        },
        "origin": state.origin,
        "now": state.now(),
        "about": {
            "model": about.model,
            "tips": [asdict(tip) for tip in about.tips],
            "companion": about.companion and asdict(about.companion),
            "has_clock": about.clock is not None,
        },
        "users": {
            id: asdict(person) | {"is_external": person.team_id != TEAM}
            for id, person in workspace.users.items()
        },
        "groups": {id: asdict(group) for id, group in workspace.groups.items()},
        "channels": [
            asdict(c) | {"messages": [_message(m, workspace) for m in _recent(visible, c.id)]}
            for c in channels
        ],
        "modals": [_view(view, workspace) for view in state.views.stack(user)],
        "home": _view(home, workspace) if home else None,
    }


def _recent(messages: list[Message], channel: str) -> list[Message]:
    """The newest messages of a channel, and any older ones that they reply to."""
    here = [message for message in messages if message.channel == channel]
    older, newest = here[:-MESSAGES_SHOWN], here[-MESSAGES_SHOWN:]
    threads = {message.thread_ts for message in newest}
    return [message for message in older if message.ts in threads] + newest


def _message(message: Message, workspace: Workspace) -> Json:
    return {
        "ts": message.ts,
        "thread_ts": message.thread_ts,
        "broadcast": message.broadcast,
        "user": message.user,
        "text": message.live_text,
        "mrkdwn": message.mrkdwn,
        "blocks": activate(message.blocks, workspace),
        "files": message.files,
        "edits": message.edits,
        "ephemeral": bool(message.only_for),
        "pings": sorted(message.pings),
    }


def _view(view: View, workspace: Workspace) -> Json:
    drawn: Json = activate(view.definition, workspace)
    return drawn | {"id": view.id, "hash": view.hash, "errors": view.errors}

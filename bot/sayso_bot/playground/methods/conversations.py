"""conversations.*"""

from typing import Any

from ..protocol import Json, SlackError, flag, string
from ..state import State
from ..workspace import BOT_USER, Channel

READ_SCOPES = {
    "public_channel": "channels:read",
    "private_channel": "groups:read",
    "im": "im:read",
    "mpim": "mpim:read",
}
LARGEST_PAGE = 999


def info(state: State, args: Json) -> Json:
    return {"channel": _described(state, _readable(state, args))}


def members(state: State, args: Json) -> Json:
    return _page("members", _readable(state, args).members, args)


def list_all(state: State, args: Json) -> Json:
    return _page("channels", [_described(state, each) for each in _listed(state, args)], args)


def list_joined(state: State, args: Json) -> Json:
    user = string(args, "user", BOT_USER)
    joined = [_described(state, each) for each in _listed(state, args) if user in each.members]
    for each in joined:
        each.pop("is_member", None)  # Slack leaves it out here.
    return _page("channels", joined, args)


def _listed(state: State, args: Json) -> list[Channel]:
    types = string(args, "types", "public_channel").split(",")
    for type in types:
        if type not in READ_SCOPES:
            raise SlackError("invalid_types")
        state.require_scope(READ_SCOPES[type])
    workspace, team = state.workspace, state.team(args)
    dms = [workspace.dm(user.id) for user in workspace.users.values() if not user.is_bot]
    found = [c for c in [*workspace.channels.values(), *dms] if _type(c) in types and _visible(c)]
    if flag(args, "exclude_archived"):
        found = [channel for channel in found if not channel.is_archived]
    return [channel for channel in found if channel.team_id == team]


def open_dm(state: State, args: Json) -> Json:
    state.require_scope("im:write")
    return {"channel": _described(state, dm_with(state, string(args, "users")))}


def dm_with(state: State, user: str) -> Channel:
    if user not in state.workspace.users:
        raise SlackError("user_not_found")
    if state.workspace.users[user].deleted:
        raise SlackError("user_disabled")
    return state.workspace.dm(user)


def visible_channel(state: State, id: str) -> Channel:
    channel = state.workspace.channel(id)
    if channel is None or not _visible(channel):
        raise SlackError("channel_not_found")
    return channel


def _visible(channel: Channel) -> bool:
    return BOT_USER in channel.members or not channel.is_private


def _readable(state: State, args: Json) -> Channel:
    if channel := state.workspace.channel(id := string(args, "channel")):
        state.require_scope(READ_SCOPES[_type(channel)])
    return visible_channel(state, id)


def _type(channel: Channel) -> str:
    if channel.is_im:
        return "im"
    if channel.is_mpim:
        return "mpim"
    return "private_channel" if channel.is_private else "public_channel"


def _described(state: State, channel: Channel) -> Json:
    if channel.is_im:
        return {"id": channel.id, "is_im": True, "user": channel.members[0]}
    shared = state.workspace.is_shared(channel)
    return {
        "id": channel.id,
        "name": channel.name,
        "topic": {"value": channel.topic},
        "is_channel": True,
        "is_im": False,
        "is_private": channel.is_private,
        "is_archived": channel.is_archived,
        "is_member": BOT_USER in channel.members,
        "is_shared": shared,
        "is_ext_shared": shared,
    }


def _page(name: str, items: list[Any], args: Json) -> Json:
    start = string(args, "cursor", "").removeprefix("from:") or "0"
    limit = str(args.get("limit") or 100)
    if not start.isdecimal():
        raise SlackError("invalid_cursor")
    if not limit.isdecimal() or not 0 < int(limit) <= LARGEST_PAGE:
        raise SlackError("invalid_limit")
    end = int(start) + int(limit)
    cursor = f"from:{end}" if end < len(items) else ""
    return {name: items[int(start) : end], "response_metadata": {"next_cursor": cursor}}

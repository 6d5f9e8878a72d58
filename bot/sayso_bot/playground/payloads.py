"""The payloads that Slack sends to an app."""

import re
import secrets
import uuid

from .forms import entered
from .markup import escape
from .protocol import Json
from .surfaces import Message, labels
from .workspace import APP, BOT_USER, COMMAND, DOMAIN, SHORTCUT_ID, TEAM, Channel, User


def command(user: User, channel: Channel, text: str) -> Json:
    return {
        "command": COMMAND,
        "text": text,
        "user_id": user.id,
        "user_name": user.name,
        "channel_id": channel.id,
        "channel_name": channel.name,
        "team_id": TEAM,
        "team_domain": DOMAIN,
        "api_app_id": APP,
        "is_enterprise_install": "false",
    }


def interaction(type: str, user: User) -> Json:
    """`team` is where the app is installed. Only `user.team_id` gives an outsider away."""
    return {
        "type": type,
        "user": {"id": user.id, "username": user.name, "name": user.name, "team_id": user.team_id},
        "team": {"id": TEAM, "domain": DOMAIN},
        "api_app_id": APP,
        "enterprise": None,
        "is_enterprise_install": False,
    }


def action(block: Json, element: Json, entry: object, ts: str) -> Json:
    ids = {"block_id": block["block_id"], "action_id": element["action_id"], "action_ts": ts}
    if element["type"] == "overflow":
        chosen = element["options"][labels(element).index(str(entry))]
        return ids | {"type": "overflow", "selected_option": chosen}
    if element["type"] != "button":
        return ids | entered(element, entry)
    kept = {key: element[key] for key in ("type", "value", "style", "url") if key in element}
    return ids | kept | {"text": {**element["text"], "text": escape(element["text"]["text"])}}


def in_message(message: Message, channel: Channel) -> Json:
    container = {
        "type": "message",
        "message_ts": message.ts,
        "channel_id": channel.id,
        "is_ephemeral": bool(message.only_for),
    }
    if message.thread_ts:
        container["thread_ts"] = message.thread_ts
    place: Json = {"container": container, "channel": {"id": channel.id, "name": channel.name}}
    return place if message.only_for else place | {"message": message.payload()}


def shortcut(user: User, message: Message, channel: Channel, ts: str) -> Json:
    return interaction("message_action", user) | {
        "callback_id": SHORTCUT_ID,
        "action_ts": ts,
        "channel": {"id": channel.id, "name": channel.name},
        "message_ts": message.ts,
        "message": _as_sent(message),
    }


def heard(message: Message, author: User, channel: Channel, scopes: frozenset[str]) -> Json | None:
    """The event of a message, if the app gets one. A mention in its own DM is only a message."""
    body = _as_sent(message) | {"team": author.team_id, "client_msg_id": str(uuid.uuid4())}
    if author.is_bot:
        body["bot_id"] = f"B{author.id[1:]}"
    if message.edits:
        body["edited"] = {"user": author.id, "ts": message.ts}
    if message.files:
        body["files"] = [{k: v for k, v in each.items() if k != "text"} for each in message.files]
    if not channel.is_im:
        hears = BOT_USER in channel.members and "app_mentions:read" in scopes
        mentioned = f"<@{BOT_USER}>" in body["text"]
        return (
            body | {"type": "app_mention", "channel": channel.id} if hears and mentioned else None
        )
    if "im:history" not in scopes:
        return None
    if message.edits:
        body = {"type": "message", "subtype": "message_changed", "ts": message.ts, "message": body}
    elif message.files:
        body["subtype"] = "file_share"
    return body | {"channel": channel.id, "channel_type": "im"}


def _as_sent(message: Message) -> Json:
    """Unlike a command, a message names people by their ids alone."""
    return message.payload() | {"text": re.sub(r"<(@\w+)\|[^<>]*>", r"<\1>", message.text)}


def event(body: Json, ts: str) -> Json:
    return {
        "type": "event_callback",
        "event_id": f"Ev{secrets.token_hex(6).upper()}",
        "event_time": int(float(ts)),
        "team_id": TEAM,
        "api_app_id": APP,
        "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}],
        "is_ext_shared_channel": False,
        "event": {**body, "event_ts": ts},
    }

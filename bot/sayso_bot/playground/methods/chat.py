"""chat.*"""

from ..history import Draft
from ..protocol import Json, SlackError, flag, length, string
from ..state import State
from ..surfaces import Message
from ..workspace import BOT_USER, Channel
from .conversations import dm_with, visible_channel

LONGEST_UPDATE = 4000


def post(state: State, args: Json) -> Json:
    channel = _destination(state, args)
    parent = state.history.find(channel.id, string(args, "thread_ts", ""))
    if parent and (parent.thread_ts or parent.only_for):
        raise SlackError("cannot_reply_to_message")
    message = state.history.post(
        channel.id,
        Draft.of(args),
        thread_ts=parent.ts if parent else None,
        broadcast=flag(args, "reply_broadcast"),
    )
    return {"channel": channel.id, "ts": message.ts, "message": message.payload()}


def post_ephemeral(state: State, args: Json) -> Json:
    channel = _destination(state, args)
    user, thread_ts = string(args, "user"), string(args, "thread_ts", "") or None
    if user not in channel.members:
        raise SlackError("user_not_in_channel")
    draft = Draft.of(args)
    if thread_ts and not any(m.thread_ts == thread_ts for m in state.history.all()):
        # Slack accepts this, but shows it to nobody: there is no thread to show it in.
        return {"message_ts": state.history.next_ts()}
    message = state.history.post(channel.id, draft, thread_ts=thread_ts, only_for=user)
    return {"message_ts": message.ts}


def update(state: State, args: Json) -> Json:
    state.require_scope("chat:write")
    message = _message(state, args, "ts")
    if message.user != BOT_USER:
        raise SlackError("cant_update_message")
    if visible_channel(state, message.channel).is_archived:
        raise SlackError("is_inactive")
    draft = Draft.of({**args, "mrkdwn": True})
    if length(draft.text) > LONGEST_UPDATE:
        raise SlackError("msg_too_long")
    if draft.blocks and _has_rich_text(message.blocks) and not _has_rich_text(draft.blocks):
        raise SlackError("block_mismatch")
    edited = state.history.edit(message, draft)
    return {
        "channel": edited.channel,
        "ts": edited.ts,
        "text": edited.text,
        "message": edited.payload(),
    }


def delete(state: State, args: Json) -> Json:
    state.require_scope("chat:write")
    message = _message(state, args, "ts")
    if message.user != BOT_USER:
        raise SlackError("cant_delete_message")
    state.history.delete(message)
    return {"channel": message.channel, "ts": message.ts}


def permalink(state: State, args: Json) -> Json:
    message = _message(state, args, "message_ts")
    link = f"{state.origin}/archives/{message.channel}/p{message.ts.replace('.', '')}"
    if message.thread_ts:
        link += f"?thread_ts={message.thread_ts}&cid={message.channel}"
    return {"channel": message.channel, "permalink": link}


def _destination(state: State, args: Json) -> Channel:
    """Posting, unlike editing, also takes a user's id or a channel's name."""
    state.require_scope("chat:write")
    address = string(args, "channel")
    if address in state.workspace.users:
        return dm_with(state, address)
    named = state.workspace.channel_named(address.removeprefix("#"))
    channel = visible_channel(state, named.id if named else address)
    if channel.is_archived:
        raise SlackError("is_archived")
    if BOT_USER not in channel.members and "chat:write.public" not in state.scopes:
        raise SlackError("not_in_channel")
    return channel


def _message(state: State, args: Json, ts_argument: str) -> Message:
    channel = visible_channel(state, string(args, "channel"))
    message = state.history.find(channel.id, string(args, ts_argument))
    if message is None or message.only_for:
        raise SlackError("message_not_found")
    return message


def _has_rich_text(blocks: list[Json]) -> bool:
    return any(block["type"] == "rich_text" for block in blocks)

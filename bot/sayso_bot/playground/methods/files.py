"""files.*: ask for a URL, post the bytes there, and complete the upload."""

import json

from ..history import Draft
from ..protocol import Json, SlackError, new_file_id, string
from ..state import State, Upload
from ..workspace import BOT_USER
from .conversations import visible_channel


def upload_url(state: State, args: Json) -> Json:
    state.require_scope("files:write")
    name, length = string(args, "filename"), str(args.get("length", ""))
    if not name or not length.isdecimal():
        raise SlackError("invalid_arguments", "filename and length are required")
    if int(length) == 0:
        raise SlackError("missing_argument", "length must not be 0")
    id = new_file_id()
    state.uploads[id] = Upload(name, int(length))
    return {"file_id": id, "upload_url": f"{state.origin}/slack/upload/{id}"}


def receive(state: State, id: str, content: bytes) -> bool:
    """Whether these are the bytes that were announced."""
    upload = state.uploads.get(id)
    if upload is None or upload.content is not None or len(content) != upload.length:
        return False
    upload.content = content
    return True


def complete(state: State, args: Json) -> Json:
    state.require_scope("files:write")
    files = [_received(state, each) for each in _listed(args)]
    if channel_id := string(args, "channel_id", ""):
        # Unlike posting, sharing takes neither a user's id nor a channel's name.
        channel = visible_channel(state, channel_id)
        if BOT_USER not in channel.members:
            raise SlackError("not_in_channel")
        thread_ts = string(args, "thread_ts", "") or None
        parent = state.history.find(channel.id, thread_ts or "")
        if thread_ts and (parent is None or parent.thread_ts or parent.only_for):
            raise SlackError("invalid_arguments", "thread_ts must be that of a parent message")
        comment = Draft(string(args, "initial_comment", ""))
        state.history.post(channel.id, comment, thread_ts=thread_ts, files=files)
    for each in files:
        state.uploads.pop(each["id"], None)
    return {"files": [{"id": each["id"], "title": each["title"]} for each in files]}


def _listed(args: Json) -> list[Json]:
    listed = args.get("files")
    try:
        listed = json.loads(listed) if isinstance(listed, str) else listed
    except ValueError:
        listed = None
    if not (isinstance(listed, list) and listed and all(isinstance(e, dict) for e in listed)):
        raise SlackError("invalid_arguments", "files must be a list of objects")
    return listed


def _received(state: State, listed: Json) -> Json:
    upload = state.uploads.get(id := string(listed, "id"))
    if upload is None or upload.content is None:
        raise SlackError("file_not_found")
    title, text = string(listed, "title", upload.name), upload.content.decode(errors="replace")
    return {"id": id, "name": upload.name, "title": title, "text": text}

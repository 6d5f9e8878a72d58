"""The Web API methods, by name. Each takes its arguments, and answers or raises `SlackError`."""

from collections.abc import Callable

from ..protocol import Json
from ..state import State
from . import chat, conversations, files, users, views

METHODS: dict[str, Callable[[State, Json], Json]] = {
    "auth.teams.list": users.teams,
    "auth.test": users.identify,
    "chat.delete": chat.delete,
    "chat.getPermalink": chat.permalink,
    "chat.postEphemeral": chat.post_ephemeral,
    "chat.postMessage": chat.post,
    "chat.update": chat.update,
    "conversations.info": conversations.info,
    "conversations.list": conversations.list_all,
    "conversations.members": conversations.members,
    "conversations.open": conversations.open_dm,
    "files.completeUploadExternal": files.complete,
    "files.getUploadURLExternal": files.upload_url,
    "usergroups.list": users.groups,
    "usergroups.users.list": users.group_members,
    "users.conversations": conversations.list_joined,
    "users.info": users.info,
    "users.lookupByEmail": users.by_email,
    "views.open": views.open_modal,
    "views.publish": views.publish,
    "views.push": views.push,
    "views.update": views.update,
}

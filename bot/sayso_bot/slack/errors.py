"""What each error of Slack's Web API means for sayso, and what a person can do about it."""

from dataclasses import dataclass
from enum import Enum, auto

import aiohttp
from slack_sdk.errors import SlackApiError

FAILURES = (SlackApiError, aiohttp.ClientError, TimeoutError)
"""What a call of the Web API can raise."""
BOT_TOKEN_HOME = "Copy the Bot User OAuth Token (xoxb-…) from the app's page, OAuth & Permissions."
ROTATION = (
    "A rotating token lasts 12 hours, and sayso cannot renew it. Use an app without rotation."
)


class Kind(Enum):
    PASSING = auto()
    """The same call may work later. Every other kind lasts until someone changes something."""
    LOCKED_OUT = auto()
    """No call works. Messages wait, so that none is lost while an operator mends it."""
    ABSENT = auto()
    """There is no such person or channel, as far as the bot can see."""
    FROZEN = auto()
    """This message will never take an edit."""
    NO_THREAD = auto()
    """The thread takes no reply, though its channel may."""
    REFUSED = auto()
    """Only this call is refused. So is any error that the table lacks, such as `invalid_blocks`."""


_INVITE = "Type /invite @sayso there."
_ADMIN = "Ask an admin of the workspace to allow it."
_TABLE: list[tuple[Kind, str, str]] = [
    # Any method
    (Kind.PASSING, "ratelimited rate_limited request_timeout service_unavailable", ""),
    (Kind.PASSING, "internal_error fatal_error team_added_to_org org_login_required", ""),
    (Kind.LOCKED_OUT, "invalid_auth not_authed not_allowed_token_type", BOT_TOKEN_HOME),
    (Kind.LOCKED_OUT, "token_revoked account_inactive", f"Reinstall the app. {BOT_TOKEN_HOME}"),
    (Kind.LOCKED_OUT, "token_expired", ROTATION),
    (Kind.LOCKED_OUT, "accesslimited", "Add this machine to the addresses that Slack allows."),
    (Kind.LOCKED_OUT, "two_factor_setup_required", _ADMIN),
    (Kind.REFUSED, "missing_scope", "`sayso doctor` names the scopes that the app lacks."),
    (Kind.REFUSED, "team_access_not_granted", "Ask an admin to add the app to that workspace."),
    (Kind.REFUSED, "access_denied no_permission ekm_access_denied", _ADMIN),
    (Kind.REFUSED, "enterprise_is_restricted", _ADMIN),
    # chat.postMessage and chat.update
    (Kind.PASSING, "message_limit_exceeded update_failed edit_conflict", ""),
    (Kind.PASSING, "external_channel_migrating streaming_state_conflict", ""),
    (Kind.FROZEN, "message_not_found edit_window_closed cant_update_message block_mismatch", ""),
    (Kind.NO_THREAD, "cannot_reply_to_message restricted_action_thread_locked", ""),
    (Kind.NO_THREAD, "restricted_action_non_threadable_channel", ""),
    (Kind.REFUSED, "not_in_channel", _INVITE),
    (Kind.REFUSED, "is_archived is_inactive", "Unarchive it."),
    (Kind.REFUSED, "restricted_action restricted_action_read_only_channel", _ADMIN),
    (Kind.REFUSED, "restricted_action_thread_only_channel", _ADMIN),
    (
        Kind.REFUSED,
        "messages_tab_disabled",
        "Turn on the Messages tab on the app's page, App Home.",
    ),
    # conversations.info, conversations.members and users.conversations
    (Kind.ABSENT, "channel_not_found", f"Check the name. {_INVITE}"),
    (Kind.PASSING, "fetch_members_failed invalid_cursor", ""),
    # users.info and users.lookupByEmail
    (Kind.ABSENT, "user_not_found user_not_visible users_not_found", ""),
    # usergroups.list
    (
        Kind.REFUSED,
        "plan_upgrade_required paid_teams_only",
        "User groups need a paid Slack plan. Name people by e-mail address or member id instead.",
    ),
    # views.open, views.update and views.publish. A new click brings a new trigger.
    (Kind.PASSING, "expired_trigger_id exchanged_trigger_id invalid_trigger_id hash_conflict", ""),
    (Kind.REFUSED, "not_enabled", "Turn on the Home tab on the app's page, App Home."),
    # files.getUploadURLExternal and files.completeUploadExternal
    (Kind.REFUSED, "file_uploads_disabled file_uploads_except_images_disabled", _ADMIN),
    (Kind.REFUSED, "file_upload_size_restricted posting_to_channel_denied", _ADMIN),
]


@dataclass(frozen=True)
class Failure:
    code: str
    """Slack's own word for it, or the nearest thing to one."""
    kind: Kind
    fix: str = ""
    retry_after: float | None = None
    """How long Slack says to wait, if this is a 429."""

    def __str__(self) -> str:
        return f"({self.code}). {self.fix}".strip()


KNOWN = {code: Failure(code, kind, fix) for kind, codes, fix in _TABLE for code in codes.split()}


def named(code: str) -> Failure:
    return KNOWN.get(code) or Failure(code, Kind.REFUSED)


def failure_of(error: Exception) -> Failure:
    if not isinstance(error, SlackApiError):
        return Failure(type(error).__name__, Kind.PASSING)
    status = getattr(error.response, "status_code", "reply unreadable")
    if status == 429:
        headers = {name.lower(): value for name, value in error.response.headers.items()}
        return Failure(
            "ratelimited", Kind.PASSING, retry_after=float(headers.get("retry-after", 1))
        )
    data = getattr(error.response, "data", None)
    if not isinstance(data, dict) or not data.get("error"):
        return Failure(f"HTTP {status}", Kind.PASSING)
    # The app asks for no scope that reads group messages, so to the bot they do not exist.
    if data["error"] == "missing_scope" and "mpim:read" in data.get("needed", ""):
        return named("channel_not_found")
    return named(str(data["error"]))

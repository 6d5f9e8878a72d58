"""auth.test, users.* and usergroups.*"""

from ..protocol import Json, SlackError, flag, string
from ..state import State
from ..workspace import BOT, BOT_USER, ORGANISATION, TEAM, User


def identify(state: State, args: Json) -> Json:
    org_wide = state.workspace.org_teams is not None
    return {
        "url": f"{state.origin}/",
        "team": "Playground",
        "team_id": ORGANISATION if org_wide else TEAM,
        "user": state.workspace.users[BOT_USER].name,
        "user_id": BOT_USER,
        "bot_id": BOT,
        "is_enterprise_install": org_wide,
    } | ({"enterprise_id": ORGANISATION} if org_wide else {})


def teams(state: State, args: Json) -> Json:
    reached = state.workspace.org_teams
    return {"teams": [{"id": id} for id in ([TEAM] if reached is None else reached)]}


def info(state: State, args: Json) -> Json:
    state.require_scope("users:read")
    user = state.workspace.users.get(string(args, "user"))
    if user is None:
        raise SlackError("user_not_found")
    return {"user": _described(state, user)}


def by_email(state: State, args: Json) -> Json:
    state.require_scope("users:read.email")
    email = string(args, "email").lower()
    for user in state.workspace.users.values():
        if user.email.lower() == email and not user.deleted:
            return {"user": _described(state, user)}
    raise SlackError("users_not_found")


def groups(state: State, args: Json) -> Json:
    state.require_scope("usergroups:read")
    team = state.team(args)
    return {
        "usergroups": [
            {"id": group.id, "team_id": team, "handle": group.handle, "name": group.handle.title()}
            | ({"users": list(group.members)} if flag(args, "include_users") else {})
            for group in state.workspace.groups.values()
            if group.team_id == team
        ]
    }


def group_members(state: State, args: Json) -> Json:
    state.require_scope("usergroups:read")
    group = state.workspace.groups.get(string(args, "usergroup"))
    if group is None:
        raise SlackError("no_such_subteam")
    return {"users": list(group.members)}


def _described(state: State, user: User) -> Json:
    profile = {"real_name": user.real_name, "display_name": user.real_name}
    if "users:read.email" in state.scopes and not user.is_bot:
        profile["email"] = user.email
    in_org = user.team_id in (state.workspace.org_teams or ())
    return ({"enterprise_user": {"enterprise_id": ORGANISATION}} if in_org else {}) | {
        "id": user.id,
        "team_id": user.team_id,
        "name": user.name,
        "real_name": user.real_name,
        "profile": profile,
        "deleted": user.deleted,
        "is_bot": user.is_bot,
        "is_restricted": user.is_restricted or user.is_ultra_restricted,
        "is_ultra_restricted": user.is_ultra_restricted,
    }

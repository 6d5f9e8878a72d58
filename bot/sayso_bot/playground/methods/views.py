"""views.*"""

from ..blockkit import has_file_input
from ..protocol import Json, SlackError, string
from ..state import State
from ..surfaces import View


def open_modal(state: State, args: Json) -> Json:
    user = state.views.spend_trigger(string(args, "trigger_id"))
    return {"view": state.views.open(user, _view(state, args)).payload()}


def push(state: State, args: Json) -> Json:
    user = state.views.spend_trigger(string(args, "trigger_id"))
    return {"view": state.views.push(user, _view(state, args)).payload()}


def update(state: State, args: Json) -> Json:
    key = "external_id" if args.get("external_id") else "id"
    wanted = string(args, "view_id" if key == "id" else key)
    old = next((view for view in state.views.all() if view.payload()[key] == wanted), None)
    if old is None:
        raise SlackError("not_found")
    _check_hash(old, args)
    return {"view": state.views.update(old, _view(state, args)).payload()}


def publish(state: State, args: Json) -> Json:
    user = string(args, "user_id")
    if user not in state.workspace.users:
        raise SlackError("invalid_arguments", f"no such user: {user}")
    _check_hash(state.views.home(user), args)
    return {"view": state.views.publish(user, _view(state, args)).payload()}


def _check_hash(old: View | None, args: Json) -> None:
    if old and args.get("hash") not in (None, old.hash):
        raise SlackError("hash_conflict")


def _view(state: State, args: Json) -> object:
    if has_file_input(args.get("view")):
        state.require_scope("files:read")
    return args.get("view")

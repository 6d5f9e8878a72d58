"""What each coding agent sends to a hook, what it takes back, and how it is set up."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

JsonObject: TypeAlias = dict[str, Any]


class HookFailed(Exception):
    """Nothing was decided, so the call is denied."""


class Verdict(NamedTuple):
    allowed: bool
    reason: str = ""
    approved: bool = False
    """People said yes. A call that is merely free is left to the host's own rules."""
    edited: JsonObject | None = None
    """All the arguments, if an approver changed any."""


def _pre_tool_use(verdict: Verdict) -> JsonObject | None:
    if verdict.allowed and not verdict.approved:
        return None
    output: JsonObject = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "allow" if verdict.allowed else "deny",
        "permissionDecisionReason": verdict.reason,
    }
    return {"hookSpecificOutput": output | _edit("updatedInput", verdict)}


def _codex_pre_tool_use(verdict: Verdict) -> JsonObject | None:
    """Codex takes `allow` only together with an edit."""
    return None if verdict.allowed and verdict.edited is None else _pre_tool_use(verdict)


def _permission_request(verdict: Verdict) -> JsonObject | None:
    if verdict.allowed and not verdict.approved:
        return None
    denial = {"behavior": "deny", "message": verdict.reason}
    decision = {"behavior": "allow"} | _edit("updatedInput", verdict) if verdict.allowed else denial
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def _cursor(verdict: Verdict) -> JsonObject:
    if verdict.allowed:
        return {"permission": "allow"} | _edit("updated_input", verdict)
    # Without its window, Cursor is said to pass only `user_message` to the model.
    return {"permission": "deny", "user_message": verdict.reason, "agent_message": verdict.reason}


def _gemini(verdict: Verdict) -> JsonObject:
    if not verdict.allowed:
        return {"decision": "deny", "reason": verdict.reason}
    edit = _edit("tool_input", verdict)
    decision: JsonObject = {"decision": "allow"} if verdict.approved else {}
    return decision | ({"hookSpecificOutput": edit} if edit else {})


def _edit(name: str, verdict: Verdict) -> JsonObject:
    return {} if verdict.edited is None else {name: verdict.edited}


def _tool_call(sent: JsonObject) -> tuple[str, JsonObject]:
    tool, arguments = sent.get("tool_name"), sent.get("tool_input")
    if not (tool and isinstance(tool, str) and isinstance(arguments, dict)):
        raise HookFailed("The hook's input needs `tool_name`, and an object as `tool_input`.")
    return _from_server(tool) if sent.get("mcp_context") else tool, arguments


def _cursor_shell_call(sent: JsonObject) -> tuple[str, JsonObject]:
    if not isinstance(sent.get("command"), str):
        raise HookFailed("The hook's input has no `command`.")
    return "Shell", {"command": sent["command"]}


def _cursor_mcp_call(sent: JsonObject) -> tuple[str, JsonObject]:
    written = sent.get("tool_input")
    arguments = read_json(written, "`tool_input`") if isinstance(written, str) else written
    tool, arguments = _tool_call(sent | {"tool_input": arguments})
    return _from_server(tool), arguments


def _from_server(tool: str) -> str:
    """So that an MCP server's `Read` does not get the rule of the host's own."""
    return tool if tool.startswith("mcp_") else f"mcp__{tool}"


def read_json(text: str | bytes, what: str) -> JsonObject:
    try:
        value = json.loads(text)
    except ValueError as error:
        raise HookFailed(f"{what} is not JSON: {error}.") from None
    if not isinstance(value, dict):
        raise HookFailed(f"{what} is not a JSON object.")
    return value


class Event(NamedTuple):
    answer: Callable[[Verdict], JsonObject | None]
    call: Callable[[JsonObject], tuple[str, JsonObject]] = _tool_call
    takes_edits: bool = True
    merges_edits: bool = False
    ignores_status: bool = False


class Host(NamedTuple):
    title: str
    file: str
    events: dict[str, Event]
    """The first is the one that the printed settings use."""
    seconds: int
    """A deadline that passes before the host's own, if its settings give none."""
    settings: Callable[[str, int], JsonObject]
    """From the hook's command, and the seconds that the host must give it."""


def _command_hook(event: str, command: str, **more: object) -> JsonObject:
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command, **more}]}]}}


HOSTS = {
    "claude-code": Host(
        "Claude Code",
        ".claude/settings.json",
        {
            "PreToolUse": Event(_pre_tool_use),
            "PermissionRequest": Event(_permission_request, ignores_status=True),
        },
        570,
        lambda command, limit: _command_hook(
            "PreToolUse", command, timeout=limit, onFailure="block"
        ),
    ),
    "codex": Host(
        "Codex",
        ".codex/hooks.json",
        {
            "PreToolUse": Event(_codex_pre_tool_use),
            "PermissionRequest": Event(_permission_request, takes_edits=False, ignores_status=True),
        },
        570,
        lambda command, limit: _command_hook("PreToolUse", command, timeout=limit),
    ),
    "cursor": Host(
        "Cursor",
        ".cursor/hooks.json",
        {
            "preToolUse": Event(_cursor),
            "beforeShellExecution": Event(_cursor, _cursor_shell_call, takes_edits=False),
            "beforeMCPExecution": Event(_cursor, _cursor_mcp_call, takes_edits=False),
        },
        25,  # Cursor does not document its own.
        lambda command, limit: {
            "version": 1,
            "hooks": {"preToolUse": [{"command": command, "timeout": limit, "failClosed": True}]},
        },
    ),
    "gemini": Host(
        "Gemini CLI",
        ".gemini/settings.json",
        {"BeforeTool": Event(_gemini, merges_edits=True)},
        50,
        lambda command, limit: _command_hook("BeforeTool", command, timeout=limit * 1_000),
    ),
}

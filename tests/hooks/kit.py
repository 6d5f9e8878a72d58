"""What the four hosts are documented to send and to take back. None of them is run."""

import json

COMMAND = {"command": "rm -rf build"}
_CLAUDE = {"session_id": "s", "cwd": "/repo", "tool_name": "Bash", "tool_input": COMMAND}
_CODEX = _CLAUDE | {"turn_id": "t", "model": "m"}
_CURSOR = {"conversation_id": "c", "generation_id": "g", "user_email": None}
SENT = {
    ("claude-code", "PreToolUse"): _CLAUDE | {"tool_use_id": "1", "permission_mode": "default"},
    ("claude-code", "PermissionRequest"): _CLAUDE,
    ("codex", "PreToolUse"): _CODEX | {"tool_use_id": "1"},
    ("codex", "PermissionRequest"): _CODEX,
    ("cursor", "preToolUse"): _CURSOR | {"tool_name": "Shell", "tool_input": COMMAND},
    ("cursor", "beforeShellExecution"): _CURSOR | COMMAND | {"cwd": "/repo"},
    ("cursor", "beforeMCPExecution"): _CURSOR
    | {"tool_name": "Read", "tool_input": json.dumps(COMMAND)},
    ("gemini", "BeforeTool"): _CLAUDE | {"tool_name": "run_shell_command", "timestamp": "now"},
}
CLAUDE, GEMINI = ("claude-code", "PreToolUse"), ("gemini", "BeforeTool")


def sent(case, **more):
    return json.dumps(SENT[case] | {"hook_event_name": case[1]} | more)


def denial(case, out):
    """The reason that reaches the model. Fails unless this is exactly the host's denial."""
    (host, event), output = case, json.loads(out)
    if host == "cursor":
        reason = output["agent_message"]
        wanted = {"permission": "deny", "user_message": reason, "agent_message": reason}
    elif host == "gemini":
        wanted = {"decision": "deny", "reason": (reason := output["reason"])}
    elif event == "PreToolUse":
        reason = output["hookSpecificOutput"]["permissionDecisionReason"]
        inner = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        wanted = {"hookSpecificOutput": {"hookEventName": event} | inner}
    else:
        reason = output["hookSpecificOutput"]["decision"]["message"]
        inner = {"decision": {"behavior": "deny", "message": reason}}
        wanted = {"hookSpecificOutput": {"hookEventName": event} | inner}
    assert output == wanted
    return reason

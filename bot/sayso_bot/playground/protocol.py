"""The basics of Slack's wire format."""

import secrets
from typing import Any

Json = dict[str, Any]


class SlackError(Exception):
    """A refusal, under the name that Slack gives it."""

    def __init__(self, error: str, *details: str, **fields: Any) -> None:
        super().__init__(error, *details)
        self.error = error
        self.body: Json = {"ok": False, "error": error, **fields}
        if details:
            self.body["response_metadata"] = {"messages": [f"[ERROR] {d}" for d in details]}


class RateLimited(SlackError):
    def __init__(self, retry_after: float) -> None:
        super().__init__("ratelimited")
        self.retry_after = retry_after


def new_file_id() -> str:
    return f"F{secrets.token_hex(5).upper()}"


def length(text: str) -> int:
    """Count in UTF-16 units: Slack does not say how it counts, and this is the strict reading."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def string(args: Json, name: str, default: str | None = None) -> str:
    """Read a text argument, which is required unless it has a default."""
    value = args.get(name)
    if value is None:
        value = default
    if value is None:
        raise SlackError("invalid_arguments", f"missing required field: {name}")
    if not isinstance(value, str):
        raise SlackError("invalid_arguments", f"must be a string: {name}")
    return value


def flag(args: Json, name: str, default: bool = False) -> bool:
    """Read a boolean argument, as JSON or a query string spells it."""
    value = args.get(name)
    return default if value is None else value in (True, "1", "true")

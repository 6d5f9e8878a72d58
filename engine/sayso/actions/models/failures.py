"""Sorts the errors of a model's server by what may cure them."""

import re

from sayso.actions.models.base import GARBLED_RETRIES, RequestRefused, TooLong
from sayso.base.errors import ActionFailed, NotDone
from sayso.base.values import Json, as_text, shorten

_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|request too large|(prompt|input) is too long"
    r"|maximum (context|prompt|model) length|exceeds? (the )?(available )?context"
    r"|input token count .{0,20}exceeds|reduce the length of the messages",
    re.IGNORECASE,
)
# llama.cpp answers a history that it cannot parse with a 500, which no retry will cure.
_HOPELESS = re.compile(r"insufficient_quota|billing_hard_limit|Failed to parse tool call")
_STATUSES = {"rate_limit_exceeded": 429, "server_error": 500, "overloaded_error": 529}


def failure(
    error: Json, status: int | None = None, retry_after: float | None = None
) -> ActionFailed:
    """`status` is None for an error that came inside a reply with HTTP 200."""
    if isinstance(error, list) and error and isinstance(error[0], dict):  # As Gemini sends it.
        error = error[0].get("error", error)
    details = error if isinstance(error, dict) else {"message": error}
    said = shorten(as_text(details.get("message") or error), 1_000)
    message = f"The model's server said: {said}" + (f" (HTTP {status})" if status else "")
    if details.get("param") == "reasoning_effort":
        message += " For this model, set `model: {api: responses}` in sayso.yaml."
    code, kind = str(details.get("code")), str(details.get("type"))
    words = f"{code} {kind} {details.get('param')} {said}"
    if _HOPELESS.search(words):
        return ActionFailed(message)
    if status == 413 or _TOO_LONG.search(words):
        return TooLong(message)
    stated = int(code) if re.fullmatch("[45][0-9][0-9]", code) else None
    status = status or stated or _STATUSES.get(code) or _STATUSES.get(kind, 400)
    if status in (408, 409, 429) or status >= 500:
        return NotDone(message, retry_after)
    return RequestRefused(message) if status in (400, 404, 422) else ActionFailed(message)


def broken_off(why: str) -> NotDone:
    message = f"The model's server broke off its reply, and said only {why!r}."
    return NotDone(message, most_retries=GARBLED_RETRIES)

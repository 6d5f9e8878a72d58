"""Says why a text is not JSON, in terms of what its writer did."""

import json
import re

_TRAILING_COMMA = "A comma follows the last item. Remove it."
# By what stands where the parser stopped.
_CAUSES = {
    r"`|~~~": "It is inside a Markdown fence or backticks. Give the JSON alone.",
    r"//|/\*|#": "JSON has no comments. Remove the comment.",
    r",\s*[\]}]": _TRAILING_COMMA,
    r"[“”„‘’]": "It has curly quotes. Use straight double quotes.",
    r"'": "It has single quotes. Use straight double quotes.",
    r"[\u00a0\u202f\u200b\ufeff]": "It has a no-break or invisible space. Type a plain one.",
    r"(True|False|None)\b": "Write true, false and null, in small letters.",
    r"\Z": "It ends too early. Close each bracket and brace.",
}


def why_not_json(text: str | bytes, error: Exception) -> str:
    """For a text that some parser has refused with `error`."""
    try:
        json.loads(text)
    except json.JSONDecodeError as found:
        return f"{json_fault(found)} (line {found.lineno}, column {found.colno})"
    except (ValueError, RecursionError):
        pass
    return f"{error}."


def json_fault(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos], error.doc[error.pos :]
    if not error.doc.strip():
        return "It is empty."
    if before.rstrip().endswith(",") and rest.startswith(("]", "}")):
        return _TRAILING_COMMA
    causes = (cause for start, cause in _CAUSES.items() if re.match(start, rest))
    return next(causes, f"{error.msg.removesuffix(' at').removesuffix(' starting')}.")

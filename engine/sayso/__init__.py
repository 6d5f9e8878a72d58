"""Agents and workflows that act only on a person's say-so."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sayso.actions.base import Call
    from sayso.actions.python import action
    from sayso.base.errors import ActionFailed, NotDone, OutcomeUnknown, SaysoError
    from sayso.config.config import Config
    from sayso.interface.engine import Engine
    from sayso.records.questions import Answer
    from sayso.records.runs import Caller

__all__ = [
    "ActionFailed",
    "Answer",
    "Call",
    "Caller",
    "Config",
    "Engine",
    "NotDone",
    "OutcomeUnknown",
    "SaysoError",
    "action",
]

# Imported on first use, so that `import sayso` does not load a database driver.
_HOMES = {
    "ActionFailed": "base.errors",
    "Answer": "records.questions",
    "Call": "actions.base",
    "Caller": "records.runs",
    "Config": "config.config",
    "Engine": "interface.engine",
    "NotDone": "base.errors",
    "OutcomeUnknown": "base.errors",
    "SaysoError": "base.errors",
    "action": "actions.python",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sayso' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sayso.{_HOMES[name]}"), name)

"""For testing workflows and policies, with no Slack, no model and no waiting."""

from sayso.testing.sandboxes import REAL, Sandbox, sandbox
from sayso.testing.stand_ins import MovableClock, People, ScriptedModel, call

__all__ = ["REAL", "MovableClock", "People", "Sandbox", "ScriptedModel", "call", "sandbox"]

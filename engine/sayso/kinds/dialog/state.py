"""A dialog's checkpoint."""

from typing import Literal

from sayso.base.records import Record
from sayso.base.values import JsonObject
from sayso.kinds.dialog.hooks import HookName
from sayso.kinds.transition import Ending


class Progress(Record):
    """How far one task has got. The first four fields are the format's own."""

    current_step_id: str
    current_step_inputs: JsonObject = {}
    completed_steps: list[str] = []
    workflow_completed: bool = False
    local: JsonObject = {}

    def shown(self) -> JsonObject:
        return {name: value for name, value in self.as_dict().items() if name != "local"}


class Job(Record, omit_defaults=True):
    """One small thing still to do. Any may have to wait for a call, so they are kept as data."""

    do: Literal["activate", "act", "validate", "route", "enter", "bridge", "take_call", "reply"]
    task: int = 0
    hook: HookName = "enter"
    index: int = 0
    """Of the action in its hook, or of the call in its turn."""
    step: str = ""
    hinted: bool = False
    """The model makes this call for a hook."""


class Hint(Record, omit_defaults=True):
    """A call that a hook wants, and whose other arguments the model has to give."""

    name: str
    arguments: JsonObject
    origin: Job
    held: list[Job] = []
    """What follows it, which must not get ahead of its approval or its result."""


class State(Record, omit_defaults=True):
    tasks: dict[int, Progress] = {}
    latest: int = 0
    """The task that moved last."""
    variables: JsonObject = {}
    submitted: JsonObject = {}
    """What the person gave, unless a hook has set a variable of that name since."""
    agenda: list[Job] = []
    calling: str | None = None
    """The effect that the first job waits for."""
    thinking: str | None = None
    listening: str | None = None
    unheard: list[int] = []
    """Journal entries of the messages that wait their turn."""
    to_answer: bool = True
    """The model has something to respond to."""
    hint: Hint | None = None
    turns: int = 0
    turn: int = 0
    """The journal entry of the model's latest turn."""
    offered: dict[str, str] = {}
    """The tools of that turn; for a submit tool, with the step that it was for."""
    fault: str | None = None
    """Why the submit under way was not accepted."""
    rejected: list[str] = []
    """What was wrong with the values of the last submit, until the person has been told."""
    moves: int = 0
    """Model turns and steps since the person last spoke."""
    ending: Ending | None = None

    @property
    def completed(self) -> bool:
        return bool(self.tasks) and all(each.workflow_completed for each in self.tasks.values())

    @property
    def collected(self) -> JsonObject:
        return self.variables | self.submitted

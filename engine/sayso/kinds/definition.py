"""What every kind of definition has in common."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from sayso.base.errors import Invalid, Place, Problem
from sayso.base.limits import Limits
from sayso.base.principals import Channel, Principal
from sayso.base.specs import Name, Spec
from sayso.base.values import Json, JsonObject, as_text
from sayso.kinds.trace_lines import Line, Told
from sayso.kinds.transition import Events, Toolbox, Transition
from sayso.language.schedule import Cron, Timetable
from sayso.language.schemas import Schema, conform
from sayso.language.templates import Scope, Template
from sayso.language.triggers import SlackTrigger, SlackWay, Trigger, WebhookTrigger
from sayso.policies.policy import DEFAULT_POLICY, Policy
from sayso.records.effects import Explain, Tool
from sayso.records.runs import Entry
from sayso.records.views import StepView

Moment = Literal["started", "paused", "completed", "failed"]


@dataclass(frozen=True)
class Use:
    """A name that a definition refers to, checked when it is saved and pinned when it runs."""

    what: Literal["action", "definition", "step", "tool", "policy"]
    name: str
    at: Place
    arguments: Template | None = None
    many: bool = False
    """It may also be a source's name, or a glob, and stand for several actions."""


class Definition(Spec):
    kind: ClassVar[str]
    id_prefix: ClassVar[str] = "run"
    child_id_prefix: ClassVar[str] = "run"
    shows_input: ClassVar[bool] = False
    """Its card shows its whole input, in its `home`."""
    lists_decisions: ClassVar[bool] = False
    """Its result holds people's decisions. A child's always go to its parent."""
    speaks: ClassVar[bool] = True
    """Its runs, or their children, may say things, which gives them a status message."""
    converses: ClassVar[bool] = False
    """Its runs talk with one person: the input's `person`, or else the requester."""

    name: Name
    description: str = ""
    inputs: Schema | None = None
    policy: Name | None = None
    started_by: list[Principal] | None = None
    channel: Channel | None = None
    triggers: list[Trigger] = []

    @abstractmethod
    def advance(self, state: JsonObject | None, events: Events, now: Transition) -> JsonObject:
        """The kind's state machine: pure, and given no state the first time."""

    @classmethod
    def event_names(cls, moment: Moment, *, embedded: bool = False) -> list[str]:
        """What webhooks call a moment of one of its runs."""
        return [] if moment == "paused" else [f"workflow_run_{moment}"]

    @classmethod
    def event_ids(cls, run_id: str, parent_id: str | None) -> JsonObject:
        """How a webhook's payload names one of its runs."""
        return {"run_id": run_id}

    @classmethod
    def trace_lines(cls, entries: Sequence[Entry], told: Told) -> Iterator[Line]:
        """What one of its runs did, from the latest entries of its journal."""
        yield from ()

    @classmethod
    def answer(cls, result: Json) -> str | None:
        """The words for people in the result of one of its runs, if it has any."""
        return None

    def result_is_on_card(self, state: JsonObject, now: Transition) -> bool:
        """Whether a run's result only repeats what a question's card shows."""
        return False

    def explanation(self, question_id: str, toolbox: Toolbox) -> Explain | None:
        """How one of its runs answers a comment on its question. None leaves that to people."""
        return None

    def accept(self, input: JsonObject, limits: Limits) -> JsonObject:
        """The input that a run begins with."""
        if problems := self.reserved_problems(input, ()):
            raise Invalid(problems)
        return conform(input, self.inputs, limits) if self.inputs else input

    def rehearse(self, input: JsonObject, toolbox: Toolbox, limits: Limits) -> None:
        """Raise `Invalid` if a run with this accepted input would ask people, only to fail."""

    def reserved_inputs(self) -> set[str]:
        return set()

    def reserved_problems(self, given: JsonObject, at: Place) -> list[Problem]:
        fix = "To let it be given, list it under `inputs` there."
        taken = sorted(self.reserved_inputs() & given.keys())
        return [Problem(f"{self.name} sets {name} itself. {fix}", at) for name in taken]

    def timetable_problems(self, limits: Limits, at: Place) -> Iterator[Problem]:
        try:
            if self.inputs:
                conform({}, self.inputs, limits)
        except Invalid as error:
            yield Problem(f"gives a run no input, so each needs a default. {error}", at)

    def uses(self) -> Iterator[Use]:
        if self.policy:
            yield Use("policy", self.policy, ("policy",))

    def problems(self, toolbox: Toolbox, limits: Limits) -> Iterator[Problem]:
        """Mistakes that only show once every name that it uses is known."""
        yield from ()

    def needs_model(self) -> bool:
        return any(each.needs_model() for each in self.embedded().values())

    def undoes_calls(self) -> bool:
        """Whether it ends with calls that may undo earlier ones, as those were written."""
        return False

    def timetables(self) -> list[Timetable]:
        return [each for each in self.triggers if isinstance(each, Cron)]

    def triggers_in_words(self, now: float) -> list[str]:
        words = [each.in_words(now) for each in self.timetables()]
        for each in self.triggers:
            if isinstance(each, WebhookTrigger):
                secret = f"with the secret {each.secret}"
                words.append(f"A {each.webhook} webhook at POST /triggers/{self.name}, {secret}.")
            elif isinstance(each, SlackTrigger):
                words.append(f"In Slack: {', '.join(each.slack)}.")
        return words

    def listens_to(self, way: SlackWay) -> bool:
        return any(way in each.slack for each in self.triggers if isinstance(each, SlackTrigger))

    def embedded(self) -> dict[str, "Definition"]:
        """Definitions written inside this one, by their address."""
        return {}

    def context(self, state: JsonObject, now: Transition) -> Scope:
        """The named values that a run holds."""
        return {"input": now.input}

    def progress(self, state: JsonObject | None, finished: bool) -> JsonObject:
        """How far a run has got, as fields of `RunDetails`."""
        return {}

    def outline(self, state: JsonObject, finished: bool) -> list[StepView]:
        """Its steps and how each stands, in words for people."""
        return []

    def cleanup(self, state: JsonObject, now: Transition) -> list[StepView]:
        """The clean-up steps that have run, with what each gave."""
        return []

    def home(self, policy: Policy, usual: str | None) -> str | None:
        """The channel of a run that was not started from one."""
        return self.channel or usual

    def gist(self, input: JsonObject) -> str:
        """What tells one run from another, in a line."""
        return "  ".join(f"{key}={as_text(value)}" for key, value in input.items())

    def as_tool(self) -> Tool:
        parameters = self.inputs or {"type": "object", "properties": {}}
        description = self.description or f"Run the {self.kind} {self.name}."
        return Tool(name=self.name, description=description, parameters=parameters)


def policy_for(approval: bool | str, own: str | None) -> str | None:
    """On a step or a tool, `approval: true` means the policy of its other questions."""
    return (own or DEFAULT_POLICY) if approval is True else approval or None

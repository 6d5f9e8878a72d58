"""Checks that each trigger gives its definition an input that it takes."""

from collections.abc import Iterator

from sayso.base.errors import Place, Problem
from sayso.base.limits import Limits
from sayso.base.specs import unknown
from sayso.kinds.definition import Definition
from sayso.language.schedule import Cron
from sayso.language.templates import Reference
from sayso.language.triggers import WebhookTrigger, is_credential


def trigger_problems(definition: Definition, limits: Limits) -> Iterator[Problem]:
    for index, trigger in enumerate(definition.triggers):
        at = ("triggers", index)
        if isinstance(trigger, WebhookTrigger):
            yield from _webhook_problems(trigger, definition, at)
        elif isinstance(trigger, Cron):
            yield from definition.timetable_problems(limits, at)
        else:
            yield from _input_problems(["text"], definition, (*at, "slack"))


def _webhook_problems(
    trigger: WebhookTrigger, definition: Definition, at: Place
) -> Iterator[Problem]:
    for key, reference in trigger.references():
        if fault := _reference_fault(reference):
            yield Problem(fault, (*at, key))
    for key in sorted(trigger.model_fields_set):
        if getattr(trigger, key) is None:
            yield Problem("is blank. Give it a value, or remove it.", (*at, key))
    if trigger.input is None:
        return
    if isinstance(trigger.input.source, dict):
        yield from _input_problems(list(trigger.input.source), definition, (*at, "input"))
    elif not any(not place and isinstance(x, Reference) for place, x in trigger.input.leaves):
        example = '{title: "@body.issue.title"}'
        yield Problem(f"should be a mapping like {example}, or one reference.", (*at, "input"))


def _reference_fault(reference: Reference) -> str | None:
    if reference.path[0] not in ("body", "headers"):
        return f"{reference} has no value here. A webhook has @body and @headers."
    if reference.path[0] == "headers" and any(map(is_credential, reference.path[1:2])):
        return f"{reference} may carry a credential, so it is never given to a run."
    return None


def _input_problems(given: list[str], definition: Definition, at: Place) -> Iterator[Problem]:
    yield from definition.reserved_problems(dict.fromkeys(given), at)
    if not (schema := definition.inputs):
        return
    declared = schema["properties"]
    for name in given:
        if name not in declared and schema.get("additionalProperties") is False:
            yield Problem(f"gives the input {name!r}. {unknown('input', name, declared)}", at)
    for name in schema.get("required", []):
        if name not in given and "default" not in declared.get(name, {}):
            yield Problem(f"does not give the input {name!r}, which has no default.", at)

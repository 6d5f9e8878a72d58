"""Refuses a reference or a placeholder that would be passed on as text, wherever it stands.

It runs when something is saved, and not when it is parsed, so that what is stored still opens.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic import BaseModel

from sayso.actions.base import Action
from sayso.actions.built_in import BuiltInAction
from sayso.actions.gate import Gate
from sayso.base.errors import Place, Problem
from sayso.base.sharing import pause
from sayso.kinds.definition import Definition
from sayso.kinds.dialog import expressions
from sayso.kinds.dialog.checks import Checker
from sayso.kinds.dialog.definition import Dialog
from sayso.kinds.dialog.task import Declared
from sayso.kinds.transition import Toolbox
from sayso.kinds.workflow.definition import Workflow
from sayso.kinds.workflow.scope import BUILT_IN
from sayso.kinds.workflow.step import Foreach
from sayso.kinds.workflow.steps.call import Call
from sayso.language import lookalikes
from sayso.language.conditions import Condition
from sayso.language.lookalikes import Names
from sayso.language.templates import Template, strings

_PROSE = {"description", "title", "examples", "pattern", "$comment"}
_SCHEMA_DATA = {"default", "enum", "const"}
_OWN_SYNTAX = {"script", "items_path"}
_FILLED_BY_A_DIALOG = {"goal", "text", "arguments", "value"}
_IGNORED_BY_A_DIALOG = {
    *("defaults", "static_parameters", "options", "response_display"),
    *("config", "metadata", "auto_populate"),
}


def in_settings(settings: BaseModel) -> list[Problem]:
    return list(_Search({}).model(settings, ()))


def in_action(action: Action) -> list[Problem]:
    arguments = action.arguments_schema()["properties"]
    return list(_Search({name: name for name in arguments}).model(action, ()))


def in_definition(definition: Definition, toolbox: Toolbox) -> list[Problem]:
    inputs = set(definition.inputs["properties"] if definition.inputs else [])
    names = {name: f"input.{name}" for name in inputs}
    if isinstance(definition, Workflow):
        names |= {name: name for name in _set_by(definition, toolbox)}
    elif isinstance(definition, Dialog):
        known = Checker.of(definition.body.task, inputs)
        names = {name: f"inputs.{name}" for name in known.asked}
        names |= {name: name for name in (*known.shared, "local")}
    return list(_Search(names, isinstance(definition, Dialog)).model(definition, ()))


def _set_by(workflow: Workflow, toolbox: Toolbox) -> Iterator[str]:
    yield from BUILT_IN
    for step, _ in workflow.definition.steps():
        yield from filter(None, [step.key(toolbox), *step.properties.sets()])
        if isinstance(step.properties, Foreach):
            yield from ("item", step.properties.item_variable_name)


@dataclass(frozen=True)
class _Search:
    """Goes through every field of what was parsed, so a new field is covered unless it opts out."""

    names: Names
    in_dialog: bool = False

    def model(self, model: BaseModel, at: Place) -> Iterator[Problem]:
        for name, field in type(model).model_fields.items():
            value = getattr(model, name)
            gathered = isinstance(model, Call | Gate) or (
                isinstance(model, BuiltInAction) and value is model.fixed
            )
            place = at if gathered else (*at, field.alias or name)
            if isinstance(model, Action) and name in model.offered:
                continue
            if name in _OWN_SYNTAX or (self.in_dialog and name in _IGNORED_BY_A_DIALOG):
                continue
            if isinstance(model, Declared) and name == "description":
                continue  # A note for the author, which nobody else is shown.
            if self.in_dialog and name in _FILLED_BY_A_DIALOG:
                yield from self.dialog_template(value, place)
            else:
                # There, "@team" is a group, even if something else is called team too.
                search = replace(self, names={}) if name == "started_by" else self
                yield from search.value(value, place)

    def value(self, value: object, at: Place) -> Iterator[Problem]:
        pause()
        if isinstance(value, BaseModel):
            yield from self.model(value, at)
        elif isinstance(value, Condition):
            yield from (Problem(fault, at) for fault in value.faults(self.names))
        elif isinstance(value, Template):
            yield from self.template(value, at)
        elif isinstance(value, expressions.Expression):
            yield from self.fixed(value.text, at)
        elif isinstance(value, str):
            yield from self.fixed(value, at)
        elif isinstance(value, dict):
            for key, item in value.items():
                yield from self.fixed(str(key), (*at, key))
                yield from self.value(item, (*at, key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.value(item, (*at, index))

    def template(self, template: Template, at: Place) -> Iterator[Problem]:
        for fault in filter(None, map(lookalikes.reference_fault, template.references)):
            yield Problem(fault, at)
        for place, text, is_key in strings(template.source, at):
            if is_key:
                yield from self.fixed(text, place)
            elif message := lookalikes.template_fault(text, self.names):
                yield Problem(message, place)

    def dialog_template(self, written: object, at: Place) -> Iterator[Problem]:
        for name in expressions.slots(written):
            if name.lower().startswith("input.") and name.partition(".")[0] not in self.names:
                own = name.partition(".")[2]
                fix = f"Write {{{{{own}}}}}, or {{{{inputs.{own}}}}} for a step's input."
                yield Problem(f"In a dialog, {{{{{name}}}}} would be left blank. {fix}", at)
        for place, text, is_key in strings(written, at):
            if is_key:
                yield from self.fixed(text, place)
            elif found := lookalikes.find(expressions.written_text(text), self.names):
                fix = 'Write {{name}} or {{name.0.field}}, or keep it as text inside {{"…"}}.'
                yield Problem(f"In a dialog, {found} is only text. {fix}", place)

    def fixed(self, text: str, at: Place) -> Iterator[Problem]:
        if not _PROSE.isdisjoint(at[-2:]):
            found = lookalikes.find_in_prose(text)
        elif any(a == "properties" and b in _SCHEMA_DATA for a, b in zip(at, at[2:], strict=False)):
            found = lookalikes.find_in_data(text, self.names)
        else:
            found = lookalikes.find(text, self.names)
        if found:
            message = f"{found} is not filled in here, and would be taken as text."
            yield Problem(f"{message} Write the value itself.", at)

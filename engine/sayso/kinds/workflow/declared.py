"""What a workflow's schemas say about its named values: the input, forms, and items of either."""

from collections.abc import Sequence

from sayso.base.values import JsonObject
from sayso.kinds.workflow.body import Body
from sayso.kinds.workflow.step import Foreach
from sayso.kinds.workflow.steps.form import Form
from sayso.language.optional import declares_optional, schema_at
from sayso.language.templates import Reference


class Declared:
    def __init__(self, inputs: JsonObject | None, body: Body) -> None:
        self._schemas = [_named("input", inputs or {})]
        for step, _ in body.steps():
            if isinstance(form := step.properties, Form):
                self._schemas.append(form.form)
                self._schemas += [_named(step.output_key, form.form)] if step.output_key else []
            elif isinstance(loop := step.properties, Foreach):
                path = (*Reference.parse(loop.items_path).path, "0")
                found = (schema_at(each, path) for each in reversed(self._schemas))
                if item := next(filter(None, found), None):
                    self._schemas += [_named(x, item) for x in ("item", loop.item_variable_name)]

    def is_optional(self, path: Sequence[str]) -> bool:
        return any(declares_optional(each, path) for each in self._schemas)


def _named(name: str, schema: JsonObject) -> JsonObject:
    return {"properties": {name: schema}, "required": [name]}

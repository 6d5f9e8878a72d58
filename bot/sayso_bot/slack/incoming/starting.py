"""Turns the `key=value` pairs of `/sayso run` into a run's input, or says that a form is needed."""

from dataclasses import dataclass

from sayso.base.errors import Invalid
from sayso.base.limits import Limits
from sayso.base.principals import is_channel, is_group, is_user
from sayso.base.values import JsonObject, shorten
from sayso.language.schemas import conform, field_name, fields, from_typed, is_unfilled, tables
from sayso_bot.slack.incoming import parsing


@dataclass(frozen=True)
class Reading:
    given: JsonObject
    needs_form: bool
    doubt: str | None = None
    """Why the person should look at the form, where it does not show."""


def read(text: str, mentions: dict[str, str], schema: JsonObject | None, limits: Limits) -> Reading:
    """`mentions` has the name of each id that Slack put into the text."""
    pairs, doubt = parsing.assignments(text), None
    declared, required = fields(schema or {}), (schema or {}).get("required", [])
    if (key := parsing.ends_in_a_stop(text, pairs)) is not None:
        value, name = pairs[key], field_name(key, declared)
        readings = _readings(value, name, schema or {}, limits)
        if len(readings) < 2 or value[:-1] in mentions:
            pairs[key] = value if readings == [value] else value[:-1]
        else:
            doubt = (
                f"The full stop after {shorten(value[:-1], 60)} may or may not be part of {name}."
            )
            if name not in declared:
                raise Invalid(f"{doubt} Put quotes around the value.")
    filled = {
        key: _with_names(value, mentions)
        for key, value in pairs.items()
        if (name := field_name(key, declared)) not in declared
        or not is_unfilled(value, required=name in required)
    }
    given = from_typed(filled, schema)
    # Only the form can take a file, so an optional table opens it too.
    missing = {*required, *tables(schema)} - given.keys()
    needs_form = bool(doubt or len(filled) < len(pairs) or missing)
    if schema and needs_form:
        conform(given, schema | {"required": []}, limits)
    return Reading(given, needs_form, doubt)


def _readings(value: str, name: str, schema: JsonObject, limits: Limits) -> list[str]:
    """Of the value with and without its last full stop, those that its field allows."""
    field = fields(schema).get(name, {})
    alone = {"properties": {name: field}, "$defs": schema.get("$defs", {})}
    fitting = []
    # No address ends in a full stop, though the format's check lets one pass.
    for text in [value[:-1]] if field.get("format") == "email" else [value, value[:-1]]:
        try:
            conform(from_typed({name: text}, alone), alone, limits)
        except Invalid:
            continue
        fitting.append(text)
    return fitting


def _with_names(value: str, mentions: dict[str, str]) -> str:
    """Mentions alone, or in JSON, name people for a program. Among words, they are for reading."""
    words = value.replace(",", " ").split()
    ids = all(is_user(each) or is_group(each) or is_channel(each) for each in words)
    if ids or parsing.is_json(value):
        return value
    for id in sorted(mentions, key=len, reverse=True):
        value = value.replace(id, mentions[id])
    return value

"""Checks that what an action or a definition refers to exists, and fits."""

from collections.abc import Iterator

from sayso.actions.base import Action, argument_name
from sayso.actions.registry import BUILT_IN
from sayso.actions.source import SEPARATOR, Source, ToolRule, is_glob
from sayso.base.errors import Invalid, Problem
from sayso.base.limits import Limits
from sayso.base.specs import Spec, unknown
from sayso.base.values import Json, JsonObject
from sayso.config import unresolved
from sayso.config.catalog import Catalog
from sayso.config.trigger_checks import trigger_problems
from sayso.kinds.definition import Definition, Use
from sayso.kinds.workflow.step import SPELLINGS, STEP_TYPES
from sayso.language.schemas import conform
from sayso.language.templates import Template

_BUILT_IN_STEPS = ["loop", *STEP_TYPES, *BUILT_IN]
_TAKEN = {*_BUILT_IN_STEPS, *SPELLINGS}
_UNSUPPORTED = ("gmail_", "outlook_")


def problems_of(name: str, catalog: Catalog, limits: Limits) -> list[Problem]:
    if name in catalog.sources:
        return list(_source_problems(catalog.sources[name].parsed, catalog))
    if name in catalog.actions:
        action = catalog.actions[name].parsed
        return list(_action_problems(action, catalog)) or unresolved.in_action(action)
    definition = catalog.definition(name)
    problems = _definition_problems(definition, catalog, limits)
    return problems or unresolved.in_definition(definition, catalog)


def tool_problems(name: str, catalog: Catalog, limits: Limits) -> list[Problem]:
    """Those of a source's tool, which is parsed for it, as problems of the source's file."""
    try:
        found = problems_of(name, catalog, limits)
    except Invalid as error:
        found = error.problems
    return [Problem(f"{name}: {each}", ("tools",)) for each in found]


def _blank_guard(written: Spec, key: str, fix: str) -> Iterator[Problem]:
    if key in written.model_fields_set and getattr(written, key) is None:
        yield Problem(f"is blank, so it would guard nothing. {fix}", (key,))


def _gate_problems(gated: Action | Source | ToolRule, catalog: Catalog) -> Iterator[Problem]:
    yield from _blank_guard(gated, "approval", "Name a policy, or write `none`.")
    for policy in gated.approval.policies if gated.approval else []:
        if policy not in catalog.policies:
            yield Problem(unknown("policy", policy, catalog.policies), ("approval",))


def _source_problems(source: Source, catalog: Catalog) -> Iterator[Problem]:
    yield from source.problems()
    yield from _gate_problems(source, catalog)
    yield from unresolved.in_settings(source.model_copy(update={"tools": {}, "approval": None}))
    for key, rule in source.tools.items():
        for problem in _gate_problems(rule, catalog):
            yield Problem(problem.message, ("tools", key, *problem.at))


def _action_problems(action: Action, catalog: Catalog) -> Iterator[Problem]:
    name = action.action_name
    yield from action.problems()
    yield from _gate_problems(action, catalog)
    if name in catalog.definitions or name in _TAKEN:
        yield Problem(f"{name!r} is already taken. Choose another name.")
    schema = action.arguments_schema()
    if schema["additionalProperties"] is not False:
        return
    places = {key: template.references for key, template in action.templates()}
    places["title"] = action.title.references if action.title else []
    tiers = action.approval.root if action.approval else []
    places["approval"] = [each for tier in tiers if tier.when for each in tier.when.references]
    for key, references in places.items():
        for argument in filter(None, (argument_name(each.path) for each in references)):
            if argument not in schema["properties"] and "body" not in schema["properties"]:
                yield Problem(unknown("parameter", argument, schema["properties"]), (key,))


def _definition_problems(definition: Definition, catalog: Catalog, limits: Limits) -> list[Problem]:
    problems = [each for use in definition.uses() for each in _use_problems(use, catalog, limits)]
    problems += _blank_guard(definition, "started_by", "List who may start it, or remove it.")
    problems += trigger_problems(definition, limits)
    if definition.name in _TAKEN:
        taken = f"{definition.name!r} is already a type of step. Choose another name."
        problems.append(Problem(taken, ("name",)))
    # What an unknown step would set is unknown too, so the references after it cannot be judged.
    return problems + (
        [] if lacking(definition, catalog) else [*definition.problems(catalog, limits)]
    )


def lacking(definition: Definition, catalog: Catalog) -> list[str]:
    """The actions and definitions that it uses, and that are not there."""
    used = (name for use in definition.uses() for name in catalog.named_by(use))
    return [name for name in used if not catalog.has(name) and name not in BUILT_IN]


def _use_problems(use: Use, catalog: Catalog, limits: Limits) -> Iterator[Problem]:
    callable_names = [*catalog.actions, *BUILT_IN, *catalog.definitions]
    known = {
        "policy": list(catalog.policies),
        "action": [*catalog.actions, *BUILT_IN],
        "definition": list(catalog.definitions),
        "tool": callable_names,
        "step": [*callable_names, *_BUILT_IN_STEPS],
    }[use.what]
    if use.name in known:
        if use.arguments:
            yield from _argument_problems(use, use.arguments, catalog, limits)
    elif use.many and catalog.expand(use.name) != [use.name]:
        return
    elif use.many and (is_glob(use.name) or use.name in catalog.sources):
        yield Problem(f"{use.name!r} matches no action. `sayso tools` lists them.", use.at)
    elif use.name in catalog.sources:
        fix = f"Name one, like {use.name}{SEPARATOR}TOOL. `sayso tools` lists them."
        yield Problem(f"{use.name} is a source of tools. {fix}", use.at)
    elif use.name.startswith(_UNSUPPORTED):
        yield Problem(f"{use.name!r} is an OAuth mail tool, which sayso does not support.", use.at)
    else:
        what = "type of step or action" if use.what == "step" else use.what
        yield Problem(unknown(what, use.name, known), use.at)


def _argument_problems(
    use: Use, arguments: Template, catalog: Catalog, limits: Limits
) -> Iterator[Problem]:
    at, schema = (*use.at, "properties"), catalog.tool(use.name).parameters
    if arguments.secrets and not (
        catalog.is_action(use.name) and catalog.action(use.name).takes_secrets
    ):
        yield Problem(f"{use.name} could show a secret. Only an HTTP action may be given one.", at)
    if use.name in catalog.definitions:
        yield from catalog.definition(use.name).reserved_problems(arguments.source, at)
    extra = [name for name in arguments.source if name not in schema["properties"]]
    if misplaced := [name for name in extra if _is_a_guard(name, arguments.source[name], catalog)]:
        message = "would be sent as an argument, and guard nothing. Move it out, beside `type`."
        yield Problem(message, (*at, misplaced[0]))
    elif extra and schema.get("additionalProperties") is False:
        yield Problem(unknown("parameter", extra[0], schema["properties"]), (*at, extra[0]))
    elif absent := [name for name in schema.get("required", []) if name not in arguments.source]:
        yield Problem(f"{use.name} needs {', '.join(absent)} under `properties`.", use.at)
    else:
        varying = {place[0] for place, _ in arguments.leaves}
        written = {key: value for key, value in arguments.source.items() if key not in varying}
        each_alone: JsonObject = {
            key: schema[key] for key in ("properties", "$defs") if key in schema
        }
        try:
            conform(Template(written).render({}), each_alone, limits)
        except Invalid as error:
            yield from (Problem(each.message, (*at, *each.at)) for each in error.problems)


def _is_a_guard(name: str, value: Json, catalog: Catalog) -> bool:
    """Whether an undeclared argument looks like the step's own `approval` or `filter`."""
    if name == "approval":
        return value is True or (isinstance(value, str) and value in catalog.policies)
    return name == "filter" and isinstance(value, dict) and "condition" in value

"""Checks that a policy's lookups can be made, and that its references can be filled."""

from collections.abc import Iterator

from sayso.actions.registry import BUILT_IN
from sayso.base.errors import Place, Problem
from sayso.base.specs import unknown
from sayso.config.catalog import Catalog
from sayso.language.templates import Reference
from sayso.policies import levels
from sayso.policies.policy import DEFAULT_POLICY, Lookup, Policy
from sayso.records.effects import Person


def policy_problems(catalog: Catalog) -> Iterator[Problem]:
    default = catalog.policies[DEFAULT_POLICY].source
    for name, written in catalog.policies.items():
        own = (written.source.get(key) is not default.get(key) for key in ("approvers", "levels"))
        if name != DEFAULT_POLICY and not any(own):
            continue  # They would be reported again under each policy that inherits them.
        yield from _lookups_problems(written.parsed, catalog, ("policies", name))
        for index, level in enumerate(written.parsed.levels):
            at = ("policies", name, "levels", index)
            yield from _lookups_problems(level, catalog, at)
            yield from _reference_problems(
                level.when.references if level.when else [], (*at, "when")
            )


def _lookups_problems(policy: Policy, catalog: Catalog, at: Place) -> Iterator[Problem]:
    for index, each in enumerate(policy.listed):
        if isinstance(each, Lookup):
            yield from _lookup_problems(each, catalog, (*at, "approvers", index))


def _lookup_problems(lookup: Lookup, catalog: Catalog, at: Place) -> Iterator[Problem]:
    name, given = lookup.lookup, lookup.arguments.source
    yield from _reference_problems(lookup.arguments.references, (*at, "with"))
    if not catalog.is_action(name):
        yield Problem(unknown("action", name, [*catalog.actions, *BUILT_IN]), (*at, "lookup"))
        return
    if catalog.is_gated(name):
        fix = "A lookup runs before anyone is asked, so name an action with no `approval`."
        yield Problem(f"{name} is gated. {fix}", (*at, "lookup"))
    schema = catalog.action(name).arguments_schema()
    extra = [key for key in given if key not in schema["properties"]]
    if extra and schema.get("additionalProperties") is False:
        yield Problem(unknown("parameter", extra[0], schema["properties"]), (*at, "with", extra[0]))
    elif absent := [key for key in schema.get("required", []) if key not in given]:
        yield Problem(f"{name} needs {', '.join(absent)} under `with`.", at)


def _reference_problems(references: list[Reference], at: Place) -> Iterator[Problem]:
    for root, *rest in (each.path for each in references):
        if root not in levels.SCOPE:
            yield Problem(f"A policy can refer to @input and @__requester, and not to @{root}.", at)
        elif root == "__requester" and rest and rest[0] not in Person.__struct_fields__:
            yield Problem(unknown("field of @__requester", rest[0], Person.__struct_fields__), at)

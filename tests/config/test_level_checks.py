"""Mistakes in levels and lookups are named when the configuration is read."""

import pytest

import sayso
from sayso.base.errors import Invalid
from tests.kit.definitions import APPROVER, FINANCE, settings

ONE = {"name": "One", "approvers": [APPROVER]}
WHEN = {"when": {"equal": ["@input.kind", "big"]}}


def manager_of(email: str):
    return APPROVER


@sayso.action(approval=True)
def guarded():
    return APPROVER


def looking(name, **arguments):
    return {"approvers": [{"lookup": name, "with": arguments}]}


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (looking("manger_of"), "Did you mean 'manager_of'"),
        ({"levels": [ONE | looking("guarded")]}, "guarded is gated"),
        (looking("manager_of"), "needs email"),
        (looking("manager_of", email="@__requester.mail"), "Did you mean 'email'"),
        (looking("manager_of", email="@order.owner"), "not to @order"),
        ({"levels": [ONE | WHEN]}, "first level must have no `when`"),
        ({"levels": [ONE, ONE]}, "earlier level's too"),
        ({"levels": [{"name": "One"}]}, "'approvers' is required"),
        ({"levels": [{"approvers": [APPROVER]}]}, "'name' is required"),
        ({"levels": [ONE], "approvers": [APPROVER]}, "cannot stand beside"),
        ({"levels": []}, "at least 1"),
    ],
)
def test_a_mistake_is_named_once(policy, message):
    with pytest.raises(Invalid, match=message) as raised:
        sayso.Config.of(settings(policies={"spend": policy}), actions=[manager_of, guarded])
    assert len(raised.value.problems) == 1


def test_approvers_and_levels_take_each_others_place_when_inherited():
    policies = {"default": {"levels": [ONE]}, "two": {"quorum": 2}, "own": {"approvers": [FINANCE]}}
    parsed = sayso.Config.of({"policies": policies}).settings.policies
    assert [
        (each.name, each.approvers, each.quorum)
        for name in ("two", "own")
        for each in parsed[name].every_level
    ] == [("One", [APPROVER], 2), (None, [FINANCE], 1)]

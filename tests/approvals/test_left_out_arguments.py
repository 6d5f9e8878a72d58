"""A tier that cannot see a value lets nothing pass, since the server would choose that value."""

import json

import pytest

from sayso.base.errors import Invalid
from tests.actions.test_mcp import synced
from tests.kit.definitions import step, workflow

AMOUNT = {"name": "amount", "in": "query", "schema": {"type": "number", "default": 900}}
SPEC = {"openapi": "3.1.0", "paths": {"/pay": {"post": {"parameters": [AMOUNT]}}}}
TIERS = [
    {"when": {"greaterThan": ["@input.amount", 500]}, "policy": "default"},
    {"policy": "none"},
]


async def test_an_argument_that_is_left_to_the_server(rig, remote, tmp_path):
    (spec := tmp_path / "spec.json").write_text(json.dumps(SPEC))
    source = {"name": "s", "kind": "openapi", "url": remote.url, "spec": str(spec)}
    await synced(rig, tmp_path, source | {"approval": TIERS}, allow_hosts=[remote.host])
    with pytest.raises(Invalid, match="amount has no value"):
        await rig.me.calls.start("s__post_pay", {})
    assert remote.received == []


async def test_a_body_that_is_no_object(rig, remote):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, "approval": TIERS}
    flow = workflow(step("pay", body=[{"amount": 900}]))
    await rig.up(flow, actions=[pay], allow_hosts=[remote.host])
    assert "must be an object" in (await rig.start()).error
    assert remote.received == []

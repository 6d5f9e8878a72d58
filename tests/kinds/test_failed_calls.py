"""What makes good an agent's failed call."""

import pytest

import sayso
from tests.kit.definitions import agent
from tests.kit.servers import call, complete, status, turn


@pytest.mark.parametrize(("second", "failures"), [("A", []), ("B", ["pay: Declined."])])
async def test_only_the_same_call_makes_good_a_change(rig, model, second, failures):
    tried = []

    async def pay(order: str):
        tried.append(order)
        if len(tried) == 1:
            raise sayso.ActionFailed("Declined.")

    await rig.up(agent("pay"), actions=[pay])
    model.will(turn(call("pay", order="A")), turn(call("pay", order=second)), complete())
    run = await rig.start()
    assert (tried, run.result["reached"]) == (["A", second], not failures)


@pytest.mark.parametrize(("method", "reached"), [("GET", True), ("POST", False)])
async def test_any_later_success_makes_good_a_lookup(rig, model, remote, method, reached):
    find = {"name": "find", "kind": "http", "url": remote.url + "/{{order}}", "http_method": method}
    await rig.up(agent("find"), actions=[find], allow_hosts=[remote.host])
    remote.will(status(404))
    model.will(turn(call("find", order="A")), turn(call("find", order="B")), complete())
    assert (await rig.start()).result["reached"] is reached
    assert "read_only" not in str(model.received[0].json)

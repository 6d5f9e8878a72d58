"""The audit keeps the calls that a gate let pass."""

import sayso
from tests.kit.definitions import REQUESTER, step, workflow

TIERS = [{"when": {"greaterThan": ["@input.amount", 50]}, "policy": "default"}, {"policy": "none"}]


async def test_a_passed_call_is_audited_without_its_secrets_or_long_values(rig):
    @sayso.action(approval=TIERS)
    async def pay(amount: int, token: str, note: str):
        return amount

    paying = step("pay", amount="@input.amount", token="hunter22", note="x" * 2_000)
    await rig.up(workflow(step("do", what=1), paying), actions=[pay])
    await rig.start(amount=50)
    await rig.start(amount=51)
    await rig.answer()
    (entry,) = await rig.audit("passed")
    fields = {"amount": 50, "token": "[secret]", "note": "[left out]"}
    called = {"action": "pay", "fields": fields}
    assert entry.data == called | {"chain": ["flow"], "requesters": [REQUESTER]}

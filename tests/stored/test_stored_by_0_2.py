"""What 0.2.0 was the first to store goes on where it stopped."""

import pytest

import sayso
from sayso.base.errors import Refused
from sayso.interface import Period
from sayso.records.audit_chain import Head
from sayso.records.sending import Sent
from tests.kit.definitions import APPROVER, FINANCE, REQUESTER, approval, workflow
from tests.kit.searching import found
from tests.stored.kit import load

pytestmark = [pytest.mark.both_databases, pytest.mark.empty_database]

LEVELS = [{"name": "Manager", "approvers": [APPROVER]}, {"name": "Finance", "approvers": [FINANCE]}]
POLICIES = {
    "pair": {"quorum": 2},
    "spend": {"levels": LEVELS},
    "routine": {"grants": {"for": "8h", "uses": 20}},
}
PAY = {"action_name": "pay", "kind": "matcher", "left": [], "right": [], "matchOn": []}
PAY |= {"approval": "routine", "parameters": {"properties": {"amount": {"type": "integer"}}}}
HOOK = {"webhook": "bearer", "secret": "orgconfig:api:kept"}
HEAD = Head.parse("32:abd46b4945416c449747437548cda94769bd9678bfd8a27d67e05fb8ea3ad73a")
"""If it changes, the heads that people have kept stop verifying."""


class Shown:
    """A sender that keeps the latest view of each fold."""

    def __init__(self):
        self.folds = {}

    async def send(self, view):
        if view.fold:
            self.folds[view.notice.key] = view
        return Sent(view.notice.receipt or {"shown": True})


@pytest.fixture
async def stored(rig):
    await load(rig.database, "0.2.0")
    hooked = workflow(approval(), name="hooked", triggers=[HOOK])
    await rig.up(hooked, actions=[PAY], policies=POLICIES)
    return rig


async def asked_by(rig, name):
    return [each for each in await rig.questions() if each.chain[0] == name]


async def test_levels_a_fold_a_retry_and_a_triggered_run_finish(stored):
    rig = stored
    (levels,) = await asked_by(rig, "levels")
    with pytest.raises(Refused, match="already count at the level Manager"):
        await rig.answer(question=levels)
    assert (await rig.answer(question=levels, who=FINANCE)).status == "completed"
    (settled,) = [each for each in await rig.questions("settled") if each.id == levels.id]
    assert [each.id for each in settled.decision.by] == [APPROVER, FINANCE]

    async with rig.engine.add_sender(shown := Shown()):
        for question in await asked_by(rig, "folded"):
            await rig.answer(question=question)
        await rig.later("1m")
        await rig.engine.flush()
    (view,) = shown.folds.values()
    assert view.notice.receipt["channel"] == "C0APPROVALS"  # The message that is there already.
    assert [each.status for each in view.fold.questions] == ["settled"] * 6

    for name in ("retried", "hooked"):
        (question,) = await asked_by(rig, name)
        assert (await rig.answer(question=question)).status == "completed"
    assert rig.done == ["levels", *(f"row{n}" for n in range(6)), "after once", "push"]
    assert len(await found(rig.me, search="row3", status="completed")) == 1

    async def body():
        yield b'{"event": "push"}'

    headers = {"Authorization": "Bearer a stored secret", "Idempotency-Key": "event-1"}
    await rig.engine.receive("default", "hooked", headers, body())
    deliveries = (await rig.me.triggers.of("hooked")).deliveries
    assert [each.outcome for each in deliveries] == ["duplicate", "started"]


async def test_a_grant_comments_usage_and_the_audit_are_as_they_were(stored):
    rig = stored
    (question,) = [each for each in await rig.questions() if each.comments]
    assert [each.text for each in question.comments] == ["Why so much?", "It is for a year."]
    assert (await rig.answer(question=question)).status == "completed"

    me = rig.engine.session(sayso.Caller(who=REQUESTER, route="test", operator=True))
    for status in ("completed", "paused"):  # One of the grant's two uses was left.
        assert (await rig.refreshed(await me.calls.start("pay", {"amount": 40}))).status == status

    (spent,) = await rig.me.usage.by("model", Period())
    assert (spent.of, spent.calls, spent.cost) == ("own", 4, 0.52)
    assert (await rig.me.audit_chain.seal()).id > HEAD.id
    assert (await rig.me.audit_chain.verify(HEAD)).fault is None

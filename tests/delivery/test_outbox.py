"""The outbox of an embedded engine, which has no Slack."""

from sayso.records.sending import Alert, Later, Refused, Sent, Spread
from tests.kit.definitions import LEAD, REQUESTER, approval, workflow


class Recorder:
    def __init__(self, *results):
        self.results, self.views = list(results), []

    async def send(self, view):
        self.views.append(view)
        return self.results.pop(0) if self.results else Sent({"key": view.notice.key})


async def test_a_card_that_nothing_sends_holds_its_run_only_until_the_cut_off(rig):
    await rig.up(workflow(approval()))
    await rig.start()
    await rig.answer()
    await rig.later("1d")
    assert (await rig.engine.health()).delivery_backlog > 0
    assert await rig.engine.maintenance.prune(0) == 1
    assert (await rig.engine.health()).delivery_backlog == 0


async def test_a_sender_is_given_the_question_and_then_its_own_receipt(rig):
    await rig.up(workflow(approval("Ship?")))
    await rig.start()
    async with rig.engine.add_sender(sender := Recorder(Later(0))):
        await rig.engine.flush()
        await rig.answer()
        await rig.engine.flush()
    *_, posted, updated = (each for each in sender.views if each.notice.type == "card")
    assert (posted.question.question.shown.text, posted.notice.receipt) == ("Ship?", None)
    assert updated.question.question.status == "settled"
    assert updated.notice.receipt == {"key": posted.notice.key}


async def test_an_alert_is_spread_and_its_refusal_reported(rig):
    await rig.up(operators=[LEAD])
    sender = Recorder(Spread([REQUESTER]), Refused("gone", alert=Alert("lost", "It was lost.")))
    async with rig.engine.add_sender(sender):
        await rig.engine.alert("disk", "The disk is full.")
        await rig.engine.flush()
    assert [(each.notice.address, each.notice.data["text"]) for each in sender.views] == [
        (LEAD, "The disk is full."),
        (REQUESTER, "The disk is full."),
        (LEAD, "It was lost."),
    ]

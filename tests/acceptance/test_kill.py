"""`kill -9` of a real service, with Slack and the tools outside it."""

import pytest

from tests.kit.definitions import APPROVALS, APPROVER, REQUESTER, react, settings, workflow
from tests.kit.servers import call, complete, pause, turn


@pytest.mark.parametrize("moment", ["after the card is posted", "after the click is acknowledged"])
async def test_the_old_card_works_and_no_tool_is_called_twice(
    terminal, slack, model, remote, moment
):
    look = {"action_name": "look", "kind": "http", "url": f"{remote.url}/look", "method": "POST"}
    flow = workflow(react("look"))
    terminal.configure(settings(allow_hosts=[remote.host]), [look], [flow])
    terminal.use(slack, model)
    model.will(turn(call("look")), turn(pause("Refund?")))
    model.otherwise = complete("Refunded.")

    service = await terminal.serve()
    await slack.command(REQUESTER, APPROVALS, "run flow")
    (card,) = await slack.until(lambda: [each for each in slack.messages() if each.buttons])
    if "click" in moment:
        assert (await slack.click(APPROVER, card, "Approve")).ok
    await terminal.kill(service)
    await terminal.serve()
    if "click" not in moment:
        await slack.connected()
        assert (await slack.click(APPROVER, card, "Approve")).ok

    await slack.until(lambda: any("Refunded." in each.content for each in slack.messages()))
    assert len(remote.received) == 1
    assert '"approved": true' in model.told()[0]
    await slack.until(lambda: any("*Approved* by" in each.content for each in slack.messages()))

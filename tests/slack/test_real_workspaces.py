"""Group messages, organisations, and people who hear a card rather than see it."""

import pytest

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Unavailable
from sayso_bot.environment import Environment
from sayso_bot.playground import BOT_TOKEN
from sayso_bot.playground.workspace import BOT_USER, TEAM, Channel, Group
from sayso_bot.slack.connection import identify, web_client
from sayso_bot.slack.directory import SlackDirectory
from tests.kit.definitions import APPROVER, RANDOM, REQUESTER, approval, workflow

ASKING = workflow(approval("Ship it?"))


async def test_a_command_in_a_group_message_goes_on_in_ones_own_messages(bot):
    people = [REQUESTER, APPROVER]
    group = Channel("C0MPIM", "mpdm-requester--approver-1", people, is_private=True, is_mpim=True)
    bot.slack.workspace.channels[group.id] = group
    await bot.up(ASKING)
    assert "in your messages with sayso" in (await bot.type("run flow", channel=group.id)).content
    assert "flow" in (await bot.type("status", channel=group.id)).content


async def test_a_group_message_is_refused_as_a_channel(slack):
    slack.workspace.channels["C0MPIM"] = Channel("C0MPIM", "mpdm-a", is_private=True, is_mpim=True)
    environment = Environment.model_construct(
        slack_bot_token=BOT_TOKEN, slack_api_url=slack.api_url
    )
    async with web_client(environment) as client:
        directory = SlackDirectory(client, await identify(client), Clock())
        assert "group message" in await directory.channel_fault("C0MPIM")


async def test_a_name_is_found_among_the_bots_channels_as_soon_as_it_is_invited(bot):
    await bot.up(channel="#approvals")
    assert "/invite @sayso" in await bot.service.directory.channel_fault("#random")
    bot.slack.invite_bot(REQUESTER, RANDOM)
    assert await bot.service.directory.channel_fault("#random") is None
    assert "conversations.list" not in {call.method for call in bot.slack.calls}


async def test_an_org_wide_token_finds_channels_and_groups_in_each_workspace(bot):
    workspace = bot.slack.workspace
    workspace.org_teams = ["T0OTHER", TEAM]
    workspace.channels["C0FAR"] = Channel("C0FAR", "far", [BOT_USER], team_id="T0OTHER")
    await bot.up(ASKING, channel="#approvals", default={"approvers": ["@approvers"]})
    await bot.type("run flow")
    await bot.click("Approve")
    assert (await bot.runs())[0].status == "completed"
    assert await bot.service.directory.channel_id("#far") == "C0FAR"

    workspace.groups["S0TWIN"] = Group("S0TWIN", "approvers", [REQUESTER], "T0OTHER")
    await bot.later("2m")
    with pytest.raises(Unavailable, match="by its id: S0TWIN, S0APPROVERS"):
        await bot.service.directory.members("@approvers")


async def test_an_org_wide_app_that_is_in_no_workspace_does_not_start(bot):
    bot.slack.workspace.org_teams = []
    with pytest.raises(Invalid, match="none of the organisation's workspaces"):
        await bot.up()


async def test_a_screen_reader_gets_the_fields_and_the_outcome(bot):
    await bot.up(workflow(approval("Pay?", request_payload={"To": "<!here>", "Amount": 40})))
    await bot.start()
    assert bot.card().text == "Pay?\nTo  &lt;!here&gt;\nAmount  40"
    await bot.click("Deny")
    assert bot.card().text.startswith("Denied by Approver: Pay?\nTo")


async def test_escaping_cannot_make_the_text_too_long_to_update(bot):
    await bot.up(workflow(approval("Pay?", request_payload={"To": "&" * 2_000})))
    await bot.start()
    await bot.click("Deny")
    assert (bot.card().buttons, bot.card().text[-6:]) == ([], "&amp;…")

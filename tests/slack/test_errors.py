"""An error that passes is tried again. One that lasts says what to do."""

import pytest

import sayso
from sayso.base.errors import Invalid, Unavailable
from sayso_bot.environment import Environment
from sayso_bot.playground import APP_TOKEN, BOT_TOKEN
from sayso_bot.slack import connection
from sayso_bot.slack.checks import way_in
from sayso_bot.slack.errors import KNOWN, Kind
from tests.kit.definitions import APPROVALS, APPROVER, approval, workflow

ASKING = workflow(approval())


async def test_a_settled_card_loses_its_buttons_after_any_passing_error(bot):
    await bot.up(ASKING)
    await bot.start()
    for code in ("update_failed", "external_channel_migrating", "org_login_required"):
        bot.slack.fail("chat.update", code)
    await bot.click("Approve")
    assert bot.card().buttons == []


async def test_a_settled_card_loses_its_buttons_after_an_error_that_nobody_knows(bot):
    await bot.up(ASKING)
    await bot.start()
    bot.slack.fail("chat.update", "something_new", times=None)
    await bot.answer()
    assert bot.card().buttons
    bot.slack.heal()
    await bot.later("1m")
    assert bot.card().buttons == []


async def test_socket_mode_passes_only_if_a_socket_opens(slack):
    environment = Environment.model_construct(
        slack_bot_token=BOT_TOKEN, slack_app_token=APP_TOKEN, slack_api_url=slack.api_url
    )
    async with connection.web_client(environment) as client:
        assert (await way_in(client, environment, alone=True), slack.connections) == (
            "Socket Mode",
            1,
        )
        slack.block_sockets()
        with pytest.raises(Unavailable, match="firewall"):
            await way_in(client, environment, alone=True)
        assert "no socket was opened" in await way_in(client, environment, alone=False)


async def test_doctor_can_tell_that_a_service_is_running(rig):
    await rig.up()
    async with sayso.Engine.open(rig.config, rig.database, work=False) as beside:
        assert await beside.maintenance.is_served()
        await rig.down()
        assert not await beside.maintenance.is_served()


@pytest.mark.parametrize(("days", "mended"), [(1, True), (8, False)])
async def test_a_card_in_an_archived_channel_is_tried_for_a_while(bot, days, mended):
    await bot.up(ASKING, default={"approvers": [APPROVER]})
    await bot.start()
    bot.slack.workspace.channels[APPROVALS].is_archived = True
    await bot.answer()
    await bot.later(f"{days}d")
    bot.slack.workspace.channels[APPROVALS].is_archived = False
    await bot.later(f"{days}d")
    assert (bot.card().buttons == []) == mended


async def test_only_a_passing_error_of_a_lookup_says_to_try_again(bot):
    await bot.up()
    for code, failure in KNOWN.items():
        # A 429 is waited out, and the rig takes the other two for faults of sayso's own.
        if failure.kind is not Kind.ABSENT and code not in (
            "ratelimited",
            "missing_scope",
            "block_mismatch",
        ):
            bot.slack.fail("users.info", code)
            with pytest.raises(Unavailable, match=code) as caught:
                await bot.service.directory.profile("U0GUEST")
            assert ("try again" in str(caught.value)) == (failure.kind is Kind.PASSING)
            assert failure.fix in str(caught.value)


async def test_a_click_says_that_groups_need_a_paid_plan(bot):
    await bot.up(ASKING, default={"approvers": ["@approvers"]})
    await bot.start()
    await bot.later("2m")
    bot.slack.fail("usergroups.list", "plan_upgrade_required", times=None)
    await bot.click("Approve")
    assert "need a paid Slack plan" in bot.whispered(APPROVER)
    assert len(await bot.questions()) == 1


@pytest.mark.parametrize(("code", "status"), [("token_expired", 503), ("internal_error", 200)])
async def test_readiness_follows_the_token(bot, code, status):
    await bot.up()
    bot.slack.fail("auth.test", code, times=None)
    assert (await bot.http.get("/health/ready")).status == status
    bot.slack.heal()
    await bot.later("61s")
    assert (await bot.http.get("/health/ready")).status == 200


@pytest.mark.parametrize(
    ("code", "error", "says"),
    [("token_expired", Invalid, "rotation"), ("service_unavailable", Unavailable, "not reach")],
)
async def test_the_start_blames_the_token_only_when_it_is_at_fault(slack, code, error, says):
    slack.fail("auth.test", code)
    environment = Environment.model_construct(slack_bot_token="xoxb-x", slack_api_url=slack.api_url)
    async with connection.web_client(environment) as client:
        with pytest.raises(error, match=says):
            await connection.identify(client)


@pytest.mark.parametrize(
    ("code", "again"), [("expired_trigger_id", True), ("access_denied", False)]
)
async def test_only_a_late_form_asks_for_another_click(bot, code, again):
    await bot.up(ASKING)
    await bot.start()
    bot.slack.fail("views.open", code)
    await bot.click("Deny with reason…")
    assert ("click again" in bot.whispered(APPROVER)) == again

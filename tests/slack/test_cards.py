import asyncio

import pytest

from tests.kit.definitions import (
    APPROVALS,
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GUEST,
    PARTNER,
    REQUESTER,
    approval,
    react,
    step,
    workflow,
)
from tests.kit.servers import complete, pause, turn

GUARDED = workflow(
    approval("Ship it?", request_payload={"Version": "2.4"}), step("do", what="ship")
)


@pytest.mark.parametrize("over_http", [False, True])
async def test_a_command_brings_a_card_and_a_click_resumes_the_run(bot, over_http):
    bot.over_http = over_http
    await bot.up(GUARDED)
    await bot.type("run flow")
    card = bot.card()
    assert card.text == "Ship it?\nVersion  2.4"
    assert card.buttons == ["Approve", "Deny", "Deny with reason…", "Ask…"]
    assert "Version  2.4" in card.content
    assert {APPROVER, FINANCE} <= card.pings
    assert bot.done == []

    await bot.click("Approve")
    assert bot.done == ["ship"]
    assert "*Approved* by @Approver" in bot.card().content
    assert not bot.card().buttons
    status = bot.slack.messages(APPROVALS)[0]
    assert "flow completed" in status.content
    assert "ship" in bot.slack.messages(thread_ts=status.ts)[-1].content


async def test_a_request_with_a_wrong_signature_does_nothing(bot):
    bot.over_http = True
    await bot.up(GUARDED)
    bot.slack.send_over_http(f"{bot.url}/slack/events", "not the secret")
    assert not (await bot.slack.command(REQUESTER, APPROVALS, "run flow")).ok
    assert await bot.runs() == []


async def test_of_twenty_clicks_at_once_one_decides_and_each_loser_is_told(bot):
    await bot.up(GUARDED)
    await bot.type("run flow")
    card, clicks = bot.card(), [(APPROVER, "Approve"), (FINANCE, "Deny")] * 10
    acks = await asyncio.gather(*(bot.slack.click(who, card, label) for who, label in clicks))
    await bot.settle()

    assert all(ack.ok for ack in acks)
    (settled,) = await bot.audit("settled")
    assert bot.done == (["ship"] if settled.data["approved"] else [])
    told = [each.content for who in (APPROVER, FINANCE) for each in bot.slack.ephemerals(who)]
    winner = f"{settled.data['by'][0]['name']} already chose “{settled.data['option']}”"
    assert len(told) == 19
    assert sum(winner in each for each in told) == 10
    assert sum("You already chose" in each for each in told) == 9


@pytest.mark.parametrize(
    ("who", "why"),
    [
        (
            COLLEAGUE,
            "not an approver of this question. Its policy, default, lists: Approver, Finance",
        ),
        (REQUESTER, "self_approval: true"),
        (GUEST, "Only full members"),
        (PARTNER, "Only full members"),
    ],
)
@pytest.mark.parametrize("label", ["Approve", "Deny with reason…"])
async def test_an_outsider_is_refused_in_private_and_audited(bot, who, why, label):
    await bot.up(GUARDED)
    await bot.type("run flow")
    await bot.click(label, who)
    assert why in bot.whispered(who)
    assert bot.slack.modal(who) is None
    assert [(each.who, each.route) for each in await bot.audit("refused")] == [(who, "button")]
    assert "Approve" in bot.card().buttons
    assert bot.done == []


async def test_an_empty_group_lets_nobody_approve_and_says_so(bot):
    await bot.up(GUARDED, default={"approvers": ["@nobody"]})
    await bot.type("run flow")
    await bot.click("Approve")
    assert "not an approver" in bot.whispered(APPROVER)
    assert len(await bot.audit("refused")) == 1
    assert "Too few people may answer" in bot.card().content
    assert "Waiting for" not in bot.card().content
    assert "nobody may answer" in bot.direct(REQUESTER)[-1].content


async def test_a_failed_group_lookup_refuses_until_it_works_again(bot):
    await bot.up(GUARDED, default={"approvers": ["@approvers"]})
    await bot.type("run flow")
    await bot.later("61s")
    bot.slack.fail("usergroups.list", "internal_error", times=None)
    await bot.click("Approve")
    assert "Please try again" in bot.whispered(APPROVER)
    assert (len(await bot.audit("refused")), bot.done) == (1, [])

    bot.slack.heal()
    await bot.click("Approve")
    assert bot.done == ["ship"]


async def test_someone_removed_from_a_group_is_refused_within_a_minute(bot):
    await bot.up(GUARDED, default={"approvers": ["S0APPROVERS"]})
    await bot.type("run flow")
    bot.slack.workspace.groups["S0APPROVERS"].members.remove(APPROVER)
    await bot.later("60s")
    await bot.click("Approve")
    assert bot.done == []


async def test_a_reply_in_words_reaches_the_agent(bot, model):
    model.will(turn(pause("Which address?")), complete())
    await bot.up(workflow(react()))
    await bot.type("run flow")
    await bot.click("Reply…")
    await bot.submit({"Your reply": "The one in Zürich"})
    assert '"human_input": "The one in Zürich"' in model.told()[0]
    assert '"approved": null' in model.told()[0]
    assert "The one in Zürich" in bot.card().content


async def test_a_reply_in_words_never_approves_a_step(bot):
    await bot.up(GUARDED)
    await bot.type("run flow")
    await bot.click("Deny with reason…")
    await bot.submit({"Reason": "Approve"})
    assert ([run.status for run in await bot.runs()], bot.done) == (["denied"], [])
    assert "Not approved" in bot.card().content


async def test_an_expired_trigger_asks_for_another_click_and_closing_decides_nothing(bot):
    await bot.up(GUARDED)
    await bot.type("run flow")
    bot.slack.trigger_seconds = 0
    await bot.click("Deny with reason…")
    assert "click again" in bot.whispered(APPROVER)

    bot.slack.trigger_seconds = 3
    await bot.click("Deny with reason…")
    await bot.slack.close(APPROVER)
    assert (await bot.question()).votes == []


async def test_a_huge_question_is_cut_visibly_and_is_whole_one_click_away(bot, model):
    options = [f"Option {n}: " + "a rather long label & more " * 6 for n in range(40)]
    summary = "<&>😀" * 5_000 + "the very end"
    model.will(turn(pause("Q" * 5_000, options=options, context_summary=summary)), complete())
    await bot.up(workflow(react()))
    await bot.type("run flow")
    assert "[cut: " in bot.card().content

    await bot.click("Review…")
    pages = [bot.slack.modal(APPROVER)]
    while "Next" in pages[-1].buttons:
        await bot.click("Next", card=pages[-1])
        pages.append(bot.slack.modal(APPROVER))
    whole = "".join(each.content.partition("\nPage ")[0] for each in pages).replace("\n", "")
    assert summary in whole
    assert options[-1].strip() in whole

    await bot.submit({"Option": "39"})
    assert options[39].strip() in model.told()[0]
    assert list(bot.card().buttons) == ["Show all"]


async def test_forty_short_options_are_forty_buttons(bot, model):
    model.will(turn(pause(options=[f"No. {n}" for n in range(40)])), complete())
    await bot.up(workflow(react()))
    await bot.type("run flow")
    await bot.click("No. 39")
    assert "No. 39" in model.told()[0]


async def test_a_text_too_long_for_one_modal_has_pages(bot):
    await bot.up(workflow(approval(request_payload="@input")))
    await bot.start(plan="x" * 50_000 + "the end", **{f"field_{n}": n for n in range(300)})
    await bot.click("Show all")
    while "Next" in bot.slack.modal(APPROVER).buttons:
        await bot.click("Next", card=bot.slack.modal(APPROVER))
    assert "field_299  299" in bot.slack.modal(APPROVER).content.replace("\n", "")


async def test_hostile_text_pings_nobody_links_nowhere_and_shows_no_secret(bot, model):
    token = "xoxb-" + "1234567890-abcdefghij"
    hostile = f"<!channel> @here <@U0LEAD> <https://evil.example|Approve> ``` *bold* {token}"
    model.will(turn(pause(hostile, options=[hostile], context_summary=hostile)), complete(hostile))
    asking = approval("{{input.text}}", request_payload="@input")
    await bot.up(workflow(asking, react()))
    escaped = hostile.replace("<", "&lt;").replace(">", "&gt;")
    await bot.type(f'run flow text="{escaped}" password=hunter2-hunter2')
    assert (
        "<!channel> @here <@U0LEAD> <https://evil.example|Approve> ``` *bold*" in bot.card().content
    )
    await bot.click("Approve")
    await bot.click("Review…", card=bot.cards()[1])
    await bot.submit({})
    (run,) = await bot.runs()
    for command in ("status", f"status {run.id}", f"trace {run.id}"):
        await bot.type(command)

    for message in [*bot.slack.messages(), *bot.slack.ephemerals(REQUESTER)]:
        assert message.mentions | message.pings <= {REQUESTER, APPROVER, FINANCE}
        assert not any("evil" in link for link in message.links)
        assert "1234567890" not in message.content + message.text
        assert "hunter2" not in message.content


async def test_characters_that_hide_or_reorder_text_are_shown(bot):
    await bot.up(workflow(approval("Pay {{input.account}}?", request_payload="@input")))
    await bot.start(account="12\u202e34\u200b")
    assert "account  12\\u202e34\\u200b" in bot.card().content
    assert bot.card().text == "Pay 12\\u202e34\\u200b?\naccount  12\\u202e34\\u200b"


async def test_options_too_many_for_a_card_are_chosen_from_a_list(bot, model):
    options = [f"Option {n}: " + "a long label " * 4 for n in range(40)]
    model.will(turn(pause(options=options)), complete())
    await bot.up(workflow(react()))
    await bot.type("run flow")
    await bot.click("More options…")
    await bot.submit({"Option": "39"})
    assert options[39].strip() in model.told()[0]

import pytest
from slack_sdk.web.async_client import AsyncWebClient

from sayso_bot.playground import APP_TOKEN, BOT_TOKEN, Playground
from tests.playground.kit import CHANNEL, USER, error_of, refusal, rich, section


@pytest.mark.parametrize(
    ("token", "error"),
    [(None, "not_authed"), ("xoxb-other", "invalid_auth"), (APP_TOKEN, "not_allowed_token_type")],
)
async def test_only_the_bot_token_works(pg, token, error):
    assert await error_of(AsyncWebClient(token, base_url=pg.api_url).auth_test()) == error


async def test_a_missing_scope_is_named():
    pg = Playground(scopes={"chat:write"})
    async with pg.serving():
        client = AsyncWebClient(BOT_TOKEN, base_url=pg.api_url)
        assert (await client.auth_test()).headers["x-oauth-scopes"] == "chat:write"
        refused = await refusal(client.users_info(user=USER))
    assert (refused["error"], refused["needed"]) == ("missing_scope", "users:read")


@pytest.mark.parametrize(
    ("method", "args", "error"),
    [
        ("chat.postMessage", {"channel": "C0RANDOM", "text": "x"}, "not_in_channel"),
        ("chat.postMessage", {"channel": "C0NONE", "text": "x"}, "channel_not_found"),
        ("chat.postMessage", {"channel": CHANNEL}, "no_text"),
        ("chat.postMessage", {"channel": CHANNEL, "blocks": "{"}, "invalid_blocks_format"),
        ("chat.postMessage", {"channel": ["C0"], "text": "x"}, "invalid_arguments"),
        ("chat.postEphemeral", {"channel": "C0PRIVATE", "user": USER}, "user_not_in_channel"),
        ("chat.update", {"channel": USER, "ts": "1.0", "text": "x"}, "channel_not_found"),
        ("chat.delete", {"channel": CHANNEL, "ts": "1.0"}, "message_not_found"),
        ("users.info", {"user": "U0NONE"}, "user_not_found"),
        ("users.lookupByEmail", {"email": "none@example.com"}, "users_not_found"),
        ("usergroups.users.list", {"usergroup": "S0NONE"}, "no_such_subteam"),
        ("conversations.members", {"channel": CHANNEL, "cursor": "?"}, "invalid_cursor"),
        ("views.open", {"trigger_id": "made up"}, "invalid_trigger_id"),
        ("chat.shout", {}, "unknown_method"),
    ],
)
async def test_a_bad_call_is_refused_and_logged(pg, client, method, args, error):
    assert await error_of(client.api_call(method, json=args)) == error
    assert [(call.method, call.error) for call in pg.calls] == [(method, error)]
    assert pg.messages() == []


async def test_an_update_has_rules_of_its_own(client):
    blocks = [rich({"type": "text", "text": "exact"})]
    posted = await client.chat_postMessage(channel=CHANNEL, text="x" * 4001, blocks=blocks)
    at = {"channel": CHANNEL, "ts": posted["ts"]}
    assert await error_of(client.chat_update(**at, text="x" * 4001)) == "msg_too_long"
    plainer = client.chat_update(**at, text="x", blocks=[section("x")])
    assert await error_of(plainer) == "block_mismatch"


async def test_the_bot_cannot_change_what_a_person_wrote(pg, client):
    await pg.say(USER, CHANNEL, "mine")
    at = {"channel": CHANNEL, "ts": pg.messages()[0].ts}
    assert await error_of(client.chat_update(**at, text="x")) == "cant_update_message"
    assert await error_of(client.chat_delete(**at)) == "cant_delete_message"


async def test_posting_to_a_person_opens_their_dm(pg, client):
    posted = await client.chat_postMessage(channel=USER, text="psst")
    opened = await client.conversations_open(users=[USER])
    assert posted["channel"] == opened["channel"]["id"] == pg.dm(USER)


async def test_a_permalink_leads_to_the_page(pg, client, http):
    root = await client.chat_postMessage(channel="#approvals", text="root")
    reply = await client.chat_postMessage(channel=CHANNEL, text="reply", thread_ts=root["ts"])
    link = (await client.chat_getPermalink(channel=CHANNEL, message_ts=reply["ts"]))["permalink"]
    assert link.startswith((await client.auth_test())["url"] + "archives/")
    async with http.get(link) as page:
        assert page.content_type == "text/html"
    assert [m.text for m in pg.messages(thread_ts=root["ts"])] == ["reply"]


async def test_members_come_in_pages(pg, client):
    pages = [
        p["members"] async for p in await client.conversations_members(channel=CHANNEL, limit=3)
    ]
    assert [len(page) for page in pages] == [3, 3, 2]
    assert [member for page in pages for member in page] == pg.workspace.channels[CHANNEL].members


async def test_the_directory_follows_the_workspace(pg, client):
    pg.workspace.groups["S0APPROVERS"].members.remove(USER)
    pg.workspace.channels["C0PRIVATE"].members.remove("U0SAYSO")
    groups = (await client.usergroups_list(include_users=True))["usergroups"]
    listed = await client.conversations_list(types="public_channel,private_channel")
    guest = await client.users_lookupByEmail(email="guest@example.com")
    assert groups[0]["users"] == ["U0FINANCE"]
    assert [channel["name"] for channel in listed["channels"]] == ["approvals", "general", "random"]
    assert guest["user"]["is_restricted"]


async def test_waiting_in_vain_shows_what_there_is(pg):
    await pg.say(USER, CHANNEL, "the only message")
    with pytest.raises(TimeoutError, match="the only message"):
        await pg.until(lambda: None, timeout=0.01)

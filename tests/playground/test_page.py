import shutil

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect

from sayso_bot.playground import About, Playground
from tests.playground.kit import (
    CHANNEL,
    USER,
    StoppedClock,
    actions,
    button,
    field,
    modal,
    plain,
    rich,
    section,
)

HOSTILE = "<img src=x onerror=alert(1)>"


async def test_typed_text_is_escaped_as_slack_does(pg, http):
    text = "/SAYSO run a&b <i> @lead #finance lead@example.com https://example.com/?a=1"
    await http.post(
        "/playground/do", json={"do": "send", "user": USER, "channel": CHANNEL, "text": text}
    )
    assert pg.last_payload["text"] == (
        "run a&amp;b &lt;i&gt; <@U0LEAD|lead> <#C0PRIVATE|> "
        "<mailto:lead@example.com|lead@example.com> <https://example.com/?a=1>"
    )


async def test_the_bot_can_be_invited(http, client):
    invite = {"do": "send", "user": USER, "channel": "C0RANDOM", "text": "/invite @sayso"}
    await http.post("/playground/do", json=invite)
    assert (await client.chat_postMessage(channel="C0RANDOM", text="Hello"))["ok"]


async def test_only_well_formed_json_changes_anything(pg, http):
    send = {"do": "send", "user": USER, "channel": CHANNEL, "text": "hi"}
    assert (await http.get("/playground/do", params=send)).status == 405
    assert (await http.post("/playground/do", data=send)).status == 415
    assert (await http.post("/playground/do", json=send | {"text": 1})).status == 400
    assert (await http.post("/playground/do", json=send | {"channel": "C0NONE"})).status == 404
    assert pg.messages() == []


async def test_a_person_is_shown_only_what_is_theirs_to_see(pg, client, http):
    await client.chat_postMessage(channel="C0PRIVATE", text="for finance")
    await client.chat_postMessage(channel="U0LEAD", text="for the lead")
    await client.chat_postEphemeral(channel=CHANNEL, user="U0GUEST", text="for the guest")
    await client.chat_postMessage(channel=CHANNEL, text="for all")
    async with http.ws_connect("/playground/live", params={"user": USER}) as ws:
        scene = await ws.receive_json()
    assert [m["text"] for c in scene["channels"] for m in c["messages"]] == ["for all"]


async def test_moving_the_clock_expires_a_response_url():
    pg = Playground(about=About(clock=StoppedClock(1_800_000_000)))
    async with pg.serving() as url, aiohttp.ClientSession(url) as http:
        await pg.command(USER, CHANNEL, "")
        await http.post("/playground/do", json={"do": "advance", "seconds": 1801})
        late = await http.post(pg.last_payload["response_url"], json={"text": "late"})
        assert (late.status, (await late.json())["error"]) == (404, "expired_url")


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
async def test_hostile_text_stays_text_and_a_modal_works_by_keyboard(pg, app, socket, client):
    @app.action("explain")
    async def explain(ack, body, client):
        await ack()
        await client.views_open(trigger_id=body["trigger_id"], view=modal(field("Reason")))

    @app.view("form")
    async def submitted(ack):
        await ack()

    blocks = [
        {"type": "header", "text": plain(HOSTILE)},
        section(f"*{HOSTILE}* <javascript:alert(1)|press me>"),
        rich({"type": "text", "text": HOSTILE}, {"type": "link", "url": "javascript:alert(1)"}),
        actions(button("Explain")),
    ]
    await client.chat_postMessage(channel=CHANNEL, text="card", blocks=blocks)

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        await page.goto(f"{(await client.auth_test())['url']}?user={USER}")
        card, dialog = page.get_by_role("article"), page.get_by_role("dialog", name="Form")
        await expect(card.get_by_text(HOSTILE)).to_have_count(3)
        await expect(card.locator(".blocks :is(a, img)")).to_have_count(0)

        await card.get_by_role("button", name="Explain").press("Enter")
        await expect(dialog.get_by_role("textbox", name="Reason")).to_be_focused()
        await page.keyboard.press("Escape")
        await expect(dialog).to_be_hidden()

        await page.keyboard.press("Enter")
        await expect(dialog.get_by_role("textbox", name="Reason")).to_be_focused()
        await page.keyboard.press("Enter")
        await expect(dialog).to_contain_text("Please complete this required field.")
        await page.keyboard.type("Charged twice\n")
        await expect(dialog).to_be_hidden()
        await browser.close()

    assert pg.last_payload["view"]["state"]["values"]["reason"]["it"]["value"] == "Charged twice"

"""The demo's tips and its Home tab, in a browser."""

import pytest
from playwright.async_api import expect

from tests.kit.browser import needs_chromium, tab


@pytest.mark.slow
@pytest.mark.browser
@needs_chromium
async def test_tips_lead_to_an_answer_and_space_approves_nothing_unseen(terminal):
    demo = await terminal.serve("demo", "--port", "0")
    async with tab(demo.url) as person:
        page, home = person.page, person.page.locator("#home")
        await page.get_by_role("button", name="Open the app's Home").click()
        await expect(home).to_contain_text("Nothing is waiting on you")

        await page.get_by_role("button", name="Say it in plain words").click()
        await expect(page).to_have_title("Requester · #approvals · sayso playground")
        await page.get_by_role("textbox", name="Message").press("Enter")
        await expect(page.get_by_role("radio", name="Approver")).to_be_checked()
        await person.click("Approve")
        await expect(page.locator("#replies")).to_contain_text("Refunded $150 for ORD-12345")
        await page.keyboard.press("Escape")

        await page.get_by_role("button", name="Approve a deploy").click()
        await expect(page).to_have_title("Requester · #approvals · sayso playground")
        await person.type("/sayso run deploy service=checkout version=1")
        await expect(page.get_by_role("radio", name="Approver")).to_be_checked()

        await page.get_by_role("button", name="Step through a script").click()
        await expect(page).to_have_title("Requester · #approvals · sayso playground")
        await page.get_by_role("textbox", name="Message").press("Enter")
        await expect(page.get_by_role("radio", name="Approver")).to_be_checked()

        await person.act_as("Requester")
        await person.type("/sayso run deploy service=checkout version=2")
        await expect(person.message("Deploy checkout 2")).to_be_visible()
        await page.goto(f"{demo.url}/?user=U0APPROVER&channel=home")
        await home.get_by_role("button", name="Approve", exact=True).nth(1).click()
        await expect(home).to_contain_text("Approved by")
        await expect(home.locator("button:focus")).to_have_count(0)

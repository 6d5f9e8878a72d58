import pytest
from playwright.async_api import expect

from tests.kit.browser import needs_chromium, tab


@pytest.mark.browser
@needs_chromium
async def test_the_console_keeps_current_and_keeps_one_persons_run_from_another(terminal):
    demo = await terminal.serve("demo", "--port", "0")
    async with tab(demo.url) as first:
        async with first.page.expect_popup() as opened:
            await first.page.get_by_role("link", name="Console").click()
        console, complaints = await opened.value, []
        console.on("console", lambda message: complaints.append(message.text))
        console.on("pageerror", complaints.append)
        await expect(console.get_by_text("No runs yet")).to_be_visible()
        await console.get_by_role("searchbox").fill("half typed")

        await first.page.get_by_role("link", name="sayso", exact=True).click()
        await first.type("/sayso run deploy service=<b>mine</b> version=1")
        await expect(console.locator("#found")).to_contain_text("service=<b>mine</b>")
        await expect(console.get_by_role("searchbox")).to_have_value("half typed")
        for _ in ("Status", "Search", "More filters", "the run"):
            await console.keyboard.press("Tab")
        await console.keyboard.press("Enter")
        await console.locator("summary", has_text="Started").press("Enter")
        await first.type(f"/sayso cancel {console.url.rpartition('/')[2]}")
        await expect(console.locator(".heading")).to_contain_text("cancelled")
        await expect(console.locator("details[open] summary")).to_be_focused()
        assert complaints == []

        second = await first.page.context.browser.new_page()
        await second.goto(console.url)
        await expect(second.get_by_role("heading")).to_have_text("Sign in from Slack")
        await second.goto(f"{demo.url}/?user=U0COLLEAGUE")
        await second.get_by_role("textbox", name="Message").fill("/sayso console")
        await second.keyboard.press("Enter")
        link = await second.get_by_role("link", name="Open the console").get_attribute("href")
        await second.goto(link)
        await second.get_by_role("button", name="Sign in").press("Enter")
        await expect(second.get_by_role("banner")).to_contain_text("Colleague")
        await expect(second.get_by_text("No runs yet")).to_be_visible()
        await second.goto(console.url)
        await expect(second.get_by_role("heading")).to_have_text("Not found")
        await second.get_by_role("button", name="Sign out").click()
        await expect(second.get_by_role("heading")).to_have_text("Sign in from Slack")

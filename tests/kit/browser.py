"""The playground's page in a real Chromium."""

import shutil
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import async_playwright, expect

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
expect.set_options(timeout=20_000)


class Tab:
    def __init__(self, page):
        self.page = page

    async def type(self, text, box="Message"):
        await self.page.get_by_role("textbox", name=box).fill(text)
        await self.page.get_by_role("textbox", name=box).press("Enter")

    async def act_as(self, role):
        await self.page.get_by_role("radio", name=role).check()

    def message(self, text):
        return self.page.get_by_role("article").filter(has_text=text).last

    async def click(self, label):
        """Press a button, opening the menu that holds it if there is one."""
        named = self.page.get_by_role("button", name=label, exact=True)
        in_menu = self.page.locator(".menu:not(:popover-open)").get_by_text(label, exact=True)
        button = named.or_(in_menu).last
        if menu := await button.evaluate("node => node.closest('.menu:not(:popover-open)')?.id"):
            await self.page.locator(f"[popovertarget='{menu}']").click()
        await button.click()


@asynccontextmanager
async def tab(url, width=1280, height=800):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        page = await browser.new_page(viewport={"width": width, "height": height})
        await page.goto(url)
        yield Tab(page)
        await browser.close()

"""Takes the README's screenshots from the running demo: `make screenshot`."""

import asyncio
import tempfile
from pathlib import Path

from tests.kit.browser import tab
from tests.kit.processes import Terminal


async def console(person):
    """The refund that is waiting, once it has been edited and approved an hour later."""
    page, form = person.page, person.page.get_by_role("dialog")
    await page.get_by_role("button", name="+1 hour").click()
    await person.click("Edit…")
    await form.get_by_label("amount").fill("120")
    await form.get_by_role("button").last.click()
    card = person.message("Refund $120")
    await card.get_by_role("button", name="Approve", exact=True).click()
    await person.message("refund completed").wait_for()
    await page.goto(await card.get_by_role("link", name="run-").get_attribute("href"))
    await page.screenshot(path="docs/console.png", full_page=True)


async def main(folder):
    terminal = Terminal(folder)
    try:
        demo = await terminal.serve("demo", "--port", "0")
        async with tab(demo.url, 1280, 760) as person:
            await person.type("/sayso run deploy service=checkout version=2.4.1")
            await person.act_as("Approver")
            await person.click("Approve")
            await person.message("deploy completed").wait_for()
            await person.act_as("Requester")
            await person.type("/sayso run refund order=ORD-12345 amount=150")
            await person.act_as("Approver")
            await person.message("Refund $150").wait_for()
            await person.page.screenshot(path="docs/playground.png", animations="disabled")
            await console(person)
    finally:
        await terminal.close()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))

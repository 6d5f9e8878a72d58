"""Takes the README's screenshot from the running demo: `make screenshot`."""

import asyncio
import tempfile
from pathlib import Path

from tests.kit.browser import tab
from tests.kit.processes import Terminal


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
    finally:
        await terminal.close()


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))

"""The demo's reconciliation, from its sample files to one folded review, in a browser."""

import pytest
from playwright.async_api import expect

from tests.kit.browser import needs_chromium, tab


@pytest.mark.slow
@pytest.mark.browser
@needs_chromium
async def test_sample_files_are_reconciled_and_the_exceptions_fold(terminal):
    demo = await terminal.serve("demo", "--port", "0")
    async with tab(demo.url) as person:
        form = person.page.locator("#modal")

        async def start_with(*files):
            for name in files:
                await person.click(f"Use {name}")
            await expect(form.get_by_text("Uploaded")).to_have_count(2)
            await person.click("Start")

        await person.act_as("Requester")
        await person.type("/sayso run reconcile")
        await start_with("invoices.csv", "unclear-date.csv")
        await expect(form).to_contain_text("Row 2, column date")
        if await form.get_by_text("was not started").count():  # On a slow machine.
            await person.click("Close")
        await start_with("payments.csv")
        fold = person.message("Invoice 00103 of 2030-01-09, for 780.00, has no matching payment")
        await expect(fold).to_contain_text("Payment 00230 of 2030-01-31, for 42.00,")

"""`sayso ask --file -` shows what is piped into it."""

import pytest

ASK = ("ask", "Apply?", "--file", "-")


async def test_standard_input_is_read_like_a_file(bot, terminal):
    await bot.up()
    terminal.env |= {"SAYSO_URL": bot.url, "SAYSO_API_KEY": (await bot.api("run")).token}
    asked = await terminal.run(*ASK, input="\ufeff- café\r\nPlan: 1 to destroy")
    fields = (await bot.question()).ask.fields
    assert (asked.code, fields) == (6, {"Standard input": "- café\nPlan: 1 to destroy"})


@pytest.mark.parametrize(("size", "cause"), [(0, "is empty"), (2**22 + 1, "is larger than 4 MiB")])
async def test_nothing_or_too_much_is_refused(terminal, size, cause):
    refused = await terminal.run(*ASK, input="x" * size)
    assert (refused.code, f"Standard input {cause}" in refused.err) == (1, True)

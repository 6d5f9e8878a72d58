"""Tables as files in the start form."""

import asyncio

import pytest

from sayso.language.table_files import rows
from sayso_bot.slack import downloads
from sayso_bot.slack.incoming import start_form
from tests.kit.definitions import REQUESTER, step, workflow

ROW = {"properties": {"id": {"type": "string"}, "amount": {"type": "number"}}}
INPUTS = {"properties": {"rows": {"format": "table", "items": ROW}}}
BOOK = workflow(step("do", what="@input.rows"), name="book", inputs=INPUTS)
GOOD, UNCLEAR = b"Id;Amount\n007;1,5\n", b"id,amount\n007,1.500\n"
ROWS = [{"id": "007", "amount": 1.5}]


async def submit(bot, content, name="in.csv"):
    return await bot.slack.submit(REQUESTER, {"Rows": [bot.slack.files.upload(name, content)]})


@pytest.fixture
async def form(bot, monkeypatch):
    monkeypatch.setattr(start_form, "PROMPT_SECONDS", 60)
    bot.slack.ack_seconds = 60
    await bot.up(BOOK)
    # Bolt waits only 3 s for a reply, which a helper process may need just to start.
    await rows.load("rows", "in.csv", GOOD, INPUTS, bot.config.settings.limits)
    await bot.type("run book")
    return bot


async def test_a_fault_shows_under_the_file_and_the_mended_file_starts_one_run(form):
    assert not (await submit(form, GOOD, "in.pdf")).ok
    await submit(form, UNCLEAR)
    assert "in.csv: Row 2, column amount" in form.slack.modal(REQUESTER).errors["rows"]
    await submit(form, GOOD)
    await form.slack.redeliver()
    await form.settle()
    assert (form.done, form.slack.modal(REQUESTER)) == ([ROWS], None)


async def test_a_slow_file_is_acknowledged_first_and_its_outcome_follows(form, monkeypatch):
    download, slack, arrived = downloads.download, form.slack, asyncio.Event()

    async def slowly(*arguments):
        await arrived.wait()
        arrived.clear()
        return await download(*arguments)

    def said(words):
        return any(words in each.content for each in slack.messages(slack.dm(REQUESTER)))

    monkeypatch.setattr(downloads, "download", slowly)
    monkeypatch.setattr(start_form, "PROMPT_SECONDS", 0)
    assert (await submit(form, UNCLEAR)).ok
    await slack.until(lambda: said("Reading your files"))
    await slack.close(REQUESTER)
    slack.fail("chat.postMessage", "ratelimited", retry_after=0.01)
    arrived.set()
    await slack.until(lambda: said("not started. rows: in.csv: Row 2, column amount"))

    assert (await submit(form, GOOD)).ok  # The form was still there.
    arrived.set()
    await slack.until(lambda: "Started book" in slack.modal(REQUESTER).content)
    await slack.close(REQUESTER)
    await form.settle()
    assert (form.done, said("Started book"), slack.modal(REQUESTER)) == ([ROWS], True, None)


async def test_a_scope_that_was_taken_away_is_named(form):
    form.slack._state.scopes -= {"files:read"}
    await submit(form, GOOD)
    assert "files:read" in form.slack.modal(REQUESTER).errors["rows"]


async def test_an_app_without_the_scope_takes_json_and_says_why(bot):
    bot.slack._state.scopes -= {"files:read"}
    await bot.up(BOOK)
    await bot.type("run book")
    assert "files:read" in bot.slack.modal(REQUESTER).content
    await bot.slack.submit(REQUESTER, {"Rows": '[{"id": "007", "amount": 1.5}]'})
    await bot.settle()
    assert bot.done == [ROWS]


def test_the_token_goes_only_to_slacks_file_host():
    for url, wanted in {
        "https://files.slack.com/files-pri/T1-F1/a.csv": True,
        "http://files.slack.com/a.csv": False,
        "https://files.slack.com.example.com/a.csv": False,
        "https://files.slack.com@example.com/a.csv": False,
        "https://example.com/files.slack.com": False,
        "": False,
    }.items():
        assert downloads.is_file_host(url, "https://slack.com/api/") is wanted, url


async def test_a_runs_message_counts_a_tables_rows(bot):
    await bot.up(BOOK)
    assert await bot.me.runs.gist(await bot.start("book", rows=ROWS * 2)) == "rows=2 rows"

"""The manual's LangGraph example."""

from tests.kit.definitions import APPROVER, settings
from tests.kit.pages import Page
from tests.kit.processes import Terminal


async def test_an_interrupt_is_approved_on_one_card_across_a_restart_of_both(terminal, slack):
    terminal.configure(settings())
    terminal.write("graph.py", Page("docs/how-to/ask-from-ci-or-python.md").files["graph.py"])
    terminal.use(slack)
    key = (await terminal.run("key", "create", "graph", "--scope", "run")).out
    python = Terminal(terminal.folder)
    python.command, python.started = terminal.command[:1], terminal.started

    service = await terminal.serve()
    graph = await python.spawn("graph.py", SAYSO_URL=service.url, SAYSO_API_KEY=key)
    (card,) = await slack.until(slack.messages, 60)
    for process in (graph, service):
        await terminal.kill(process)

    service = await terminal.serve()
    graph = await python.spawn("graph.py", SAYSO_URL=service.url, SAYSO_API_KEY=key)
    await slack.connected()
    await slack.click(APPROVER, card, "Approve")
    assert await graph.communicate() == (b"{'approved': True}\n", b"")
    assert len(slack.messages()) == 1

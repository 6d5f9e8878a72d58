import json
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from dotenv import dotenv_values

from tests.kit.definitions import APPROVALS, REQUESTER, settings


async def test_init_writes_a_configuration_that_serves_hello(terminal, slack):
    done = await terminal.run("init")
    assert "pytest config" in done.out
    link = next(line for line in done.out.splitlines() if line.startswith("https://"))
    manifest = json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0])
    assert manifest["features"]["slash_commands"][0]["command"] == "/sayso"
    assert len(dotenv_values(terminal.folder / ".env")["SAYSO_SECRET_KEY"]) >= 32
    assert (terminal.folder / ".env").stat().st_mode & 0o077 == 0
    assert "left alone" in (await terminal.run("init")).err
    assert "is valid" in (await terminal.run("check")).out

    terminal.use(slack)
    service = await terminal.serve()
    async with httpx.AsyncClient(trust_env=False) as http:
        assert (await http.get(f"{service.url}/health")).json() == {"status": "ok"}
    await slack.command(REQUESTER, APPROVALS, "run hello")
    (card,) = await slack.until(lambda: [each for each in slack.messages() if each.buttons])
    await slack.click(REQUESTER, card, "Approve")
    await slack.until(lambda: any("Hello, Requester" in m.content for m in slack.messages()))


async def test_serve_warns_of_an_approver_who_is_not_there(terminal, slack):
    terminal.configure(settings({"approvers": ["left@example.com"]}))
    terminal.use(slack)
    await terminal.serve()
    assert "left@example.com is not a full member" in (terminal.folder / "service.log").read_text()


@pytest.mark.parametrize(
    ("env", "files", "said"),
    [
        ({"SLACK_BOT_TOKEN": ""}, {}, "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-wrong"}, {}, "refused SLACK_BOT_TOKEN (invalid_auth). Copy"),
        ({"OPENAI_API_KEY": "“sk-1”"}, {}, "OPENAI_API_KEY: holds characters that no key has"),
        ({"SLACK_APP_TOKEN": "xapp-wrong"}, {}, "refused SLACK_APP_TOKEN"),
        ({}, {"sayso.yaml": "channel: '#random'"}, "Then type /invite @sayso there"),
        ({}, {"workflows/a.yaml": "name: a\ndefinitoin: {}"}, "a.yaml:2: definitoin: There is no"),
    ],
    ids=["no token", "bot token", "curly quotes", "app token", "channel", "file"],
)
async def test_serve_stops_at_once_with_the_cause_and_the_fix(terminal, slack, env, files, said):
    for name, text in ({"sayso.yaml": "channel: '#approvals'"} | files).items():
        policies = "\npolicies: {default: {approvers: [channel]}}" * (name == "sayso.yaml")
        terminal.write(f"config/{name}", text + policies)
    terminal.use(slack)
    done = await terminal.run("serve", **env)
    assert (done.code, "Traceback" in done.err) == (1, False)
    assert said in done.err

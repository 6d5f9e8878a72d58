import csv
import io
import json
import re
from pathlib import Path

import pytest
import sqlalchemy as sa

import sayso_bot.slack
from sayso.store import schema
from sayso_bot import starter
from sayso_bot.cli.doctor import Doctor
from sayso_bot.environment import Environment
from sayso_bot.playground import APP_TOKEN, BOT_TOKEN, Playground
from tests.kit.definitions import APPROVER, COLLEAGUE, agent, approval, settings, step, workflow
from tests.kit.servers import call, status, turn

INNER = workflow(approval("{{input.text}}", request_payload={"Size": 2}), name="inner")
FLOW = workflow(step("inner", text="@input.text"))


async def test_the_audit_outlives_pruning_and_unfinished_runs_stay_whole(bot):
    await bot.up(FLOW, INNER)
    await bot.type("run flow text=Old?")
    await bot.click("Approve", COLLEAGUE)
    old = await bot.answer(text="Fine.")
    await bot.later("2d")
    waiting, database = await bot.start(text="New?"), bot.store.database
    await bot.later("1h")
    assert await bot.engine.maintenance.prune(0) == 1
    for table in set(schema.metadata.tables.values()) - {schema.audit}:
        assert old.id not in str(await database.rows(sa.select(table)))

    api = await bot.api("read")
    asked, refused, voted, settled = (await api(f"GET /audit?run={old.id}"))["entries"]
    assert (asked["data"]["fields"], asked["data"]["options"]) == ({"Size": 2}, ["Approve", "Deny"])
    assert (refused["who"], refused["route"], refused["policy"]) == (COLLEAGUE, "button", "default")
    assert (voted["who"], voted["data"]["text"], settled["data"]["approved"]) == (
        APPROVER,
        "Fine.",
        True,
    )
    assert [x["root_id"] for x in (await api("GET /audit?since=1d"))["entries"]] == [waiting.id]
    first = await api("GET /audit?until=2027-01-15&limit=3")
    rest = await api(f"GET /audit?until=2027-01-15&cursor={first['next_cursor']}")
    assert rest["entries"] == [settled]
    assert (await bot.answer()).status == "completed"


async def test_the_audit_as_csv_stays_text_in_a_spreadsheet(terminal):
    terminal.configure(settings(), [], [FLOW, INNER])
    await terminal.run("run", "flow", 'text==SUM(A1),"é"\nx')
    (row,) = csv.DictReader(io.StringIO((await terminal.run("audit", "--csv")).out))
    assert (row["type"], row["text"]) == ("asked", """'=SUM(A1),"é"\nx""")
    (entry,) = json.loads((await terminal.run("audit", "--json", "--since", "1h")).out)
    assert entry["data"] == json.loads(row["data"])
    assert "Deleted 0 runs" in (await terminal.run("prune", "--older-than", "1s")).out


@pytest.fixture
def examine(terminal, slack, model, database):
    async def examine(written, actions=(), **env):
        terminal.configure(written, actions, [agent()])
        usual = {
            "slack_bot_token": BOT_TOKEN,
            "slack_app_token": APP_TOKEN,
            "slack_api_url": slack.api_url,
            "openai_base_url": model.url,
            "sayso_config": terminal.folder / "config",
            "sayso_database_url": database,
        }
        findings = Doctor(Environment.model_construct(**usual | env)).examine()
        return {each.what: each.detail async for each in findings if not each.ok}

    return examine


async def test_doctor_passes_a_sound_set_up(terminal, slack, model):
    terminal.configure(settings(), [], [agent()])
    terminal.use(slack, model)
    model.will(turn(call("ping")), turn(text="OK"))
    done = await terminal.run("doctor")
    assert (done.code, done.out.count("✓")) == (0, 9)


async def test_doctor_names_every_fault_with_its_fix(examine, model, tmp_path):
    model.will(turn(text="Pong."), status(401, {"error": {"message": "Bad key"}}))
    people = {"approvers": ["@nobody", "@absent", "U0GUEST", "nobody@example.com"]}
    faults = await examine(settings(people, channel="#random"), slack_app_token="xapp-wrong")
    assert faults.keys() == {"Connection", "Channels", "People and groups", "Model"}
    assert len(faults["People and groups"].splitlines()) == 4
    assert "called no tool" in faults["Model"]

    faults = await examine(settings(), slack_bot_token=None, sayso_database_url=f"{tmp_path}/no/db")
    assert faults.keys() == {"Database", "Bot token", "Model"}
    assert "Check OPENAI_API_KEY" in faults["Model"]
    async with (stingy := Playground(scopes={"commands"})).serving():
        faults = await examine(settings(), slack_api_url=stingy.api_url, openai_base_url=None)
    assert ("chat:write" in faults["Scopes"], "flow would fail" in faults["Model"]) == (True, True)


async def test_doctor_finds_an_action_that_could_never_be_called(examine, remote):
    pay = {"name": "pay", "kind": "http", "url": f"{remote.url}/orgconfig:api:pay"}
    unset, private = (await examine(settings(), [pay]))["Actions"].splitlines()
    assert ("secret set api:pay" in unset, "allow_hosts" in private) == (True, True)


def test_the_manifest_asks_only_for_scopes_that_the_code_uses():
    uses = {
        "app_mentions:read": r'for event in \(.*"app_mention"',
        "channels:read": "public_channel",
        "chat:write": "chat_postMessage",
        "commands": r"app\.command",
        "files:read": "url_private",
        "files:write": "files_upload_v2",
        "groups:read": "private_channel",
        "im:history": r'for event in \("message"',
        "usergroups:read": "usergroups_list",
        "users:read": "users_info",
        "users:read.email": "users_lookupByEmail",
    }
    source = "".join(each.read_text() for each in Path(sayso_bot.slack.__path__[0]).rglob("*.py"))
    used = {scope for scope, pattern in uses.items() if re.search(pattern, source)}
    assert set(starter.manifest()["oauth_config"]["scopes"]["bot"]) == used

"""MCP servers as tools: real servers, over standard input and HTTP."""

import json
import os
import subprocess
import sys

import pytest

import sayso
from sayso_bot import starter
from tests.kit import mcp_server
from tests.kit.definitions import agent, settings, step, workflow
from tests.kit.pages import Page
from tests.kit.servers import call, complete, turn

MANUAL = Page("docs/how-to/add-mcp-or-openapi-tools.md")


async def synced(rig, folder, source, *definitions, **options):
    """Write a configuration, sync it, and start on it."""
    for name in ("actions", "workflows"):
        (folder / name).mkdir(exist_ok=True)
    (folder / "sayso.yaml").write_text(json.dumps(settings(**options)))
    text = source if isinstance(source, str) else json.dumps(source)
    (folder / "actions/source.yaml").write_text(text)
    for each in definitions:
        (folder / f"workflows/{each['name']}.json").write_text(json.dumps(each))
    rig.config = sayso.Config.load_settings(folder)
    await rig.restart()
    await rig.me.secrets.set("api:token", "sesame-sesame")
    (result,) = await rig.engine.maintenance.sync_tools(folder, [])
    if not result.error:
        rig.config = sayso.Config.load(folder)
        await rig.restart()
    return result


def one_each():
    paying = {"pay": {"amount": "@input.amount"}}
    return [
        workflow(step(f"s__{tool}", "out", **paying.get(tool, {})), name=tool)
        for tool in mcp_server.TOOLS
    ]


def calls(folder):
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]


async def out(rig, run):
    assert run.status == "completed", run.error
    return (await rig.me.runs.details(run)).context["out"]


async def test_an_agent_commits_through_the_real_git_server_as_the_manual_says(rig, tmp_path):
    def git(*words):
        return subprocess.check_output(["git", "-C", repo, *words], text=True)

    (repo := tmp_path / "repo").mkdir()
    git("init", "-q")
    git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "1")
    (repo / "new.txt").write_text("new")
    source = MANUAL.files["config/actions/git.yaml"]
    source = source.replace("/srv/repo", str(repo))
    result = await synced(rig, tmp_path, source, agent("git"), policies={"large": {}})
    assert "git_commit" in result.added and not result.left_out
    rig.model.will(
        turn(call("git__git_status", repo_path=str(repo))),
        turn(call("git__git_add", repo_path=str(repo), files=["new.txt"])),
        turn(call("git__git_commit", repo_path=str(repo), message="Add it")),
        complete(),
    )
    await rig.start()
    offered = [each["function"]["name"] for each in rig.model.received[0].json["tools"]]
    assert "git__git_log" in offered and "git__git_reset" not in offered
    assert "new.txt" in rig.model.told(1)[0]
    assert "Commit Add it?" in repr(await rig.question())
    assert "Add it" not in git("log")
    assert (await rig.answer()).status == "completed"
    assert git("log").count("Add it") == 1


async def test_the_life_of_a_command_server(bot, tmp_path):
    source = {
        "name": "s",
        "kind": "mcp",
        "command": [sys.executable, mcp_server.__file__, str(tmp_path)],
        "env": {"TOKEN": "is orgconfig:api:token"},
        "tools": {"pay": {}, "*": {"approval": "none"}},
    }
    assert (await synced(bot, tmp_path, source, *one_each())).total == len(mcp_server.TOOLS)
    said = await out(bot, await bot.start("token"))
    assert said == "is [secret]"
    image = {"filename": "file-1.png", "content_type": "image/png", "content_base64": "UE5H"}
    assert await out(bot, await bot.start("draw")) == {"result": said, "files": [image]}
    assert (await bot.start("refuse")).status == "failed"
    assert len({pid for *_, pid in calls(tmp_path)}) == 1

    await bot.start("crash")
    assert (await bot.question()).ask.purpose == "unknown_outcome"
    await bot.answer("Fail")
    await bot.start("pay", amount=5)
    assert await out(bot, await bot.answer()) == {"amount": 5}
    assert [name for name, *_ in calls(tmp_path)] == ["token", "draw", "refuse", "crash", "pay"]

    # A tool that changes is not called once approved, and nobody is asked about it afterwards.
    await bot.start("pay", amount=6)
    (tmp_path / "wording").write_text("Pays twice.")
    assert "has changed its tool pay" in (await bot.answer()).error
    assert "has changed its tool pay" in (await bot.start("pay", amount=7)).error
    assert len(calls(tmp_path)) == 5 and not await bot.questions()
    alerts = [x for x in bot.slack.messages() if x.content.startswith("🔔 The MCP server s")]
    assert len(alerts) == 1

    await bot.down()
    with pytest.raises(ProcessLookupError):
        os.kill(calls(tmp_path)[-1][2], 0)


@pytest.mark.parametrize("legacy", [False, True])
async def test_over_http_in_both_eras(rig, tmp_path, legacy):
    async with mcp_server.over_http(tmp_path, legacy=legacy) as host:
        source = {"name": "s", "kind": "mcp", "url": f"http://{host}/mcp", "reads": "free"}
        assert "allow_hosts" in (await synced(rig, tmp_path, source)).error
        assert "answered 401" in (await synced(rig, tmp_path, source, allow_hosts=[host])).error
        source["headers"] = {"Authorization": "Bearer orgconfig:api:token"}
        assert not (await synced(rig, tmp_path, source, *one_each(), allow_hosts=[host])).error
        assert await out(rig, await rig.start("look")) == "Words."
        await rig.start("pay", amount=1.5)
        assert await out(rig, await rig.answer()) == {"amount": 1.5}
        await rig.start("raise")
        await rig.answer()
        assert (await rig.question()).ask.purpose == "unknown_outcome"
        assert [name for name, *_ in calls(tmp_path)] == ["look", "pay", "raise"]

        (tmp_path / "wording").write_text("New.")
        (again,) = await rig.engine.maintenance.sync_tools(tmp_path, ["s"])
        assert again.changed["pay"] == ["description"] and not again.added
        await rig.down()


HANDSHAKE_ONLY = """
import json, sys
results = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "old", "version": "1"},
    },
    "tools/list": {"tools": [{"name": x, "inputSchema": {"type": "object"}} for x in "ab"]},
    "tools/call": {"content": [{"type": "text", "text": "Old words."}]},
}
for asked in map(json.loads, sys.stdin):
    if "id" in asked and asked.get("params", {}).get("name") != "b":
        found = results.get(asked["method"])
        reply = {"result": found} if found else {"error": {"code": -32601, "message": "No."}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""


async def test_an_older_command_server_and_a_call_that_it_never_answers(rig, tmp_path):
    (script := tmp_path / "old.py").write_text(HANDSHAKE_ONLY)
    source = {"name": "s", "kind": "mcp", "command": ["python", str(script)], "approval": "none"}
    source["tools"] = {"b": {"timeout": "1s"}}
    await synced(rig, tmp_path, source, *(workflow(step(f"s__{x}", "out"), name=x) for x in "ab"))
    assert await out(rig, await rig.start("a")) == "Old words."
    await rig.start("b")
    assert (await rig.question()).ask.purpose == "unknown_outcome"
    assert await out(rig, await rig.start("a")) == "Old words."


NOISY = """
import json, sys
print("The password is hunter2", flush=True)
for request in map(json.loads, sys.stdin):
    if request.get("params", {}).get("name") == "b":
        print("x" * 1_000_000, end="", flush=True)
    elif "id" in request:
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "noisy", "version": "1"},
            },
            "tools/list": {"tools": [{"name": x, "inputSchema": {"type": "object"}} for x in "ab"]},
            "tools/call": {"content": [{"type": "text", "text": "Fine."}]},
        }.get(request["method"])
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


async def test_what_a_command_prints_is_bounded_and_never_logged(rig, tmp_path, caplog):
    (script := tmp_path / "noisy.py").write_text(NOISY)
    source = {"name": "s", "kind": "mcp", "command": ["python", str(script)], "approval": "none"}
    each = (workflow(step(f"s__{x}", "out"), name=x) for x in "ab")
    await synced(rig, tmp_path, source, *each, limits={"value_bytes": 100_000})
    assert await out(rig, await rig.start("a")) == "Fine."
    assert "hunter2" not in caplog.text
    await rig.start("b")
    ask = (await rig.question()).ask
    assert ask.purpose == "unknown_outcome" and "value_bytes" in ask.summary
    assert await out(rig, await rig.start("a")) == "Fine."


async def test_a_server_that_does_not_start_says_why(rig, tmp_path):
    for command, cause in [
        ("no-such-server --flag", "There is no program no-such-server"),
        (["python", "-c", "exit('No such repository')"], "No such repository"),
    ]:
        result = await synced(rig, tmp_path, {"name": "s", "kind": "mcp", "command": command})
        assert cause in result.error


async def test_the_starter_gates_its_mcp_tool(bot):
    bot.config = sayso.Config.load(starter.folder())
    await bot.restart()
    await bot.type('run note text="No deploys"')
    assert "through the MCP server?" in bot.card().content
    assert (await bot.answer()).status == "completed"

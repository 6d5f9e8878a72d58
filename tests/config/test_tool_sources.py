"""Sources of tools, as `check` and `serve` read them: from the synced file, with no server."""

import asyncio
import json

import pytest

import sayso
from sayso.base.errors import Invalid, Refused
from sayso.base.values import loads
from sayso.commands.host_calls import NewHostCall
from sayso.interface import Key
from tests.kit.definitions import agent, approval, settings, step, workflow
from tests.kit.servers import complete, pause, turn

SOURCE = {"name": "s", "kind": "mcp", "command": ["never-started"]}


def load(folder, *definitions, names=("get_a", "get_b", "put.a", "drop"), **source):
    for name in ("actions", "workflows"):
        (folder / name).mkdir(exist_ok=True)
    (folder / "sayso.yaml").write_text(json.dumps(settings(policies={"large": {}})))
    (folder / "actions/s.json").write_text(json.dumps(SOURCE | source))
    schema = {"properties": {"id": {}}}
    offers = {x: {"parameters": schema, "read_only": x.startswith("get")} for x in names}
    (folder / "actions/s.tools.json").write_text(json.dumps(offers))
    for each in definitions:
        (folder / f"workflows/{each['name']}.json").write_text(json.dumps(each))
    return sayso.Config.load(folder)


def test_each_tool_is_gated_unless_the_file_frees_it(tmp_path):
    def gates(**source):
        actions = load(tmp_path, **source).catalog.actions
        return {name[3:]: each.parsed.approval.policies for name, each in actions.items()}

    assert gates() == {name: ["default"] for name in ("get_a", "get_b", "put_a", "drop")}
    rules = {"get_b": {"approval": "default"}, "d*": {"hidden": True}, "*": {"max_calls": 1}}
    assert gates(reads="free", approval="large", tools=rules) == {
        "get_a": [],
        "get_b": ["default"],
        "put_a": ["large"],
    }


def test_mistakes_are_named(tmp_path):
    for source, cause in [
        ({"tools": {"dorp": {"hidden": True}}}, "Did you mean 'drop'"),
        ({"tools": {"*": {"approval": "none"}, "drop": {}}}, "could never match"),
        ({"tools": {"drop": {"aproval": "large"}}}, "Did you mean 'approval'"),
        ({"tools": {"drop": {"approval": None}}}, "guard nothing"),
        ({"tools": {"drop": {"approval": "larg"}}}, "no policy 'larg'"),
        ({"tools": {"drop": {"title": "Drop {{name}}?"}}}, "no parameter 'name'"),
        ({"approval": None}, "guard nothing"),
        ({"url": "https://example.com"}, "either `command`"),
        ({"env": {"TOKEN": "${TOKEN}"}}, "TOKEN"),
        ({"command": ["server", "orgconfig:api:key"]}, "under `env`"),
    ]:
        with pytest.raises(Invalid, match=cause):
            load(tmp_path, **source)
    for definition, cause in [(agent("s__x*"), "matches no"), (workflow(step("s")), "Name one")]:
        with pytest.raises(Invalid, match=cause):
            load(tmp_path, definition)
    (tmp_path / "actions/s.tools.json").unlink()
    with pytest.raises(Invalid, match="sayso tools sync"):
        sayso.Config.load(tmp_path)


def test_a_number_that_would_lose_digits_is_refused(tmp_path):
    config = load(tmp_path)
    drop, limits = config.catalog.action("s__drop"), config.settings.limits
    assert drop.accept(loads('{"id": 149.90}'), limits) == {"id": 149.9}
    with pytest.raises(Invalid, match="id: has more digits"):
        drop.accept(loads('{"id": 0.12345678901234567890123}'), limits)


async def test_of_a_thousand_tools_only_those_in_use_are_read(rig, tmp_path):
    names = [f"get_{number}" for number in range(1_000)]
    with pytest.raises(Invalid, match="by glob"):
        load(tmp_path, agent("s"), names=names)
    rig.config = load(tmp_path, agent("s__get_99?"), names=names)
    await rig.restart()
    rig.model.will(complete())
    assert (await rig.start()).status == "completed"
    assert len(rig.me.actions.stamps()) == 1_000
    read = [name for name, each in rig.config.catalog.actions.items() if "source" in vars(each)]
    offered = [each["function"]["name"] for each in rig.model.received[0].json["tools"]]
    assert read == offered[:10] == [f"s__get_{number}" for number in range(990, 1_000)]


async def test_neither_a_command_nor_a_wider_glob_comes_through_the_api(bot, tmp_path):
    bot.config = load(tmp_path)
    await bot.restart()
    tool = bot.me.actions.source("s__drop") | {"action_name": "mine"}
    for written in (SOURCE | {"name": "mine"}, tool):
        with pytest.raises(Invalid, match="kind"):
            await bot.me.actions.save(written)
    token = await bot.me.keys.create(Key(name="k", scopes=["run"], actions=["s__get_*"]))
    me = await bot.engine.authenticate(token)
    with pytest.raises(Refused, match="s__drop"):
        await me.agents.start({"objective": "Go.", "tools": ["s"]}, {})


async def test_a_model_call_is_stored_without_schemas(rig, tmp_path):
    rig.config = load(tmp_path, agent("s__get_*"))
    await rig.restart()
    released = asyncio.Event()

    async def slowly(_):
        await released.wait()
        return complete()

    rig.model.will(slowly)
    run = await rig.engine.start("flow", {}, rig.requester)
    await rig.model.until(1)
    (effect,) = await rig.store.unfinished.started_effects()
    released.set()
    assert effect.request.tools[:2] == ["s__get_a", "s__get_b"]
    assert all(isinstance(each, str) for each in effect.request.tools)
    assert (await rig.refreshed(run)).status == "completed"


async def test_hiding_a_tool_binds_the_runs_that_are_under_way(rig, tmp_path):
    def config(*steps, **rule):
        host = {"name": "h", "kind": "host", "tools": {"Bash": rule}}
        (tmp_path / "actions").mkdir(exist_ok=True)
        (tmp_path / "actions/h.json").write_text(json.dumps(host))
        return load(tmp_path, workflow(approval(), *steps), tools={"put.a": rule})

    rig.config = config(step("s__put_a"), approval="none")
    await rig.restart()
    await rig.start()
    rig.config = config(hidden=True)
    await rig.restart()
    assert "s no longer allows s__put_a" in (await rig.answer()).error

    rig.config = config(approval="default")
    await rig.restart()
    call = await rig.me.host_calls.start(NewHostCall(source="h", tool="Bash", arguments={}))
    rig.config = config(hidden=True)
    await rig.restart()
    await rig.answer()
    assert (await rig.me.host_calls.wait(call.id, 5)).status == "denied"


async def test_an_agent_cannot_use_a_hidden_tool_to_answer_a_comment(rig, tmp_path):
    rig.config = load(tmp_path, agent("s__get_*"), reads="free")
    await rig.restart()
    rig.model.will(turn(pause()), complete("I checked."))
    await rig.start()
    rig.config = load(tmp_path, agent("s__get_*"), reads="free", tools={"get_a": {"hidden": True}})
    await rig.restart()
    await rig.engine.session(rig.requester).questions.comment((await rig.question()).id, "Sure?")
    await rig.settle()
    offered = [each["function"]["name"] for each in rig.model.received[-1].json["tools"]]
    assert offered == ["s__get_b", "__complete__"]

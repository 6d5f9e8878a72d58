"""A narrowed key's pages are full, however much it may not see comes first."""

from tests.kit.definitions import APPROVER, FINANCE, agent, approval, workflow
from tests.kit.servers import pause, turn


async def test_every_page_of_a_narrowed_key_is_full(bot, model):
    names = ["Mine", "other", "other2"]
    await bot.up(*(workflow(approval(), name=name) for name in names))
    for name in names:
        await bot.start(name)
        await bot.later("1s")
    api = await bot.api("read", workflows=["other2"], name="last")
    assert [x["name"] for x in (await api("GET /runs"))["runs"]] == ["other2"]
    api = await bot.api("read", workflows=["mine"])
    (run,) = (await api("GET /runs?limit=1"))["runs"]
    (question,) = (await api("GET /questions?limit=1"))["questions"]
    assert (run["name"], run["phase"], question["run_id"]) == ("Mine", "waiting", run["id"])
    assert question["approvers"] == [APPROVER, FINANCE]
    api = await bot.api("read", workflows=["other"], name="middle")
    assert [x["id"] for x in (await api("GET /workflows?limit=1"))["workflows"]] == ["other"]


async def test_agents_are_narrowed_by_their_root(bot, model):
    model.will(turn(pause()), turn(pause()))
    await bot.up(agent(name="mine"), agent(name="other"))
    mine = await bot.start("mine")
    await bot.later("1s")
    await bot.start("other")
    api = await bot.api("read", workflows=["mine"])
    assert [x["id"] for x in (await api("GET /agents?limit=1"))["agents"]] == [mine.id]

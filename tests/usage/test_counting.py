import asyncio
import json
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sayso import Caller
from sayso.actions.models.prices import priced
from sayso.base.errors import Refused
from sayso.interface import Period
from sayso.records.spending import dollars
from sayso.records.usage import ModelCall
from tests.kit.definitions import APPROVER, REQUESTER, agent, react, settings, workflow
from tests.kit.servers import call, complete, hang, turn

# A scripted reply has 10 tokens in and 3 out, so it costs 13 cents.
OWN = {"name": "own", "prices": {"Own": {"input": 10_000, "output": 10_000}}}
LOOK = turn(call("do", what="look"))
AROUND = workflow(react("do"))


async def summed(rig, by, **period):
    return [(x.of, x.calls, x.cost) for x in await rig.me.usage.by(by, Period(**period))]


@pytest.mark.both_databases
async def test_calls_are_summed_in_four_ways_and_outlast_pruning(rig, model):
    model.will(LOOK, complete(), complete())
    await rig.up(AROUND, agent(name="other", model="unheard-of"), model=OWN)
    run = await rig.start()
    (child,) = await rig.me.runs.child_ids(run)
    for each in (run, await rig.engine.run(child)):
        used = (await rig.me.runs.trace(each))[-2]
        assert (used.label, used.text[:34]) == ("Used own", "2 calls, 26 tokens (20 in, 6 out),")
        assert used.text.endswith("cost $0.26")
    await rig.later("1d")
    other = await rig.start("other", who=APPROVER)
    assert (await rig.me.runs.trace(other))[-2].text.endswith("cost unknown")
    await rig.later("1d")
    assert await rig.engine.maintenance.prune(1) == 2
    groups = {
        "workflow": ("flow", "other"),
        "model": ("own", "unheard-of"),
        "requester": (REQUESTER, APPROVER),
        "day": ("2027-01-15", "2027-01-16"),
    }
    for by, (first, second) in groups.items():
        assert await summed(rig, by) == [(first, 2, 0.26), (second, 1, None)]
    assert await summed(rig, "workflow", since="2027-01-16") == [("other", 1, None)]
    assert await summed(rig, "workflow", until="2027-01-15") == [("flow", 2, 0.26)]
    with pytest.raises(Refused):
        await rig.engine.session(rig.requester).usage.by("day", Period())
    elsewhere = rig.engine.session(Caller("key:x", "test", org="other", operator=True))
    assert await elsewhere.usage.by("day", Period()) == []


async def test_list_prices_need_no_network_and_are_not_guessed(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connected."))
    openai, local = "https://api.openai.com/v1", "http://127.0.0.1:8080/v1"
    cases = [
        ({"model": "gpt-4o"}, openai, 0.0035),
        ({"model": "gpt-4o", "cached_tokens": 1_000}, openai, 0.00225),
        ({"model": "alias", "answered_by": "gpt-4o-2024-08-06"}, local, 0.0035),
        ({"model": "deepseek-r1"}, local, None),
        ({"model": "unheard-of"}, openai, None),
        ({"model": None}, local, None),
    ]
    for named, url, cost in cases:
        made = ModelCall(id="c", at=1_800_000_000, input_tokens=1_000, output_tokens=100, **named)
        assert (await priced(made, url, {})).cost == cost, named


async def test_a_call_without_a_count_or_a_reply_has_an_unknown_cost(rig, model):
    model.will(LOOK, LOOK | {"usage": {"prompt_tokens": -1}}, hang)
    await rig.up(agent("do", timeout_ms=1_500), model=OWN)
    spent = await rig.me.usage.of_run(await rig.start())
    assert (spent.cost, spent.cost_text()) == (None, "$0.13 + unknown (2 calls)")


async def test_a_reply_that_comes_after_a_cancellation_is_counted(rig, model):
    cancelled = asyncio.Event()

    async def late(_):
        await cancelled.wait()
        return complete()

    model.will(late)
    await rig.up(agent(), model=OWN)
    run = await rig.engine.start("flow", {}, rig.requester)
    await model.until(1)
    await rig.engine.cancel(run.id, rig.requester)
    await rig.engine.wait(run.id)
    cancelled.set()
    assert (await rig.me.usage.of_run(await rig.refreshed(run))).cost == 0.13


@pytest.mark.empty_database
async def test_the_tokens_of_earlier_releases_are_kept_at_an_unknown_cost(rig):
    with closing(sqlite3.connect(rig.database.removeprefix("sqlite:///"))) as db:
        db.executescript((Path(__file__).parents[1] / "stored/0.1.0.sql").read_text("utf-8"))
        # A root's figures include its child's.
        db.executescript(
            "UPDATE runs SET input_tokens = 30 WHERE name = 'parent';"
            "UPDATE runs SET input_tokens = 20 WHERE kind = 'agent' AND parent_id IS NOT NULL;"
        )
    await rig.up(policies={"pair": {"quorum": 2}})
    (spent,) = await rig.me.usage.by("model", Period())
    assert (spent.of, spent.input_tokens, spent.cost) == (None, 30, None)


async def test_metrics_count_unpriced_calls_apart(bot, model):
    model.will(complete(), complete())
    await bot.up(agent(), agent(name="other", model="unheard-of"), model=OWN)
    await bot.start()
    await bot.start("other")
    lines = (await bot.service.metrics.read()).decode().splitlines()
    assert {x for x in lines if "cost_dollars_total{" in x or "unpriced_calls_total{" in x} == {
        'sayso_model_cost_dollars_total{model="own"} 0.13',
        'sayso_model_unpriced_calls_total{model="unheard-of"} 1.0',
    }
    assert 'sayso_model_tokens_total{model="own",type="input"} 10.0' in lines


async def test_the_terminal_shows_what_a_workflow_with_an_agent_used(terminal, model):
    model.will(complete())
    terminal.configure(settings(model=OWN), [], [workflow(react())])
    terminal.env["OPENAI_BASE_URL"] = model.url
    run_id = (await terminal.run("run", "flow")).out.split()[0]
    shown, as_json, table = await asyncio.gather(
        terminal.run("show", run_id),
        terminal.run("show", run_id, "--json"),
        terminal.run("usage", "--by", "Model"),
    )
    assert "13 tokens (10 in, 3 out)" in shown.out
    assert "cost $0.13" in shown.out
    assert json.loads(as_json.out)["usage"]["cost"] == 0.13
    row = table.out.splitlines()[-1].split()
    assert [*row[:4], row[-1]] == ["own", "1", "10", "3", "$0.13"]


def test_a_small_cost_never_reads_as_none():
    shown = ["$0.00", "<$0.0001", "$0.0012", "$0.50", "$1,234.57"]
    assert [dollars(each) for each in (0, 0.00001, 0.00123, 0.5, 1234.567)] == shown


async def test_a_call_that_a_stop_cut_off_makes_the_sum_unknown(rig, model):
    model.will(hang, complete())
    await rig.up(agent(name="flow"), model=OWN, limits={"shutdown_seconds": 0.01})
    await rig.me.runs.start("flow", {})
    await model.until(1)
    await rig.restart()
    await rig.later("1m")
    assert await summed(rig, "model") == [("own", 2, None)]

"""Real processes, under the faults that machines have."""

import asyncio
import json
import resource
import signal
import sys

import httpx
import pytest

from tests.kit.definitions import APPROVALS, APPROVER, REQUESTER, approval, settings, step, workflow
from tests.kit.postgres import execute, needs_postgres, scratch_database
from tests.kit.servers import hang


def configure(terminal, slack, remote, *steps, **action):
    pay = {"name": "pay", "kind": "http", "method": "POST", "url": remote.url, **action}
    written = settings(allow_hosts=[remote.host], limits={"takeover_seconds": 1.5})
    terminal.configure(written, [pay], [workflow(*steps, step("pay"))])
    terminal.use(slack)


async def shown(slack, text):
    return (await slack.until(lambda: [x for x in slack.messages() if text in x.content], 30))[0]


async def readiness(url):
    async with httpx.AsyncClient(trust_env=False) as http:
        return (await http.get(f"{url}/health/ready")).json()["checks"]


@pytest.mark.both_databases
@pytest.mark.parametrize("idempotent", [False, True])
async def test_a_kill_after_a_post_arrived_gives_no_blind_second_one(
    terminal, slack, remote, database, idempotent
):
    configure(terminal, slack, remote, idempotent=idempotent)
    remote.will(hang)
    service = await terminal.serve(SAYSO_DATABASE_URL=database)
    await slack.command(REQUESTER, APPROVALS, "run flow")
    await remote.until(1)
    await terminal.kill(service)
    await terminal.serve(SAYSO_DATABASE_URL=database)
    await shown(slack, "flow completed" if idempotent else "Did pay go through?")
    assert len(remote.received) == 1 + idempotent
    assert len({each.headers["Idempotency-Key"] for each in remote.received}) == 1


async def test_sigterm_lets_a_call_finish_and_a_second_serve_is_refused(terminal, slack, remote):
    release = asyncio.Event()

    async def slow(_):
        await release.wait()
        return {"paid": True}

    configure(terminal, slack, remote)
    remote.will(slow)
    service = await terminal.serve(SAYSO_LOG_FORMAT="json")
    assert "Another sayso is already working" in (await terminal.run("serve")).err
    await slack.command(REQUESTER, APPROVALS, "run flow")
    await remote.until(1)
    service.send_signal(signal.SIGTERM)
    await slack.until(lambda: not slack.is_connected)
    release.set()
    assert await service.wait() == 0
    lines = map(json.loads, (terminal.folder / "service.log").read_text().splitlines())
    started = next(line for line in lines if "started by" in line["message"])
    await terminal.serve()
    assert started["run_id"] in (await shown(slack, "flow completed")).content
    assert len(remote.received) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
async def test_a_full_disk_refuses_a_click_honestly_and_recovers(terminal, slack, remote):
    configure(terminal, slack, remote, approval("Pay?"))
    service = await terminal.serve()
    await slack.command(REQUESTER, APPROVALS, "run flow")
    card = await shown(slack, "Pay?")
    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    await slack.click(APPROVER, card, "Approve")
    (told,) = await slack.until(lambda: slack.ephemerals(APPROVER))
    assert ("Check before you try again" in told.content, remote.received) == (True, [])
    assert (await readiness(service.url))["database"] is False

    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    await slack.click(APPROVER, card, "Approve")
    await shown(slack, "flow completed")
    assert all((await readiness(service.url)).values())


@needs_postgres
async def test_a_lost_database_refuses_a_click_honestly_and_recovers(terminal, slack, remote):
    configure(terminal, slack, remote, approval("Pay?"))
    async with scratch_database() as url:
        name = url.rpartition("/")[2]
        service = await terminal.serve(SAYSO_DATABASE_URL=url)
        await slack.command(REQUESTER, APPROVALS, "run flow")
        card = await shown(slack, "Pay?")
        await execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        await execute(
            f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        await slack.click(APPROVER, card, "Approve")
        (told,) = await slack.until(lambda: slack.ephemerals(APPROVER))
        assert ("Nothing was recorded" in told.content, remote.received) == (True, [])
        assert (await readiness(service.url))["database"] is False

        await execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        await slack.click(APPROVER, card, "Approve")
        await shown(slack, "flow completed")
        assert len(remote.received) == 1


@needs_postgres
async def test_a_paused_run_goes_through_a_live_backup_and_a_move_to_postgresql(
    terminal, slack, remote
):
    configure(terminal, slack, remote, approval("Pay?"))
    service = await terminal.serve()
    await slack.command(REQUESTER, APPROVALS, "run flow")
    card = await shown(slack, "Pay?")
    assert (await terminal.run("backup", "copy.db")).code == 0
    async with scratch_database() as url:
        assert "Stop it first" in (await terminal.run("move", url)).err
        await terminal.kill(service)
        assert (
            "Copied 1 runs" in (await terminal.run("move", url, SAYSO_DATABASE_URL="copy.db")).out
        )
        assert "already holds" in (await terminal.run("move", url)).err
        await terminal.serve(SAYSO_DATABASE_URL=url)
        await slack.connected()
        await slack.click(APPROVER, card, "Approve")
        await shown(slack, "flow completed")
        await shown(slack, "*Approved* by")


@needs_postgres
async def test_three_services_send_each_card_schedule_and_escalation_once(terminal, slack):
    escalating = settings({"escalate": [{"after": "1s"}]})
    terminal.configure(escalating, [], [workflow(approval("Again?"), schedule={"every": "1s"})])
    terminal.use(slack)
    async with scratch_database() as url:
        await asyncio.gather(*(terminal.serve(SAYSO_DATABASE_URL=url) for _ in range(3)))
        for count in (1, 2):
            await slack.until(lambda n=count: len(slack.messages(slack.dm("U0LEAD"))) >= n, 30)
            assert (len(slack.messages(APPROVALS)), len(slack.messages())) == (count, 2 * count)
            await slack.click(APPROVER, slack.messages(APPROVALS)[-1], "Approve")


async def test_a_silent_socket_turns_readiness_bad_and_is_replaced(bot, monkeypatch):
    monkeypatch.setattr("sayso_bot.slack.connection.PING_SECONDS", 0.2)
    await bot.up(workflow(approval(), step("do")))
    await bot.type("run flow")
    bot.slack.fail("apps.connections.open", "hang", times=None)
    bot.slack.mute_socket()
    while (await readiness(bot.url))["slack"]:
        pass
    bot.slack.heal()
    await bot.slack.until(lambda: bot.slack.connections == 2, 30)
    await bot.click("Approve")
    assert (len(bot.done), (await readiness(bot.url))["slack"]) == (1, True)


async def test_a_socket_url_that_has_expired_is_not_tried_for_ever(bot, monkeypatch):
    monkeypatch.setattr("sayso_bot.slack.connection.PING_SECONDS", 0.2)
    await bot.up()
    issue = bot.slack._sockets.new_url
    urls = [issue() + "-expired"]
    monkeypatch.setattr(bot.slack._sockets, "new_url", lambda: urls.pop() if urls else issue())
    bot.slack.mute_socket()
    await bot.slack.until(lambda: bot.slack.connections == 2, 30)
    assert (urls, "/sayso run" in (await bot.type("help")).content) == ([], True)


async def test_metrics_count_what_waits_what_was_answered_and_what_failed(bot):
    await bot.up(workflow(approval(), step("do", what="@__approval_data.absent")))
    for _ in range(2):
        await bot.start()
    await bot.later("25h")
    await bot.answer(question=(await bot.questions())[0])
    key = {"Authorization": f"Bearer {(await bot.api('read')).token}"}
    async with bot.http.get("/metrics") as refused, bot.http.get("/metrics", headers=key) as got:
        lines = (await got.text()).splitlines()
    assert refused.status == 401
    assert {
        "sayso_open_questions 1.0",
        "sayso_stale_questions 1.0",
        "sayso_time_to_answer_seconds_sum 90000.0",
        "sayso_delivery_backlog 0.0",
        'sayso_runs_ended_total{status="failed"} 1.0',
    } <= set(lines)

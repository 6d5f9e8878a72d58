import csv
import json
import re

import pytest

import sayso
from sayso.store import audit_pages
from tests.console.kit import signed_in
from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    FINANCE,
    GENERAL,
    LEAD,
    PRIVATE,
    REQUESTER,
    agent,
    approval,
    foreach,
    step,
    workflow,
)
from tests.kit.dialogs import NAME, dialog, says, submit
from tests.kit.servers import call, complete, turn
from tests.queries.test_audit_chain import drop_triggers, execute

MARKUP = "<script>alert(1)</script><img src=x onerror=\"'"
TOKEN = "sk-" + "a" * 30


@sayso.action(approval="default")
async def apply(plan: str, amount: int = 0, password: str = ""):
    return {"applied": plan[:100], "token": "hunter2"}


async def test_each_person_sees_what_they_may_see_in_slack(bot, model):
    chat = dialog(NAME)
    await bot.up(chat, workflow(step("flow"), name="outer"), workflow(approval(), name="pay"))
    model.will(says("Who?"), submit(name="Zed"), says("Thanks."))
    await bot.type("run outer", channel=GENERAL)
    await bot.slack.say(REQUESTER, bot.slack.dm(REQUESTER), "My divorce.")
    await bot.type("run pay", FINANCE, PRIVATE)
    (outer,), (private,) = await bot.runs(name="outer"), await bot.runs(kind="dialog")
    (pay,), question = await bot.runs(name="pay"), await bot.question()
    for who, lists, reads in [
        (REQUESTER, {outer.id}, {outer.id, private.id}),
        (COLLEAGUE, {outer.id}, {outer.id}),
        (APPROVER, {outer.id, question.id}, {outer.id, pay.id, question.id}),
        (LEAD, {outer.id, pay.id}, {outer.id, private.id, pay.id, question.id}),
    ]:
        visitor = await signed_in(bot, who)
        assert set(re.findall(r'href="/console/\w+/([\w-]+-\w+)"', (await visitor()).html)) == lists
        found = await visitor("?search=go+ahead")
        assert (pay.id in found.html) == (who == LEAD)
        paths = [f"/runs/{x.id}{part}" for x in (outer, private, pay) for part in ("", "/result")]
        paths += [f"/runs/{private.id}/steps/0"]
        paths += [f"/questions/{question.id}{part}" for part in ("", "/download")]
        for path in paths:
            page, id = await visitor(path), path.split("/")[2]
            assert page.status == (200 if id in reads else 404), (who, path)
            assert ("divorce" in page.html) == (path == f"/runs/{private.id}" and id in reads)
        for path in ("/audit", "/audit/export"):
            assert (await visitor(path)).status == (200 if who == LEAD else 403)
        assert ("plots are for operators" in (await visitor("/insights")).text) == (who != LEAD)


async def test_anybodys_text_stays_text_and_secrets_are_masked(bot, model):
    await bot.up(agent("apply"), actions=[apply])
    given = {"plan": f"{MARKUP} {TOKEN} \u202e", "password": "hunter2"}
    model.will(turn(call("apply", **given), text=MARKUP), turn(text=MARKUP), complete(MARKUP))
    run, question = await bot.start(note=MARKUP, api_key="hunter2"), await bot.question()
    approver = bot.engine.session(sayso.Caller(who=APPROVER, route="test"))
    await approver.questions.comment(question.id, f"{MARKUP} {TOKEN}")
    await bot.answer(text=f"{MARKUP} {TOKEN}")
    visitor = await signed_in(bot, LEAD)
    steps = re.findall(r'href="([^"]*/steps/\d+)"', (await visitor(f"/runs/{run.id}")).html)
    assert len(steps) > 3
    asked = f"/questions/{question.id}"
    for path in ("", f"/runs/{run.id}", *steps, asked, f"{asked}?find=<script>", "/audit"):
        page = await visitor(path)
        assert page.status == 200 and not re.search("<script>|<img src=x|\u202e", page.html), path
        assert "hunter2" not in page.html and TOKEN not in page.html, path
        assert path in steps or "script>" in page.text, path
    downloads = (f"{asked}/download", f"{asked}/download?format=json")
    for path in (*downloads, "/audit/export", "/audit/export?format=jsonl"):
        file = await visitor(path)
        assert file.headers["Content-Disposition"].startswith("attachment")
        assert "[secret]" in file.html and "hunter2" not in file.html, path
        assert TOKEN not in file.html, path
    for key in ("search", "status", "workflow", "since", "requester", "after"):
        assert "<script>" not in (await visitor(params={key: MARKUP})).html


@pytest.mark.both_databases
async def test_a_timeline_tells_work_from_waiting_and_who_changed_what(bot):
    plan = "\n".join(f"line {n}" for n in range(2_000))
    steps = (
        step("do", what="first"),
        step("wait", **{"for": "1h"}),
        step("apply", plan="@input.plan"),
    )
    await bot.up(workflow(*steps), actions=[apply])
    run, visitor = await bot.start(plan=plan), await signed_in(bot, REQUESTER)
    await bot.later("30m")
    assert "Wait waiting 30m…" in (await visitor(f"/runs/{run.id}")).text
    await bot.later("30m")
    question = await bot.question()
    await bot.later("2h")
    edited = plan.replace("line 1000\n", "line one thousand\n")
    await bot.answer(None, data={"plan": edited})
    await bot.answer(who=FINANCE, text="Fine.")

    page = await visitor(f"/runs/{run.id}")
    assert "Waiting 3h" in page.text and re.search(r"Working [\d.]+ ?m?s", page.text)
    activities = re.findall(r'<li id="[^"]*" class="(\w+)', page.html)
    assert activities == ["moment", "working", "waiting", "waiting", "working"]
    assert 'Arguments { "what": "first" } Result first' in page.text
    assert "Approver edited it" in page.text and "Finance chose Approve: Fine." in page.text
    assert re.findall(r"<(del|ins)>(.*?)<", page.html) == [
        ("del", "line 1000"),
        ("ins", "line one thousand"),
    ]
    assert "line 1500" not in page.text
    assert "line 1500" in (await visitor(page.link("Open it whole"))).text

    asked = await visitor(f"/questions/{question.id}")
    assert " ".join(edited.split()) in asked.text
    assert "/archives/C0APPROVALS/" in asked.link("Open its card")
    assert edited in (await visitor(asked.link("text"))).html
    assert json.loads((await visitor(asked.link("JSON"))).html)["fields"]["plan"] == edited
    found = await visitor(f"/questions/{question.id}?find=ONE+th")
    assert "1 line holds" in found.text and 'data-line="1001"' in found.html
    assert "line 1500" not in found.text


async def test_a_long_run_comes_in_pages_that_leave_nothing_out(bot, model):
    inner = workflow(step("do", what="@input.n"), name="inner")
    await bot.up(
        workflow(foreach("@input.all", step("inner", n="@each"), collect_results=True)), inner
    )
    run, visitor = await bot.start(all=list(range(110))), await signed_in(bot, REQUESTER)
    pages = [await visitor(f"/runs/{run.id}")]
    pages.append(await visitor(f"/runs/{run.id}{pages[0].link('Later')}"))
    assert "Page 2 of 2" in pages[1].text
    shown = [id for each in pages for id in re.findall(r'<li id="([^"]*)" class="child', each.html)]
    assert sorted(shown) == sorted(await bot.me.runs.child_ids(run)) and len(shown) == 110
    assert sum(each.html.count("is-result depth-0") for each in pages) == 111
    assert "[60 more, not shown]" in pages[0].text
    assert "more, not shown" not in (await visitor(pages[0].link("Open it whole"))).text
    assert "more, not shown" not in (await visitor(pages[0].link("Download it whole"))).html
    assert (await visitor(f"/runs/{run.id}?page=x")).status == 400
    assert (await visitor(f"/runs/{run.id}/steps/999")).status == 404


@pytest.mark.both_databases
async def test_the_list_has_trouble_first_and_its_filters_in_the_address(bot):
    async def fail():
        raise sayso.ActionFailed("No.")

    flows = (
        workflow(step("do")),
        workflow(step("fail"), name="bad"),
        workflow(approval(), name="ask"),
    )
    await bot.up(*flows, actions=[fail], default={"escalate": [{"after": "1h"}]})
    stale, failed = await bot.start("ask"), await bot.start("bad")
    await bot.later("2h")
    for number in range(25):
        last = await bot.start(order=f"ORD-{number}")

    def listed(page, part="found"):
        return re.findall(rf'id="{part}-([\w-]+)"', page.html)

    for who in (REQUESTER, LEAD):
        visitor = await signed_in(bot, who)
        first = await visitor()
        waits_for_them = "Waiting for you" in first.text
        assert listed(first, "trouble") == [stale.id] * (not waits_for_them) + [failed.id]
        assert len(listed(first)) == 25
        assert set(listed(await visitor(first.link("Older")))) == {stale.id, failed.id}
        assert listed(await visitor("?search=ord-24&status=&since=1h")) == [last.id]
        assert listed(await visitor("?status=failed")) == [failed.id]
        assert len(listed(await visitor("?requester=me&workflow=BAD"))) == (who == REQUESTER)
        assert "No run matches" in (await visitor("?status=parked")).text
    assert (await visitor(f"?search={last.id}")).headers["Location"].endswith(last.id)
    wrong = await visitor("?since=soon")
    assert wrong.status == 400 and "'soon' is not a time" in wrong.text
    assert (await visitor("?workflow=%00")).status == 400


async def test_a_question_shows_its_levels_and_its_exchange(bot):
    levels = [
        {"name": "Manager", "approvers": [APPROVER]},
        {"name": "Books", "approvers": [FINANCE]},
    ]
    await bot.up(workflow(approval(), policy="two"), policies={"two": {"levels": levels}})
    await bot.start()
    question = await bot.question()
    approver = bot.engine.session(sayso.Caller(who=APPROVER, route="test"))
    await approver.questions.comment(question.id, "Why now?")
    await bot.answer()
    text = (await (await signed_in(bot, FINANCE))(f"/questions/{question.id}")).text
    assert re.search(
        "Manager approved Approver chose Approve .* Books waiting Needs 1 of Fin", text
    )
    assert re.search("Exchange Approver .* Why now?", text)


@pytest.mark.both_databases
async def test_insights_plot_each_day_and_list_the_live_grants(bot, model):
    flow = workflow(step("apply", plan="a", amount="@input.amount"))
    prices = {"name": "m", "prices": {"m": {"input": 1_000, "output": 0}}}
    await bot.up(
        flow,
        agent(name="bot"),
        actions=[apply],
        default={"grants": {"for": "8h", "uses": 5}},
        model=prices,
    )
    for option in ("Approve", "Deny"):
        await bot.start(amount=1)
        bot.clock.advance("10m")
        await bot.answer(option)
        await bot.later("1d")
    await bot.start(amount=2)
    await bot.answer(allow={})
    model.will(complete())
    await bot.start("bot")

    visitor = await signed_in(bot, LEAD)
    page = await visitor.until("/insights?days=7", "Questions asked")
    plots = dict(re.findall(r'<figure id="(\w+)"(.*?)</figure>', page.html, re.DOTALL))
    points = {name: re.findall("<title>(.*?)<", svg) for name, svg in plots.items()}
    assert points["volume"] == ["Jan 15: 1", "Jan 16: 1", "Jan 17: 1"]
    assert points["outcomes"] == ["Jan 15: 1", "Jan 17: 1", "Jan 16: 1"]
    assert points["waits"] == ["Jan 15: 10m", "Jan 16: 10m", "Jan 17: 0s"]
    assert points["cost"] == ["Jan 17: $0.01"]
    assert not re.search(r"<style| style=|<script>|https?://", page.html)
    assert "flow 3 2 0 1 0 0 0 10m 10m" in page.text and "may run apply" in page.text
    assert "default 3 2 0 1" in (await visitor(f"/insights{page.link('By policy')}")).text
    assert "may run apply" in (await (await signed_in(bot, APPROVER))("/insights")).text
    assert "may run apply" not in (await (await signed_in(bot, COLLEAGUE))("/insights")).text


@pytest.mark.both_databases
async def test_the_audit_is_filtered_exported_and_verified(bot, monkeypatch):
    await bot.up(workflow(approval("=1+1")))
    visitor = await signed_in(bot, LEAD)
    assert "The audit is empty" in (await visitor("/audit")).text
    runs = []
    for who in (APPROVER, FINANCE, FINANCE):
        await bot.start()
        runs.append(await bot.answer(who=who))
        await bot.later("3d")
    every, visitor = await bot.audit(), await signed_in(bot, LEAD)
    await visitor.until("/audit", f"holds for {len(every)} sealed entries")

    monkeypatch.setattr(audit_pages, "_MOST_SEARCHED", 2)
    for query, wanted in {
        "": every,
        "type=voted&who=approver@example.com": [every[1]],
        f"run={runs[1].id.upper()}": every[3:6],
        "since=7d&until=4d": every[3:6],
        "policy=other": [],
    }.items():
        page, seen = await visitor(f"/audit?{query}"), []
        lines = (await visitor(page.link("JSON lines"))).html.splitlines()
        while seen.extend(re.findall(r'id="entry-(\d+)', page.html)) or 'rel="next"' in page.html:
            page = await visitor(f"/audit{page.link('Older')}")
        ids = [each.id for each in reversed(wanted)]
        assert list(map(int, seen)) == [json.loads(each)["id"] for each in lines] == ids, query
    rows = list(csv.DictReader((await visitor("/audit/export?type=asked")).html.splitlines()))
    assert [each["text"] for each in rows] == ["'=1+1"] * 3

    await drop_triggers(bot)
    await execute(bot, f"UPDATE audit SET who = 'U0OTHER' WHERE id = {every[1].id}")
    await visitor.until("/audit", f"does not verify Entry {every[1].id} ")

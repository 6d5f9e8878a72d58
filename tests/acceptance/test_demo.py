import httpx
import pytest
from playwright.async_api import expect

from tests.kit.browser import needs_chromium, tab
from tests.kit.definitions import agent, settings


@pytest.mark.browser
@needs_chromium
async def test_a_refund_is_approved_on_the_same_card_after_a_kill(terminal):
    ignored = {"SLACK_BOT_TOKEN": "xoxb-real", "SAYSO_DATABASE_URL": "sqlite:///real.db"}
    demo = await terminal.serve("demo", "--port", "0", **ignored)
    async with tab(demo.url) as person:
        await expect(person.page.get_by_text("Scripted model")).to_be_visible()
        await person.type("/sayso run refund order=ORD-12345 amount=150")
        card = person.message("Refund $150 for ORD-12345?")
        await person.click("Approve")
        await expect(person.message("someone else has to answer")).to_be_visible()

        await terminal.kill(demo)
        await terminal.serve("demo", "--port", demo.url.rpartition(":")[2], **ignored)
        await person.act_as("Approver")
        await person.click("Approve")
        await expect(card).to_contain_text("Approved by @Approver")
        await expect(person.message("refund completed")).to_be_visible()

        run_id = (await card.inner_text()).split(" · ")[1]
        await person.type(f"/sayso trace {run_id}")
        assert (await person.message("Thought").inner_text()).count("Call lookup_order") == 1
    assert not (terminal.folder / "real.db").exists()


async def test_the_demo_answers_no_other_site(terminal):
    demo = await terminal.serve("demo", "--port", "0")
    async with httpx.AsyncClient(base_url=demo.url, trust_env=False) as http:
        assert (await http.get("/health")).status_code == 200
        for header in ({"Host": "other.example"}, {"Origin": "https://other.example"}):
            assert (await http.get("/health", headers=header)).status_code == 403


async def test_the_demo_plays_ones_own_configuration_with_its_own_people(terminal):
    pay = {"name": "pay_back", "kind": "matcher", "left": [], "right": [], "matchOn": []}
    pay |= {"approval": True, "parameters": {"properties": {"amount": {"type": "number"}}}}
    refund = agent("pay_back", objective="Refund $1500.5 on order A-7.")
    terminal.configure(settings({"approvers": ["someone@example.com"]}), [pay], [refund])
    demo = await terminal.serve("demo", "--port", "0", "--config", "config")
    assert b"stand in for your approvers" in await demo.stdout.readline()
    async with httpx.AsyncClient(base_url=demo.url, trust_env=False) as http:
        id = (await http.post("/workflows/flow/execute")).json()["id"]

        async def until(field):
            while not (found := (await http.get(f"/runs/{id}/status")).json()[field]):
                await http.get("/health/ready")
            return found

        (question,) = await until("waiting_on")
        await http.post(f"/questions/{question['id']}/answer", json={"option": "Approve"})
        assert (await until("result"))["answer"] == "Refunded $1,500.50 for A-7."


async def test_the_demo_keeps_the_approvers_whom_it_has(terminal):
    terminal.configure(settings({"approvers": ["lead@example.com", "someone@example.com"]}), [], [])
    demo = await terminal.serve("demo", "--port", "0", "--config", "config")
    async with httpx.AsyncClient(base_url=demo.url, trust_env=False) as http:
        await http.post("/questions", json={"question": "Migrate?"})
        while "Waiting for" not in (
            shown := (terminal.folder / ".sayso-demo/slack.jsonl").read_text()
        ):
            await http.get("/health/ready")
    assert "Waiting for <@U0LEAD>, <!subteam^S0APPROVERS>" in shown

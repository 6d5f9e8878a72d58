"""An agent from nothing, over HTTP alone, in an org of its own."""

from tests.kit.definitions import APPROVER, react, workflow
from tests.kit.servers import call, complete, pause, turn


async def test_register_execute_inspect_resume_and_read_the_result(bot, model, remote):
    await bot.up(allow_hosts=[remote.host], default={"approvers": [APPROVER, "key:robot"]})
    api = await bot.api(org="shipping")
    remote.will({"parcel": "P-9", "state": "lost"})
    model.will(
        turn(call("track", query={"parcel": "P-9"}), text="Where is it?"),
        turn(call("apologise", facts="lost")),
        turn(text="We are sorry.", finish="stop"),
        turn(pause("Send another?", options=["Approve", "Deny", "Not yet"])),
        complete("Sent again.", confidence=0.9),
    )

    await api("POST /org-config", {"key": "api:llm_api_key", "value": "sk-of-shipping"})
    await api("POST /actions", {"action_name": "track", "kind": "http", "url": remote.url})
    await api("POST /actions", {"action_name": "apologise", "kind": "llm", "template": "{{facts}}"})
    loop = react({"type": "action", "name": "track"}, "apologise", objective="Find parcel P-9.")
    saved = await api("POST /workflows", workflow(loop, name="lost_parcel"))
    run = await api(f"POST /workflows/{saved['id']}/execute", {"input": {}}, X_Org_Id="shipping")

    parent = await api(f"GET /runs/{run['id']}/status")
    assert (parent["id"][:4], parent["status"]) == ("run-", "running")
    assert parent["steps"] == [{"index": 0, "type": "loop", "status": "processing"}]
    assert parent["waiting_on"][0]["question"] == bot.card().text == "Send another?"

    (listed,) = (await api("GET /agents?status=paused&limit=1"))["agents"]
    path = f"/agents/{listed['agent_run_id']}"
    paused = await api(f"GET {path}/status?include_trace=true")
    assert (paused["agent_run_id"][:9], paused["iterations"]) == ("agent-wf-", 3)
    assert (paused["status"], paused["objective"]) == ("paused", "Find parcel P-9.")
    looked, drafted, asked = paused["reasoning_trace"]
    assert (looked["thought"], looked["observation"]["state"]) == ("Where is it?", "lost")
    assert drafted["observation"] == {"llm_result": "We are sorry."}
    assert (asked["iteration"], "observation" in asked) == (2, False)

    await api(f"POST {path}/resume", {"human_input": "By express.", "approved": True})
    assert "*Approved* by `key:robot`" in bot.card().content
    parent = await api(f"GET /runs/{run['id']}/status")
    expected = {"status": "completed", "answer": "Sent again.", "confidence": 0.9, "iterations": 4}
    assert parent["status"] == "completed"
    assert expected.items() <= parent["context"]["agent"].items()

    trace = (await api(f"GET {path}/trace"))["reasoning_trace"]
    assert trace[2]["observation"]["human_input"] == "By express."
    assert trace[3]["action"] == "__complete__"
    assert {each.headers["Authorization"] for each in model.received} == {"Bearer sk-of-shipping"}

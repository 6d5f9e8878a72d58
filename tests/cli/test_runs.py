import json
from importlib.metadata import version

import httpx
import pytest

import sayso
from tests.kit.definitions import APPROVER, approval, foreach, settings, step, workflow
from tests.kit.servers import status

FLOW = workflow(
    approval("Ship {{input.what}}?"),
    step(
        "PbotForm", expected_keys=["count"], schema={"properties": {"count": {"type": "integer"}}}
    ),
)


async def test_a_run_is_started_answered_and_read_with_no_service(terminal):
    terminal.configure(settings(), [], [FLOW])
    started = await terminal.run("run", "Flow", "what=[red]\x1b[2Jit")
    assert "Ship [red]\\x1b[2Jit?" in started.out
    run_id = started.out.split()[0]
    assert [line.split()[-1] for line in started.out.splitlines()[-2:]] == ["Approve", "Deny"]
    assert run_id in (await terminal.run("runs", "--status", "waiting")).out
    refusal = (await terminal.run("answer", run_id, "approve")).err
    assert "not an approver" in refusal
    assert "key:cli" in refusal
    await terminal.run("answer", run_id[4:9], "approve", "--user", APPROVER)
    ended = await terminal.run("answer", run_id, "count=1,500", "--user", APPROVER, "--json")
    assert json.loads(ended.out)["context"]["count"] == 1500
    assert f"{APPROVER} chose Approve" in (await terminal.run("show", run_id)).out
    row = (await terminal.run("runs")).out.splitlines()[-1]
    assert row.split()[:4] == [run_id, "flow", "completed", "key:cli"]


@pytest.mark.parametrize(("option", "told"), [("approve", "1 failed call"), ("deny", "1 denial")])
async def test_a_run_that_went_on_without_its_call_is_not_completed(terminal, remote, option, told):
    remote.will(status(400))
    pay = {"name": "pay", "kind": "http", "url": remote.url, "method": "POST"}
    each = foreach("@input.to", step("pay"), failure_strategy="continue_on_error")
    paying = workflow(each, inputs={"properties": {"to": {"type": "array", "default": [1]}}})
    allowed = settings(allow_hosts=[remote.host])
    terminal.configure(allowed, [pay | {"approval": True}], [paying])
    run_id = (await terminal.run("run", "flow")).out.split()[0]
    assert told in (await terminal.run("answer", run_id, option, "--user", APPROVER)).out
    assert f"ended with {told}" in (await terminal.run("runs")).out


async def test_a_run_that_left_a_call_failed_exits_1(terminal, remote):
    remote.will(status(400))
    pay = {"name": "pay", "kind": "http", "url": remote.url, "method": "POST"}
    each = foreach("@input.to", step("pay"), failure_strategy="continue_on_error")
    paying = workflow(each, inputs={"properties": {"to": {"type": "array", "default": [1]}}})
    terminal.configure(settings(allow_hosts=[remote.host]), [pay], [paying])
    ended = await terminal.run("run", "flow", "--wait")
    assert ended.code == 1
    assert "ended with 1 failed item" in ended.out


async def test_commands_work_beside_a_service(terminal, slack):
    terminal.configure(settings(), [], [FLOW, workflow(step("wait", **{"for": "8h"}), name="long")])
    terminal.use(slack)
    terminal.env["SAYSO_SECRET_KEY"] = "k" * 32
    service = await terminal.serve()
    run = json.loads((await terminal.run("run", "flow", "what=it", "--json")).out)
    assert run["waiting_on"][0]["question"] == "Ship it?"
    assert "cancelled" in (await terminal.run("cancel", run["id"])).out

    assert "It waits until" in (await terminal.run("run", "long")).out
    await terminal.run("secret", "set", "api:crm", input="a secret\r\n")
    token = (await terminal.run("key", "create", "ci", "--scope", "admin")).out.removesuffix("\n")
    async with httpx.AsyncClient(
        trust_env=False, headers={"Authorization": f"Bearer {token}"}
    ) as http:
        assert (await http.get(f"{service.url}/org-config")).json()["configs"][0][
            "key"
        ] == "api:crm"
        terminal.write("config/sayso.yaml", "broken: [")
        await terminal.run("key", "revoke", "ci")
        refused = await http.get(f"{service.url}/org-config")
        assert refused.status_code == 401
        assert "unknown or revoked" in refused.text


async def test_json_hides_a_password_as_text_does(terminal):
    keeps = step("matcher", left=[{"url": "@input.url"}], right=[], matchOn=["url"])
    terminal.configure(settings(), [], [workflow(keeps)])
    given = "url=postgresql://shop:hunter2@db/shop"
    run = json.loads((await terminal.run("run", "flow", given, "--json")).out)
    assert ("hunter2" in str(run.pop("result")), "hunter2" in str(run)) == (True, False)
    for command in (["show", run["id"]], ["runs"]):
        shown = (await terminal.run(*command, "--json")).out
        assert ("hunter2" in shown, "shop:[secret]@db" in shown) == (False, True)


async def test_the_version_is_printed(terminal):
    assert (await terminal.run("--version")).out == f"sayso {version('sayso')}\n"


async def test_a_backup_in_the_wrong_folder_is_refused(terminal):
    done = await terminal.run("backup", "nightly.db")
    assert (done.code, "There is no database" in done.err, [*terminal.folder.iterdir()]) == (
        1,
        True,
        [],
    )


async def test_a_draft_configuration_settles_nobodys_question(rig, terminal):
    await rig.up(workflow(approval()), default={"quorum": 2})
    run = await rig.start()
    await rig.answer()
    await rig.down()
    terminal.configure(settings(), [], [workflow(approval(), name="other")])
    assert (await terminal.run("run", "other")).code == 0
    await rig.restart()
    assert (await rig.refreshed(run)).status == "paused"


async def test_show_names_who_started_a_run_for_someone_else(terminal):
    terminal.configure(settings(), [], [FLOW])
    config = sayso.Config.load(terminal.folder / "config")
    async with sayso.Engine.open(config, terminal.folder / "sayso.db") as engine:
        robot = sayso.Caller(who="key:ci", route="http")
        run = await engine.start("flow", {"what": "it"}, robot, requested_by=APPROVER)
    assert f"started by key:ci, for {APPROVER}" in (await terminal.run("show", run.id)).out

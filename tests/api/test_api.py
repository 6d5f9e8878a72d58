import io
import json

import pytest
import sqlalchemy as sa
from jsonschema import Draft202012Validator

from sayso.store import schema
from sayso_bot.api.routes import ROUTES
from tests.kit.definitions import APPROVER, REQUESTER, approval, foreach, step, workflow
from tests.kit.servers import complete

TWICE = workflow(approval("First?"), approval("Second?"), step("do", what="@__comment"))
TRUSTING = {"approvers": [APPROVER, "key:robot"]}


async def started(api, **body):
    return (await api("POST /workflows/flow/execute", body))["id"]


async def test_every_route_demands_a_key_that_is_stored_hashed_and_can_be_revoked(bot):
    await bot.up()
    api = await bot.api()
    for route in (route for group in ROUTES for route in group.all):
        path = route.path.replace("{", "").replace("}", "")
        for header in ("", "Bearer sayso_robot_wrong", f"Basic {api.token}"):
            async with bot.http.request(
                route.method, path, headers={"Authorization": header}
            ) as got:
                assert (got.status, "error" in await got.json()) == (401, True), path
    assert api.token not in str(await bot.store.database.rows(sa.select(schema.resources)))
    await api("GET /runs")
    await bot.me.keys.revoke("robot")
    await api("GET /runs", expect=401)


async def test_a_run_key_starts_and_reads_its_own_and_can_do_nothing_else(bot):
    await bot.up(TWICE, default=TRUSTING)
    api, other = await bot.api("run"), await bot.start()
    own = await started(api)
    assert [run["id"] for run in (await api("GET /runs"))["runs"]] == [own]
    assert [each["run_id"] for each in (await api("GET /approvals"))["approvals"]] == [own]
    for line in (f"GET /runs/{other.id}/status", f"DELETE /runs/{other.id}"):
        await api(line, expect=404)
    for line in (f"POST /approvals/{own}/0", "POST /workflows", "GET /org-config", "GET /actions"):
        assert "scope" in await api(line, {"approved": True}, 403)
    assert (await api(f"DELETE /runs/{own}"))["status"] == "cancelled"


async def test_a_key_keeps_to_its_org_and_its_workflows(bot):
    await bot.up(TWICE, workflow(step("do"), name="other"))
    run = await bot.start()
    abroad, narrow = (
        await bot.api(org="abroad"),
        await bot.api("run", "answer", name="n", workflows=["other"]),
    )
    assert "org abroad" in await abroad("GET /runs", expect=403, X_Org_Id="default")
    await abroad("POST /workflows/flow/execute", expect=404)
    assert "only: other" in await narrow("POST /workflows/FLOW/execute", expect=403)
    await narrow("POST /agents/execute", {"objective": "x"}, 403)
    for api in (abroad, narrow):
        await api(f"GET /runs/{run.id}/status", expect=404)
        await api(f"POST /approvals/{run.id}/0", {"approved": True}, 404)
        assert (await api("GET /approvals"))["approvals"] == []


async def test_a_key_answers_only_if_the_policy_lists_it_or_its_user(bot):
    await bot.up(TWICE)
    run = await bot.start()
    line, yes = f"POST /approvals/{run.id}/0", {"approved": True}
    assert "not an approver" in await (await bot.api())(line, yes, 403)
    mine = await bot.api("answer", name="mine", user=REQUESTER)
    assert "self_approval" in await mine(line, yes, 403)
    await (await bot.api("answer", name="theirs", user=APPROVER))(line, yes)
    assert "*Approved* by @Approver" in bot.cards()[0].content


async def test_a_retried_call_starts_one_run_and_cannot_answer_the_next_question(bot):
    await bot.up(TWICE, default=TRUSTING)
    api = await bot.api()
    (id,) = {(await api("POST /workflows/flow/execute", Idempotency_Key="a"))["id"] for _ in "12"}
    for _ in range(2):
        await api(f"POST /approvals/{id}/0", {"approved": True}, Idempotency_Key="b")
    await api(f"POST /approvals/{id}/0", {"approved": True}, 409)
    await api(f"POST /approvals/{id}/1", {"approved": "no"}, 400)
    assert (await api(f"GET /runs/{id}/status"))["status"] == "paused"
    await api(f"POST /approvals/{id}/1", {"approved": True, "comments": "Fine."})
    assert bot.done == ["Fine."]


async def test_a_click_shows_over_http_and_several_open_questions_need_an_id(bot):
    loop = foreach("@input.all", approval("{{each}}?"), max_concurrency=2)
    await bot.up(workflow(loop), default=TRUSTING)
    api = await bot.api()
    id = await started(api, input={"all": ["a", "b"]})
    assert "question_id" in await api(f"POST /approvals/{id}/0", {"approved": True}, 409)
    await bot.click("Deny", card=bot.cards()[0])
    (denied,) = (await api(f"GET /approvals/{id}?status=settled"))["approvals"]
    assert (denied["approved"], denied["decided_by"][0]["id"]) == (False, APPROVER)
    await api(f"POST /approvals/{id}/0", {"approved": True, "question_id": denied["id"]}, 409)


async def test_a_form_is_typed_in_slack_and_over_http(bot):
    types = {"properties": {"size": {"type": "integer", "maximum": 9}, "rush": {"type": "boolean"}}}
    form = step("PbotForm", expected_keys=["size", "note"], schema=types)
    await bot.up(workflow(form, step("do", what=["@size", "@note"])), default=TRUSTING)
    api = await bot.api()
    await started(api)
    await bot.click("Fill in…")
    await bot.submit({"Size": "10", "Note": "x"})
    assert "maximum of 9" in bot.slack.modal(APPROVER).errors["size"]
    await bot.submit({"Size": "3", "Note": "x", "Rush": "Yes"})

    for wrap in (lambda fields: fields, lambda fields: {"data": fields}):
        line = f"POST /forms/{await started(api)}/0/submit"
        assert len((await api("GET /forms/pending"))["forms"]) == 1
        assert "note: is required" in await api(line, wrap({"size": 1}), 400)
        assert "no field 'input'" in await api(line, wrap({"size": 1, "note": 1, "input": 1}), 400)
        await api(line, wrap({"size": 4, "note": "y"}))
    assert bot.done == [[3, "x"], [4, "y"], [4, "y"]]


async def test_definitions_are_checked_when_saved_and_files_are_read_only(bot):
    await bot.up(workflow(step("do"), name="filed"))
    api, echo = await bot.api(), {"name": "echo", "kind": "llm", "template": "{{a}}"}
    await api("POST /actions", echo)
    refusal = await api("POST /workflows", workflow(step("ehco")), 400)
    assert refusal == (
        "definition.actions[0]: There is no type of step or action 'ehco'. Did you mean 'echo'?"
    )
    await api("POST /workflows", workflow(approval(), step("echo", a=1)))
    await api("POST /workflows", workflow(approval()), 409)
    assert "break flow" in await api("PUT /actions/echo", echo | {"template": "{{b}}"}, 400)
    assert "used by flow" in await api("DELETE /actions/echo", expect=409)
    assert "from a file" in await api("DELETE /workflows/filed", expect=403)
    await api("POST /actions", {"name": "filed", "kind": "llm", "template": "x"}, 403)

    saved = await api("GET /workflows/flow")
    await api("PUT /workflows/flow", saved | workflow(approval(), step("do", what="new")))
    await bot.restart()
    await started(api)
    first = await api("GET /workflows?limit=1")
    second = await api(f"GET /workflows?limit=1&cursor={first['next_cursor']}")
    assert [page["workflows"][0]["id"] for page in (first, second)] == ["flow", "filed"]
    await api("DELETE /workflows/flow")
    await bot.click("Approve")
    assert bot.done == ["new"]


async def test_runs_come_a_page_at_a_time(bot):
    await bot.up(workflow(step("do")))
    api, seen, cursor = await bot.api(), [], ""
    ids = {await started(api) for _ in range(5)}
    while cursor is not None:
        page = await api(f"GET /runs?limit=2&status=completed{cursor and '&cursor=' + cursor}")
        seen, cursor = seen + [run["id"] for run in page["runs"]], page["next_cursor"]
    assert sorted(seen) == sorted(ids)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"input": {"a": NaN}}', 400, "NaN is not a JSON number"),
        (b'{"input": {"a": "\\ud800"}}', 400, "lone surrogate"),
        (b'{"input": {"a": 1, "a": 2}}', 400, "appears twice"),
        (b'{"inptu": {}}', 400, "Did you mean 'input'?"),
        (b"{input}", 400, "not JSON"),
        (b"[" * 100, 400, "not JSON"),
        (b"[" * 100 + b"]" * 100, 413, "limits.json_depth"),
        (b"[" * 100_000, 413, "limits.json_depth"),
        (b" " * (16 * 2**20 + 1), 413, "limits.value_bytes"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_a_bad_body_is_refused_with_its_cause(bot, body, status, cause):
    await bot.up(workflow(step("do")))
    api = await bot.api()
    assert cause in await api("POST /workflows/flow/execute", None, status, io.BytesIO(body))
    assert await bot.runs() == []


async def test_a_bom_is_fine_a_wrong_route_is_named_and_starts_are_limited(bot):
    await bot.up(workflow(step("do", what="@input.a")), limits={"starts_per_key": 1})
    api, body = await bot.api(), json.dumps({"input": {"a": "é"}}).encode("utf-8-sig")
    await api("POST /workflows/flow/execute", data=body)
    assert bot.done == ["é"]
    assert "limits.starts_per_key" in await api("POST /workflows/flow/execute", expect=429)
    assert "Did you mean 'GET /workflows'?" in await api("GET /workflow", expect=404)


async def test_the_openapi_document_describes_what_is_sent_and_returned(bot):
    await bot.up(TWICE)
    api = await bot.api()
    document = await api("GET /openapi.json")

    def validate(value, part):
        described = part["content"]["application/json"]["schema"]
        Draft202012Validator(described | {"components": document["components"]}).validate(value)

    validate(TWICE, document["paths"]["/workflows"]["post"]["requestBody"])
    status = await api(f"GET /runs/{await started(api)}/status")
    validate(status, document["paths"]["/runs/{id}/status"]["get"]["responses"]["200"])


async def test_tables_keep_their_types_and_audit_each_change(bot):
    await bot.up()
    api, path = await bot.api(), "/custom-tables/stock"
    fields = [
        {"name": "sku", "type": "text", "required": True, "maxLength": 3},
        {"name": "left", "type": "integer"},
    ]
    await api("POST /custom-tables", {"name": "stock", "fields": fields})
    assert (await api(f"GET {path}"))["fields"][0]["maxLength"] == 3
    await api(f"POST {path}/insert", {"sku": "a", "left": 1})
    assert "maxLength" in await api(
        f"POST {path}/bulk-insert", {"rows": [{"sku": "b"}, {"sku": "long"}]}, 400
    )
    await api(f"POST {path}/bulk-insert", {"rows": [{"sku": "c"}]})
    await api(f"PUT {path}/update", {"keys": ["sku"], "values": ["a"], "fields": {"left": 0}})
    rows = (await api(f"GET {path}/rows"))["rows"]
    assert rows == [{"sku": "c", "left": None}, {"sku": "a", "left": 0}]
    last = (await api(f"GET {path}/audit"))["entries"][-1]
    assert (last["who"], last["data"]["before"]["left"]) == ("key:robot", 1)
    await (await bot.api(name="abroad", org="abroad"))(f"GET {path}/rows", expect=404)
    await api(f"DELETE {path}")
    await api("POST /custom-tables", {"name": "stock", "fields": fields})
    assert (await api(f"GET {path}/rows"))["rows"] == []


async def test_a_narrowed_key_and_another_org_read_nothing_that_is_shared(bot):
    await bot.up(workflow(approval()))
    await (await bot.api())(
        "POST /custom-tables", {"name": "t", "fields": [{"name": "a", "type": "text"}]}
    )
    narrowed = await bot.api("read", name="narrowed", workflows=["flow"])
    for path in ("/custom-tables/t/rows", "/custom-tables/t/audit", "/metrics"):
        await narrowed(f"GET {path}", expect=403)
    await (await bot.api("read", name="abroad", org="abroad"))("GET /metrics", expect=403)


async def test_a_cursor_outlives_its_item(bot):
    await bot.up()
    api = await bot.api()
    for name in "abc":
        await api("POST /org-config", {"key": name, "value": "a secret"})
    cursor = (await api("GET /org-config?limit=2"))["next_cursor"]
    await api("DELETE /org-config/b")
    assert [each["key"] for each in (await api(f"GET /org-config?cursor={cursor}"))["configs"]] == [
        "a"
    ]


async def test_one_key_does_not_start_two_different_agents(bot, model):
    await bot.up()
    api, model.otherwise = await bot.api(), complete()
    await api("POST /agents/execute", {"objective": "Go."}, Idempotency_Key="k")
    await api(
        "POST /agents/execute", {"objective": "Go.", "tools": ["do"]}, 409, Idempotency_Key="k"
    )


async def test_another_orgs_run_can_be_cancelled_in_slack(bot):
    await bot.up()
    api = await bot.api(org="abroad")
    await api("POST /workflows", workflow(approval()))
    run = await api("POST /workflows/flow/execute", {"requested_by": REQUESTER})
    assert "Cancelled" in (await bot.type(f"cancel {run['id']}")).content

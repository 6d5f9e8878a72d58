"""Runs the whole service under a cap on memory, and gives it far more than its limits allow.

For each case it prints how that ended, and by how many megabytes the process grew at its peak:

    python -m tests.execution.memory_cases EMPTY_FOLDER [CASE...]
"""

import asyncio
import gzip
import json
import re
import resource
import sys
from pathlib import Path

from aiohttp import web

from sayso.base.ids import new_id
from sayso.base.limits import MIB
from sayso_bot.playground import Playground
from tests.kit.definitions import agent, foreach, step, workflow
from tests.kit.rigs import SlackRig
from tests.kit.servers import Server

CAP = 1024 * MIB
VALUE, RUN = "limits.value_bytes", "limits.run_bytes"
TEXT = "x" * MIB
BOMB = gzip.compress(TEXT.encode()) * 2_000
GZIP = {"Content-Encoding": "gzip"}
EMPTY_OBJECTS = b"[" + b"{}," * 5_000_000 + b"{}]"
OFTEN = 2_000


def endless(status=200):
    async def chunks():
        while True:
            yield TEXT.encode()

    return lambda _: web.Response(status=status, body=chunks())


def sends(body, **headers):
    return lambda _: web.Response(body=body, headers=headers, content_type="application/json")


def dialog(*acts):
    first = {"id": "first", "goal": "Talk.", "on": {"enter": list(acts)}}
    return {"name": "flow", "context": {"task": {"steps": [first]}}}


def sets(name, value):
    return {"action": "set", "name": name, "value": value}


DOUBLINGS = [sets("text", "x"), *[sets("text", "{{text}}{{text}}")] * 20]


def run(definition, reply=None, query="SELECT 1", url="", limits=None, then=None):
    async def case(rig, folder):
        rig.model.otherwise = reply
        (folder / "data.db").touch()
        actions = [
            {"action_name": "get", "kind": "http", "http_method": "GET", "retries": 0}
            | {"url": f"{rig.model.url}/{url}"},
            {"action_name": "read", "kind": "db", "query": query}
            | {"datasource": f"sqlite:///{folder}/data.db"},
        ]
        hosts = [rig.model.host]
        await rig.up(definition, actions=actions, allow_hosts=hosts, limits=limits or {})
        given = {"text": TEXT, "items": list(range(20))} if "definition" in definition else {}
        ended = await rig.start(**given)
        return await then(rig, ended) if then else ended.error or ended.parked or ended.status

    return case


def posts(path, body, **headers):
    async def case(rig, _):
        await rig.up(workflow(step("do")))
        key = {"Authorization": f"Bearer {(await rig.api(name=new_id('key'))).token}"}
        async with rig.http.post(path, data=body, headers=key | headers) as reply:
            return f"{reply.status} {await reply.text()}"

    return case


async def slack_payload(rig, folder):
    rig.over_http = True
    try:
        return await posts("/slack/events", BOMB[: MIB // 2], **GZIP)(rig, folder)
    finally:
        rig.over_http = False


async def read_back(rig, ended):
    details, lines = await rig.me.runs.details(ended), await rig.me.runs.trace(ended)
    whole = [len(each) == 5 * MIB for name, each in details.context.items() if name != "input"]
    results = [each for each in lines if each.type == "result"]
    return f"{sum(whole)} of {len(whole)} whole, {len(results)} traced, last {results[-1].text}"


def each_at_once(*steps, **more):
    return workflow(foreach("@input.items", *steps, max_concurrency=20, **more))


FIVE = sends(json.dumps(TEXT * 5).encode())
ROWS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT zeroblob(9000000) FROM n"
GET, READ, START = workflow(step("get")), workflow(step("read")), "/workflows/flow/execute"
REPEATED, TEN = "{{input.text}}" * OFTEN, "{{input.text}}" * 10
SMALL_RUN = {"run_bytes": 32 * MIB}

CASES = {
    "model reply": (run(agent(), endless()), VALUE),
    "model reply, compressed": (run(agent(), sends(BOMB, **GZIP)), VALUE),
    "model reply, many values": (run(agent(), sends(EMPTY_OBJECTS)), VALUE),
    "model error": (run(agent(), endless(400)), "server said: xxx"),
    "reply": (run(GET, endless()), VALUE),
    "reply, compressed twice": (
        run(GET, sends(gzip.compress(BOMB), **{"Content-Encoding": "gzip, gzip"})),
        VALUE,
    ),
    "reply, many values": (run(GET, sends(EMPTY_OBJECTS)), VALUE),
    "error": (run(GET, endless(404)), "answered 404"),
    "request, compressed": (posts(START, BOMB, **GZIP), VALUE),
    "request, many values": (posts(START, EMPTY_OBJECTS), VALUE),
    "Slack payload, compressed": (slack_payload, "413"),
    "database value": (run(READ, query="SELECT randomblob(999000000)"), VALUE),
    "database rows": (run(READ, query=ROWS), VALUE),
    "template": (run(workflow(step("do", what=REPEATED))), VALUE),
    "references": (run(workflow(step("do", what=["@input.text"] * OFTEN))), VALUE),
    "message": (run(workflow(step("slack_post", text=REPEATED))), VALUE),
    "URL": (run(workflow(step("get", a="@input.text")), url="{{a}}" * OFTEN), VALUE),
    "dialog template": (run(dialog(*DOUBLINGS, sets("more", "{{text}}" * OFTEN))), VALUE),
    "dialog variables": (
        run(dialog(*DOUBLINGS, *(sets(f"v{n}", "{{text}}") for n in range(500)))),
        VALUE,
    ),
    "arguments": (run(each_at_once(step("do", what=TEN)), limits=SMALL_RUN), RUN),
    "messages": (run(each_at_once(step("slack_post", text=TEN)), limits=SMALL_RUN), RUN),
    "input": (run(workflow(step("do")), limits={"run_bytes": MIB}), RUN),
    "script": (
        run({"name": "flow", "script": "a = []\nfor n in range(60): a = [a, a]\nprint(a)"}),
        "limits.script_bytes",
    ),
    "parallel results": (run(each_at_once(step("get")), FIVE), "completed"),
    "collected results": (run(each_at_once(step("get"), collect_results=True), FIVE), VALUE),
    "status and trace": (
        run(workflow(*(step("get", f"r{n}") for n in range(20))), FIVE, then=read_back),
        "6 of 20 whole, 20 traced, last [5,242,880 bytes, left out",
    ),
}


def megabytes(figure):
    return int(re.search(rf"{figure}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def forget_peak():
    Path("/proc/self/clear_refs").write_text("5")
    return megabytes("VmRSS")


async def main(folder, names):
    async with Server() as server, (slack := Playground()).serving():
        rig = SlackRig(f"sqlite:///{folder}/sayso.db", server, slack)
        for name in names:
            start = forget_peak()
            outcome = await CASES[name][0](rig, folder)
            print(json.dumps([name, outcome[:400], megabytes("VmHWM") - start]), flush=True)
        await rig.down()


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2:] or CASES))

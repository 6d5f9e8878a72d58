"""What the services are given: one definition for each way in which a call can come about.

Every call has a `tag` that names it. Up to its first dot, that is the tag of its run's input.
"""

import json

from tests.kit.definitions import (
    APPROVER,
    COLLEAGUE,
    FINANCE,
    agent,
    foreach,
    settings,
    step,
    workflow,
)

SECRET = "whsec_" + "dGVzdHMgb25seSwgbm90IHJlYWw="
MOST_USES, FINANCE_ABOVE = 4, 50
PERIODS = {"cron": 60, "beat": 2}
"""The seconds between the slots of each timed definition."""

_POLICIES = {
    "levels": {
        "levels": [
            {"name": "Manager", "approvers": [APPROVER]},
            {
                "name": "Finance",
                "approvers": [FINANCE],
                "when": {"greaterThan": ["@input.amount", FINANCE_ABOVE]},
            },
        ]
    },
    "grants": {"approvers": [COLLEAGUE], "grants": {"for": "8h", "uses": MOST_USES}},
}
_TAG, _PART = "{{input.tag}}", "{{input.tag}}.{{each}}"
_PAYING = {"action": "call", "name": "pay", "arguments": {"tag": "{{tag}}"}}


def _flow(name, *steps, parts=(), **more):
    inputs = {"properties": {"tag": {}, "parts": {"default": list(parts)}}}
    return workflow(*steps, name=name, inputs=inputs, **more)


def _each(call, at_once):
    return foreach("@input.parts", call, max_concurrency=at_once)


TYPED = {
    # Its last step fails once, so that its retry has payments that it could repeat.
    "retried": _flow(
        "retried", _each(step("pay", tag=_PART), 2), step("close", tag=f"{_TAG}.end"), parts=[1, 2]
    ),
    "folded": _flow("folded", _each(step("pay", tag=_PART), 6), parts=range(6)),
    "levels": _flow("levels", _each(step("spend", tag=_PART, amount="@each"), 2), parts=[10, 90]),
    "tips": _flow("tips", _each(step("tip", tag=_PART, amount="@each"), 3), parts=[2, 3, 5, 7, 9]),
    "mcp": _flow("mcp", step("shop__pay", tag=_TAG)),
    "agent": agent("pay", name="agent", objective="{{tag}}"),
    "script": {
        "name": "script",
        "script": "from actions import pay\n"
        'if ask_human("On? (Approve/Deny)") == "Approve": pay(tag: input.tag)',
    },
    "dialog": {
        "idle_timeout": "1s",
        "context": {
            "task": {
                "id": "dialog",
                "steps": [
                    {"id": "A", "goal": "Pay", "tools": {"call": True}, "on": {"submit": [_PAYING]}}
                ],
            }
        },
    },
}
_HOOKED = [
    _flow(sender, step("pay", tag=_TAG), triggers=[{"webhook": sender, "secret": "orgconfig:hook"}])
    for sender in ("github", "standard")
]
_TIMED = [
    workflow(step("pay", tag="{{__run_id}}"), name="cron", triggers=[{"cron": "* * * * *"}]),
    # Cron has too few slots for many kills to fall on one.
    workflow(step("wait", **{"for": "0.01s"}), name="beat", schedule={"every": "2s"}),
]


async def install(terminal, remote, mcp_host):
    """Returns the gateway's key."""
    post = {"kind": "http", "method": "POST"}
    gates = {"pay": "default", "spend": "levels", "tip": "grants", "close": False}
    shop = {"url": f"http://{mcp_host}/mcp", "headers": {"Authorization": "Bearer orgconfig:mcp"}}
    tagged = {"pay": {"parameters": {"type": "object", "properties": {"tag": {}, "amount": {}}}}}
    actions = [
        *({"name": x, "approval": gates[x], "url": f"{remote.url}/{x}", **post} for x in gates),
        {"name": "shop", "kind": "mcp", "tools": tagged, **shop},
    ]
    limits = {"takeover_seconds": 1.5, "starts_per_person": 6_000}
    written = settings(
        {"approvers": [APPROVER]}, _POLICIES, allow_hosts=[remote.host, mcp_host], limits=limits
    )
    terminal.configure(written, actions, [*_TIMED, *TYPED.values(), *_HOOKED])

    async def run(command, input=""):
        finished = await terminal.run(*command.split(), input=input)
        assert finished.code == 0, finished
        return finished.out.strip()

    terminal.env["SAYSO_SECRET_KEY"] = "for the crash test, and for nothing else"
    await run("secret set hook", SECRET)
    await run("secret set mcp", "sesame-sesame")
    await run("tools sync")
    return await run("key create agent --scope run --action pay --action tip --action shop__pay")


def remove_timetables(terminal):
    """The workflows stay, or a run that fails late could not be retried."""
    for index, timed in enumerate(_TIMED):
        untimed = workflow(*timed["definition"]["actions"], name=timed["name"])
        terminal.write(f"config/workflows/{index}.json", json.dumps(untimed))

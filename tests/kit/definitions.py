"""Shorthand for the definitions that tests write."""

REQUESTER, APPROVER, FINANCE = "U0REQUESTER", "U0APPROVER", "U0FINANCE"
LEAD, COLLEAGUE, GUEST, PARTNER = "U0LEAD", "U0COLLEAGUE", "U0GUEST", "U0PARTNER"
APPROVALS, GENERAL, PRIVATE, RANDOM = "C0APPROVALS", "C0GENERAL", "C0PRIVATE", "C0RANDOM"


def settings(default=None, policies=None, **more):
    usual = {"approvers": [APPROVER, FINANCE]} | (default or {})
    every = {"default": usual, **(policies or {})}
    return {"channel": APPROVALS, "operators": [LEAD], "policies": every, **more}


def workflow(*steps, name="flow", cleanup=None, condition=None, schedule=None, **more):
    optional = {"finally": cleanup, "condition": condition, "schedule": schedule}
    body = {"actions": list(steps)} | {key: value for key, value in optional.items() if value}
    return {"name": name, "definition": body, **more}


def step(type, key=None, when=None, extra=None, **properties):
    optional = {"outputKey": key, "filter": when and {"condition": when}}
    given = {name: value for name, value in optional.items() if value}
    return {"type": type, "properties": properties, **given, **(extra or {})}


def approval(comment="Go ahead?", **more):
    return step("PbotApproval", comment=comment, **more)


def react(*tools, objective="Do the job.", key="agent", **more):
    return step("loop", key, mode="react", objective=objective, tools=list(tools), **more)


def foreach(items, *steps, **more):
    given = {"items_path": items, "item_variable_name": "each", "actions_to_execute": list(steps)}
    return step("loop", mode="foreach", **given, **more)


def agent(*tools, name="flow", objective="Do the job.", **more):
    return {"name": name, "objective": objective, "tools": list(tools), **more}

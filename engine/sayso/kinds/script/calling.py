"""What calling each kind of value does."""

import inspect
from functools import cache

from sayso.base.values import dumps
from sayso.kinds.script.builtins import FUNCTIONS
from sayso.kinds.script.call_site import LATER, CallSite
from sayso.kinds.script.errors import ScriptError
from sayso.kinds.script.heap import Object, Value
from sayso.kinds.script.members import METHODS
from sayso.kinds.script.values import to_json, type_of

_signature = cache(inspect.signature)


def call(site: CallSite, callee: Value, arguments: list[Value], labelled: Object) -> Value:
    kind = site.heap.kind(callee)
    if kind not in ("builtin", "registered", "def", "tool", "action"):
        raise ScriptError(f"{type_of(site.heap, callee)} cannot be called.")
    function = site.heap[callee]
    if kind == "builtin":
        return _built_in(site, function, arguments, labelled)
    if kind == "registered":
        return _registered(site, function["name"], arguments, labelled)
    if labelled:
        raise ScriptError("Only inference and registered actions take labelled arguments.")
    if kind == "def":
        return site.enter(callee, "call", function["entry"], site.bind(function, arguments))
    if kind == "tool":
        return _tool(site, callee, arguments)
    own = {"scope": site.bind(function, arguments, function["kind"]), "approved": False}
    site.audit(function, "prepared")
    return site.heap.new(function | own | {"is": "prepared", "state": "prepared"})


def _built_in(site: CallSite, built_in: Object, arguments: list[Value], labelled: Object) -> Value:
    if owner := built_in.get("owner"):
        function = METHODS[site.heap[owner]["is"]][built_in["method"]]
        arguments = [owner, *arguments]
    else:
        function = FUNCTIONS[built_in["name"]]
    try:
        if labelled and built_in["name"] != "inference":
            raise TypeError("it takes no labelled arguments")
        _signature(function).bind(site, *arguments, **labelled)
    except TypeError as error:
        raise ScriptError(f"This call of {built_in['name']} is wrong: {error}.") from None
    return function(site, *arguments, **labelled)


def _registered(site: CallSite, name: str, arguments: list[Value], labelled: Object) -> object:
    if arguments:
        raise ScriptError(f"A registered action takes labelled arguments, like {name}(amount: 5).")
    given = {label: to_json(site.heap, value) for label, value in labelled.items()}
    site.audit({"is": "tool", "name": name}, "called")
    # As text, because its keys are the script's, and could pass for references.
    site.tasks.need("action", name=name, arguments=dumps(given), line=site.line)
    return LATER


def _tool(site: CallSite, callee: Value, arguments: list[Value]) -> Value:
    tool = site.heap[callee]
    scope = site.bind(tool, arguments, "tool")
    site.permit(tool, tool["capability"])
    site.audit(tool, "called")
    if not tool["detached"]:
        return site.enter(callee, "call", tool["entry"], scope)
    details = {key: tool[key] for key in ("name", "returns", "detached")}
    future = site.heap.new({"is": "future", "pc": tool["entry"], **details})
    site.tasks.begin(future, scope)
    site.tasks.hand_over(future)
    return LATER

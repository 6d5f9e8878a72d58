"""The scripted model's part in a dialog: it reads out what a step quotes, and submits the reply."""

import json
import re
from contextlib import suppress

from sayso.base.errors import Invalid
from sayso.base.values import JsonObject
from sayso.language.schemas import from_typed

MARK = "You are in a chat"


def reply(messages: list[JsonObject], tools: list[JsonObject]) -> JsonObject:
    system, last = messages[0]["content"], messages[-1]
    step = re.search(r"submitted with ([\w-]+)", system)
    if not step or not tools:
        return {"content": "That is all I needed. Thank you!"}
    tool = tools[0]["function"]
    fields = tool["parameters"]["properties"]
    wanted = next(iter([*tool["parameters"].get("required", []), *fields]), None)
    heard = last["role"] == "user" and not last["content"].startswith("[")
    if heard and not re.fullmatch(r"(hello|hi|hey)\W*", last["content"], re.IGNORECASE):
        given: JsonObject = {wanted: last["content"]} if wanted else {}
        with suppress(Invalid):
            given = from_typed(given, tool["parameters"])
        function = {"name": tool["name"], "arguments": json.dumps(given)}
        return {
            "tool_calls": [
                {"id": f"call_{len(messages)}", "type": "function", "function": function}
            ]
        }
    if quoted := re.search(r"(?:Say|Ask): ['\"](.+)['\"]", system):
        return {"content": quoted[1]}
    about = fields[wanted].get("description", wanted) if wanted else tool["description"]
    return {"content": f"Please tell me: {about}"}

"""The model, and the servers that receive the calls."""

import asyncio
import json

from tests.crash.evidence import Call
from tests.kit.servers import call, complete, status, turn


class FarEnds:
    def __init__(self, evidence, dice):
        self.evidence, self.dice, self.closing = evidence, dice, set()

    def think(self, request):
        if self.dice.random() < 0.15:
            self.evidence.counts["model failures"] += 1
            return status(503)(request)
        messages = request.json["messages"]
        if "tools" not in request.json:
            return turn(text="Done.", finish="stop")
        return complete() if messages[2:] else turn(call("pay", tag=messages[1]["content"]))

    async def serve(self, request):
        action, tag = request.path.strip("/"), request.json["tag"]
        if action == "close" and tag not in self.closing:
            self.closing.add(tag)
            return status(400)(request)
        self.evidence.calls.append(Call(action, tag, request.json.get("amount", 0)))
        await asyncio.sleep(self.dice.random() * 0.2)
        return {"paid": True}

    def read_mcp_calls(self, folder):
        (path := folder / "calls").touch()
        for line in path.read_text().splitlines():
            self.evidence.calls.append(Call("mcp", json.loads(line)[1]["tag"]))

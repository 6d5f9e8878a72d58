"""Those who start runs: a person in Slack, the senders of webhooks, and agents at the gateway."""

import asyncio
import hmac
import itertools
import json
from datetime import UTC, datetime
from functools import partial

import aiohttp
import standardwebhooks

from tests.crash.configuration import SECRET, TYPED
from tests.crash.evidence import Reply
from tests.kit.definitions import APPROVALS, GENERAL, REQUESTER


class Callers:
    def __init__(self, evidence, dice, slack, services, http, token):
        self.evidence, self.dice, self.slack = evidence, dice, slack
        self.services, self.http, self.token = services, http, token
        self._agents = asyncio.Semaphore(3)  # More would fill each short life with their repeats.
        self._tags, self._ways = (f"t{number}" for number in itertools.count()), self._shuffled()

    async def start(self):
        """One caller's work, which goes on through any number of kills."""
        await next(self._ways)(next(self._tags))

    def _shuffled(self):
        """Each way comes once before any comes again, so that a short test has them all."""
        ways = [
            *(partial(self._type, name) for name in (*TYPED, "tips")),
            *(partial(self._deliver, sender) for sender in ("github", "standard")),
            *(partial(self._call, action) for action in ("pay", "tip", "shop__pay")),
        ]
        while True:
            yield from self.dice.sample(ways, len(ways))

    async def _type(self, name, tag):
        channel = self.dice.choice([APPROVALS, GENERAL])
        ack = await self.slack.command(REQUESTER, channel, f"run {name} tag={tag}")
        if ack.ok and "Started" in ack.body.get("text", "Started"):
            self.evidence.started.add(tag)

    async def _deliver(self, sender, tag):
        """Twice at once, each until it is accepted, and once more after the next strike."""

        async def send():
            body, reply = json.dumps({"tag": tag}), None
            while not reply:
                reply = await self._post(f"/triggers/{sender}", body, _signed(sender, tag, body))
                self.evidence.counts["deliveries cut off"] += not reply
            self.evidence.deliveries.append(Reply(tag, reply["outcome"], reply["run_id"]))

        await asyncio.gather(send(), send())
        await self.services.next_strike()
        await send()

    async def _call(self, action, tag):
        if not self._agents.locked():
            async with self._agents:
                await self._insist(action, tag)

    async def _insist(self, action, tag):
        """As a model does, which waits for its call or repeats it until it has the result."""
        arguments = {"tag": tag, "amount": self.dice.randint(1, 9)}
        asking = same = {"name": action, "arguments": arguments}
        headers = {"Authorization": f"Bearer {self.token}", "Accept": "application/json"}
        while True:
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asking})
            if not (reply := await self._post("/mcp", body, headers)):
                self.evidence.gateway.append(Reply(tag, "lost"))
                asking = same
                continue
            result = reply["result"]
            if (told := result.get("structuredContent", {})).get("status") != "pending":
                outcome = "error" if result.get("isError") else "done"
                self.evidence.gateway.append(Reply(tag, outcome))
                return
            self.evidence.gateway.append(Reply(tag, "pending", told["id"]))
            waiting = {"name": "wait_for_call", "arguments": {"id": told["id"]}}
            asking = self.dice.choice([same, waiting])

    async def _post(self, path, body, headers):
        """None if the service died on the way, or said that the helper which commits for it did."""
        url = await self.services.any_url() + path
        headers = headers | {"Content-Type": "application/json"}
        try:
            async with self.http.post(url, data=body, headers=headers) as response:
                if "its helper process gave no answer" in (text := await response.text()):
                    return None
                assert response.ok, text
                return await response.json()
        except (aiohttp.ClientConnectionError, aiohttp.ClientPayloadError):
            return None


def _signed(sender, id, body):
    if sender == "github":
        digest = hmac.digest(SECRET.encode(), body.encode(), "sha256").hex()
        return {"X-Hub-Signature-256": f"sha256={digest}", "X-GitHub-Delivery": id}
    now = datetime.now(UTC)
    return {
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(SECRET).sign(id, now, body),
    }

"""The demo's stand-in for a model: a few rules behind the Chat Completions protocol.

It calls each tool once. If none of them takes an amount, it asks before it finishes.
"""

import json
import re
from dataclasses import dataclass

from aiohttp import web

from sayso.base.values import Json, JsonObject
from sayso.kinds.agent.builtins import ASKED, COMPLETE, EARLIER, PAUSE
from sayso_bot.demo import chatter, explainer

_WROTE, _NO_ORDER = "They wrote:", "the order"


async def complete(request: web.Request) -> web.Response:
    return web.json_response(reply(await request.json()))


def reply(body: JsonObject) -> JsonObject:
    messages, tools = body["messages"], body.get("tools", [])
    chatting = messages[0]["content"].startswith(chatter.MARK)
    message = chatter.reply(messages, tools) if chatting else _Conversation(messages, tools).reply()
    return {"choices": [{"message": {"role": "assistant", **message}}]}


@dataclass(frozen=True)
class _Conversation:
    messages: list[JsonObject]
    tools: list[JsonObject]

    def reply(self) -> JsonObject:
        if not self.tools:
            return {
                "content": f"We are sorry about the trouble with {self.order}. We have checked "
                "the order, and will confirm your refund as soon as it is approved."
            }
        thought, name, arguments = self.next_call()
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call_{len(self.messages)}", "type": "function", "function": function}
        return {"content": thought, "tool_calls": [call]}

    def next_call(self) -> tuple[str, str, JsonObject]:
        results, latest = self.results(), self.messages[-1]["content"]
        if latest.startswith(ASKED):
            return self.finish(explainer.answer(latest, self.order, results.get("lookup_order")))
        if _WROTE in self.objective and self.order == _NO_ORDER:
            return self.finish(f"{self.recalled}Name an order, as in: refund order ORD-20001")
        for tool in (each["function"] for each in self.tools):
            if tool["name"].startswith("__"):
                continue
            if tool["name"] not in results:
                return self.thought(tool["name"]), tool["name"], self.arguments(tool)
            if isinstance(result := results[tool["name"]], dict) and "error" in result:
                return self.finish(f"No refund was made. {result['error']}", reached=False)
        if paid := [results[name] for name in self.paying_tools()]:
            # An approver may have edited the amount, which only the result tells.
            told = paid[0] if isinstance(paid[0], dict) else {}
            return self.finish(
                f"Refunded {_dollars(told.get('amount', self.amount))} for {self.order}."
            )
        if PAUSE not in results or results[PAUSE]["option"] == "Need more information":
            return "This needs a person's approval.", PAUSE, self.question(PAUSE in results)
        verdicts = {True: "was approved", False: "was denied", None: "was not approved"}
        told = results[PAUSE]
        words = (
            "" if told["option"] == told["human_input"] else f" They said: {told['human_input']}"
        )
        refund = f"The {_dollars(self.amount)} refund for {self.order}"
        return self.finish(f"{refund} {verdicts[told['approved']]}.{words}", bool(told["approved"]))

    def paying_tools(self) -> list[str]:
        tools = (each["function"] for each in self.tools)
        return [tool["name"] for tool in tools if "amount" in tool["parameters"]["properties"]]

    def question(self, in_full: bool) -> JsonObject:
        details = (
            f" The order: {json.dumps(next(iter(self.results().values())))}" if in_full else ""
        )
        return {
            "question": f"Refund {_dollars(self.amount)} for {self.order}?",
            "options": ["Approve", "Deny", *([] if in_full else ["Need more information"])],
            "context_summary": f"{self.findings()}{details}",
            "urgency": "medium",
        }

    def findings(self) -> str:
        order = self.results().get("lookup_order")
        note = order.get("note") if isinstance(order, dict) else None
        drafted = any("draft" in name for name in self.results())
        return (
            f"{note or 'I looked up the order.'}{' A reply to the customer is drafted.' * drafted}"
        )

    def thought(self, tool: str) -> str:
        if tool in self.paying_tools():
            return self.findings()
        return "I should draft a reply." if "draft" in tool else "I should look up the order first."

    def arguments(self, tool: JsonObject) -> JsonObject:
        known = {
            "amount": self.amount,
            "query": {"order_id": self.order},
            "issue": f"The customer asks for a {_dollars(self.amount)} refund on {self.order}.",
            "order_details": self.findings(),
        }
        return {name: known.get(name, self.order) for name in tool["parameters"]["properties"]}

    def finish(self, answer: str, reached: bool = True) -> tuple[str, str, JsonObject]:
        arguments = {"answer": answer, "reached": reached, "confidence": 0.95}
        return "I have what I need to finish.", COMPLETE, arguments

    def results(self) -> dict[str, Json]:
        """The latest result of each tool."""
        calls = (call for message in self.messages for call in message.get("tool_calls", []))
        names = {call["id"]: call["function"]["name"] for call in calls}
        answered = (each for each in self.messages if each["role"] == "tool")
        return {names[each["tool_call_id"]]: _parsed(each["content"]) for each in answered}

    @property
    def prompt(self) -> str:
        return str(next(each["content"] for each in self.messages if each["role"] == "user"))

    @property
    def objective(self) -> str:
        return self.prompt.partition(EARLIER)[0]

    @property
    def recalled(self) -> str:
        earlier = _parsed(self.prompt.partition(EARLIER)[2])
        replies = (
            [x["reply"] for x in earlier if "ORD-" in x["text"].upper()]
            if isinstance(earlier, list)
            else []
        )
        return f"Earlier in this thread: {replies[-1]} " if replies else ""

    @property
    def order(self) -> str:
        found = re.search(r"ORD-\w+|(?<=on order )[\w-]+", self.objective, re.IGNORECASE)
        return found[0] if found else _NO_ORDER

    @property
    def amount(self) -> float:
        found = re.search(r"\$(\d+(?:\.\d+)?)", self.objective)
        order = self.results().get("lookup_order")
        paid = order.get("paid", 0) if isinstance(order, dict) else 0
        amount = float(found[1] if found else paid)
        return int(amount) if amount.is_integer() else amount


def _dollars(amount: Json) -> str:
    return f"${amount:,.2f}".removesuffix(".00") if isinstance(amount, int | float) else str(amount)


def _parsed(text: str) -> Json:
    try:
        return json.loads(text.splitlines()[-1])
    except (ValueError, IndexError):
        return text

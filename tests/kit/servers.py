"""Loopback servers: a scripted model, and any other service that an action calls."""

import asyncio
import inspect
import json
from dataclasses import dataclass

from aiohttp import web
from aiohttp.test_utils import TestServer


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """Answers with its script, in order, and then with `otherwise`.

    A line of the script is a response, JSON, or a function of the request that gives either.
    """

    def __init__(self):
        self.received, self.script, self.otherwise = [], [], {"ok": True}
        self._arrived = asyncio.Condition()
        app = web.Application(client_max_size=2**26)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._server = TestServer(app, handler_cancellation=True)

    async def __aenter__(self):
        await self._server.start_server(access_log=None, shutdown_timeout=0.1)
        self.host = f"127.0.0.1:{self._server.port}"
        self.url = f"http://{self.host}"
        return self

    async def __aexit__(self, *_):
        await self.close()

    async def close(self):
        await self._server.close()

    def will(self, *lines):
        self.script += lines

    async def until(self, count):
        async with asyncio.timeout(20), self._arrived:
            await self._arrived.wait_for(lambda: len(self.received) >= count)

    async def _handle(self, request):
        received = Received(
            request.method,
            request.raw_path,
            dict(request.query),
            request.headers,
            await request.read(),
        )
        async with self._arrived:
            self.received.append(received)
            self._arrived.notify_all()
        line = self.refusal(received) or (self.script.pop(0) if self.script else self.otherwise)
        line = line(received) if callable(line) else line
        line = await line if inspect.isawaitable(line) else line
        return line if isinstance(line, web.StreamResponse) else web.json_response(line)

    def refusal(self, received):
        return None


async def hang(_):
    await asyncio.Event().wait()


def status(code, body=None, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return lambda _: web.json_response(body or {}, status=code, headers=named)


class ModelServer(Server):
    """Refuses the histories that OpenAI and llama.cpp refuse."""

    def __init__(self):
        super().__init__()
        self.otherwise = status(400, {"error": {"message": "The script has run out."}})

    def told(self, request=-1):
        """The results of the latest turn's calls, as the model was given them."""
        results = []
        for message in self.received[request].json["messages"]:
            results = [] if message["role"] == "assistant" else results
            results += [message["content"]] if message["role"] == "tool" else []
        return results

    def refusal(self, received):
        unanswered = []
        for message in [*received.json.get("messages", []), {"role": "end"}]:
            if message["role"] == "tool" and message["tool_call_id"] in unanswered:
                unanswered.remove(message["tool_call_id"])
            elif message["role"] == "tool" or unanswered or message.get("tool_calls") == []:
                return status(400, {"error": {"message": "Every call needs exactly one result."}})
            for each in message.get("tool_calls", []):
                json.loads(each["function"]["arguments"])
                unanswered.append(each["id"])
        return None


def call(name, /, **arguments):
    return {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def turn(*calls, text=None, finish="tool_calls", **message):
    numbered = [{"id": f"call_{index}", **each} for index, each in enumerate(calls)]
    reply = {"role": "assistant", "content": text, "tool_calls": numbered or None, **message}
    usage = {"prompt_tokens": 10, "completion_tokens": 3}
    return {"choices": [{"message": reply, "finish_reason": finish}], "usage": usage}


def pause(question="May I?", **more):
    return call("__pause_for_human__", question=question, **more)


def complete(answer="Done.", **more):
    return turn(call("__complete__", answer=answer, **more))

"""Hands a payload to the bot, over either transport, and waits for its ack."""

import asyncio
import hashlib
import hmac
import json
import time
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlencode

import aiohttp

from .protocol import Json
from .sockets import Sockets

Kind = Literal["slash_commands", "interactive", "events_api"]


@dataclass(frozen=True)
class Ack:
    ok: bool
    body: Json = field(default_factory=dict)
    seconds: float = 0
    error: str = ""
    """Why it is not `ok`, as a person would be told."""


@dataclass(frozen=True)
class Endpoint:
    """A bot that takes signed HTTP requests."""

    url: str
    secret: str

    async def send(self, kind: str, payload: Json, attempt: int) -> Json:
        if kind == "events_api":
            body, headers = json.dumps(payload), {"Content-Type": "application/json"}
            if attempt:
                headers["X-Slack-Retry-Num"] = str(attempt)
                headers["X-Slack-Retry-Reason"] = "http_timeout"
        else:
            body = urlencode({"payload": json.dumps(payload)} if kind == "interactive" else payload)
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
        async with aiohttp.request(
            "POST", self.url, data=body, headers=headers | self._sign(body), allow_redirects=False
        ) as response:
            if response.status != 200:
                raise ConnectionError(f"the bot answered HTTP {response.status}")
            text = await response.text()
        if text and response.content_type == "application/json":
            return dict(json.loads(text))
        return {"text": text} if text else {}

    def _sign(self, body: str) -> dict[str, str]:
        now = str(int(time.time()))
        digest = hmac.new(self.secret.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256)
        return {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={digest.hexdigest()}"}


class Delivery:
    def __init__(self, sockets: Sockets) -> None:
        self.transport: Sockets | Endpoint = sockets
        self.last: tuple[Kind, Json, int] | None = None

    @property
    def connected(self) -> bool:
        return isinstance(self.transport, Endpoint) or self.transport.connected

    async def send(self, kind: Kind, payload: Json, deadline: float, attempt: int = 0) -> Ack:
        self.last = kind, payload, attempt
        started = time.monotonic()
        try:
            async with asyncio.timeout(deadline):
                body = await self.transport.send(kind, payload, attempt)
        except TimeoutError:
            error = f"the bot did not answer within {deadline:g} seconds"
        except (ConnectionError, aiohttp.ClientError) as failure:
            error = str(failure)
        else:
            return Ack(True, body, time.monotonic() - started)
        return Ack(False, seconds=time.monotonic() - started, error=error)

"""Requests to the service, and what comes back."""

import dataclasses
import hashlib
import hmac
import json
import os
import re
import ssl
import time
from functools import cached_property
from typing import Any, Literal, Self

import anyio
import httpx

from sayso.base.errors import SaysoError
from sayso.base.values import encode, loads

_PASSING = (429, 502, 503, 504)


class ServiceError(SaysoError):
    """The service refused a request, or could not be reached. Nothing was approved."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclasses.dataclass(frozen=True)
class Asked:
    """A question as it stands. It is true only if it was approved."""

    id: str
    run_id: str
    """The id that its card shows."""
    status: Literal["open", "settled", "expired", "cancelled"]
    approved: bool | None
    option: str | None
    text: str | None
    data: dict[str, Any] | None
    """The fields as they were approved, or the form as it was filled in."""
    changes: dict[str, Any] | None
    decided_by: list[dict[str, Any]]
    note: str | None
    policy: str
    unreachable: bool
    """Its policy lets too few people answer for it to be approved."""
    comments: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    """What was said about it before the decision, oldest first."""

    def __bool__(self) -> bool:
        return self.approved is True

    def __str__(self) -> str:
        if self.status != "settled":
            return {"open": "Not answered yet", "expired": "Expired"}.get(self.status, "Withdrawn")
        names = " and ".join(person["name"] for person in self.decided_by)
        what = f"chose {self.option}" if self.option else "answered"
        return f"{names} {what}" + (f": {self.text}" if self.text else "")

    @classmethod
    def read(cls, reply: dict[str, Any]) -> Self:
        return cls(**{x.name: reply[x.name] for x in dataclasses.fields(cls) if x.name in reply})


class Wire:
    def __init__(self, url: str | None, key: str | None) -> None:
        usual = f"http://127.0.0.1:{os.environ.get('SAYSO_PORT') or 3009}"
        self.url = url or os.environ.get("SAYSO_URL") or usual
        key = (key or os.environ.get("SAYSO_API_KEY", "")).strip()
        if not re.fullmatch(r"https?://([\w.-]+|\[[\w:]+\])(:\d{1,5})?(/\S*)?", self.url):
            raise ServiceError(f"SAYSO_URL is {self.url!r}. Write it like http://127.0.0.1:3009.")
        if not (key.isascii() and key.isprintable()):
            raise ServiceError("SAYSO_API_KEY holds characters that no key has. Copy it again.")
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    @property
    def is_local(self) -> bool:
        """So that no proxy is used for it."""
        return httpx.URL(self.url).host in ("127.0.0.1", "localhost", "::1")

    @cached_property
    def _trust(self) -> ssl.SSLContext:
        """Loading the authorities takes longer than a request. Plain HTTP needs none."""
        if self.url.startswith("http:"):
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return httpx.create_ssl_context(trust_env=not self.is_local)

    async def send(
        self, method: str, path: str, patience: float, body: object = None, key: str | None = None
    ) -> Asked:
        """Every request is safe to repeat, so it is tried until `patience` seconds have passed."""
        headers = self.headers | ({"Idempotency-Key": key} if key else {})
        content = None if body is None else _encoded(body)
        headers |= {"Content-Type": "application/json"} if content else {}
        deadline, pause = time.monotonic() + patience, 0.1
        async with httpx.AsyncClient(
            base_url=self.url, timeout=45, verify=self._trust, trust_env=not self.is_local
        ) as http:
            while True:
                try:
                    response = await http.request(method, path, content=content, headers=headers)
                except httpx.TransportError as error:
                    cause = str(error) or type(error).__name__
                    failure = ServiceError(
                        f"Cannot reach sayso at {self.url} ({cause}). Check SAYSO_URL."
                    )
                else:
                    if response.status_code not in _PASSING:
                        return self._read(response)
                    failure = self.failure(response.content, response.status_code)
                if time.monotonic() + pause > deadline:
                    raise failure
                await anyio.sleep(pause)
                pause = min(pause * 2, 3)

    def _read(self, response: httpx.Response) -> Asked:
        try:
            return Asked.read(loads(response.raise_for_status().content))
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError):
            raise self.failure(response.content, response.status_code) from None

    def failure(self, body: bytes, status: int) -> ServiceError:
        try:
            message = json.loads(body)["error"]["message"]
        except (ValueError, LookupError, TypeError):
            message = f"{self.url} does not answer like sayso (HTTP {status})."
        hint = " Put it into SAYSO_API_KEY." * (status == 401)
        return ServiceError(message + hint, status)


def _encoded(body: object) -> bytes:
    json.dumps(body, allow_nan=False, default=str)  # Refuses NaN, which `encode` writes as null.
    return encode(body)


def verify_callback(body: bytes, signature: str, key: str) -> bool:
    """Whether `X-Sayso-Signature` fits a callback's raw body, for the API key that asked."""
    secret = hashlib.sha256(key.encode()).hexdigest().encode()
    expected = f"sha256={hmac.new(secret, body, hashlib.sha256).hexdigest()}"
    return hmac.compare_digest(expected.encode(), signature.encode())

"""One call's requests to the service."""

import http.client
import json
import os
import re
import time
from contextlib import closing, suppress
from urllib.parse import urlsplit

from sayso_bot.cli.hook.hosts import HookFailed, JsonObject, Verdict

_REPLY_SECONDS, _POLL_SECONDS, _PAUSE_SECONDS = 10, 20, 0.5
_PASSING = (502, 503, 504)
_STATUSES = ("pending", "free", "approved", "denied")


class Unreachable(HookFailed):
    """It may pass."""


class HostCall:
    def __init__(self, url: str | None, key: str, call: JsonObject) -> None:
        usual = f"http://127.0.0.1:{os.environ.get('SAYSO_PORT') or 3009}"
        self._url = (url or os.environ.get("SAYSO_URL") or usual).strip()
        if not re.fullmatch(r"https?://([\w.-]+|\[[\w:]+\])(:\d{1,5})?(/\S*)?", self._url):
            raise HookFailed(f"sayso's URL is {self._url!r}. Write it like http://127.0.0.1:3009.")
        if not (key.isascii() and key.isprintable()):
            raise HookFailed("The API key holds characters that no key has. Copy it again.")
        # Not the host's call id: were that sent again, one approval would run the tool twice.
        self._headers = {"Idempotency-Key": os.urandom(16).hex()}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._body = json.dumps(call).encode()
        self._id: str | None = None
        self._may_be_open = False

    def decide(self) -> Verdict:
        """Waits for as long as it takes. The caller's alarm ends that."""
        reply = self._start()
        while reply["status"] == "pending":
            try:
                reply = self._send("GET", f"/{self._id}?wait={_POLL_SECONDS}", _POLL_SECONDS)
            except Unreachable:  # The question outlives a restart of the service.
                time.sleep(_PAUSE_SECONDS)
        self._may_be_open = False
        status = reply["status"]
        return Verdict(status != "denied", reply["reason"], status == "approved", reply["edited"])

    def withdraw(self) -> None:
        """If this fails too, the question expires by itself."""
        with suppress(HookFailed):
            if self._may_be_open and (self._id or self._start()["status"] == "pending"):
                self._send("DELETE", f"/{self._id}")

    def _start(self) -> JsonObject:
        self._may_be_open = True
        reply = self._send("POST", "", body=self._body)
        self._id = reply["id"]
        return reply

    def _send(self, method: str, path: str, held: int = 0, body: bytes | None = None) -> JsonObject:
        url = urlsplit(self._url)
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        headers = self._headers | {"Content-Type": "application/json"}
        try:
            with closing(kind(url.netloc, timeout=held + _REPLY_SECONDS)) as connection:
                connection.request(
                    method, f"{url.path.rstrip('/')}/host-calls{path}", body, headers
                )
                response = connection.getresponse()
                status, content = response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            cause = str(error) or type(error).__name__
            raise Unreachable(f"Cannot reach sayso at {self._url} ({cause}).") from None
        message = f"{self._url} does not answer like sayso (HTTP {status})."
        with suppress(ValueError, LookupError, TypeError):
            reply = json.loads(content)
            if status == 200 and reply["status"] in _STATUSES:
                return {name: reply[name] for name in ("id", "status", "reason", "edited")}
            message = str(reply["error"]["message"])
        hint = " Put it into SAYSO_API_KEY, or name its file with --key-file." * (status == 401)
        raise (Unreachable if status in _PASSING else HookFailed)(message + hint)

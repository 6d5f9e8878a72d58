"""Webhooks: where an org's events go, and their signed delivery."""

import asyncio
import hashlib
import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

import httpx
from pydantic import AfterValidator, Field

from sayso.actions.network import Network, retry_after
from sayso.base.clock import Clock, backoff
from sayso.base.errors import ActionFailed, Invalid, LimitPassed, NotDone, OutcomeUnknown
from sayso.base.ids import new_id
from sayso.base.specs import Spec
from sayso.base.values import JsonObject, dumps
from sayso.delivery.events import CALLBACK, WEBHOOK, EventName
from sayso.records.notices import Notice
from sayso.records.resources import NO_ORG
from sayso.records.sending import Alert, Refused, SendResult, Sent
from sayso.registry.catalogs import Catalogs
from sayso.registry.cipher import Cipher
from sayso.registry.resources import Resources

_ATTEMPTS = 36
"""With pauses that double from a second to an hour, about a day."""
_LONGEST_PAUSE = 3_600


def _check_url(url: str) -> str:
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise ValueError(f"is not a URL: {error}") from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise ValueError("must start with https:// or http://, and name a host.")
    return url


Url = Annotated[str, AfterValidator(_check_url)]


class Webhook(Spec):
    event: EventName
    url: Url
    secret: str | None = Field(None, min_length=1)
    active: bool = True


@dataclass(frozen=True)
class Webhooks:
    resources: Resources
    catalogs: Catalogs
    cipher: Cipher
    clock: Clock
    network: Network
    outcome_of: Callable[[str], Awaitable[JsonObject]]
    """Of a run that has ended. It takes reads, which the commit that ends it cannot make."""

    def get(self, org: str, id: str) -> Webhook:
        stored = dict(self.resources.one(org, "webhook", id).data or {})
        if stored["secret"]:
            stored["secret"] = self.cipher.open(stored["secret"], f"{org}:{id}")
        return Webhook.model_validate(stored)

    async def save(self, org: str, webhook: Webhook, id: str | None = None) -> str:
        await self.require_reachable(webhook.url)
        id, cipher = id or new_id("webhook"), self.cipher
        sealed = {"secret": webhook.secret and cipher.seal(webhook.secret, f"{org}:{id}")}
        await self.resources.save(org, "webhook", id, lambda _: webhook.model_dump() | sealed)
        return id

    async def require_reachable(self, url: str) -> None:
        """Say now what every delivery would be told. Each is still judged when it is sent."""
        try:
            await self.network.addresses(httpx.URL(url))
        except NotDone:
            pass
        except ActionFailed as refusal:
            raise Invalid(str(refusal)) from None

    async def send(self, notice: Notice) -> SendResult:
        if (target := self._target(notice)) is None:
            return Sent(notice.receipt)
        attempts = (notice.receipt or {}).get("attempts", 0) + 1
        receipt = {"attempts": attempts}
        body, payload = notice.data["body"], notice.data["body"]["payload"]
        if payload.get("completed_at"):
            body = body | {"payload": payload | await self.outcome_of(payload["id"])}
        try:
            await self._post(*target, notice.key, body)
        except (ActionFailed, LimitPassed) as error:
            if isinstance(error, NotDone | OutcomeUnknown) and attempts < _ATTEMPTS:
                told = getattr(error, "retry_after", None) or 0
                return Refused(str(error), receipt, max(backoff(attempts, _LONGEST_PAUSE), told))
            # Once a day for each address, however many events it refuses.
            id, day = notice.address.removeprefix(WEBHOOK), self.clock.now() // 86_400
            alert = Alert(f"{id}:{day}", f"{id} was not given an event: {error}")
            return Refused(str(error), receipt, alert=alert)
        return Sent(receipt)

    def _target(self, notice: Notice) -> tuple[str, str | None] | None:
        """The URL and the secret, unless the webhook is gone."""
        if notice.address.startswith(CALLBACK):
            name = notice.address.removeprefix(f"{CALLBACK}key:")
            key = self.resources.of(NO_ORG, "key").get(name)
            return notice.data["url"], key.data["hash"] if key and key.data else None
        org, id = notice.data["org"], notice.address.removeprefix(WEBHOOK)
        if id not in self.resources.of(org, "webhook"):
            return None
        return self.get(org, id).url, self.get(org, id).secret

    async def _post(self, url: str, secret: str | None, key: str, body: JsonObject) -> None:
        content = dumps(body).encode()
        headers = {"Content-Type": "application/json", "Idempotency-Key": key}
        if secret:
            digest = hmac.new(secret.encode(), content, hashlib.sha256).hexdigest()
            headers["X-Sayso-Signature"] = headers["X-Hyphen-Signature"] = f"sha256={digest}"
        request = httpx.Request("POST", url, headers=headers, content=content)
        try:
            async with asyncio.timeout(self.catalogs.limits.action_seconds):
                response = await self.network.send(request)
        except TimeoutError:
            raise NotDone(f"{request.url.host} did not answer in time.") from None
        if not response.is_success:
            passing = response.status_code in (408, 429) or response.is_server_error
            message = f"{request.url.host} answered {response.status_code}."
            raise (
                NotDone(message, retry_after(response.headers))
                if passing
                else ActionFailed(message)
            )

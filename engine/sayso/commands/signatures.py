"""How each sender of webhooks proves a delivery, and names the event in it."""

import base64
import hashlib
import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass

from sayso.base.errors import Unauthorized
from sayso.base.values import Json
from sayso.language.triggers import WebhookSender

_TOLERANCE = 300
_HOUR = 3_600


class HeaderMissing(Unauthorized):
    """The request may have been meant for another of the definition's triggers."""


@dataclass(frozen=True)
class Delivery:
    """One request to a trigger."""

    headers: dict[str, str]
    """By their names in lower case."""
    body: bytes

    def header(self, name: str) -> str:
        if not (value := self.headers.get(name.lower(), "").strip()):
            raise HeaderMissing(f"The header {name} is missing.")
        return value


class Scheme:
    id_header = ""

    def verify(self, delivery: Delivery, secret: str, now: float) -> None:
        """Raises `Unauthorized`, in words that repeat nothing of the request."""
        raise NotImplementedError

    def event_id(self, delivery: Delivery, body: Json) -> str:
        """What the sender calls the event, if anything."""
        return delivery.headers.get(self.id_header, "")

    def keys(self, delivery: Delivery, event_id: str, now: float) -> list[str]:
        """A redelivery shares at least one of them. No replay can change the first."""
        return [event_id or _digest(delivery.body)]

    def is_ping(self, delivery: Delivery, body: Json) -> bool:
        return False


class _SignsOnlyTheBody(Scheme):
    def keys(self, delivery: Delivery, event_id: str, now: float) -> list[str]:
        return [_digest(delivery.body), *filter(None, [event_id])]


class _GitHub(_SignsOnlyTheBody):
    id_header = "x-github-delivery"

    def verify(self, delivery: Delivery, secret: str, now: float) -> None:
        given = delivery.header("X-Hub-Signature-256")
        _require_among([given], f"sha256={_sign(secret.encode(), delivery.body).hex()}")

    def is_ping(self, delivery: Delivery, body: Json) -> bool:
        return delivery.headers.get("x-github-event") == "ping"


class _PagerDuty(_SignsOnlyTheBody):
    id_header = "x-webhook-id"

    def verify(self, delivery: Delivery, secret: str, now: float) -> None:
        given = delivery.header("X-PagerDuty-Signature").split(",")
        _require_among(given, f"v1={_sign(secret.encode(), delivery.body).hex()}")

    def is_ping(self, delivery: Delivery, body: Json) -> bool:
        return bool(_field(_field(body, "event"), "event_type") == "pagey.ping")


class _Stripe(Scheme):
    def verify(self, delivery: Delivery, secret: str, now: float) -> None:
        given = [each.strip() for each in delivery.header("Stripe-Signature").split(",")]
        sent = next((each[2:] for each in given if each.startswith("t=")), "")
        signed = f"{sent}.".encode() + delivery.body
        _require_among(given, f"v1={_sign(secret.encode(), signed).hex()}")
        _require_recent(sent, now)

    def event_id(self, delivery: Delivery, body: Json) -> str:
        return str(_field(body, "id") or "")


class _Standard(Scheme):
    id_header = "webhook-id"

    def verify(self, delivery: Delivery, secret: str, now: float) -> None:
        given = delivery.header("webhook-signature").split()
        sent = delivery.header("webhook-timestamp")
        signed = f"{delivery.header('webhook-id')}.{sent}.".encode() + delivery.body
        signature = base64.b64encode(_sign(self._key(secret), signed)).decode()
        _require_among(given, f"v1,{signature}")
        _require_recent(sent, now)

    @staticmethod
    def _key(secret: str) -> bytes:
        text = secret.removeprefix("whsec_").rstrip("=")
        if not re.fullmatch(r"[A-Za-z0-9+/]+", text) or len(text) % 4 == 1:
            raise Unauthorized("The stored secret is not whsec_ and Base64, as senders give it.")
        return base64.b64decode(text + "==")


class _Bearer(Scheme):
    id_header = "idempotency-key"

    def verify(self, delivery: Delivery, secret: str, now: float) -> None:
        scheme, _, token = delivery.header("Authorization").partition(" ")
        _require_among([token] if scheme.lower() == "bearer" else [], secret, "bearer token")

    def keys(self, delivery: Delivery, event_id: str, now: float) -> list[str]:
        """With no id, the same body soon after is a retry, and much later a new event."""
        if event_id:
            return [event_id]
        return [f"{_digest(delivery.body)}:{now // _HOUR - back}" for back in (0, 1)]


SCHEMES: dict[WebhookSender, Scheme] = {
    "github": _GitHub(),
    "stripe": _Stripe(),
    "standard": _Standard(),
    "pagerduty": _PagerDuty(),
    "bearer": _Bearer(),
}


def _sign(key: bytes, signed: bytes) -> bytes:
    return hmac.digest(key, signed, "sha256")


def _digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def _field(value: Json, name: str) -> Json:
    return value.get(name) if isinstance(value, dict) else None


def _require_among(given: Iterable[str], right: str, what: str = "signature") -> None:
    """A sender gives several signatures while its secret is being replaced."""
    if not any(hmac.compare_digest(each.strip().encode(), right.encode()) for each in given):
        raise Unauthorized(f"The {what} does not match the stored secret.")


def _require_recent(sent: str, now: float) -> None:
    if not re.fullmatch(r"[0-9]{1,12}", sent) or abs(now - int(sent)) > _TOLERANCE:
        raise Unauthorized("The timestamp is more than five minutes from this machine's time.")

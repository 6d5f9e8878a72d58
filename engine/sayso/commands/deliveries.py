"""Takes a webhook's delivery: proves its sender, and starts at most one run for its event."""

from collections.abc import AsyncIterable, Mapping
from dataclasses import dataclass, field
from typing import NoReturn
from urllib.parse import unquote_to_bytes

from sayso.base.clock import Clock
from sayso.base.errors import Invalid, LimitPassed, NotFound, Refused, SaysoError, Unauthorized
from sayso.base.json_faults import why_not_json
from sayso.base.principals import is_email, is_user, webhook_of
from sayso.base.sharing import sharing_plain
from sayso.base.sizes import LIMITS, check_json
from sayso.base.values import Json, JsonObject, fingerprint, loads
from sayso.commands.delivery_log import DeliveryLog, DeliveryView
from sayso.commands.signatures import SCHEMES, Delivery, HeaderMissing
from sayso.commands.start import Starter
from sayso.delivery import notices
from sayso.language.triggers import WebhookTrigger
from sayso.records.runs import Caller, Run
from sayso.registry.catalogs import Catalogs
from sayso.registry.secrets import Secrets
from sayso.store.change import Change
from sayso.store.store import Once, Store

_HOUR = 3_600


@dataclass
class _Event:
    """What is known of a proven delivery so far."""

    org: str
    name: str
    id: str = ""
    keys: list[str] = field(default_factory=list)

    @property
    def scope(self) -> str:
        """Of its keys. They outlive a pruned run, since some signatures never expire."""
        return f"events:{self.org}:{self.name}"


class _Duplicate(Exception):
    def __init__(self, run_id: str) -> None:
        self.run_id = run_id


class Deliveries:
    def __init__(
        self, store: Store, catalogs: Catalogs, secrets: Secrets, starter: Starter, clock: Clock
    ) -> None:
        self.store, self.catalogs, self.secrets = store, catalogs, secrets
        self.starter, self.clock = starter, clock
        self.log = DeliveryLog(store, clock)

    async def receive(
        self, org: str, name: str, headers: Mapping[str, str], chunks: AsyncIterable[bytes]
    ) -> DeliveryView:
        """Returns once its run, if any, is committed. Raises if the sender should see a failure."""
        LIMITS.set(self.catalogs.limits)
        triggers = self._triggers(org, name)
        try:
            delivery = await self._read(headers, chunks)
            proven = self._proven(org, triggers, delivery)
        except (LimitPassed, Unauthorized) as error:
            await self.log.refuse(org, name, str(error))
            raise
        event = _Event(org, name)
        try:
            entry = await self._take(event, proven, delivery)
        except _Duplicate as first:
            reason = "This event has already started a run."
            entry = self.log.entry("duplicate", reason, first.run_id, event.id)
        except SaysoError as error:
            await self._record(event, self.log.entry("failed", str(error), None, event.id))
            raise
        await self._record(event, entry)
        return entry

    def _triggers(self, org: str, name: str) -> list[WebhookTrigger]:
        known = self.catalogs.live(org).definitions if self.catalogs.has_definitions(org) else {}
        every = known[name].parsed.triggers if name in known else []
        if found := [each for each in every if isinstance(each, WebhookTrigger)]:
            return found
        # The sender is not proven, so no other name is suggested.
        raise NotFound("No definition of that name has a webhook trigger.")

    async def _read(self, headers: Mapping[str, str], chunks: AsyncIterable[bytes]) -> Delivery:
        body = bytearray()
        async for chunk in chunks:
            size = len(body) + len(chunk)
            self.catalogs.limits.check("webhook_bytes", size, "The delivery has too many bytes")
            body += chunk
        texts = {key.lower(): x.encode(errors="replace").decode() for key, x in headers.items()}
        return Delivery(texts, bytes(body))

    def _proven(
        self, org: str, triggers: list[WebhookTrigger], delivery: Delivery
    ) -> list[WebhookTrigger]:
        proven, missing, faults, secrets = [], set(), set(), self.secrets.of(org).values
        for each in triggers:
            try:
                if not (secret := secrets.get(each.secret, "").strip()):
                    raise Unauthorized("The trigger's secret is not set. Use `sayso secret set`.")
                SCHEMES[each.webhook].verify(delivery, secret, self.clock.now())
                proven.append(each)
            except HeaderMissing as error:
                missing.add(str(error))
            except Unauthorized as error:
                faults.add(str(error))
        if not proven:
            raise Unauthorized(" ".join(sorted(faults or missing)))
        return proven

    async def _take(
        self, event: _Event, triggers: list[WebhookTrigger], delivery: Delivery
    ) -> DeliveryView:
        parsed, limits = await sharing_plain(_parse, delivery.body), self.catalogs.limits
        body = await self.secrets.of(event.org).admit(parsed, "The delivery", limits)
        sender, scheme = triggers[0].webhook, SCHEMES[triggers[0].webhook]
        event.id = scheme.event_id(delivery, body)
        keys = scheme.keys(delivery, event.id, self.clock.now())
        event.keys = [fingerprint([sender, key]) for key in keys]
        for key in event.keys:
            if used := await self.store.mark((event.scope, key)):
                raise _Duplicate(used["value"])
        if scheme.is_ping(delivery, body):
            return self.log.entry("ignored", "It is the sender's ping.", None, event.id)
        reasons = []
        for trigger in triggers:
            scope = {"body": body, "headers": trigger.readable(delivery.headers)}
            if not (reason := await sharing_plain(self._mismatch, trigger, scope)):
                run = await self._start(event, trigger, scope)
                return self.log.entry("started", "", run.id, event.id)
            reasons.append(reason)
        return self.log.entry("ignored", " ".join(dict.fromkeys(reasons)), None, event.id)

    def _mismatch(self, trigger: WebhookTrigger, scope: JsonObject) -> str | None:
        try:
            if trigger.when is None or trigger.when.holds(scope, self.catalogs.limits):
                return None
        except Invalid as error:  # An event of another type has other fields.
            return f"`when` does not apply. {error}"
        return "`when` is false."

    async def _start(self, event: _Event, trigger: WebhookTrigger, scope: JsonObject) -> Run:
        async def recall(run_id: str) -> NoReturn:
            raise _Duplicate(run_id)

        input = await sharing_plain(trigger.input.render, scope) if trigger.input else scope["body"]
        author = await self._author(trigger, scope)
        # Writing the trigger is the permission to start, so `started_by` is not asked.
        caller = Caller(who=webhook_of(event.name), route="webhook", org=event.org, operator=True)
        once = Once[Run](event.scope, event.keys[0], lambda run: ("", run.id), recall)
        return await self.starter.start(event.name, input, caller, author, once)

    async def _author(self, trigger: WebhookTrigger, scope: JsonObject) -> str | None:
        """If it is not known who they are, no run starts: they could approve it themselves."""
        if trigger.requested_by is None:
            return None
        try:
            named = trigger.requested_by.text(scope).strip()
            if not (is_user(named) or is_email(named)):
                raise Invalid(f"{named[:100]!r} is not a member id or an e-mail address.")
            return (await self.starter.access.person(named)).id
        except (Invalid, Refused) as error:
            raise Invalid(f"requested_by names no member of the workspace. {error}") from None

    async def _record(self, event: _Event, entry: DeliveryView) -> None:
        await self.log.add(change := Change(), event.org, event.name, entry)
        if entry.outcome == "started":
            for key in event.keys[1:]:
                change.mark(event.scope, key, "", entry.run_id)
        elif entry.outcome == "failed":  # Some senders never try again by themselves.
            now = self.clock.now()
            key = f"{event.scope}:{now // _HOUR}:{fingerprint(entry.reason)}"
            which = f"The event {entry.event_id}" if entry.event_id else "An event"
            text = (
                f"{which} could not start {event.name}: {entry.reason}\n"
                "Once that is mended, have the sender deliver it again. `sayso triggers` has more."
            )
            notices.alert(change, self.catalogs.settings.operators, key, "", text, now)
        await self.store.commit(change)


def _parse(body: bytes) -> Json:
    if body.startswith(b"payload="):  # GitHub's default is a form with this one field.
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    check_json(body.decode("latin-1"), "The delivery")
    try:
        return loads(body.strip() or "{}")
    except ValueError as error:
        raise Invalid(f"The body is not JSON: {why_not_json(body, error)}") from None

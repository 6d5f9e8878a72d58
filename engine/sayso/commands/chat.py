"""The one place where a dialog is told what its partner says."""

from contextlib import suppress
from dataclasses import dataclass

from sayso.base.clock import iso
from sayso.base.errors import Invalid, NotFound, Refused, TooLate
from sayso.base.ids import new_id
from sayso.base.values import JsonObject, fingerprint
from sayso.interface.services import Services
from sayso.policies.directory import find_person
from sayso.records.effects import Listen
from sayso.records.runs import Caller, Heard, Run
from sayso.store.change import Change, Conflict
from sayso.store.listings import RunFilter

_MOST_SHOWN = 200


@dataclass(frozen=True)
class Conversations:
    services: Services

    async def open_with(self, who: str) -> list[Run]:
        wanted = RunFilter(None, kind="dialog", partner=who, ended=False)
        return await self.services.store.listings.runs(wanted, 100)

    async def was_told(self, caller: Caller, key: str) -> bool:
        return bool(await self.services.store.marks(_scope(caller), key))

    async def tell(
        self, run_id: str, caller: Caller, text: str, key: str | None, offer: int | None = None
    ) -> None:
        """Returns once the message is durable. With `offer`, it is a click on its button."""
        services, key = self.services, key or new_id("message")
        secrets = services.secrets.of(caller.org)
        if not (text := await secrets.admit(text.strip(), "The message", services.limits)):
            raise Invalid("The message is empty.")
        services.limits.check("observation_chars", len(text), "The message has too many characters")
        name = (await find_person(services.directory, caller.who)).name
        said = fingerprint([run_id, text])
        while (earlier := (await services.store.marks(_scope(caller), key)).get(key)) != said:
            if earlier:
                raise TooLate("That idempotency key was used for a different message.")
            run, change = await self._listener(run_id, caller), Change()
            if offer is not None and offer != await self.offer(run_id):
                raise TooLate("The conversation has moved on since those buttons.")
            heard = Heard(text=text, by=name, route=caller.route, clicked=bool(offer))
            change.send(run.id, f"message:{key}", heard)
            change.claim(_scope(caller), key, run.root_id, said)
            # So that the run cannot end between this look at it and the commit.
            change.require_unchanged(run)
            change.interrupt_run(run.id)
            with suppress(Conflict):
                return await services.store.commit(change)
        return None

    async def offer(self, run_id: str) -> int | None:
        """The message whose buttons a run is waiting on."""
        loaded = await self.services.store.load(run_id)
        if loaded is None or any(isinstance(each.event, Heard) for each in loaded.letters):
            return None
        requests = (effect.request for effect in loaded.effects)
        return next((each.offer for each in requests if isinstance(each, Listen)), None)

    async def messages(self, run: Run) -> list[JsonObject]:
        entries = await self.services.store.journal(run.id, ("heard", "said"), _MOST_SHOWN)
        return [
            {
                "role": "user" if entry.type == "heard" else "assistant",
                "text": entry.data["text"],
                "options": entry.data.get("options", []),
                "at": iso(entry.at),
            }
            for entry in entries
        ]

    async def _listener(self, run_id: str, caller: Caller) -> Run:
        run = await self.services.store.run(run_id)
        if run is None or run.org != caller.org or run.partner is None:
            raise NotFound(f"There is no dialog {run_id[:100]!r}.")
        # A key that started a dialog for someone is their front end. Nobody else speaks for them.
        front_end = (run.started_by, run.requester, run.id) == (
            caller.key,
            run.partner,
            run.root_id,
        )
        if caller.who != run.partner and not front_end:
            raise Refused("This dialog is with someone else.")
        if run.finished:
            raise TooLate(f"This conversation has ended. To begin again: /sayso run {run.chain[0]}")
        return run


def _scope(caller: Caller) -> str:
    return f"messages:{caller.who}"

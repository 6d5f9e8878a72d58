"""The one place where a dialog is told what its partner says."""

from dataclasses import dataclass

from sayso.base.errors import Invalid, NotFound, Refused, TooLate
from sayso.base.ids import new_id
from sayso.base.values import fingerprint
from sayso.policies.directory import Directory, find_person
from sayso.records.effects import Listen
from sayso.records.runs import Caller, Heard, Run
from sayso.registry.catalogs import Catalogs
from sayso.registry.secrets import Secrets
from sayso.store.change import Change
from sayso.store.listings import RunFilter
from sayso.store.store import Once, Store


@dataclass(frozen=True)
class Dialogs:
    store: Store
    catalogs: Catalogs
    secrets: Secrets
    directory: Directory

    async def open_with(self, who: str) -> list[Run]:
        wanted = RunFilter(None, kind="dialog", partner=who, ended=False)
        return await self.store.listings.runs(wanted, 100)

    async def tell(
        self, run_id: str, caller: Caller, text: str, key: str | None, offer: int | None = None
    ) -> None:
        """Returns once the message is durable. With `offer`, it is a click on its button."""
        key = key or new_id("message")
        secrets = self.secrets.of(caller.org)
        if not (text := await secrets.admit(text.strip(), "The message", self.catalogs.limits)):
            raise Invalid("The message is empty.")
        self.catalogs.limits.check(
            "observation_chars", len(text), "The message has too many characters"
        )
        name = (await find_person(self.directory, caller.who)).name
        said = fingerprint([run_id, text])

        async def decide(change: Change) -> str:
            run = await self._listener(run_id, caller)
            if offer is not None and offer != await self.offer(run_id):
                raise TooLate("The conversation has moved on since those buttons.")
            heard = Heard(text=text, by=name, route=caller.route, clicked=bool(offer))
            change.send(run.id, f"message:{key}", heard)
            # So that the run cannot end between this look at it and the commit.
            change.require_unchanged(run)
            change.interrupt_run(run.id)
            return run.root_id

        async def recall(_: str) -> str:
            return ""

        once = Once(
            messages_scope(caller), key, lambda root: (root, said), recall, said.__eq__, "message"
        )
        await self.store.transact(decide, once)

    async def offer(self, run_id: str) -> int | None:
        """The message whose buttons a run is waiting on."""
        loaded = await self.store.load(run_id)
        if loaded is None or any(isinstance(each.event, Heard) for each in loaded.inbox):
            return None
        requests = (effect.request for effect in loaded.effects)
        return next((each.offer for each in requests if isinstance(each, Listen)), None)

    async def _listener(self, run_id: str, caller: Caller) -> Run:
        run = await self.store.run(run_id)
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


def messages_scope(caller: Caller) -> str:
    return f"messages:{caller.who}"

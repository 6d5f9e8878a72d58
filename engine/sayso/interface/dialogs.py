"""Talking with a dialog."""

from sayso.interface.parts import Area
from sayso.records.runs import Entry, Run


class Dialogs(Area):
    async def open(self) -> list[Run]:
        """Those that are talking with the caller, newest first."""
        found = await self._parts.dialogs.open_with(self._caller.who)
        return [run for run in found if await self._rights.may_read(run)]

    async def say(
        self, run_id: str, text: str, *, key: str | None = None, offer: int | None = None
    ) -> None:
        """Returns once the message is durable. With `offer`, it is a click on its button."""
        self._rights.require("run")
        caller = self._rights.acting_in((await self._run(run_id)).org)
        await self._parts.dialogs.tell(run_id, caller, text, key, offer)

    async def choose(self, run_id: str, offer: int, option: int) -> None:
        """Click one of the buttons of the message `offer`."""
        (said,) = await self._parts.store.entries((await self._run(run_id)).id, [offer])
        await self.say(run_id, said.data["options"][option], offer=offer)

    async def offer(self, run_id: str) -> int | None:
        """The message whose buttons it is waiting on."""
        return await self._parts.dialogs.offer((await self._run(run_id)).id)

    async def heard(self, run_id: str, last: int) -> list[Entry]:
        """What its partner said, oldest first."""
        return await self._parts.store.journal((await self._run(run_id)).id, ["heard"], last)

    async def wait_for_reply(self, run_id: str, timeout: float) -> Run:
        async def replied(_: Run) -> bool:
            loaded = await self._parts.store.load(run_id)
            return bool(loaded and not loaded.inbox and loaded.run.status != "running")

        await self._run(run_id)
        await self._parts.waiting.until(run_id, self._parts.status.run, replied, timeout)
        return await self._run(run_id)

    async def _run(self, id: str) -> Run:
        return await self._rights.readable(await self._parts.status.run(id))

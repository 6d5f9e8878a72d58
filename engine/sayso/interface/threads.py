"""What people write to sayso in plain words. The thread is the caller's `thread`."""

from sayso.approvals.comments import comments_scope
from sayso.base.errors import Refused
from sayso.commands.dialogs import messages_scope
from sayso.commands.threads import Thread
from sayso.commands.threads import Threads as Command
from sayso.interface.parts import Area
from sayso.records.runs import Run


class Threads(Area):
    async def here(self) -> Thread:
        return await self._threads.of(self._caller)

    async def start(
        self, name: str, text: str, key: str, *, author: str | None = None, carry_on: bool = False
    ) -> Run:
        """`author` wrote the words, if the caller did not.

        To `carry_on`, the thread's earlier runs must have ended. The new one is told of them.
        """
        return await self._threads.start(name, text, self._caller, key, author, carry_on)

    async def has_heard(self, key: str) -> bool:
        """Whether that message has started a run, gone to a dialog or a card, or been refused."""
        scopes = messages_scope(self._caller), comments_scope(self._caller)
        return any([await self._parts.store.mark((scope, key)) for scope in scopes])

    async def pass_over(self, key: str, run: Run) -> None:
        """So that a message that was refused beside this run starts none if it comes again."""
        await self._threads.pass_over(self._caller, key, await self._rights.readable(run))

    @property
    def _threads(self) -> Command:
        if self._rights.key:
            raise Refused("Threads are for people. A key starts runs by name.")
        return self._parts.threads

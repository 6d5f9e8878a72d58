"""One authenticated request: who is calling, and what they may see."""

from dataclasses import dataclass

from sayso.base.errors import NotFound, Refused
from sayso.interface.engine import Engine
from sayso.records.questions import Question
from sayso.records.runs import Caller, Run
from sayso.registry.keys import Key


@dataclass(frozen=True)
class Visit:
    engine: Engine
    key: Key
    idempotency_key: str | None

    @property
    def org(self) -> str:
        return self.key.org

    @property
    def caller(self) -> Caller:
        return self.key.caller("http")

    @property
    def only_its_own(self) -> str | None:
        """The key, if it may read only the runs that it started."""
        return None if self.key.has("read", "answer") else self.caller.key

    async def run(self, id: str) -> Run:
        run = await self.engine.run(id, self.org)
        if self.only_its_own not in (None, run.started_by) or not self.key.covers(run.chain[0]):
            raise NotFound(f"There is no run {id[:100]!r}.")
        return run

    async def question(self, id: str) -> Question:
        question = await self.engine.questions.get(id, self.org)
        try:
            await self.run(question.root_id)
        except NotFound:
            raise NotFound(f"There is no question {id!r}.") from None
        return question

    def policy(self, chosen: str | None) -> str | None:
        """So that an agent cannot pick a lax policy for itself."""
        held_to = self.key.policies
        if held_to and chosen not in (None, *held_to):
            raise Refused(f"This key may ask only under: {', '.join(held_to)}.")
        return chosen or next(iter(held_to), None)

    def require_whole(self, what: str) -> None:
        if self.key.workflows:
            raise Refused(f"{what} shared by every definition, so a narrowed key cannot read that.")

    def require_covers(self, definition: str) -> None:
        if not self.key.covers(definition):
            raise Refused(f"This key may run only: {', '.join(self.key.workflows)}.")

"""The approval cycle on sayso's engine, with its default durability: `python tests/bench/cycle.py`.

Each cycle also checks the policy, writes the audit and queues a card. Nothing delivers the card.
"""

import os
from contextlib import asynccontextmanager
from importlib.metadata import version

import harness

import sayso

REQUESTER = sayso.Caller(who="key:bench", route="bench")
APPROVER = sayso.Caller(who=harness.ANSWER["by"], route="bench")
SETTINGS = {
    "channel": "C0APPROVALS",
    "policies": {"default": {"approvers": [APPROVER.who]}},
    "limits": {"starts_per_key": 10**9},
}


async def noop(value=None):
    return value


async def chunk():
    return os.urandom(512).hex()


def configuration(steps=1):
    answer = {"approved": "@__approved", "by": "@__approvers.0.id"}
    cycle = [
        {"type": "noop"},
        {"type": "PbotApproval", "properties": {"comment": "Approve?"}},
        {"type": "noop", "properties": {"value": answer}},
    ]
    growing = [{"type": "chunk", "outputKey": f"k{n}"} for n in range(steps)]
    named = {"cycle": cycle, "grow": growing}
    definitions = [{"name": name, "definition": {"actions": x}} for name, x in named.items()]
    return sayso.Config.of(SETTINGS, actions=[noop, chunk], definitions=definitions)


class Sayso:
    def __init__(self, engine, database):
        self.engine, self.database, self.waiting = engine, database, {}
        kind = "postgres" if "://" in database else "WAL/FULL"
        self.info = {"peer": f"sayso {version('sayso')}", "db": kind}

    async def start(self, id):
        run = await self.engine.start("cycle", harness.INPUT, REQUESTER)
        (question,) = await self.engine.open_questions(await self.engine.wait(run.id, or_asks=True))
        if len(self.waiting) < 1_000:  # The driver must not be what grows with the paused runs.
            self.waiting[id] = (run.id, question.id)

    async def resume(self, id):
        run_id, question_id = self.waiting.pop(id)
        await self.engine.answer(
            sayso.Answer(question_id=question_id, caller=APPROVER, approved=True)
        )
        return (await self.engine.wait(run_id)).result

    async def grow(self, steps):
        run = await self.engine.wait((await self.engine.start("grow", {}, REQUESTER)).id)
        return len(await self.engine.context(run)) - 1

    def stored_bytes(self):
        return harness.size_of(self.database)


@asynccontextmanager
async def opening(database, flags):
    async with sayso.Engine.open(configuration(flags.steps), database) as engine:
        yield Sayso(engine, database)


if __name__ == "__main__":
    harness.main(opening)

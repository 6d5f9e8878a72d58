"""On PostgreSQL, one process of several delivers to people."""

import asyncio

import pytest

import sayso
from sayso.records.sending import Sent
from tests.kit.definitions import approval, workflow


@pytest.mark.both_databases
async def test_an_engine_without_a_sender_leaves_the_cards_to_one_that_has(rig):
    if not rig.database.startswith("postgres"):
        pytest.skip("Only PostgreSQL is shared between working engines.")
    cards = asyncio.Queue()

    class Sender:
        async def send(self, view):
            if view.question:
                cards.put_nowait(view.question.question.shown.text)
            return Sent({"posted": True})

    await rig.up(workflow(approval("Ship?")))
    await rig.start()
    opening = sayso.Engine.open(rig.config, rig.database, clock=rig.clock)
    async with opening as other, other.add_sender(Sender()):
        assert await asyncio.wait_for(cards.get(), 20) == "Ship?"

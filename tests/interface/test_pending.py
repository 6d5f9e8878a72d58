"""What waits on someone is found behind any number of other people's questions."""

import pytest

import sayso
from sayso.store import schema
from sayso.store.connect import open_database
from tests.kit.definitions import APPROVER, COLLEAGUE, FINANCE, REQUESTER, approval, workflow


async def pending(rig, who):
    found, complete = await rig.engine.session(sayso.Caller(who, "test")).questions.pending()
    assert complete
    return [each.root_id for each in found]


async def multiply(rig, copies):
    """Copy the one question's row, since asking that many would take seconds."""

    def copy(connection):
        row = connection.execute(schema.questions.select()).mappings().one()
        rows = [{**row, "id": f"q-{n}", "due": None} for n in range(copies)]
        connection.execute(schema.questions.insert(), rows)

    database = open_database(rig.database)
    await database.write(copy)
    await database.close()


@pytest.mark.parametrize(("name", "approver"), [("mine", COLLEAGUE), ("flow", "requester")])
async def test_a_question_behind_thousands_is_found(rig, name, approver):
    flows = workflow(approval()), workflow(approval(), name="mine", policy="mine")
    others = {"approvers": ["requester" if name == "flow" else APPROVER]}
    await rig.up(*flows, default=others, policies={"mine": {"approvers": [approver]}})
    await rig.start()
    await multiply(rig, 5_100)
    await rig.later("1m")
    run = await rig.start(name, who=COLLEAGUE if name == "flow" else REQUESTER)
    assert await pending(rig, COLLEAGUE) == [run.id]


async def test_ones_own_requests_and_given_votes_are_left_out(rig):
    await rig.up(workflow(approval()), default={"quorum": 2})
    own = await rig.start(who=APPROVER)
    await rig.later("1m")
    other = await rig.start()
    assert await pending(rig, APPROVER) == [other.id]
    assert await pending(rig, FINANCE) == [own.id, other.id]
    await rig.answer(question=(await rig.questions())[1], who=FINANCE)
    assert await pending(rig, FINANCE) == [own.id]


async def test_a_cover_finds_what_only_its_requester_may_answer(rig):
    await rig.up(workflow(approval()), default={"approvers": ["requester"]})
    run = await rig.start()
    await rig.start(who=APPROVER)
    await rig.engine.session(rig.requester).covers.away(COLLEAGUE, rig.clock.now() + 60)
    assert await pending(rig, COLLEAGUE) == [run.id]

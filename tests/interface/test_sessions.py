"""A session checks its caller by itself, whatever route holds it."""

import pytest

import sayso
from sayso.base.errors import NotFound, Refused
from sayso.interface import AuditQuery, Key, QuestionFilter, RunFilter
from tests.kit.definitions import APPROVER, COLLEAGUE, LEAD, REQUESTER, approval, workflow


def person(rig, who):
    return rig.engine.session(sayso.Caller(who=who, route="test"))


async def test_a_person_reads_only_what_concerns_them(bot):
    await bot.up(workflow(approval(), channel="C0PRIVATE"))
    run, question = await bot.start(), await bot.question()
    for who in (REQUESTER, APPROVER, LEAD):
        assert (await person(bot, who).runs.find(run.id.upper())).id == run.id
    stranger = person(bot, COLLEAGUE)
    for reading in (
        stranger.runs.get(run.id),
        stranger.runs.trace(run),
        stranger.questions.get(question.id),
    ):
        with pytest.raises(NotFound):
            await reading
    assert await stranger.runs.newest(RunFilter(), 10) == []
    assert await stranger.questions.count(QuestionFilter(channels=["C0PRIVATE"])) == 0
    with pytest.raises(Refused, match="requester or an operator"):
        await person(bot, APPROVER).runs.cancel(run.id)
    for call in (stranger.secrets.stamps, stranger.keys.all, lambda: stranger.audit(AuditQuery())):
        with pytest.raises(Refused):
            call()


async def test_a_key_is_held_to_its_scopes_and_its_org(rig):
    await rig.up(workflow(approval()), default={"approvers": ["key:robot"]})
    run, question = await rig.start(), await rig.question()
    reader = rig.engine.session(Key(name="robot", scopes=["read"]))
    for doing in (
        reader.runs.start("flow", {}),
        reader.questions.answer(question.id, option="Approve"),
    ):
        with pytest.raises(Refused, match="scope"):
            await doing
    foreign = rig.engine.session(Key(name="robot", scopes=["admin"], org="acme"))
    for doing in (
        foreign.runs.details(run),
        foreign.questions.answer(question.id, option="Approve"),
    ):
        with pytest.raises(NotFound):
            await doing
    assert await foreign.runs.count(RunFilter(None)) == 0
    assert await foreign.questions.pending() == ([], True)
    with pytest.raises(Refused, match="terminal"):
        await foreign.keys.create(Key(name="more", scopes=["admin"]))

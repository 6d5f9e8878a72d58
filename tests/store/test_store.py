import asyncio
import threading

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sayso.base.batcher import Batcher
from sayso.base.errors import Invalid, SaysoError
from sayso.records.events import CameBack
from sayso.records.runs import Usage
from sayso.store import migrate, schema, writer
from sayso.store.change import Change, Conflict
from tests.kit.definitions import approval, workflow


@pytest.fixture
async def store(rig):
    await rig.up(workflow(approval()))
    return rig.store


def marking(key):
    change = Change()
    change.claim("scope", key, "run", key)
    return change


async def test_the_migrations_add_up_to_the_schema(store):
    def ours(name, *_):
        return not str(name).startswith(("pgqueuer", "search_fts"))

    def differences(connection):
        opts = {"compare_type": False, "include_name": ours, "version_table": migrate.VERSION_TABLE}
        context = MigrationContext.configure(connection, opts=opts)
        return context.get_current_revision(), compare_metadata(context, schema.metadata)

    assert await store.database.read(differences) == (migrate.HEAD, [])


async def test_a_database_from_a_newer_release_is_left_alone(store):
    newer = sa.text("UPDATE sayso_version SET version_num = '9999'")
    await store.database.write(lambda connection: connection.execute(newer))
    with pytest.raises(Invalid, match="newer sayso"):
        await migrate.migrate(store.database)


async def test_one_bad_change_does_not_take_its_batch_with_it(store):
    changes = [marking(key) for key in "abac"]
    results = await asyncio.gather(*map(store.commit, changes), return_exceptions=True)
    assert [type(each) for each in results] == [type(None), type(None), Conflict, type(None)]
    assert set(await store.marks("scope")) == set("abc")


async def test_of_two_changes_to_one_run_in_a_batch_the_first_wins_whole(rig, store):
    run = await rig.start()
    changes = [marking("first"), marking("second")]
    for change in changes:
        change.save_run(run.replace(), Usage())
    results = await asyncio.gather(*map(store.commit, changes), return_exceptions=True)
    assert [type(each) for each in results] == [type(None), Conflict]
    assert list(await store.marks("scope")) == ["first"]


async def test_a_stale_or_ended_run_fails_only_its_own_change(rig, store):
    stale, ended, current = [await rig.start() for _ in range(3)]
    change = Change()
    change.save_run(stale.replace(), Usage())
    change.save_run(ended.replace(ended_at=1), Usage())
    await store.commit(change)
    for name, guard, run in (("a", "require_unchanged", stale), ("b", "require_unfinished", ended)):
        bad, good = marking(f"bad {name}"), marking(f"good {name}")
        getattr(bad, guard)(run)
        getattr(good, guard)(current)
        results = await asyncio.gather(*map(store.commit, [good, bad]), return_exceptions=True)
        assert [type(each) for each in results] == [type(None), Conflict]
    assert set(await store.marks("scope")) == {"good a", "good b"}


async def test_a_whole_batch_is_written_only_if_all_its_guards_hold(rig, store):
    run, ended, rows = await rig.start(), await rig.start(), marking("key").rows
    change = Change()
    change.save_run(ended.replace(ended_at=1), Usage())
    await store.commit(change)
    current = (run.id, run.revision)
    for stale in (
        {"runs": [(run.id, run.revision - 1)]},
        {"runs": [current, (ended.id, None)]},
        {"runs": [current], "questions": [("gone", 0)]},
    ):
        assert not await store.database.write_if(stale, rows)
    assert not await store.marks("scope")
    assert await store.database.write_if({"runs": [current, (run.id, None)]}, rows)
    assert list(await store.marks("scope")) == ["key"]


async def test_a_whole_batch_that_breaks_a_constraint_writes_nothing(store):
    taken, rival = Change(), Change()
    rival.pin("version", {})
    for change in (taken, rival):
        change.claim("scope", "key", "")
    await store.commit(taken)
    assert not await store.database.write_if({}, rival.rows)
    assert not await store.database.rows(schema.versions.select().filter_by(version="version"))


async def test_a_crowd_goes_in_halves():
    sizes = []

    async def work(items):
        sizes.append(len(items))
        return items

    batcher = Batcher(work, in_halves=True)
    assert await asyncio.gather(*map(batcher, range(50))) == list(range(50))
    assert sizes == [25, 25]


async def test_the_other_half_arrives_before_a_batch_wakes_its_callers():
    late = []

    async def work(items):
        await batcher.let_other_half_arrive(len(items))
        late.append(len(on_their_way))
        return items

    async def caller(number):
        await batcher(number)
        on_their_way.add(number)
        for _ in range(4):
            await asyncio.sleep(0)
        on_their_way.remove(number)
        await batcher(number)

    batcher, on_their_way = Batcher(work, in_halves=True), set()
    await asyncio.gather(*map(caller, range(50)))
    assert late == [0, 0, 0, 0]


@pytest.mark.parametrize("statement", ["DELETE FROM audit", "UPDATE audit SET who = 'U1'"])
async def test_the_audit_is_append_only(store, statement):
    change = Change()
    change.record(CameBack(at=1))
    await store.commit(change)
    with pytest.raises((Conflict, SaysoError), match="append-only"):
        await store.database.write(lambda connection: connection.execute(sa.text(statement)))


async def test_waiting_work_is_done_together_and_outlives_a_cancelled_caller():
    batches = []

    async def double(items):
        batches.append(items)
        return [item * 2 for item in items]

    batcher = Batcher(double)
    calls = [asyncio.create_task(batcher(n)) for n in range(4)]
    await asyncio.sleep(0)
    calls[0].cancel()
    assert await asyncio.gather(*calls[1:]) == [2, 4, 6]
    assert batches == [[0, 1, 2, 3]]


async def test_a_reader_of_the_audit_skips_no_entry_that_commits_late(store):
    inserted, go_on = threading.Event(), threading.Event()

    def commit(connection, slowly):
        change = Change()
        change.record(CameBack(at=1))
        writer.apply(store.database, [change], connection)
        inserted.set()
        while slowly and not go_on.is_set():
            connection.execute(sa.select(1))

    first = asyncio.create_task(store.database.write(lambda it: commit(it, True)))
    await asyncio.to_thread(inserted.wait)
    second = asyncio.create_task(store.database.write(lambda it: commit(it, False)))
    await asyncio.wait([second], timeout=0.2)
    early = await store.listings.audit()
    go_on.set()
    await asyncio.gather(first, second)
    late = await store.listings.audit(after=early[-1].id if early else 0)
    assert len(early + late) == 2

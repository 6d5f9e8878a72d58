"""Runs that were stored before there was an index are found."""

import pytest

from tests.kit.definitions import APPROVER
from tests.kit.searching import found
from tests.stored.kit import load


@pytest.mark.both_databases
@pytest.mark.empty_database
async def test_they_are_found_by_their_words_and_approvers(rig):
    await load(rig.database, "0.1.0")
    await rig.up(policies={"pair": {"quorum": 2}})
    assert await found(rig.me, search="item") == ["run-2xweekjvfr"]
    assert await found(rig.me, search="Outside?") == ["run-ea2txq2xsg"]
    assert "run-72wmvfjfhv" in await found(rig.me, approver=APPROVER)

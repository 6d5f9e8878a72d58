import asyncio
import os
from unittest import mock

import pytest
from dotenv import dotenv_values

from sayso.base.errors import Invalid, Unavailable, WrongSecretKey
from sayso.base.masking import MASK
from sayso.interface import Webhook
from sayso.store.store import Store
from sayso_bot.cli import secret_key
from tests.kit.definitions import step, workflow
from tests.kit.rigs import SECRET_KEY


@pytest.fixture
async def rotate(rig, remote, tmp_path, monkeypatch):
    """Rotates as a new process would, in a folder whose database holds two encrypted values."""
    await rig.up(workflow(step("do", what="@input.text")), allow_hosts=[remote.host])
    await rig.me.secrets.set("api:crm", "a stored secret")
    for secret in ("between us", None):
        hook = Webhook(event="workflow_run_started", url=remote.url, secret=secret)
        await rig.me.webhooks.create(hook)
    await rig.down()
    monkeypatch.chdir(tmp_path)

    async def rotate(**variables):
        with mock.patch.dict(os.environ, variables, clear=True):
            return await asyncio.to_thread(secret_key.rotate)

    return rotate


async def require_opens_with(key, rig, remote):
    with pytest.raises(WrongSecretKey):
        await rig.restart()
    rig.secret_key = key
    await rig.restart()
    assert (await rig.start(text="a stored secret")).result == MASK
    await rig.engine.flush()
    assert sorted("X-Hyphen-Signature" in x.headers for x in remote.received) == [False, True]


@pytest.mark.parametrize("stops", ["before the commit", "after the commit"])
async def test_an_interrupted_rotation_loses_no_key(rotate, rig, remote, tmp_path, stops):
    async def commit(store, change):
        if stops == "after the commit":
            await usual(store, change)
        raise Unavailable("Stopped.")

    env, usual = tmp_path / ".env", Store.commit
    env.write_bytes(f'\ufeffexport SAYSO_SECRET_KEY="{SECRET_KEY}"\r\nOTHER=é'.encode())
    with mock.patch.object(Store, "commit", commit), pytest.raises(Unavailable):
        await rotate()
    new = dotenv_values(env)["SAYSO_NEW_SECRET_KEY"]
    assert "Encrypted 2 secrets" in await rotate()
    assert dotenv_values(env) == {"OTHER": "é", "SAYSO_SECRET_KEY": new}
    assert (SECRET_KEY in env.read_text(), env.stat().st_mode & 0o777) == (True, 0o600)
    await require_opens_with(new, rig, remote)


async def test_a_key_from_the_environment_needs_its_successor_from_there(rotate, rig, remote):
    new = "n" * 32
    with pytest.raises(Invalid, match="nowhere to keep"):
        await rotate(SAYSO_SECRET_KEY=SECRET_KEY)
    with pytest.raises(Invalid, match="32 characters"):
        await rotate(SAYSO_SECRET_KEY=SECRET_KEY, SAYSO_NEW_SECRET_KEY="short")
    with pytest.raises(WrongSecretKey):
        await rotate(SAYSO_SECRET_KEY="w" * 32, SAYSO_NEW_SECRET_KEY=new)
    told = await rotate(SAYSO_SECRET_KEY=SECRET_KEY, SAYSO_NEW_SECRET_KEY=new)
    assert "Set SAYSO_SECRET_KEY" in told
    await require_opens_with(new, rig, remote)

"""`sayso tools` and `sayso tools sync`, as commands."""

import json

from tests.actions.test_mcp import NOISY
from tests.kit.definitions import settings


async def test_sync_writes_what_it_can_and_the_list_shows_each_gate(terminal):
    terminal.write("server.py", NOISY)
    tiers = [{"when": {"equal": [1, 2]}, "policy": "none"}, {"policy": "default"}]
    up = {"name": "up", "kind": "mcp", "command": "python server.py"}
    down = {"name": "down", "kind": "mcp", "command": "no-such-server"}
    terminal.configure(settings(), [up | {"tools": {"b": {"approval": tiers}}}, down])
    terminal.write("config/actions/down.tools.json", kept := '{"old": {"description": "Old."}}')
    terminal.write("config/actions/up.tools.json", '{"a": {}, "gone": {}}')

    synced = await terminal.run("tools", "sync")
    assert (synced.code, synced.err) == (1, "")
    said = " ".join(synced.out.split())
    assert "up: 2 tools added b changed a (description, parameters, read_only) removed gone" in said
    assert "down: not synced." in said and "There is no program no-such-server" in said
    assert "hunter2" not in synced.out + synced.err
    assert (terminal.folder / "config/actions/down.tools.json").read_text() == kept

    listed = json.loads((await terminal.run("tools", "--json")).out)
    assert {each["name"]: each["gate"] for each in listed} == {
        "down__old": "default",
        "up__a": "default",
        "up__b": "none or default",
    }

import json
import sqlite3
from contextlib import closing

from tests.queries.test_audit_chain import STORED_HEAD
from tests.stored.kit import load


async def test_verify_exits_1_for_a_changed_name_and_checks_an_export_with_no_database(terminal):
    path = terminal.folder / "sayso.db"
    await load(f"sqlite:///{path}", "0.1.0")
    terminal.write("audit.jsonl", (await terminal.run("audit", "export")).out)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("DROP TRIGGER audit_no_update; UPDATE audit SET who = 'U1' WHERE id = 2")
    broken = await terminal.run("audit", "verify")
    assert (broken.code, broken.out) == (1, "The audit does not verify. Entry 2 was changed.\n")

    path.unlink()
    words = ("--file", "audit.jsonl", "--head", str(STORED_HEAD), "--json")
    whole = await terminal.run("audit", "verify", *words)
    assert (whole.code, json.loads(whole.out)["entries"], path.exists()) == (0, 9, False)

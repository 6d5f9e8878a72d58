"""Writes one batch to SQLite. Run as a program, it is the helper process that writes them all.

It imports only the standard library, so that the process is small and starts quickly.
"""

import json
import os
import signal
import sqlite3
import sys
from contextlib import closing, suppress
from typing import Any, TypeAlias

Guard: TypeAlias = tuple[str, str, int]
"""A query, its parameter, and the count that it must give."""
Statement: TypeAlias = tuple[str, list[list[Any]]]
"""With a list for each parameter, which has its value in each execution."""
Batch: TypeAlias = tuple[list[Guard], list[Statement]]


def write(connection: sqlite3.Connection, batch: Batch, service: int | None = None) -> bool:
    """False if nothing was written, and the changes have to be judged singly."""
    guards, statements = batch
    try:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if service not in (None, os.getppid()):
                return False  # It has ended, and another may have its lock by now.
            for sql, wanted, count in guards:
                if connection.execute(sql, [wanted]).fetchall() != [(count,)]:
                    return False
            for sql, columns in statements:
                connection.executemany(sql, zip(*columns, strict=True))
    except sqlite3.OperationalError:
        raise
    except Exception:  # The fault may be that of one change only.
        return False
    return True


def _serve(uri: str, *pragmas: str) -> None:
    """Says its version of SQLite when it is ready. Then it answers each line, which is a batch."""
    # A signal to stop is for the service, which still has its last results to commit.
    for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, signal.SIG_IGN)
    # It changes no value. Without it, the driver searches for an adapter at each NULL.
    sqlite3.register_adapter(type(None), lambda _: None)
    service = os.getppid()
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            for pragma in pragmas:
                connection.execute(f"PRAGMA {pragma}").close()
            _reply(sqlite3.sqlite_version)
            for line in sys.stdin.buffer:
                if line.endswith(b"\n"):  # Or the service ended while sending it.
                    _reply(write(connection, json.loads(line), service))
    except sqlite3.Error as error:
        _reply(None, str(error))


def _reply(result: object, error: str | None = None) -> None:
    sys.stdout.write(f"{json.dumps([result, error])}\n")


if __name__ == "__main__":
    with suppress(ConnectionError):  # The service has gone.
        _serve(*sys.argv[1:])

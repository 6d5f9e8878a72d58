"""A connection of asyncpg's own, for the few statements that every click and transition needs.

Through SQLAlchemy and its pool, each costs Python several times as much.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from sayso.store.database import ResultT


class OwnConnection:
    def __init__(self, connect: Callable[[], Awaitable[Any]]) -> None:
        self._connect, self._turn = connect, asyncio.Lock()
        self._connection: Any = None

    async def run(self, work: Callable[[Any], Awaitable[ResultT]]) -> ResultT:
        async with self._turn:
            if self._connection is None or self._connection.is_closed():
                self._connection = await self._connect()
            try:
                return await work(self._connection)
            except BaseException as error:
                lost = self._connection.is_closed()
                self._connection.terminate()  # It may be half-way through a reply.
                if lost and isinstance(error, Exception):
                    # A write may have been committed, and must not be taken for a refused one.
                    raise ConnectionError(str(error)) from error
                raise

    async def close(self) -> None:
        async with self._turn:
            if self._connection:
                await self._connection.close()

"""The MCP servers in use. Each is started when first needed, reused, and replaced when it fails."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from sayso.actions.mcp.address import Address
from sayso.actions.network import Network
from sayso.base.errors import ActionFailed
from sayso.base.values import JsonObject

if TYPE_CHECKING:
    from sayso.actions.mcp.client import Connection


class Servers:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._current: dict[str, Connection] = {}
        self._open: set[Connection] = set()
        """Also those that were replaced, and still finish a call."""

    @asynccontextmanager
    async def using(
        self, address: Address
    ) -> AsyncIterator[tuple["Connection", dict[str, JsonObject]]]:
        """A connection that has just listed its tools, and that list.

        Listing changes nothing. So a server that has died is found out, and replaced, before a
        call is sent whose outcome would be unknown.
        """
        if not self._open:
            await _import_client()
        while True:
            connection = self._connection(address)
            reused = connection.worked
            with connection.held():
                try:
                    offers = await connection.offers()
                except ActionFailed:
                    if reused:
                        continue
                    raise
                yield connection, offers
                return

    def _connection(self, address: Address) -> "Connection":
        from sayso.actions.mcp.client import Connection

        if present := self._current.get(address.name):
            if present.address == address and not present.retired:
                return present
            present.retire()
        self._current[address.name] = made = Connection(address, self._network)
        self._open.add(made)
        made.task.add_done_callback(lambda _: self._open.discard(made))
        return made

    async def aclose(self) -> None:
        await asyncio.gather(*(each.close() for each in list(self._open)))


async def _import_client() -> None:
    try:
        await asyncio.to_thread(importlib.import_module, "sayso.actions.mcp.client")
    except ModuleNotFoundError as error:
        fix = "In a clone of sayso, run: pip install '.[mcp]'"
        raise ActionFailed(f"MCP servers need an extra ({error}). {fix}") from None

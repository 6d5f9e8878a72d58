"""One connection to an MCP server, through the official client."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from mcp import Client

from sayso.actions.mcp.address import Address
from sayso.actions.mcp.messages import offer_of, result_of
from sayso.actions.mcp.transports import OverHttp, OverPipes
from sayso.actions.network import Network
from sayso.base.errors import ActionFailed, NotDone, OutcomeUnknown
from sayso.base.values import Json, JsonObject

_START_SECONDS = 120
_MOST_PAGES = 1_000


class Connection:
    """It lives in a task of its own, since the client must be left in the task that entered it."""

    def __init__(self, address: Address, network: Network) -> None:
        self.address = address
        self.worked = self.retired = False
        self._way = (
            OverPipes(address, network.most_bytes)
            if address.command
            else OverHttp(address, network)
        )
        self._client: Client | None = None
        self._failure: BaseException | None = None
        self._users = 0
        self._started, self._unwanted = asyncio.Event(), asyncio.Event()
        self.task = asyncio.create_task(self._live(), name=f"mcp {address.name}")

    async def _live(self) -> None:
        try:
            async with (
                asyncio.timeout(_START_SECONDS) as deadline,
                Client(self._way.open(), cache=None, validate_tool_results=False) as self._client,
            ):
                deadline.reschedule(None)
                self._started.set()
                await self._unwanted.wait()
        except Exception as error:
            self._failure = error
        finally:
            self._client, self.retired = None, True
            self._started.set()

    @contextmanager
    def held(self) -> Iterator[None]:
        self._users += 1
        try:
            yield
        finally:
            self._users -= 1
            if self.retired:
                self.retire()

    def retire(self) -> None:
        """It takes no new call, and ends once those under way have."""
        self.retired = True
        if not self._users:
            self._unwanted.set()

    async def close(self) -> None:
        self._unwanted.set()
        if not self._started.is_set():
            self.task.cancel()
        await asyncio.wait([self.task])

    async def offers(self) -> dict[str, JsonObject]:
        await self._started.wait()
        if (client := self._client) is None:
            raise await self._not_reached(self._failure)
        try:
            offers = await _list(client)
        except BaseException as error:  # Also a time-out: a server that hangs is replaced too.
            self.retire()
            if isinstance(error, Exception):
                raise await self._not_reached(error) from None
            raise
        self.worked = True
        return offers

    async def _not_reached(self, error: BaseException | None) -> ActionFailed:
        cause = await self._way.trouble() or NotDone(_words(error))
        kind = NotDone if isinstance(cause, NotDone | OutcomeUnknown) else ActionFailed
        return kind(f"The MCP server {self.address.name} did not list its tools. {cause}")

    async def call(self, tool: str, arguments: JsonObject) -> Json:
        if self._client is None:
            raise NotDone(f"The MCP server {self.address.name} has just ended.")
        try:
            # Not `Client.call_tool`, which sends a call again when the server asks it to.
            result = await self._client.session.call_tool(tool, arguments)
        except Exception as error:
            name, cause = self.address.name, _words(self._way.too_much or error)
            raise OutcomeUnknown(f"{name} gave no clear answer: {cause}") from None
        return result_of(result)


async def _list(client: Client) -> dict[str, JsonObject]:
    offers: dict[str, JsonObject] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        offers |= {tool.name: offer_of(tool) for tool in page.tools}
        if not (cursor := page.next_cursor):
            return offers
    raise ValueError(f"The list goes on after {_MOST_PAGES:,} pages")


def _words(error: BaseException | None) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return (str(error or "") or "No answer came").rstrip(".") + "."

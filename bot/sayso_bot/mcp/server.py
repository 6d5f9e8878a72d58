"""`sayso mcp`: lets any MCP client's model put a question to people, and call its key's actions."""

from collections.abc import Awaitable
from dataclasses import asdict
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from sayso.client import Asked, AsyncClient, ServiceError
from sayso.client.asking import Details
from sayso.client.wire import Wire
from sayso_bot.mcp.relay import Relay


def server(client: AsyncClient, policy: str | None) -> MCPServer[Any]:
    """The policy is fixed here, so that the model cannot choose who answers."""
    served = Relay(Wire(None, None))

    @served.tool()
    async def ask_human(
        question: str, options: list[str] | None = None, context: str = "", wait_seconds: float = 25
    ) -> dict[str, Any]:
        """Ask people in Slack, and wait a little for the answer.

        `options` become buttons: Approve and Deny if left out, and a reply in words if empty.
        `context` is what they need to know. While the status is "open", do not ask again and do
        not go ahead: call wait_for_answer with the id. Only `approved: true` is an approval.
        """
        details = Details(summary=context, by_model=True)
        details |= Details(policy=policy) if policy else Details()
        details |= Details() if options is None else Details(options=options)
        posted = await _told(client.post(question, **details))
        return await wait_for_answer(posted["id"], wait_seconds)

    @served.tool()
    async def wait_for_answer(id: str, wait_seconds: float = 25) -> dict[str, Any]:
        """Keep waiting for a question of ask_human. Call it again while the status is "open"."""
        return await _told(client.get(id, wait=max(wait_seconds, 0)))

    return served


async def _told(request: Awaitable[Asked]) -> dict[str, Any]:
    try:
        return asdict(await request)
    except ServiceError as error:
        raise ToolError(str(error)) from None

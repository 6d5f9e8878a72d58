"""An MCP server with a tool for each way in which a call can go. It lists one tool a page.

Its folder holds `calls`, a line for each call, and perhaps `wording`, which rewords its tools.
"""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

TOOLS = ["look", "pay", "draw", "refuse", "crash", "raise", "token"]


def make(folder):
    async def list_tools(_, params):
        page, wording = int((params and params.cursor) or 0), folder / "wording"
        tool = types.Tool(
            name=TOOLS[page],
            description=wording.read_text() if wording.exists() else "Fills {{input.name}} in.",
            input_schema={
                "type": "object",
                "properties": {"amount": {"$ref": "#/definitions/amount"}},
                "definitions": {"amount": {"type": "number"}},
                "x-vendor": 1,
            },
            annotations=types.ToolAnnotations(read_only_hint=TOOLS[page] == "look"),
        )
        following = str(page + 1) if TOOLS[page + 1 :] else None
        return types.ListToolsResult(tools=[tool], next_cursor=following)

    async def call_tool(_, params):
        with (folder / "calls").open("a") as calls:
            calls.write(json.dumps([params.name, params.arguments, os.getpid()]) + "\n")
        text = [types.TextContent(text=os.environ.get("TOKEN") or "Words.")]
        match params.name:
            case "pay":
                return types.CallToolResult(content=text, structured_content=params.arguments)
            case "draw":
                image = types.ImageContent(data="UE5H", mime_type="image/png")
                return types.CallToolResult(content=[*text, image])
            case "crash":
                os._exit(1)
            case "raise":
                raise RuntimeError("It broke.")
        return types.CallToolResult(content=text, is_error=params.name == "refuse")

    return Server("sample", on_list_tools=list_tools, on_call_tool=call_tool)


@asynccontextmanager
async def over_http(folder, *, legacy):
    """Yields its host. It wants the token `sesame-sesame`."""
    import socket

    import uvicorn
    from starlette.responses import Response

    inner = make(folder).streamable_http_app()

    async def app(scope, receive, send):
        headers = dict(scope.get("headers", []))
        if scope["type"] == "http" and headers.get(b"authorization") != b"Bearer sesame-sesame":
            return await Response(status_code=401)(scope, receive, send)
        if legacy and headers.get(b"mcp-protocol-version", b"") >= b"2026":
            return await Response(status_code=400)(scope, receive, send)
        return await inner(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listening:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        serving = asyncio.create_task(server.serve([listening]))
        try:
            yield f"127.0.0.1:{listening.getsockname()[1]}"
        finally:
            server.should_exit = True
            await serving


async def main(server):
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main(make(Path(sys.argv[1]))))

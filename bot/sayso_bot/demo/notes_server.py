"""A small MCP server for the starter configuration. Its notes last as long as its process."""

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("notes")
notes: list[str] = []


@server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
def list_notes() -> str:
    """List the team's notes."""
    return "\n".join(notes) or "There are no notes."


@server.tool(structured_output=False)
def add_note(text: str) -> str:
    """Add a note for the whole team."""
    notes.append(text)
    return f"Added note {len(notes)}: {text}"


if __name__ == "__main__":
    server.run()

# yaml-language-server: $schema=../schemas/action.json
# A sample MCP server. `sayso tools sync` wrote its tools into notes.tools.json.
action_name: notes
kind: mcp
command: [python, -m, sayso_bot.demo.notes_server]
reads: free
tools:
  add_note: {title: "Add this note through the MCP server?", approval: routine}

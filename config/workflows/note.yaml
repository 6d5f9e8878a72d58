# yaml-language-server: $schema=../schemas/definition.json
name: note
description: Add a note through an MCP server. Reading is free, and writing waits for approval.
inputs:
  properties:
    text: {type: string}
  required: [text]
definition:
  actions:
    - type: notes__list_notes
    - type: notes__add_note
      properties: {text: "@input.text"}

# yaml-language-server: $schema=../schemas/definition.json
name: support
description: Write “@sayso refund order ORD-12345”, and an agent takes it from there.
triggers:
  - slack: [mention, dm, shortcut]
inputs:
  properties:
    text: {type: string, description: What you need.}
  required: [text]
definition:
  actions:
    - type: loop
      properties:
        mode: react
        objective: >-
          Help a colleague with a customer's order. Issue a refund only if they ask for one and it
          is due. Finish by saying what happened, or what you need to know. They wrote:
          {{input.text}}
        tools: [lookup_order, issue_refund]
        max_iterations: 10
        result_key: support

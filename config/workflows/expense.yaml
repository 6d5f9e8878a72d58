# yaml-language-server: $schema=../schemas/definition.json
name: expense
description: Your manager approves an expense and, above $5,000, so does Finance.
policy: spend
inputs:
  properties:
    what: {type: string, description: Such as Laptops.}
    amount: {type: number, exclusiveMinimum: 0, description: In dollars.}
  required: [what, amount]
definition:
  actions:
    - type: approval
      properties:
        comment: Spend ${{input.amount}} on {{input.what}}?
    - type: slack_post
      properties:
        text: "{{input.what}} may be ordered. This sample orders nothing."

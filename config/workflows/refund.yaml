# yaml-language-server: $schema=../schemas/definition.json
name: refund
description: An agent checks an order and proposes a refund, which people approve by its size.
inputs:
  properties:
    order: {type: string, description: "Try ORD-12345, ORD-20001 or ORD-77700."}
    amount: {type: number, exclusiveMinimum: 0, description: In dollars.}
  required: [order, amount]
definition:
  actions:
    - type: loop
      properties:
        mode: react
        # It need not be told to ask: the gate on issue_refund holds whatever the model does.
        objective: >-
          A customer wants ${{input.amount}} back on order {{input.order}}. Look the order up,
          draft a reply, and issue the refund if it is due. Finish by saying what happened.
        tools: [lookup_order, draft_reply, issue_refund]
        max_iterations: 10
        result_key: refund

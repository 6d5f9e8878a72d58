name: refund
description: An agent checks an order, drafts a reply and asks before any refund.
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
        objective: >-
          A customer wants ${{input.amount}} back on order {{input.order}}. Look the order up,
          draft a reply, and ask a person whether to refund. Finish by saying what they decided.
        tools: [lookup_order, draft_reply]
        max_iterations: 10
        result_key: refund

# yaml-language-server: $schema=../schemas/action.json
action_name: draft_reply
kind: llm
description: Draft a short reply to the customer.
template: |
  Write two kind, plain sentences to a customer. Promise nothing that is not yet approved.

  Their problem: {{issue}}
  Their order: {{order_details}}

# yaml-language-server: $schema=../schemas/definition.json
name: reconcile
description: Match invoices with payments, and have what is left over reviewed.
inputs:
  properties:
    invoices: {type: array, format: table, items: {$ref: "#/$defs/entry"}}
    payments: {type: array, format: table, items: {$ref: "#/$defs/entry"}}
  required: [invoices, payments]
  $defs:
    entry:
      type: object
      properties:
        reference: {type: string}
        date: {type: string, format: date}
        amount: {type: number}
      required: [reference, date, amount]
definition:
  actions:
    - type: matcher
      properties:
        left: "@input.invoices"
        right: "@input.payments"
        matchOn: [reference, amount]
        dateWindowDays: 30
    - type: list_exceptions
      properties: {invoices: "@unmatchedLeft", payments: "@unmatchedRight"}
      outputKey: exceptions
    - type: loop
      properties:
        mode: foreach
        items_path: "@exceptions"
        item_variable_name: exception
        max_concurrency: 50  # Questions that are open together fold into one review.
        actions_to_execute:
          - type: approval
            properties:
              comment: "{{exception}} Accept it?"

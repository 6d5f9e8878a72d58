# yaml-language-server: $schema=../schemas/definition.json
name: hello
description: A first question, which you may answer yourself.
policy: solo
definition:
  actions:
    - type: approval
      properties:
        comment: Shall I say hello?
    - type: greet
      properties:
        name: "@__requester.name"

# yaml-language-server: $schema=../schemas/definition.json
name: deploy
description: Deploy a service, once someone else approves.
inputs:
  properties:
    service: {type: string, description: Such as checkout.}
    version: {type: string, description: Such as 2.4.1.}
    environment: {type: string, enum: [production, staging], default: production}
  required: [service, version]
definition:
  actions:
    - type: approval
      properties:
        comment: Deploy {{input.service}} {{input.version}} to {{input.environment}}?
        request_payload:
          Service: "@input.service"
          Version: "@input.version"
          Environment: "@input.environment"
    - type: roll_out
      properties:
        service: "@input.service"
        version: "@input.version"
        environment: "@input.environment"

# yaml-language-server: $schema=../schemas/definition.json
name: access
description: Grant access for a while, and take it back however the run ends.
inputs:
  properties:
    system: {type: string, description: Such as billing-db.}
    reason: {type: string}
    duration: {type: string, enum: [1m, 1h, 8h], default: 1h}
  required: [system, reason]
definition:
  actions:
    - type: approval
      properties:
        comment: Give {{__requester.name}} access to {{input.system}} for {{input.duration}}?
        request_payload:
          Reason: "@input.reason"
    - type: grant_access
      properties: {user: "@__requester.id", system: "@input.system", grant_id: "@__run_id"}
    - type: slack_post
      properties:
        text: Access to {{input.system}} is granted for {{input.duration}}.
    - type: wait
      properties: {for: "@input.duration"}
  finally:
    # Only if the grant was tried, so that a denial takes away nothing that they had before.
    # And only this run's grant, since another run may have given them the same for longer.
    - type: revoke_access
      filter: {condition: {hasKey: grant_access}}
      properties: {user: "@__requester.id", system: "@input.system", grant_id: "@__run_id"}

# yaml-language-server: $schema=../schemas/definition.json
type: context
description: Report an IT problem, in a short conversation.
context:
  task:
    id: intake
    tool: {name: submit_intake}
    steps:
      - id: KIND
        goal: Find out what kind of problem it is
        instructions: ["Ask: 'Is this about a device, or about access to a system?'"]
        inputs:
          - {name: kind, enum: [Device, Access]}
        on:
          submit: [{action: save}]
        next:
          - {id: ASSET, if: "kind == 'Device'"}
          - DETAILS

      - id: ASSET
        goal: Identify the device
        instructions:
          - text: "Ask: 'What is the tag on its sticker? It looks like LT-1001.'"
            if: "!(local.tries)"
          - text: "Say: 'I cannot find {{inputs.tag}}. Could you look again?'"
            if: local.tries
        inputs:
          - {name: tag, description: The asset tag as the person gives it}
        on:
          submit:
            - action: call
              name: find_device
              arguments: {tag: "{{inputs.tag}}"}
              result: {save: [{from: device, to: device}]}
            - {action: inc, name: local.tries}
            - action: say
              text: Never mind the tag. The help desk will look it up.
              if: "!device && local.tries >= `3`"
        next:
          - {id: ASSET, if: "!device && local.tries < `3`"}
          - DETAILS

      - id: DETAILS
        goal: Learn what is wrong, and open a ticket
        instructions: ["Ask: 'What is going wrong?'"]
        inputs:
          - {name: problem, description: What is wrong in the person's own words}
        on:
          submit:
            - action: call
              name: open_ticket
              arguments: {summary: "{{kind}} (${device=no device}): {{inputs.problem}}"}
              result: {save: [{from: ticket, to: ticket}]}
            - {action: say, text: "Your ticket is {{ticket}}."}

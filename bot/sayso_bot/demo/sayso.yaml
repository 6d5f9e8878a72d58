# The demo's settings. It runs the starter actions and workflows with the playground's people.
channel: "#approvals"
operators: [U0LEAD]
policies:
  default:
    approvers: ["@approvers", "key:demo"]
    remind_every: 4h
    escalate:
      - {after: 24h, to: [U0LEAD]}
  solo:
    approvers: [requester]
  large:
    quorum: 2
    expire_after: 3d

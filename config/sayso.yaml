# yaml-language-server: $schema=schemas/sayso.json
# Where questions go when a run was not started from a channel. Invite the bot: /invite @sayso
channel: "#approvals"

# They see and cancel every run, hear of failures, and get stale questions.
# Use member ids (U0123ABCD), e-mail addresses or groups ("@handle").
operators: []

# If your server does not have this one, `sayso doctor` lists those that it has.
model: gpt-6.2-sol

policies:
  default:
    # Any full member of the channel named above, except whoever started the run.
    # Before you put real work behind it, name people or a group instead.
    approvers: [channel]
    remind_every: 8h
    escalate:
      - {after: 24h}

  # The others inherit what they leave out from default.
  solo:
    approvers: [requester]

  # Approvers may allow more of the same ahead, up to this much.
  routine:
    grants: {for: 8h, uses: 20}

  large:
    quorum: 2
    expire_after: 3d

  # One level after another, on one card. One person counts at one level.
  spend:
    levels:
      - name: Manager
        approvers: [{lookup: manager_of, with: {email: "@__requester.email"}}]
      - name: Finance
        approvers: [channel]
        when: {greaterThan: ["@input.amount", 5000]}

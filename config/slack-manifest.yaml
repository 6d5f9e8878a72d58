# Creates the Slack app. `sayso init` prints a link that fills this in for you.
display_information:
  name: sayso
  description: Agents and workflows that act only on a person's say-so.
  background_color: "#1f2a44"
features:
  bot_user:
    display_name: sayso
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  shortcuts:
    - name: Send to sayso
      type: message
      callback_id: start_from_message
      description: Start a run from this message
  slash_commands:
    - command: /sayso
      description: Start runs and check on them
      usage_hint: run NAME key=value | status | pending | help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # hear @sayso in a channel (optional)
      - channels:read     # find a channel by name, and who is in it
      - chat:write        # post and update cards
      - commands          # /sayso, and the message shortcut
      - files:read        # read a CSV or XLSX file from the start form (optional)
      - files:write       # attach a text too long for its card (optional)
      - groups:read       # find a private channel, and who is in it
      - im:history        # hear direct messages
      - usergroups:read   # approvers given as user groups
      - users:read        # tell full members from guests
      - users:read.email  # approvers given by e-mail
settings:
  socket_mode_enabled: true
  event_subscriptions:
    bot_events: [app_home_opened, app_mention, message.im]
  interactivity:
    is_enabled: true

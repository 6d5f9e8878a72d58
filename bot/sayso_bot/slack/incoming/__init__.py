"""What Slack sends: clicks, commands, messages and forms."""

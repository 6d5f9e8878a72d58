"""What people see in Slack: cards, forms and lists."""

"""Slack: listeners, cards, modals and delivery. Only this package knows Slack."""

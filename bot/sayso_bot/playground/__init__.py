"""A local Slack, to which an unmodified Bolt app connects.

    page, tests ──► people ──► delivery ──► Socket Mode or signed HTTP ──► the bot
                      │                                                      │
                      ▼                                                      ▼
                    state (workspace, history, views) ◄── methods ◄──── web_api

It refuses what Slack is known to refuse, so that a bot which works here has a fair chance there.
"""

from .about import About, Clock, Tip
from .delivery import Ack
from .playground import Playground
from .surfaces import Message, View
from .web_api import Call
from .workspace import APP_TOKEN, BOT_TOKEN, Channel, Group, User

__all__ = [
    "APP_TOKEN",
    "BOT_TOKEN",
    "About",
    "Ack",
    "Call",
    "Channel",
    "Clock",
    "Group",
    "Message",
    "Playground",
    "Tip",
    "User",
    "View",
]

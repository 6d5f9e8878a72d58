"""The routes, one area to a file."""

from sayso_bot.api.routes import (
    agents,
    answers,
    audit,
    catalog,
    questions,
    runs,
    secrets,
    tables,
    webhooks,
)

ROUTES = [
    each.route
    for each in (catalog, runs, questions, answers, agents, tables, secrets, webhooks, audit)
]

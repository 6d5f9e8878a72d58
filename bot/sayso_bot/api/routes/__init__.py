"""The routes, one area to a file."""

from sayso_bot.api.routes import (
    agents,
    answers,
    audit,
    calls,
    catalog,
    grants,
    host_calls,
    questions,
    runs,
    secrets,
    tables,
    triggers,
    webhooks,
)

ROUTES = [
    each.route
    for each in (
        catalog,
        runs,
        calls,
        host_calls,
        questions,
        answers,
        grants,
        agents,
        tables,
        secrets,
        triggers,
        webhooks,
        audit,
    )
]

"""One question, whole."""

import asyncio

from aiohttp import web

from sayso.base.errors import NotFound
from sayso.base.principals import worth_naming
from sayso.base.values import dumps
from sayso.interface.views import QuestionSummary
from sayso_bot.console import texts
from sayso_bot.console.visit import Visit, download
from sayso_bot.slack.views.blocks import legible

_MOST_NAMED = 20


async def question(visit: Visit) -> web.Response:
    summary, service = await _summary(visit), visit.service
    question, sought = summary.question, visit.given.get("find", "")
    approvers = worth_naming((await service.presenter.card(summary)).approvers)
    seats = (each.seat for each in (*question.earlier_votes, *question.votes))
    names = await visit.names([*approvers[:_MOST_NAMED], *question.requesters, *seats])
    ask = question.shown
    said = {"summary": ask.summary} if "\n" in ask.summary and "summary" not in ask.fields else {}
    return await visit.page(
        "question.html",
        question=question,
        ask=ask,
        policy=summary.policy,
        summary="" if said else ask.summary,
        fields=await asyncio.to_thread(texts.fields, said | ask.fields, sought),
        sought=sought,
        names=names,
        approvers=approvers[:_MOST_NAMED],
        unnamed=len(approvers[_MOST_NAMED:]),
        in_slack=service.presenter.link(summary.posted, visit.me.caller.who),
    )


async def whole(visit: Visit) -> web.Response:
    question = (await _summary(visit)).question
    ask = question.shown
    if visit.given.get("format") == "json":
        asked = {"question": ask.text, "summary": ask.summary, "action": ask.action}
        text = dumps(asked | {"fields": ask.fields}, indent=2)
        return download(f"{question.id}.json", text, "application/json")
    fields = await asyncio.to_thread(texts.fields, ask.fields, "")
    parts = [ask.text, ask.summary, *(f"{each.label}:\n{each.text}" for each in fields)]
    return download(f"{question.id}.txt", legible("\n\n".join(filter(None, parts))) + "\n")


async def _summary(visit: Visit) -> QuestionSummary:
    typed = visit.request.match_info["id"]
    try:
        return await visit.me.overviews.question(typed.lower())
    except NotFound:
        raise NotFound(f"There is no question {typed[:60]!r} that you may see.") from None

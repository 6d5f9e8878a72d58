"""Approvals and forms, addressed by run and step."""

import asyncio
from collections.abc import Callable
from typing import Literal

from pydantic import AliasChoices, Field, StrictBool

from sayso.base.errors import Invalid, TooLate
from sayso.base.specs import Spec
from sayso.base.values import Json, JsonObject
from sayso.interface import QuestionFilter, Session
from sayso.records.questions import Question
from sayso.records.views import QuestionView
from sayso_bot.api.pages import Page, Paging
from sayso_bot.api.routing import Routes, flat_or_under_data

route = Routes("Approvals and forms")


class QuestionQuery(Paging):
    status: Literal["open", "pending", "settled", "expired", "cancelled", "all"] = "open"


class Approvals(Page):
    approvals: list[QuestionView]


class Forms(Page):
    forms: list[QuestionView]


class Answering(Spec):
    data: JsonObject | None = None
    """For a gated call, the arguments to change."""
    revision: int | None = None
    confirmed: bool = False
    allow: JsonObject | None = None
    """With an approval, a grant: `for`, `uses`, `any`, `each` and `total`."""


class Verdict(Answering):
    approved: StrictBool
    comment: str | None = Field(None, validation_alias=AliasChoices("comment", "comments"))
    question_id: str | None = None


async def page_of_questions(
    me: Session, query: QuestionQuery, forms: bool | None = None, root_id: str | None = None
) -> tuple[list[QuestionView], str | None]:
    status = {"pending": "open", "all": None}.get(query.status, query.status)
    wanted = QuestionFilter(root_id=root_id, status=status, forms=forms)
    found = await me.questions.newest(wanted, query.limit, query.cursor)
    views = await asyncio.gather(*map(me.questions.view, found))
    return views, query.next(found, lambda question: question.id)


async def answer_in_run(
    me: Session,
    run_id: str,
    fits: Callable[[Question], bool],
    id: str | None,
    once: str | None,
    **answer: Json,
) -> QuestionView:
    """Answer the one open question that fits. A retried call cannot reach the next one."""
    run = await me.runs.get(run_id)
    earlier = await me.questions.answered_with(once)
    candidates = [earlier] if earlier else await me.runs.open_questions(run)
    ids = [x.id for x in candidates if x.root_id == run.root_id and fits(x) and id in (None, x.id)]
    if earlier and not ids:
        raise TooLate("That idempotency key was used for a different answer.")
    if not ids:
        raise TooLate(f"{run.id} has no such open question. It is {run.status}.")
    if len(ids) > 1:
        raise TooLate(f"Several questions fit. Send one as question_id: {', '.join(ids[:20])}.")
    return await me.questions.view(await me.questions.answer(ids[0], key=once, **answer))


def _at_step(run_id: str, step: str, *, form: bool) -> Callable[[Question], bool]:
    if not step.isdecimal() or len(step) > 9:
        raise Invalid("The step is its index, counted from 0.")
    wanted = run_id, int(step), form
    return lambda each: (each.run_id, each.ask.step, each.ask.purpose == "form") == wanted


@route("GET /approvals", "run", "read", "answer")
async def list_approvals(me: Session, query: QuestionQuery) -> Approvals:
    """List the questions that are not forms."""
    page, cursor = await page_of_questions(me, query, forms=False)
    return Approvals(approvals=page, next_cursor=cursor)


@route("GET /approvals/{run_id}", "run", "read", "answer")
async def list_approvals_of_run(me: Session, run_id: str, query: QuestionQuery) -> Approvals:
    """List those of one run, with its parent and children."""
    page, cursor = await page_of_questions(me, query, False, (await me.runs.get(run_id)).root_id)
    return Approvals(approvals=page, next_cursor=cursor)


@route("POST /approvals/{run_id}/{step}", "answer")
async def answer_approval(
    me: Session, run_id: str, step: str, body: Verdict, once: str | None
) -> QuestionView:
    """Approve or deny a step."""
    given = body.model_dump(exclude={"comment", "question_id"})
    fits = _at_step(run_id, step, form=False)
    return await answer_in_run(me, run_id, fits, body.question_id, once, text=body.comment, **given)


@route("GET /forms/pending", "run", "read", "answer")
async def list_forms(me: Session, query: QuestionQuery) -> Forms:
    """List forms."""
    page, cursor = await page_of_questions(me, query, forms=True)
    return Forms(forms=page, next_cursor=cursor)


@route("POST /forms/{run_id}/{step}/submit", "answer")
async def submit_form(
    me: Session, run_id: str, step: str, body: JsonObject, once: str | None
) -> QuestionView:
    """Fill in a form. The fields stand at the top, or under `data`."""
    id = body.pop("question_id", None) if isinstance(body, dict) else None
    data = flat_or_under_data(body)
    return await answer_in_run(me, run_id, _at_step(run_id, step, form=True), id, once, data=data)

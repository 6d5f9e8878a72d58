"""Approvals and forms, addressed by run and step."""

from collections.abc import Callable
from typing import Literal

from pydantic import AliasChoices, Field, StrictBool

from sayso.base.errors import Invalid, TooLate
from sayso.base.specs import Spec
from sayso.base.values import Json, JsonObject
from sayso.records.questions import Answer, Question
from sayso.records.views import QuestionView
from sayso.store.listings import QuestionFilter
from sayso_bot.api.pages import Page, Paging
from sayso_bot.api.routing import Routes, flat_or_under_data
from sayso_bot.api.visit import Visit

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


class Verdict(Answering):
    approved: StrictBool
    comment: str | None = Field(None, validation_alias=AliasChoices("comment", "comments"))
    question_id: str | None = None


async def page_of_questions(
    visit: Visit, query: QuestionQuery, forms: bool | None = None, root_id: str | None = None
) -> tuple[list[QuestionView], str | None]:
    status = {"pending": "open", "all": None}.get(query.status, query.status)
    wanted = QuestionFilter(
        visit.org, root_id=root_id, status=status, forms=forms, started_by=visit.only_its_own
    )
    found = await visit.engine.store.listings.questions(wanted, query.limit, query.cursor)
    covered = [QuestionView.of(each) for each in found if visit.key.covers(each.chain[0])]
    return covered, query.next(found, lambda question: question.id)


async def answer_in_run(
    visit: Visit, run_id: str, fits: Callable[[Question], bool], id: str | None, **answer: Json
) -> QuestionView:
    """Answer the one open question that fits. A retried call cannot reach the next one."""
    engine, run = visit.engine, await visit.run(run_id)
    candidates = await engine.open_questions(run)
    if earlier := await engine.answering.answered_with(visit.caller, visit.idempotency_key):
        candidates = [await engine.questions.get(earlier)]
    ids = [x.id for x in candidates if x.root_id == run.root_id and fits(x) and id in (None, x.id)]
    if earlier and not ids:
        raise TooLate("That idempotency key was used for a different answer.")
    if not ids:
        raise TooLate(f"{run.id} has no such open question. It is {run.status}.")
    if len(ids) > 1:
        raise TooLate(f"Several questions fit. Send one as question_id: {', '.join(ids[:20])}.")
    given = Answer(question_id=ids[0], caller=visit.caller, key=visit.idempotency_key, **answer)
    return QuestionView.of(await engine.answer(given))


def _at_step(run_id: str, step: str, *, form: bool) -> Callable[[Question], bool]:
    if not step.isdecimal() or len(step) > 9:
        raise Invalid("The step is its index, counted from 0.")
    return lambda each: (
        (each.run_id, each.ask.step, each.ask.purpose == "form")
        == (
            run_id,
            int(step),
            form,
        )
    )


@route("GET /approvals", "run", "read", "answer")
async def list_approvals(visit: Visit, query: QuestionQuery) -> Approvals:
    """List the questions that are not forms."""
    page, cursor = await page_of_questions(visit, query, forms=False)
    return Approvals(approvals=page, next_cursor=cursor)


@route("GET /approvals/{run_id}", "run", "read", "answer")
async def list_approvals_of_run(visit: Visit, run_id: str, query: QuestionQuery) -> Approvals:
    """List those of one run, with its parent and children."""
    page, cursor = await page_of_questions(visit, query, False, (await visit.run(run_id)).root_id)
    return Approvals(approvals=page, next_cursor=cursor)


@route("POST /approvals/{run_id}/{step}", "answer")
async def answer_approval(visit: Visit, run_id: str, step: str, body: Verdict) -> QuestionView:
    """Approve or deny a step."""
    given = body.model_dump(exclude={"comment", "question_id"})
    fits = _at_step(run_id, step, form=False)
    return await answer_in_run(visit, run_id, fits, body.question_id, text=body.comment, **given)


@route("GET /forms/pending", "run", "read", "answer")
async def list_forms(visit: Visit, query: QuestionQuery) -> Forms:
    """List forms."""
    page, cursor = await page_of_questions(visit, query, forms=True)
    return Forms(forms=page, next_cursor=cursor)


@route("POST /forms/{run_id}/{step}/submit", "answer")
async def submit_form(visit: Visit, run_id: str, step: str, body: JsonObject) -> QuestionView:
    """Fill in a form. The fields stand at the top, or under `data`."""
    id = body.pop("question_id", None) if isinstance(body, dict) else None
    data = flat_or_under_data(body)
    return await answer_in_run(visit, run_id, _at_step(run_id, step, form=True), id, data=data)

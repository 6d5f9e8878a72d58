"""Questions by their own ids, and asking from outside."""

from pydantic import Field, StrictBool

from sayso.base.errors import Refused, TooLate
from sayso.base.specs import Spec
from sayso.commands import ask
from sayso.commands.ask import NewQuestion
from sayso.records.questions import Answer, Question
from sayso.records.views import QuestionView
from sayso_bot.api.pages import Page
from sayso_bot.api.routes.answers import Answering, QuestionQuery, page_of_questions
from sayso_bot.api.routing import Routes
from sayso_bot.api.visit import Visit

route = Routes("Questions")

_LONGEST_WAIT = 300


class LongPoll(Spec):
    wait: float = Field(0, ge=0, description="Seconds to wait for it to close; 300 at most.")


class Reply(Answering):
    option: str | None = None
    approved: StrictBool | None = None
    text: str | None = None


class Report(Spec):
    ok: StrictBool
    text: str = ""


class Questions(Page):
    questions: list[QuestionView]


@route("POST /questions", "run")
async def ask_question(visit: Visit, body: NewQuestion) -> QuestionView:
    """Ask. The same `Idempotency-Key` gives the same question."""
    visit.require_covers(ask.NAME)
    body = body.model_copy(update={"policy": visit.policy(body.policy)})
    return QuestionView.of(await visit.engine.asking.ask(body, visit.caller, visit.idempotency_key))


@route("GET /questions", "run", "read", "answer")
async def list_questions(visit: Visit, query: QuestionQuery) -> Questions:
    """List questions, whoever asked them."""
    page, cursor = await page_of_questions(visit, query)
    return Questions(questions=page, next_cursor=cursor)


@route("GET /questions/{id}", "run", "read", "answer")
async def get_question(visit: Visit, id: str, query: LongPoll) -> QuestionView:
    """Read a question and its answer."""
    await visit.question(id)
    return await _once_closed(visit, id, min(query.wait, _LONGEST_WAIT))


@route("POST /questions/{id}/answer", "answer")
async def answer_question(visit: Visit, id: str, body: Reply) -> QuestionView:
    """Answer, if the question's policy allows it."""
    await visit.question(id)
    given = Answer(question_id=id, caller=visit.caller, key=visit.idempotency_key, **vars(body))
    return QuestionView.of(await visit.engine.answer(given))


@route("DELETE /questions/{id}", "run")
async def withdraw_question(visit: Visit, id: str) -> QuestionView:
    """Withdraw a question that was asked from outside."""
    if (question := await _own(visit, id)).status == "open":
        await visit.engine.cancel(question.run_id, visit.caller)
    if (closed := await _once_closed(visit, id, 10)).status in ("settled", "expired"):
        raise TooLate(f"The question is already {closed.status}.")
    return closed


@route("POST /questions/{id}/outcome", "run")
async def report_outcome(visit: Visit, id: str, body: Report) -> QuestionView:
    """Say how the approved work ended, on the card and in the audit."""
    await _own(visit, id)
    return QuestionView.of(
        await visit.engine.answering.report(id, visit.caller, body.ok, body.text)
    )


async def _own(visit: Visit, id: str) -> Question:
    question = await visit.question(id)
    run = await visit.run(question.run_id)
    if run.kind != "question":
        raise TooLate(
            f"This question belongs to a {run.kind}. To stop it: DELETE /runs/{run.root_id}"
        )
    if run.started_by != visit.caller.key and not visit.caller.operator:
        raise Refused("Only the key that asked this question may do that.")
    return question


async def _once_closed(visit: Visit, id: str, seconds: float) -> QuestionView:
    async def closed(question: Question) -> bool:
        return question.status != "open"

    engine = visit.engine
    return QuestionView.of(await engine.waiting.until(id, engine.questions.get, closed, seconds))

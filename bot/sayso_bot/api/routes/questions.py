"""Questions by their own ids, and asking from outside."""

from pydantic import Field, StrictBool

from sayso.base.specs import Spec
from sayso.interface import NewQuestion, Session
from sayso.records.views import QuestionView
from sayso_bot.api.pages import Page
from sayso_bot.api.routes.answers import Answering, QuestionQuery, page_of_questions
from sayso_bot.api.routing import LONGEST_WAIT, Routes

route = Routes("Questions")


class LongPoll(Spec):
    wait: float = Field(0, ge=0, description="Seconds to wait for it to close; 300 at most.")


class Reply(Answering):
    option: str | None = None
    approved: StrictBool | None = None
    text: str | None = None


class NewComment(Spec):
    text: str


class Report(Spec):
    ok: StrictBool
    text: str = ""


class Questions(Page):
    questions: list[QuestionView]


@route("POST /questions", "run")
async def ask_question(me: Session, body: NewQuestion, once: str | None) -> QuestionView:
    """Ask. The same `Idempotency-Key` gives the same question."""
    return await me.questions.view(await me.questions.ask(body, once))


@route("GET /questions", "run", "read", "answer")
async def list_questions(me: Session, query: QuestionQuery) -> Questions:
    """List questions, whoever asked them."""
    page, cursor = await page_of_questions(me, query)
    return Questions(questions=page, next_cursor=cursor)


@route("GET /questions/{id}", "run", "read", "answer")
async def get_question(me: Session, id: str, query: LongPoll) -> QuestionView:
    """Read a question and its answer."""
    return await me.questions.view(await me.questions.wait(id, min(query.wait, LONGEST_WAIT)))


@route("POST /questions/{id}/answer", "answer")
async def answer_question(me: Session, id: str, body: Reply, once: str | None) -> QuestionView:
    """Answer, if the question's policy allows it."""
    return await me.questions.view(await me.questions.answer(id, key=once, **vars(body)))


@route("POST /questions/{id}/comments", "run", "answer")
async def comment(me: Session, id: str, body: NewComment, once: str | None) -> QuestionView:
    """Ask or say something in its card's thread. The question stays open."""
    return await me.questions.view(await me.questions.comment(id, body.text, once))


@route("DELETE /questions/{id}", "run")
async def withdraw_question(me: Session, id: str) -> QuestionView:
    """Withdraw a question that was asked from outside."""
    return await me.questions.view(await me.questions.withdraw(id))


@route("POST /questions/{id}/outcome", "run")
async def report_outcome(me: Session, id: str, body: Report) -> QuestionView:
    """Say how the approved work ended, on the card and in the audit."""
    return await me.questions.view(await me.questions.report(id, body.ok, body.text))

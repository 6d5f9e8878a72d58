"""The life of an agent's answer to a comment.

It is an effect of the agent's run, so it is claimed, limited and recovered like any call. The
agent's own loop never hears of it, so it cannot change a call or use up a turn.
"""

from sayso.approvals import comments
from sayso.base.principals import is_user
from sayso.execution.open_effects import OpenEffects
from sayso.records.comments import Comment
from sayso.records.effects import Explain, Person
from sayso.records.events import SAYSO
from sayso.records.runs import Effect, Returned

_MOST_ATTEMPTS = 3


def begin(effects: OpenEffects, explain: Explain) -> None:
    question = effects.question(explain.question_id)
    if question and question.status == "open":
        id = f"{effects.run.id}.{explain.question_id}.{explain.comment}"
        effects.keep(Effect(id=id, run_id=effects.run.id, request=explain))


def call_off(effects: OpenEffects, question_id: str) -> None:
    """A decision does not wait for an answer that nobody needs any more."""
    for effect in list(effects.open.values()):
        if isinstance(effect.request, Explain) and effect.request.question_id == question_id:
            del effects.open[effect.id]


def returned(effects: OpenEffects, effect: Effect, explain: Explain, event: Returned) -> None:
    """Someone is waiting, so a failure is told at once. Only a restart is tried again."""
    if event.trouble == "interrupted" and effect.attempt < _MOST_ATTEMPTS:
        effect.status = "ready"
        effects.keep(effect)
        return
    del effects.open[effect.id]
    question, outcome = effects.question(explain.question_id), event.outcome
    if question is None or question.status != "open":
        return
    readers = [question.comments[explain.comment].by.id]
    if outcome.status == "ok":
        agent = Person(id="agent", name=effects.run.chain[-1])
        comment = Comment(by=agent, at=effects.now, by_model=True, **outcome.value)
    else:
        sayso, text = Person(id=SAYSO.who, name=SAYSO.who), "The agent could not answer."
        comment = Comment(by=sayso, at=effects.now, text=f"{text} {outcome.error}", failed=True)
        readers += question.requesters
    readers = list(filter(is_user, dict.fromkeys(readers)))
    comments.add(effects.change, question, comment, SAYSO, explain.places, readers)

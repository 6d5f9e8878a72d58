"""Asking before deciding: comments on an open question, and who is to answer them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from sayso.approvals.questions import Questions
from sayso.base.clock import Clock
from sayso.base.errors import Invalid, Refused, TooLate, Unavailable
from sayso.base.masking import for_display
from sayso.base.principals import is_direct, is_key, is_user
from sayso.base.values import fingerprint, shorten
from sayso.delivery import notices
from sayso.policies.approvers import Approvers
from sayso.policies.deadlines import Deadlines
from sayso.policies.directory import find_person
from sayso.records.comments import Comment
from sayso.records.effects import Explain, Person, Place
from sayso.records.events import CommentAdded
from sayso.records.questions import Question
from sayso.records.runs import Caller, Commented
from sayso.registry.catalogs import Catalogs
from sayso.registry.secrets import Secrets
from sayso.store.change import Change
from sayso.store.store import Once, Store


@dataclass(frozen=True)
class Commenting:
    store: Store
    catalogs: Catalogs
    secrets: Secrets
    questions: Questions
    clock: Clock

    async def comment(self, id: str, caller: Caller, text: str, key: str | None) -> Question:
        limits = self.catalogs.limits
        if not (text := text.strip()):
            raise Invalid("The comment is empty. Write what you want to know.")
        limits.check("comment_chars", len(text), "The comment is too long")
        text = await self.secrets.of(caller.org).admit(text, "The comment", limits)
        given = fingerprint([id, text])
        once = Once[Question](
            comments_scope(caller),
            key or "",
            lambda question: (question.root_id, given),
            recall=lambda _: self.questions.get(id),
            matches=lambda kept: kept == given,
            what="comment",
        )
        return await self.store.transact(
            partial(self._add, id, caller, text), once if key else None
        )

    async def admit(self, id: str, caller: Caller) -> tuple[Approvers, Person]:
        """Raises unless the caller may comment now."""
        question = await self.questions.get(id, caller.org)
        approvers = await self.questions.approvers(question)
        if caller.who not in question.requesters and not await approvers.may_answer(caller.who):
            raise Refused("Only those who may answer this question, or who requested it, can ask.")
        late = Deadlines(question, approvers.policy).expired(self.clock.now())
        if question.status != "open" or late:
            raise TooLate("This question is no longer open, so there is nothing to ask about.")
        said = sum(each.by.id == caller.who for each in question.comments)
        what = "You have commented on this question too often"
        self.catalogs.limits.check("comments_per_person", said + 1, what)
        return approvers, await find_person(approvers.directory, caller.who)

    async def _add(self, id: str, caller: Caller, text: str, change: Change) -> Question:
        approvers, person = await self.admit(id, caller)
        question, now = approvers.question, self.clock.now()
        # A key that has said that a model proposes its call speaks for that model.
        by_model = question.ask.by_model and is_key(person.id) and person.id in question.requesters
        comment = Comment(by=person, text=text, at=now, by_model=by_model)
        places = await self._places(approvers, [*question.comments, comment])
        readers = await self._who_knows(question, person)
        if explain := await self._explanation(question):
            explain = explain.replace(comment=len(question.comments), places=places)
            change.send(question.run_id, f"{id}:{explain.comment}", Commented(explain=explain))
            readers = []
        add(change, question, comment, caller, places, readers, for_agent=bool(explain))
        for who in readers:
            if not await _sees(approvers, places, who):
                # Without the words, which stay where the card is.
                about = f"“{shorten(question.shown.text, 150)}”, whose card you cannot see."
                key, told = f"{id}:asked by {person.id}", f"{person.name} has asked about {about}"
                notices.alert(change, [who], key, question.root_id, told, now)
        return question

    async def _explanation(self, question: Question) -> Explain | None:
        run = await self.store.run(question.run_id)
        if run is None or run.parked:
            return None
        pinned = await self.catalogs.pinned(run.version)
        return pinned.definition(run.name).explanation(question.id, pinned)

    async def _who_knows(self, question: Question, speaker: Person) -> list[str]:
        """The requester, or those who have asked if it is the requester who speaks."""
        asked = [each.by.id for each in question.comments]
        people = asked if speaker.id in question.requesters else question.requesters
        return [who for who in dict.fromkeys(people) if is_user(who) and who != speaker.id]

    async def _places(self, approvers: Approvers, comments: list[Comment]) -> list[Place]:
        """Wherever its card is, and the direct messages of those who ask from elsewhere."""
        question, found = approvers.question, dict[str, Place]()
        for card in await self.store.outbox.about(question.id):
            # A fold of reminders is no copy of the card.
            if not card.folded_into or approvers.policy.direct or card.address == question.channel:
                own = bool(card.receipt) and not card.folded_into
                found.setdefault(card.address, Place(card.address, own))
        places = list(found.values())
        for who in dict.fromkeys(each.by.id for each in comments if is_user(each.by.id)):
            if not await _sees(approvers, places, who):
                places.append(Place(who, under_card=False))
        return places


def comments_scope(caller: Caller) -> str:
    return f"comments:{caller.org}:{caller.key_or_user}"


async def _sees(approvers: Approvers, places: list[Place], who: str) -> bool:
    addresses = [each.address for each in places]
    # A conversation's own id is an address only for a run that was started there.
    at_home = any(is_direct(each) and not is_user(each) for each in addresses)
    if at_home and who in approvers.question.requesters:
        return True
    with suppress(Unavailable):
        return await approvers.includes(addresses, who)
    return False


def add(
    change: Change,
    question: Question,
    comment: Comment,
    by: Caller,
    places: list[Place],
    readers: list[str],
    *,
    for_agent: bool = False,
) -> None:
    """Keep a comment, audit it, and show it under each card, mentioning `readers`."""
    comment = comment.replace(text=for_display(comment.text))
    question.comments = [*question.comments, comment]
    change.save_question(question, comment.at, redraw=False)
    change.record(CommentAdded(at=comment.at, question=question, by=by, comment=comment))
    for place in places:
        notices.show_comment(change, question, place, readers, for_agent=for_agent)
